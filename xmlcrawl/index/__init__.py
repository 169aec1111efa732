"""Text analysis, queries, the embedded index and Solr.

Names load on first use, so that a crawl does not import the searcher, nor a search the followers.
"""

from typing import TYPE_CHECKING

from xmlcrawl.lazy import exports

if TYPE_CHECKING:
    from xmlcrawl.index.followers import Followers
    from xmlcrawl.index.results import FACETS, Hit, Results
    from xmlcrawl.index.searcher import Searcher, search

__all__ = ["FACETS", "Followers", "Hit", "Results", "Searcher", "search"]

_HOMES = {"Followers": "followers", "Searcher": "searcher", "search": "searcher"}
__getattr__ = exports(__name__, dict.fromkeys(__all__, "results") | _HOMES)
