"""Seeded text and sites for the benchmarks.

Words are made up and drawn by Zipf's law, so that an index meets both common and rare terms.
Page n links to pages 2n+1 and 2n+2, so every page is reached, and otherwise to pages at random.
"""

import functools
import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

WORDS = 50_000
Text = Callable[[random.Random, int], str]


@functools.cache
def english_words() -> list[str]:
    """The commonest first. Common words are the shorter, as in a real language."""
    rng, words = random.Random(1), {}
    syllables = [c + v for c in "bcdfghlmnprstvw" for v in ("a", "e", "i", "o", "u", "an", "er")]
    while len(words) < WORDS:
        length = 1 if len(words) < 40 else rng.randint(2, 3 if len(words) < 2000 else 4)
        words["".join(rng.choices(syllables, k=length)) + rng.choice(("", "", "", "s", "ed"))] = 0
    return list(words)


@functools.cache
def chinese_words() -> list[str]:
    """Of one to three of the 3,755 common characters of GB 2312."""
    rng, words = random.Random(2), {}
    codes = [bytes((row, cell)) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF)][:3755]
    characters = [code.decode("gb2312") for code in codes]
    while len(words) < WORDS:
        words["".join(rng.choices(characters, k=rng.choice((1, 2, 2, 2, 3))))] = 0
    return list(words)


@functools.cache
def _zipf() -> list[float]:
    return list(itertools.accumulate(1 / rank for rank in range(1, WORDS + 1)))


def english(rng: random.Random, size: int) -> str:
    """About `size` bytes."""
    return " ".join(rng.choices(english_words(), cum_weights=_zipf(), k=max(1, round(size / 6.5))))


def chinese(rng: random.Random, size: int) -> str:
    words = rng.choices(chinese_words(), cum_weights=_zipf(), k=max(1, round(size / 6.3)))
    return "，".join("".join(words[n : n + 8]) for n in range(0, len(words), 8))


def stylesheet(link: str = "loc", rendered: bool = False) -> str:
    """With `rendered`, it uses key() and sorting, which no vocabulary can stand in for."""
    contents = """<ul><xsl:for-each select="key('sections', 'all')"><xsl:sort select="head"/>
      <li><xsl:value-of select="head"/></li></xsl:for-each></ul>"""
    key = """<xsl:key name="sections" match="sec" use="'all'"/>"""
    return f"""<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  {key * rendered}
  <xsl:template match="/"><html><head><title><xsl:value-of select="doc/title"/></title></head>
    <body>{contents * rendered}<xsl:apply-templates/></body></html></xsl:template>
  <xsl:template match="title"><h1><xsl:apply-templates/></h1></xsl:template>
  <xsl:template match="abstract"><div class="abstract"><xsl:apply-templates/></div></xsl:template>
  <xsl:template match="sec"><section><xsl:apply-templates/></section></xsl:template>
  <xsl:template match="head"><h2><xsl:apply-templates/></h2></xsl:template>
  <xsl:template match="para"><p><xsl:apply-templates/></p></xsl:template>
  <xsl:template match="em"><i><xsl:apply-templates/></i></xsl:template>
  <xsl:template match="{link}"><a href="{{@href}}"><xsl:apply-templates/></a></xsl:template>
</xsl:stylesheet>
"""


@dataclass(frozen=True)
class Shape:
    pages: int = 10_000
    size: int = 8000  # bytes of a page, roughly
    links: int = 20
    html: bool = False
    text: Text = english
    rendered: bool = False
    stylesheets: int = 1
    chain: bool = False  # each page links only to the next, and to earlier ones

    @property
    def suffix(self) -> str:
        return "html" if self.html else "xml"


SHAPES = {
    "xml": Shape(),
    "html": Shape(html=True),
    "chinese": Shape(text=chinese),
    "rendered": Shape(rendered=True),
    "stylesheets": Shape(stylesheets=200),
    "large": Shape(pages=200, size=1_000_000, links=200),
    "chain": Shape(pages=3000, chain=True),
}

_XML = {"doc": "doc", "title": "title", "sec": "sec", "head": "head", "para": "para", "em": "em"}
_HTML = {"doc": "body", "title": "h1", "sec": "section", "head": "h2", "para": "p", "em": "i"}


def page(shape: Shape, n: int, seed: int = 0) -> str:
    """The XML and HTML shapes of one seed have the same text and links."""
    rng, tags = random.Random(f"{seed} {n}"), _HTML if shape.html else _XML
    sheet = n % shape.stylesheets
    link = "a" if shape.html else _link_tag(sheet)

    def tag(name: str, content: str) -> str:
        return f"<{tags[name]}>{content}</{tags[name]}>"

    def text(size: int) -> str:
        return shape.text(rng, size)

    targets = [k for k in ([n + 1] if shape.chain else [2 * n + 1, 2 * n + 2]) if k < shape.pages]
    reach = n + 1 if shape.chain else shape.pages
    targets += (rng.randrange(reach) for _ in range(shape.links - len(targets)))
    links = [f'<{link} href="p{k}.{shape.suffix}">{text(13)}</{link}>' for k in targets]
    count = max(1, shape.size // 400)
    paragraphs = [
        tag("para", f"{text(160)} {tag('em', text(7))} {' '.join(links[k::count])} {text(150)}.")
        for k in range(count)
    ]
    sections = (
        tag("sec", tag("head", text(25)) + "\n".join(paragraphs[k : k + 4]))
        for k in range(0, count, 4)
    )
    title, abstract, body = text(35), text(120), "\n".join(sections)
    if shape.html:
        head = f'<!doctype html><meta charset="utf-8"><title>{title}</title>'
        return head + tag(
            "doc", f'{tag("title", title)}<div class="abstract">{abstract}</div>{body}'
        )
    head = f'<?xml version="1.0"?>\n<?xml-stylesheet type="text/xsl" href="s{sheet}.xsl"?>\n'
    return head + tag("doc", f"{tag('title', title)}<abstract>{abstract}</abstract>{body}")


def _link_tag(sheet: int) -> str:
    return f"loc{sheet or ''}"


def files(shape: Shape, seed: int = 0) -> Iterator[tuple[str, str]]:
    """Names and contents. The home page is p0."""
    for n in range(0 if shape.html else shape.stylesheets):
        yield f"s{n}.xsl", stylesheet(_link_tag(n), shape.rendered)
    for n in range(shape.pages):
        yield f"p{n}.{shape.suffix}", page(shape, n, seed)


def write_site(shape: Shape, folder: Path, seed: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files(shape, seed):
        (folder / name).write_text(content, encoding="utf-8")
