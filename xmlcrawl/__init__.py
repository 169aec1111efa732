"""Crawl, read and search sites of XML and HTML.

Names load on first use, so that the parser comes without the crawler and commands start quickly.
"""

from typing import TYPE_CHECKING

from xmlcrawl.lazy import exports

if TYPE_CHECKING:
    from xmlcrawl.errors import (
        ConfigError,
        CrawlError,
        MissingExtra,
        Overrun,
        ParseError,
        SearchError,
        StoreError,
        XmlcrawlError,
    )
    from xmlcrawl.index import search
    from xmlcrawl.jobs import crawl
    from xmlcrawl.library import XSLParser
    from xmlcrawl.model import Document, Link, Response
    from xmlcrawl.parse.vocabulary import Vocabulary

__all__ = [
    "ConfigError",
    "CrawlError",
    "Document",
    "Link",
    "MissingExtra",
    "Overrun",
    "ParseError",
    "Response",
    "SearchError",
    "StoreError",
    "Vocabulary",
    "XSLParser",
    "XmlcrawlError",
    "crawl",
    "search",
]

_HOMES = {
    "Document": "model",
    "Link": "model",
    "Response": "model",
    "Vocabulary": "parse.vocabulary",
    "XSLParser": "library",
    "crawl": "jobs",
    "search": "index",
}
__getattr__ = exports(__name__, dict.fromkeys(__all__, "errors") | _HOMES)
