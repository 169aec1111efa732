"""Bytes in, a Document out. No network, no disk.

Names load on first use, so that a process which only hands pages to a sandbox needs no lxml.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xmlcrawl.parse.media import Unreadable, may_hold_text
from xmlcrawl.parse.supply import MAX_RESOURCES, may_load, settle

if TYPE_CHECKING:
    from xmlcrawl.parse.contained import ContainedReader
    from xmlcrawl.parse.page import PageReader
    from xmlcrawl.parse.results import Explanation, Rendered
    from xmlcrawl.parse.sitemaps import read_sitemap

__all__ = [
    "MAX_RESOURCES",
    "ContainedReader",
    "Explanation",
    "PageReader",
    "Rendered",
    "Unreadable",
    "may_hold_text",
    "may_load",
    "read_sitemap",
    "settle",
]

_HOMES = {
    "ContainedReader": "contained",
    "Explanation": "results",
    "PageReader": "page",
    "Rendered": "results",
    "read_sitemap": "sitemaps",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
