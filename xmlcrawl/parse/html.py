"""Reads HTML, parsed as HTML5."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from xmlcrawl.parse.elements import (
    ABSTRACT_WORDS,
    BLOCKS,
    HEADINGS,
    LINK_ATTRIBUTES,
    SILENT,
    is_abstract,
)
from xmlcrawl.parse.markup import NOTES, Extras
from xmlcrawl.parse.reading import Reading

_NOTABLE = SILENT | HEADINGS | set(LINK_ATTRIBUTES) | set(NOTES)
_MAYBE_ABSTRACT = ",".join(
    f"[{name}*={word} i]" for word in ABSTRACT_WORDS for name in ("class", "id")
)
_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:.-]++)([^<>]*)/>", re.I)


def from_xml_syntax(text: str) -> str:
    """HTML that was written as XML, for an HTML parser, to which `<script/>` is a start tag."""
    return _SELF_CLOSED.sub(r"<\1\2></\1>", text)


def read_html(html: str | bytes, method: str = "html", extras: Extras = ()) -> Reading:
    """Bytes are UTF-8."""
    reading = Reading(method)
    root = LexborHTMLParser(html).root
    assert root is not None  # HTML5 makes one for any input
    if extras:
        _note_extras(root, reading, extras)
    notable = []
    for node in list(root.traverse()):
        tag = node.tag
        if tag in BLOCKS and tag != "body":
            node.insert_before(" ")
            node.insert_after(" ")
        if tag in _NOTABLE:
            notable.append((tag, node))

    titles = (node for tag, node in notable if tag == "title" and not _in_svg(node))
    reading.title = next((node.text() for node in titles), "")
    for tag, node in notable:
        if tag in SILENT:
            node.decompose(recursive=False)
    for tag, node in notable:
        if tag in LINK_ATTRIBUTES:
            attributes = node.attributes
            if (name := LINK_ATTRIBUTES[tag]) in attributes:
                anchor = node.text() if tag == "a" else ""
                if not anchor or anchor.isspace():
                    anchor = attributes.get("alt") or _alt(node)
                reading.links.append((attributes[name] or "", anchor, attributes.get("rel") or ""))
        elif tag in HEADINGS:
            reading.headings.append(node.text())
        elif tag in NOTES:
            NOTES[tag](reading, node.attributes)
    reading.text = root.text()
    if not reading.description.strip():
        reading.abstract = _abstract(root)
    return reading


def _note_extras(root: LexborNode, reading: Reading, extras: Extras) -> None:
    for node in root.traverse():
        if node.is_element_node:
            tag, attributes = node.tag or "", node.attributes
            text = node.text() if tag in ("script", "style") else ""
            for note in extras:
                note(reading, tag, attributes, text)


def _in_svg(node: LexborNode) -> bool:
    parent = node.parent
    while parent is not None and parent.tag != "svg":
        parent = parent.parent
    return parent is not None


def _alt(link: LexborNode) -> str:
    images = (node for node in link.traverse() if node.tag == "img")
    return next(filter(None, (image.attributes.get("alt") for image in images)), "")


def _abstract(root: LexborNode) -> str:
    for node in root.css(_MAYBE_ABSTRACT):
        if node.tag not in ("html", "body"):
            names = node.attributes
            if is_abstract(f"{names.get('class')} {names.get('id')}") and node.text().strip():
                return node.text()
    return ""
