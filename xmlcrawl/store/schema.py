"""The layout of state.sqlite, and its format version. rows.py says what the columns mean."""

import sqlite3
from pathlib import Path

from xmlcrawl.errors import StoreError

FORMAT = 1
STATE = "state.sqlite"

TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    host TEXT NOT NULL,
    role TEXT NOT NULL,
    parent INTEGER,
    depth INTEGER NOT NULL DEFAULT 0,
    hops INTEGER NOT NULL DEFAULT 0,
    barren INTEGER NOT NULL DEFAULT 0,
    trusted INTEGER NOT NULL DEFAULT 0,
    priority REAL NOT NULL DEFAULT 0,
    queued INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'new',
    cause TEXT NOT NULL DEFAULT '',
    detail TEXT NOT NULL DEFAULT '',
    error TEXT NOT NULL DEFAULT '',
    failures INTEGER NOT NULL DEFAULT 0,
    tried REAL NOT NULL DEFAULT 0,
    checked REAL NOT NULL DEFAULT 0,
    looks REAL NOT NULL DEFAULT 0,
    changes REAL NOT NULL DEFAULT 0,
    watched REAL NOT NULL DEFAULT 0,
    inlinks INTEGER NOT NULL DEFAULT 0,
    clicks INTEGER NOT NULL DEFAULT 0,
    anchors TEXT NOT NULL DEFAULT '',
    copy INTEGER,
    captured REAL NOT NULL DEFAULT 0,
    digest TEXT NOT NULL DEFAULT '',
    size INTEGER NOT NULL DEFAULT 0,
    content_type TEXT NOT NULL DEFAULT '',
    robots TEXT NOT NULL DEFAULT '',
    etag TEXT NOT NULL DEFAULT '',
    modified TEXT NOT NULL DEFAULT '',
    fingerprint INTEGER,
    twin INTEGER,
    canonical TEXT,
    indexed_anchors INTEGER NOT NULL DEFAULT 0,
    first_change INTEGER,
    change INTEGER
);
CREATE INDEX to_fetch ON urls (host, priority) WHERE queued;
CREATE INDEX to_parse ON urls (stale) WHERE stale;
CREATE INDEX change_log ON urls (change) WHERE change IS NOT NULL;
CREATE INDEX twins ON urls (twin, canonical IS NOT NULL) WHERE twin IS NOT NULL;
CREATE INDEX canonicals ON urls (canonical) WHERE canonical IS NOT NULL;

CREATE TABLE documents (id INTEGER PRIMARY KEY, json BLOB NOT NULL);

CREATE TABLE visits (
    id INTEGER PRIMARY KEY,
    url INTEGER NOT NULL,
    time REAL NOT NULL,
    status INTEGER NOT NULL,
    note TEXT NOT NULL,
    file INTEGER,
    offset INTEGER,
    length INTEGER
);
CREATE INDEX history ON visits (url);

CREATE TABLE uses (resource INTEGER, user INTEGER, PRIMARY KEY (resource, user)) WITHOUT ROWID;

CREATE TABLE hosts (host TEXT PRIMARY KEY, stability REAL NOT NULL, closed_until REAL NOT NULL);
"""

# Of the pages that are copies of one another, this one is found.
ORIGINAL = """(SELECT o.id FROM urls o WHERE o.twin = urls.twin
    ORDER BY o.canonical IS NOT NULL, o.id LIMIT 1)"""


def connect(folder: Path) -> sqlite3.Connection:
    """Open a folder's state, if this release can read it."""
    path = folder / STATE
    missing = f"no crawl in {folder}: run xmlcrawl crawl URL first, or name its folder with --dir"
    if not path.is_file():
        raise StoreError(missing)
    try:
        db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        version = db.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.Error as error:
        raise StoreError(f"cannot open {path}: {error}") from error
    if version != FORMAT:
        db.close()
        newer = f"{folder} has format {version}, and this xmlcrawl reads {FORMAT}: upgrade xmlcrawl"
        raise StoreError(newer if version > FORMAT else f"{path} is not xmlcrawl's")
    return db


def create(folder: Path, identity: str) -> None:
    """Make an empty state. It appears whole or not at all."""
    draft = folder / f"{STATE}.new"
    draft.unlink(missing_ok=True)
    db = sqlite3.connect(draft, isolation_level=None)
    try:
        db.executescript(
            f"PRAGMA page_size = 8192; PRAGMA journal_mode = MEMORY; BEGIN; {TABLES}"
            f"INSERT INTO meta VALUES ('identity', '\"{identity}\"');"
            f"PRAGMA user_version = {FORMAT}; COMMIT; PRAGMA journal_mode = WAL;"
        )
    finally:
        db.close()
    draft.replace(folder / STATE)
