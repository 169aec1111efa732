"""Read a page with its files at hand, in this process."""

import functools

from msgspec.structs import asdict

from xmlcrawl.config import ParseSettings
from xmlcrawl.model import Response
from xmlcrawl.parse import PageReader, settle

SITE = "http://site.test/"


@functools.cache
def _reader(mode):
    return PageReader(ParseSettings(mode=mode))


def explain(page, files, mode="auto", rules=(), question="explain"):
    """`files` is the text of s.xsl, or files by name."""
    files = {"s.xsl": files} if isinstance(files, str) else files

    def load(url):
        text = files.get(url.removeprefix(SITE))
        return Response(url, status=404) if text is None else Response(url, text.encode())

    reader = PageReader(ParseSettings(mode=mode, rules=tuple(rules))) if rules else _reader(mode)
    response = Response(SITE + "page.xml", page.encode(), "text/xml")
    return settle(getattr(reader, question), response, load)


def read(page, files, mode="auto", rules=()):
    return explain(page, files, mode, rules, "read")


def links(document):
    return [link.url.removeprefix(SITE) for link in document.links]


def meaning(document):
    """All that must not depend on how the page was read."""
    fields = asdict(document)
    return {name: fields[name] for name in fields.keys() - {"method", "constant_title"}}
