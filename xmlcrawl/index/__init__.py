"""Text analysis, queries, the embedded index and Solr.

Names load on first use, so that a crawl does not import the searcher, nor a search the followers.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xmlcrawl.index.followers import Followers
    from xmlcrawl.index.results import FACETS, Hit, Results
    from xmlcrawl.index.searcher import Searcher, search

__all__ = ["FACETS", "Followers", "Hit", "Results", "Searcher", "search"]

_HOMES = {"Followers": "followers", "Searcher": "searcher", "search": "searcher"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'results')}"), name)
