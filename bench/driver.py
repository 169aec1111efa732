"""The rate at which one driver saturates: pages for each second of its own CPU time.

The workers and the indexes are other processes, so this is the ceiling however many there are.
"""

import contextlib
import tempfile
import time
from pathlib import Path

import xmlcrawl
from bench.crawl import served
from bench.generate import SHAPES
from tests.clusters import Cluster


def ceiling(home: str, cluster: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"fetch.cluster": cluster, "index.embedded": False}
        cpu = time.process_time()
        summary = xmlcrawl.crawl(home, dir=folder, settings=settings)
        pages, cpu = summary.report.indexed, time.process_time() - cpu
    return (
        f"{pages / summary.seconds:,.0f} pages/s here; the driver saturates at {pages / cpu:,.0f}"
    )


def main() -> None:
    with served(SHAPES["xml"], 0) as home:
        print("local workers:", ceiling(home, ""))
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
            print("Dask workers:", ceiling(home, Cluster(stack, Path(folder)).address))


if __name__ == "__main__":
    main()
