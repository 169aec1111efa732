"""The crawl folder: its SQLite state and its WARC files."""

from xmlcrawl.store.job import Job
from xmlcrawl.store.reader import Store
from xmlcrawl.store.rows import Change, Entry, Role, Row, Stored, Visit
from xmlcrawl.store.writer import Writer

__all__ = ["Change", "Entry", "Job", "Role", "Row", "Store", "Stored", "Visit", "Writer"]
