"""Politeness: when each host may next be asked, and which host's turn it is."""

import heapq
import itertools
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from xmlcrawl.fetch.policy import MAX_RETRY_AFTER, OVERLOADED
from xmlcrawl.urls import hostname_of, is_loopback

MAX_WAIT = 10  # seconds; a retry that must wait longer is left to the next run
MAX_CRAWL_DELAY = 300  # a longer Crawl-delay leaves the host's pages to later runs
MAX_FAILING_SECONDS = 180  # a host whose requests hang is given up before its last strike
_FIRST_PENALTY = 0.25
_PATIENT_STRIKES = 3  # after these, a URL that fails is not tried again in this run
_LAST_STRIKE = 25
_REST_SECONDS = 300


def default_delay(host: str) -> float:
    """One second, or none on loopback."""
    name = hostname_of(host)
    return 0 if not name or is_loopback(name) or name.endswith(".localhost") else 1


@dataclass(slots=True, eq=False)
class Host:
    """Times are on the monotonic clock."""

    name: str
    delay: float
    crawl_delay: float = 0  # from robots.txt
    penalty: float = 0  # more delay, while it is failing
    strikes: int = 0  # failures in a row
    struck: float = 0  # the time of the last one
    wasted: float = 0  # the seconds that those failures took
    stability: float = 1  # the share of recent requests that met no outage
    last_end: float = float("-inf")
    asked_until: float = float("-inf")  # by Retry-After, which outlasts the run
    rests_until: float = float("-inf")  # after too many failures
    busy: int = 0  # requests that may be in flight
    listed: bool = False

    @property
    def gap(self) -> float:
        """From the end of one response to the next request. With a gap, requests never overlap."""
        return max(self.delay, self.crawl_delay) + self.penalty

    @property
    def closed_until(self) -> float:
        return max(self.asked_until, self.rests_until)

    @property
    def ready_at(self) -> float:
        return max(self.last_end + self.gap, self.closed_until)

    @property
    def patient(self) -> bool:
        return self.strikes <= _PATIENT_STRIKES

    def worth_waiting_for(self, now: float) -> bool:
        too_slow = self.crawl_delay > max(self.delay, MAX_CRAWL_DELAY)
        return (self.ready_at if too_slow else self.closed_until) - now <= MAX_WAIT

    def report(self, began: float, answers: int, outages: list[int], retry_after: float) -> None:
        """Back off or recover after requests that began at this time.

        `outages` holds each outage's status, 0 for no answer; `answers` counts the others.
        """
        if not (requests := answers + len(outages)):
            return
        self.stability += (answers / requests - self.stability) * (1 - 0.95**requests)
        if wait := min(retry_after, MAX_RETRY_AFTER):
            self.asked_until = max(self.asked_until, self.last_end + wait)
        if began < self.struck:
            return  # ignore requests that began before the last back-off
        if outages and (not answers or any(status in OVERLOADED for status in outages)):
            limited = 429 in outages
            self.strikes += _LAST_STRIKE // 5 if limited and not self.patient else 1
            self.struck = self.last_end
            self.wasted += self.last_end - began
            most = max(2 if limited else 1, self.delay)
            self.penalty = min(max(self.penalty * 2, _FIRST_PENALTY), most)
            hangs = not self.patient and self.wasted >= MAX_FAILING_SECONDS
            if hangs or self.strikes >= _LAST_STRIKE:
                self.rests_until = self.last_end + _REST_SECONDS
        else:
            self.strikes, self.wasted = 0, 0
            self.penalty = self.penalty * 0.8 if self.penalty > 0.02 else 0


class Hosts:
    """Every host, and a queue of those that may have work, earliest turn first."""

    def __init__(self, delay: float | None, local: Collection[str] = ()) -> None:
        self._delay, self._local = delay, local
        self.all: dict[str, Host] = {}
        self._list: list[tuple[float, int, Host]] = []
        self._order = itertools.count()

    def __getitem__(self, name: str) -> Host:
        if name not in self.all:
            delay = default_delay(name) if self._delay is None else self._delay
            self.all[name] = Host(name, 0 if name in self._local else delay)
        return self.all[name]

    def __len__(self) -> int:
        return len(self._list)

    def restore(self, saved: Iterable[tuple[str, float, float]]) -> None:
        for name, stability, until in saved:
            self[name].stability = stability
            self[name].asked_until = until - time.time() + time.monotonic()

    def saved(self) -> list[tuple[str, float, float]]:
        """Each host that has had an outage: its stability, and its Retry-After as a Unix time."""
        offset = time.time() - time.monotonic()
        troubled = (host for host in self.all.values() if host.stability < 1)
        return [(host.name, host.stability, host.asked_until + offset) for host in troubled]

    def wake(self, name: str) -> None:
        """List a host that may have work."""
        host = self[name]
        if not host.listed:
            host.listed = True
            turn = max(host.ready_at, time.monotonic())
            heapq.heappush(self._list, (turn, next(self._order), host))

    def next_ready(self) -> Host | None:
        """Take the host that has been ready longest off the list."""
        while self._list and self._list[0][0] <= (now := time.monotonic()):
            host = heapq.heappop(self._list)[2]
            host.listed = False
            if host.busy and host.gap:
                continue  # the end of its lease lists it again
            if host.ready_at <= now:
                return host
            self.wake(host.name)
        return None

    def next_time(self) -> float:
        return self._list[0][0] if self._list else float("inf")

    def worth_waiting_for(self) -> bool:
        now = time.monotonic()
        return any(host.worth_waiting_for(now) for _, _, host in self._list)
