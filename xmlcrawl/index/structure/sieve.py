"""Rule a page out by its source, which costs far less than to make its outline."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from xmlcrawl.index.structure.match import has_clause, spaced_terms
from xmlcrawl.index.structure.nexi import About, Condition, Junction, Path, Step

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


def may_match(path: Path, languages: Mapping[str, str], url: str, root: "Element") -> bool:
    """False only if the path needs words in an element, and no element of that name has them."""
    from xmlcrawl.parse.outline import plain_text_of

    language = languages[url]
    for step in path:
        for about in _required(Junction(True, step.conditions)):
            last: Step = (step, *about.path)[-1]
            if any(name == "*" or name.startswith("@") for name in last.names):
                continue
            if (text := plain_text_of(root, last.names)) is not None:
                held = spaced_terms(text, language)
                if not all(has_clause(held, each, language) for each in about.query.wanted):
                    return False
    return True


def _required(condition: Condition) -> Iterator[About]:
    if isinstance(condition, About):
        yield condition
    elif isinstance(condition, Junction) and (condition.every or len(condition.parts) == 1):
        for part in condition.parts:
            yield from _required(part)
