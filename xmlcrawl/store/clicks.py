"""Clicks on search results. They have their own file, since only the crawler writes the state."""

import contextlib
import sqlite3
from pathlib import Path

CLICKS = "clicks.sqlite"


def _open(folder: Path) -> contextlib.closing[sqlite3.Connection]:
    db = sqlite3.connect(folder / CLICKS, timeout=10, isolation_level=None)
    db.execute("CREATE TABLE IF NOT EXISTS clicks (url TEXT PRIMARY KEY, count INTEGER NOT NULL)")
    return contextlib.closing(db)


def add_click(folder: Path, url: str) -> None:
    with _open(folder) as db:
        db.execute(
            "INSERT INTO clicks VALUES (?, 1) ON CONFLICT (url) DO UPDATE SET count = count + 1",
            (url,),
        )


def click_counts(folder: Path) -> dict[str, int]:
    if not (folder / CLICKS).exists():
        return {}
    with _open(folder) as db:
        return dict(db.execute("SELECT url, count FROM clicks"))
