"""Keep a crawl's indexes in step with its store, without ever holding up the crawl.

Each index is fed in a process of its own, which reads the store for itself: on a thread, analysis
would contend with the driver for the GIL at every SQLite call.
"""

import logging
import math
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from xmlcrawl.config import IndexSettings
from xmlcrawl.errors import SearchError, XmlcrawlError
from xmlcrawl.index.chinese import read_dictionary
from xmlcrawl.sandbox import Sandbox

RETRY_SECONDS = 20  # how long `finish` goes on trying an index that fails
_PAUSE_SECONDS = 1.0
_HEAD_START_SECONDS = 1.2  # a crawl's first pages gain anchors fastest, and would be indexed twice

log = logging.getLogger(__name__)


class Followers:
    def __init__(self, dir: Path, settings: IndexSettings, rebuild: bool = False) -> None:
        """Raises SearchError if Solr is not ready, and ConfigError for a bad dictionary."""
        folder = Path(dir).absolute()
        if settings.dictionary:
            read_dictionary(settings.dictionary)
        wanted = {"the embedded index": ""} if settings.embedded else {}
        if settings.solr:
            from xmlcrawl.index.solr.core import Core

            with Core(settings.solr) as core:
                core.require_ready()
                wanted[f"Solr at {core.url}"] = settings.solr
        self._followers = [
            _Follower(name, partial(_feeder, folder, solr, settings.dictionary), rebuild)
            for name, solr in wanted.items()
        ]

    def notify(self) -> None:
        """The store has committed."""
        for follower in self._followers:
            follower.wake.set()

    def finish(self) -> list[str]:
        """Wait until every index has caught up and is searchable. Returns warnings."""
        for follower in self._followers:
            follower.finishing.set()
        self.notify()
        for follower in self._followers:
            follower.join()
        if behind := [follower for follower in self._followers if follower.error]:
            causes = "; ".join(f"{each.name} has not caught up: {each.error}" for each in behind)
            raise SearchError(f"{causes}. The crawl is safe, and the next run sends the rest")
        return [warning for follower in self._followers for warning in follower.warnings]

    def close(self) -> None:
        """Stop now. What an index had not committed, it reads again next time."""
        for follower in self._followers:
            follower.stop()


def _feeder(folder: Path, solr: str, dictionary: Path | None) -> object:
    from xmlcrawl.index.feeder import Feeder

    return Feeder(folder, solr, dictionary)


class _Follower(threading.Thread):
    def __init__(self, name: str, feeder: Callable[[], object], rebuild: bool) -> None:
        super().__init__(name=name, daemon=True)
        self.wake = threading.Event()
        self.finishing = threading.Event()
        self.error = "it was stopped"
        self.warnings: list[str] = []
        self._rebuild = rebuild
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._process = Sandbox(feeder, math.inf, memory_mb=1 << 30)
        self.start()

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()
            self._process.close()
        self.wake.set()

    def run(self) -> None:
        failing, deadline = False, math.inf
        head_start = 0 if self._rebuild else _HEAD_START_SECONDS
        while not self._stopped.is_set():
            self.wake.clear()
            try:
                if self._rebuild:
                    self._call("start_over")
                    self._rebuild = False
                if self.finishing.is_set():
                    self.warnings, self.error = self._call("finish"), ""
                    break
                self._call("catch_up")
                self.finishing.wait(head_start)
                failing, head_start = False, 0
                self.wake.wait(_PAUSE_SECONDS)
            except Exception as error:
                if self._stopped.is_set():
                    return
                self.error = str(error) if isinstance(error, XmlcrawlError) else repr(error)
                if not failing:
                    log.warning("%s is behind, and will be tried again: %s", self.name, self.error)
                failing = True
                if self.finishing.is_set():
                    deadline = min(deadline, time.monotonic() + RETRY_SECONDS)
                if time.monotonic() >= deadline:
                    break
                self._stopped.wait(_PAUSE_SECONDS)
        self.stop()

    def _call(self, method: str) -> Any:
        with self._lock:  # a closed sandbox would start again
            if self._stopped.is_set():
                raise SearchError("it was stopped")
            future = self._process.submit(method)
        return future.result()
