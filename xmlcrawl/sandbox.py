"""An object in a child process that can be killed.

libxslt cannot be interrupted and a stylesheet is a stranger's program, so pages are read in a
sandbox. The child notes what it is working on in a shared page of memory, the slate; the parent
watches that and the child's size. The child is a fresh interpreter, not a fork, and does not
import the caller's main module. It ends when its parent does.
"""

import contextlib
import functools
import itertools
import mmap
import os
import pickle
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import IO, Any

import psutil

from xmlcrawl.errors import Overrun

SLATE_BYTES = 1 << 16
_NOTE = struct.Struct("II")  # a serial number, and the length of the label that follows
_LENGTH = struct.Struct("Q")
_POLL_SECONDS = 0.1
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; from xmlcrawl.sandbox import serve; serve(sys.argv[1])"
)

_slate: mmap.mmap | bytearray = bytearray(SLATE_BYTES)  # shared only inside a sandbox
_serial = itertools.count(1)


class capped:
    """Inside a sandbox, the body of `with capped(label):` is under the cap on time."""

    def __init__(self, label: str) -> None:
        self._label = label.encode(errors="replace")[: SLATE_BYTES - _NOTE.size]

    def __enter__(self) -> None:
        note = _NOTE.pack(next(_serial) % 2**32, len(self._label)) + self._label
        _slate[: len(note)] = note

    def __exit__(self, *error: object) -> None:
        _slate[: _NOTE.size] = bytes(_NOTE.size)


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
            [sys.executable, "-c", _START, self._slate_path, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pipesize=1 << 20,
            start_new_session=True,  # Ctrl-C is for the parent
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
            _write(self._process.stdin, message)

    def _note(self) -> tuple[int, str | None]:
        serial, length = _NOTE.unpack_from(self._slate)
        label = self._slate[_NOTE.size : _NOTE.size + length].decode(errors="replace")
        return serial, label if serial else None

    def _receive(self) -> None:
        assert self._process.stdin and self._process.stdout
        while message := _read(self._process.stdout):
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


def _write(pipe: IO[bytes], message: object) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    pipe.write(_LENGTH.pack(len(data)))
    pipe.write(data)
    pipe.flush()


def _read(pipe: IO[bytes]) -> bytes:
    """The next message; empty when the other side has gone."""
    head = pipe.read(_LENGTH.size)
    length = _LENGTH.unpack(head)[0] if len(head) == _LENGTH.size else 0
    data = pipe.read(length)
    return data if len(data) == length else b""


def serve(slate_path: str) -> None:
    """The child's main function."""
    import asyncio

    global _slate
    with open(slate_path, "r+b") as file:
        _slate = mmap.mmap(file.fileno(), SLATE_BYTES)
    with contextlib.suppress(OSError):  # Windows refuses; there the parent does it
        os.unlink(slate_path)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the replies
    if sys.platform == "win32":
        loop = asyncio.SelectorEventLoop()
    else:
        import uvloop

        loop = uvloop.new_event_loop()
    factory = _read(requests) or os._exit(0)
    target = functools.cache(lambda: pickle.loads(factory)())
    running: set[asyncio.Task[None]] = set()

    async def answer(message: bytes) -> None:
        number, method, args = pickle.loads(message)
        try:
            function = getattr(target(), method)
            with capped(method):
                value = function(*args)
            reply = number, False, await value if asyncio.iscoroutine(value) else value
        except Exception as error:
            reply = number, True, _portable(error)
        try:
            _write(replies, reply)
        except OSError:
            os._exit(0)
        except Exception as error:
            _write(replies, (number, True, _portable(error)))

    def start(message: bytes) -> None:
        running.add(task := loop.create_task(answer(message)))
        task.add_done_callback(running.discard)

    def listen() -> None:
        while message := _read(requests):
            loop.call_soon_threadsafe(start, message)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with contextlib.suppress(Exception):  # the first call will report it
        target()
    loop.run_forever()


def _portable(error: Exception) -> Exception:
    """The error in a form that reaches the parent, with its traceback as a note."""
    import traceback

    trace = "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(trace)
    return error
