"""Pause, resume or stop a running crawl from another process, through a file in its folder."""

from pathlib import Path
from typing import Literal, TypeAlias

Order: TypeAlias = Literal["run", "pause", "stop"]


def give_order(folder: Path, order: Order) -> None:
    for other in ("pause", "stop"):
        (folder / other).touch() if other == order else (folder / other).unlink(missing_ok=True)


def current_order(folder: Path) -> Order:
    if (folder / "stop").exists():
        return "stop"
    return "pause" if (folder / "pause").exists() else "run"
