"""Cut a page's own scripts at the addresses that they plainly go to or show."""

import re
from collections.abc import Iterator

from xmlcrawl.mirror.draft import Part, Reference

# A whole, constant string only: one that is joined to another is not an address yet.
_ADDRESS = re.compile(
    r"""(?: \blocation(?:\.href)?\s*+= | \blocation\.(?:replace|assign)\( | \bwindow\.open\(
      | (?P<source>\.src\s*+=) )
    \s*+ (?P<quote>["']) (?P<address>[^\s"'\\<>]++) (?P=quote) (?!\s*+[+.])""",
    re.X,
)


def cut_script(script: str) -> Iterator[Part]:
    done = 0
    for found in _ADDRESS.finditer(script):
        yield script[done : found.start("address")]
        yield Reference(found["address"], "embed" if found["source"] else "link")
        done = found.end("address")
    yield script[done:]
