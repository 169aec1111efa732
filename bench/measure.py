"""Run a command, and measure it together with every process that it starts."""

import compileall
import contextlib
import functools
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: float  # MB: the peak of the processes' summed resident sizes, sampled
    private: float  # the same without mapped files, which the system can drop at any time


@functools.cache
def _compile() -> None:
    """As pip does for an installed package, and has done for the peers."""
    compileall.compile_dir(Path(__file__).parent.parent / "xmlcrawl", quiet=1)


def xmlcrawl(*args: object) -> list[object]:
    _compile()
    return [Path(sys.executable).with_name("xmlcrawl"), *args]


def measure(
    command: Sequence[object], output: Path | None = None, codes: Iterable[int] = (0,)
) -> Cost:
    peak, private, done = 0, 0, threading.Event()

    def sample(root: psutil.Process) -> None:
        nonlocal peak, private
        while not done.wait(0.2):
            with contextlib.suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                sizes = [process.memory_info() for process in family]
                peak = max(peak, sum(size.rss for size in sizes))
                private = max(private, sum(size.rss - getattr(size, "shared", 0) for size in sizes))

    with open(output or "/dev/null", "wb") as out, tempfile.TemporaryFile() as errors:
        cpu, began = _children_cpu(), time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=errors)
        threading.Thread(target=sample, args=(psutil.Process(process.pid),), daemon=True).start()
        process.wait()
        wall = time.perf_counter() - began
        done.set()
        if process.returncode not in codes:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()[-2000:]}")
    return Cost(wall, _children_cpu() - cpu, peak / 1e6, private / 1e6)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))
