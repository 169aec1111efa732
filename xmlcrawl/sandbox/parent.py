"""Start the child, call it, and kill it past a cap."""

import contextlib
import functools
import itertools
import mmap
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from xmlcrawl.errors import Overrun
from xmlcrawl.sandbox.wire import NOTE, SLATE_BYTES, read, write

_POLL_SECONDS = 0.1
_START = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from xmlcrawl.sandbox.child import serve; serve(sys.argv[1], int(sys.argv[2]))"
)


class Sandbox:
    """Calls methods of `factory()` in a child process, which is replaced when it ends.

    When the child passes a cap or dies, every call that is under way raises Overrun.
    Safe to share between threads.
    """

    def __init__(self, factory: Callable[[], object], seconds: float, memory_mb: int) -> None:
        self._start = functools.partial(_Child, factory, seconds, memory_mb)
        self._lock = threading.Lock()
        self._turn = threading.Lock()
        self._child = self._start()

    def submit(self, method: str, *args: object) -> Future[Any]:
        """Start a call. Coroutine methods overlap, and mark their own `capped` stretches."""
        with self._lock:
            if self._child.ended or self._child.owner != os.getpid():
                self._child = self._start()
            return self._child.submit(method, args)

    def call(self, method: str, *args: object) -> Any:
        """Make a call alone, so that an Overrun is its own. A plain method is capped whole."""
        with self._turn:
            return self.submit(method, *args).result()

    def close(self) -> None:
        self._child.kill("it was closed")


class _Child:
    def __init__(self, factory: Callable[[], object], seconds: float, memory_mb: int) -> None:
        self.owner = os.getpid()
        self.ended = ""  # why
        self._calls: dict[int, Future[Any]] = {}
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        handle, self._slate_path = tempfile.mkstemp(prefix="xmlcrawl-")
        with open(handle, "r+b") as file:
            file.truncate(SLATE_BYTES)
            self._slate = mmap.mmap(handle, SLATE_BYTES)
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, self._slate_path, str(self.owner), *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pipesize=1 << 20,
            process_group=None if sys.platform == "win32" else 0,  # out of Ctrl-C's way
        )
        self._send(factory)
        threading.Thread(target=self._receive, daemon=True).start()
        threading.Thread(target=self._watch, args=(seconds, memory_mb), daemon=True).start()

    def submit(self, method: str, args: tuple[object, ...]) -> Future[Any]:
        future: Future[Any] = Future()
        with self._lock:
            if self.ended:
                future.set_exception(Overrun(self.ended))
                return future
            number = next(self._numbers)
            self._calls[number] = future
        self._send((number, method, args))
        return future

    def kill(self, reason: str) -> None:
        if self.owner == os.getpid():
            self.ended = self.ended or reason
            self._process.kill()
            self._process.wait()

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # the child has ended: _receive says so
            write(self._process.stdin, message)

    def _note(self) -> tuple[int, str | None]:
        serial, length = NOTE.unpack_from(self._slate)
        label = self._slate[NOTE.size : NOTE.size + length].decode(errors="replace")
        return serial, label if serial else None

    def _receive(self) -> None:
        assert self._process.stdin and self._process.stdout
        while message := read(self._process.stdout):
            number, failed, value = pickle.loads(message)
            future = self._calls.pop(number)
            future.set_exception(value) if failed else future.set_result(value)
        code = self._process.wait()
        with self._lock:
            killed = bool(self.ended)
            self.ended = self.ended or f"the process that was reading it died (exit {code})"
        for future in self._calls.values():
            future.set_exception(Overrun(self.ended, self._note()[1], killed))
        self._process.stdout.close()
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        with contextlib.suppress(OSError):
            os.unlink(self._slate_path)

    def _watch(self, seconds: float, memory_mb: int) -> None:
        # Polls are counted, not timed, so that a machine's sleep is not held against a page.
        watched, polls = 0, 0
        time.sleep(_POLL_SECONDS)
        import psutil  # by now the child is starting, and has not waited for this

        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            while not self.ended:
                time.sleep(_POLL_SECONDS)
                serial = self._note()[0]
                watched, polls = serial, polls + 1 if serial and serial == watched else 0
                if polls * _POLL_SECONDS >= seconds:
                    self.kill(f"reading it passed the cap of {seconds:g} s (parse.max_seconds)")
                elif serial and process.memory_info().rss > memory_mb * 1_000_000:
                    self.kill(f"reading it passed the cap of {memory_mb} MB (parse.max_memory_mb)")
