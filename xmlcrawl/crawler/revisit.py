"""When to look at a page again."""

import math
from typing import NamedTuple

from xmlcrawl.config import RevisitSettings

_FADE = 0.95  # so a history counts for about its last twenty looks


class History(NamedTuple):
    looks: float = 0  # revisits
    changes: float = 0  # those that found a change
    watched: float = 0  # the seconds that they span

    def after(self, elapsed: float, changed: bool) -> "History":
        looks, changes, watched = (value * _FADE for value in self)
        return History(looks + 1, changes + changed, watched + max(elapsed, 0))


def interval(
    settings: RevisitSettings,
    history: History,
    inlinks: int = 0,
    clicks: int = 0,
    stability: float = 1,
    first: float | None = None,
) -> float:
    """Seconds from one look to the next.

    The time between changes is estimated from a Poisson model, in which a look that finds a
    change may have missed others. The interval follows that time less than in proportion, since
    fetches spent on a page that changes all the time buy little freshness.
    """
    seconds = first = first or settings.first
    looks, changes, watched = history
    if looks:
        per_look = -math.log((looks - changes + 0.5) / (looks + 1))
        between_changes = (watched + first / 24) / looks / per_look
        seconds = between_changes**0.6 * first**0.4
    importance = 1 + math.log2(1 + inlinks / 16) / 4
    interest = 1 + math.log2(1 + clicks)
    strain = 2 - stability  # a host that often fails is asked less often
    return min(max(seconds * strain / importance / interest, settings.shortest), settings.longest)


def retry_interval(settings: RevisitSettings, failures: int) -> float:
    """Seconds to the next try after this many outages in a row, while a crawl keeps watch."""
    return float(min(settings.shortest * 2 ** min(failures - 1, 30), settings.first))
