"""Make a page's Outline from its XML source and the text that it shows."""

import functools
from collections.abc import Container
from itertools import accumulate

from lxml import etree
from lxml.etree import _Element as Element

from xmlcrawl.model import Document, Node, Outline
from xmlcrawl.parse.names import XSL, unprefixed
from xmlcrawl.parse.shown import Overlay

Attributes = list[tuple[str, str]]
Attributed = tuple[int, Element, list[str]]  # an element's place, itself, and its values

_name = functools.lru_cache(4096)(unprefixed)


def outline_of(root: Element, document: Document) -> Outline:
    """An element that has text, and shows none of it, is left out."""
    elements, pieces, attributes = _flatten(root)
    shown = [document.title, document.description, document.keywords, document.content]
    overlay = Overlay("\n".join(shown), pieces)
    parts = overlay.parts()
    offsets = [0, *accumulate(map(len, parts))]
    distinct = dict.fromkeys(value for _, _, values in attributes for value in values)
    labels = {value for value in distinct if overlay.has_spare(" ".join(value.split()))}
    labelled: dict[int, Attributes] = {}  # also those above, which must stay
    for index, element, values in attributes:
        if not labels.isdisjoint(values):
            labelled[index] = [item for item in element.items() if item[1] in labels]
            while (index := elements[index].parent) >= 0 and index not in labelled:
                labelled[index] = []

    nodes: list[Node] = []
    places, length = {-1: -1}, offsets[-1]
    for index, node in enumerate(elements):
        has_text = node.end > node.start
        node.start, node.end = offsets[node.start], offsets[node.end]
        hidden = has_text and node.start == node.end and index not in labelled
        if hidden or node.parent not in places:
            continue
        places[index], node.parent = len(nodes), places[node.parent]
        nodes.append(node)
        for key, value in labelled.get(index, ()):
            nodes.append(Node(f"@{_name(key)}", 0, places[index], length, length + len(value)))
            parts.append(value)
            length += len(value)
    return Outline("".join(parts), nodes)


def names_in(root: Element) -> set[str]:
    """Those of all the elements and attributes, shown or not. This is far quicker."""
    tags, keys = set(), set()
    for element in root.iter(etree.Element):
        tags.add(str(element.tag))
        keys.update(element.keys())
    return {*map(_name, tags), *(f"@{_name(key)}" for key in keys)}


def plain_text_of(root: Element, names: Container[str]) -> str | None:
    """All that elements of these names could show. None if markup may join or split their words."""
    named = [each for each in root.iter(etree.Element) if _name(str(each.tag)) in names]
    text = " ".join(word for each in named for word in (each.text or "").split())
    return None if any(map(len, named)) or "<" in text or "&" in text else text


def _flatten(root: Element) -> tuple[list[Node], list[str], list[Attributed]]:
    """The elements, each with its span among the pieces of text; those pieces; the attributes."""
    nodes: list[Node] = []
    pieces: list[str] = []
    attributed = []
    last_named: dict[tuple[int, str], Node] = {}  # each element's last child of each name
    parent = -1
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        if event == "start":
            name = _name(tag := str(element.tag))
            node = Node(name, 0, parent, len(pieces), 0)
            if previous := last_named.get(key := (parent, name)):
                previous.position = previous.position or 1
                node.position = previous.position + 1
            last_named[key], parent = node, len(nodes)
            nodes.append(node)
            if values := element.values():
                attributed.append((parent, element, values))
            if tag.startswith(XSL):  # an embedded stylesheet
                walk.skip_subtree()
                continue
            text = element.text
        else:
            if event == "end":
                node = nodes[parent]
                node.end, parent = len(pieces), node.parent
            text = element.tail
        if text and (piece := " ".join(text.split())):
            pieces.append(piece)
    return nodes, pieces, attributed
