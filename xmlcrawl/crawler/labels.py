"""Vertical search: how close a page and its links are to the topic, and a page's categories."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from xmlcrawl.config import Category
from xmlcrawl.model import Document
from xmlcrawl.urls import matches

_MENTIONS = 5  # a page with this many mentions of the topic scores a half


class Terms:
    """Words or phrases, in any letter case. A Latin one matches at the start of a word."""

    def __init__(self, terms: Sequence[str]) -> None:
        folded = (" ".join(term.casefold().split()) for term in terms)
        self._patterns = [re.compile(_starting(term)) for term in folded if term]

    def count(self, text: str) -> int:
        text = text.casefold()
        return sum(len(pattern.findall(text)) for pattern in self._patterns)


def _starting(term: str) -> str:
    literal = re.escape(term)  # it goes first, so that re can scan for it
    return rf"{literal}(?<![a-z0-9]{literal})" if term[0].isascii() else literal


def link_scores(
    topic: Terms, document: Document, urls: list[str], anchors: list[str]
) -> list[float]:
    """From 0 to 1: half for the page that links, and half for the link's own words."""
    mentions = topic.count(document.content) + _MENTIONS * topic.count(document.title)
    page = mentions / (mentions + _MENTIONS)
    named = (
        topic.count(f"{a} {unquote(u.split('/', 3)[3])}")
        for u, a in zip(urls, anchors, strict=True)
    )
    return [(page + bool(count)) / 2 for count in named]


class Categories:
    def __init__(self, rules: Mapping[str, Category]) -> None:
        self._rules = [
            (name, rule.url, Terms(rule.words) if rule.words else None)
            for name, rule in rules.items()
        ]

    def of(self, document: Document) -> tuple[str, ...]:
        text = f"{document.title} {document.description} {document.content}"
        return tuple(
            name
            for name, url, words in self._rules
            if (not url or matches(url, document.url)) and (not words or words.count(text))
        )
