"""A crawled site as static HTML: gather drafts of its files, name them, and write them."""

from xmlcrawl.mirror.report import MirrorReport, Trouble
from xmlcrawl.mirror.run import mirror

__all__ = ["MirrorReport", "Trouble", "mirror"]
