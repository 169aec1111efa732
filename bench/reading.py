"""What reading a page costs, beside the bare parse that no reader can do without.

python -m bench.reading
"""

import time
from collections.abc import Callable
from dataclasses import replace

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from bench.generate import SHAPES, Shape, page, stylesheet
from xmlcrawl.config import ParseSettings
from xmlcrawl.model import Mode, Response
from xmlcrawl.parse import PageReader

SITE = "http://bench.test/"
ROUNDS = 9
DTD = "".join(
    f'<!ELEMENT e{n} ANY><!ATTLIST e{n} a CDATA #IMPLIED><!ENTITY w{n} "word">' for n in range(500)
)


def seconds(*jobs: Callable[[], object]) -> list[float]:
    """The least CPU time of each job, taking turns."""
    best = [float("inf")] * len(jobs)
    for _ in range(ROUNDS):
        for n, job in enumerate(jobs):
            start = time.process_time()
            job()
            best[n] = min(best[n], time.process_time() - start)
    return best


def measure(name: str, shape: Shape, mode: Mode = "auto", dtd: bool = False) -> None:
    texts = [page(shape, n) for n in range(max(2, 800_000 // shape.size))]
    bodies = [text.encode() for text in texts]
    if dtd:
        texts = [text.replace("<doc>", '<!DOCTYPE doc SYSTEM "d.dtd"><doc>&w7;') for text in texts]
    kind = "text/html" if shape.html else "text/xml"
    pages = [Response(f"{SITE}p{n}", text.encode(), kind) for n, text in enumerate(texts)]
    files = {"s0.xsl": stylesheet(rendered=shape.rendered), "d.dtd": DTD}
    resources = {SITE + path: Response(SITE + path, text.encode()) for path, text in files.items()}
    reader = PageReader(ParseSettings(mode=mode))
    parse = LexborHTMLParser if shape.html else etree.fromstring
    bare, whole = seconds(
        lambda: all(parse(body) is not None for body in bodies),
        lambda: all(reader.read(response, resources) for response in pages),
    )
    print(f"{name:28}{whole / len(pages) * 1e6:10,.0f} µs a page{whole / bare:6.1f} x the parse")


def main() -> None:
    for name in ("xml", "chinese", "large"):
        measure(f"{name}, by vocabulary", SHAPES[name], "vocabulary")
        measure(f"{name}, rendered", SHAPES[name], "render")
        measure(f"{name}, as HTML", replace(SHAPES[name], html=True))
    measure("xml, with a large DTD", SHAPES["xml"], dtd=True)


if __name__ == "__main__":
    main()
