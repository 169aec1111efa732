"""Where batches run: on worker processes of this machine, or on a cluster."""

import functools
import os
import sys
from concurrent.futures import Future
from typing import Protocol

from xmlcrawl.config import Settings
from xmlcrawl.crawler.messages import Batch, Brief, Results
from xmlcrawl.sandbox import Sandbox

MOST_WORKERS = 8  # unless the settings ask for more: one driver feeds about this many
_BACKLOG = 32  # tasks in every worker's hands, before another is started


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many workers there may be now."""

    def submit(self, batch: Batch) -> Future[Results]:
        """If the worker dies, the future raises Overrun."""

    def close(self) -> None: ...


def open_pool(brief: Brief) -> Pool:
    if brief.settings.fetch.cluster:
        from xmlcrawl.crawler.cluster import ClusterPool

        return ClusterPool(brief)
    return LocalPool(brief)


def worker_count(settings: Settings) -> int:
    cores: int = getattr(os, "process_cpu_count", os.cpu_count)() or 1
    return settings.fetch.workers or min(cores, MOST_WORKERS)


def start_worker(brief: Brief) -> Sandbox:
    caps = brief.settings.parse
    return Sandbox(functools.partial(_worker, brief), caps.max_seconds, caps.max_memory_mb)


def _worker(brief: Brief) -> object:
    from xmlcrawl.crawler.worker import Worker  # the driver never needs lxml or libcurl

    if sys.platform != "win32":
        os.nice(5)  # the driver and the index cannot be multiplied, so they go first
    return Worker(brief)


class LocalPool:
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self.size = worker_count(brief.settings)
        self._work: dict[Sandbox, dict[Future[Results], int]] = {
            start_worker(brief): {} for _ in range(min(self.size, 2))
        }

    def submit(self, batch: Batch) -> Future[Results]:
        worker = min(self._work, key=self._load)
        if len(self._work) < self.size and self._load(worker) >= _BACKLOG:
            worker = start_worker(self._brief)
        future = worker.submit("run", batch)
        self._work.setdefault(worker, {})[future] = len(batch.tasks)
        return future

    def _load(self, worker: Sandbox) -> int:
        self._work[worker] = work = {f: n for f, n in self._work[worker].items() if not f.done()}
        return sum(work.values())

    def close(self) -> None:
        for worker in self._work:
            worker.close()
