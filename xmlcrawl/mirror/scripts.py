"""Cut scripts at the addresses that they plainly import, go to or show."""

import re
from collections.abc import Iterator

from xmlcrawl.mirror.draft import Part, Reference, cut_at

# A whole, constant string only: one that is joined to another is not an address yet.
_STRING = r"""\s*+ (?P<quote>["']) (?P<address>{}) (?P=quote) (?!\s*+[+.])"""
_ADDRESS = re.compile(
    r"""\b (?: location(?:\.href)?\s*+= | location\.(?:replace|assign)\( | window\.open\(
      | (?P<source>(?<=\.)src\s*+=) )"""
    + _STRING.format(r"""[^\s"'\\<>]++"""),
    re.X,
)
_IMPORT = re.compile(
    r"\b (?: from | import (?:\s*+\()? )" + _STRING.format(r"""\.{0,2}/[^\s"'\\<>]+?\.m?js"""), re.X
)

# Follows a module's element. Browsers load no module from disk, but most are bundles, which run as
# well as plain scripts.
FROM_DISK = """<script>if (location.protocol == "file:") document.write('<script defer src="'
+ document.currentScript.previousElementSibling.src + '"></' + "script>")</script>"""


def cut_script(script: str) -> Iterator[Part]:
    """A script inside a page."""
    done = 0
    for found in _ADDRESS.finditer(script):
        yield from cut_imports(script[done : found.start("address")])
        yield Reference(found["address"], "embed" if found["source"] else "link")
        done = found.end("address")
    yield from cut_imports(script[done:])


def cut_imports(script: str) -> Iterator[Part]:
    """A script file's other addresses depend on the page that runs it."""
    return cut_at(script, (found.span("address") for found in _IMPORT.finditer(script)), "module")
