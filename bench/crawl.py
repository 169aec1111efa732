"""Whole crawls beside the peers, taking turns. Prints a Markdown table of medians.

python -m bench.crawl [SHAPE ...] [--runs 3] [--seed 0] [--scrapy-only]
"""

import argparse
import dataclasses
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import peers
from bench.generate import SHAPES, Shape, write_site
from bench.measure import median
from bench.peers import Peer, Score
from bench.servers import nginx, slow_hosts

HOSTS, HOST_PAGES, LATENCY, DELAY = 200, 30, 0.05, 1.0
OURS = {"xmlcrawl": peers.ours(), "xmlcrawl --no-index": peers.ours("--no-index")}


@contextmanager
def served(shape: Shape, seed: int) -> Iterator[str]:
    """Yields the home page's URL."""
    with tempfile.TemporaryDirectory() as root:
        write_site(shape, Path(root), seed)
        with nginx(Path(root)) as origin:
            yield f"{origin}/p0.{shape.suffix}"


def race(home: str, entrants: dict[str, Peer], runs: int) -> dict[str, Score]:
    scores: dict[str, list[Score]] = {name: [] for name in entrants}
    for _ in range(runs):
        for name, peer in entrants.items():
            with tempfile.TemporaryDirectory() as folder:
                scores[name].append(peer(home, Path(folder)))
    return {
        name: Score(min(score.pages for score in each), median(score.cost for score in each))
        for name, each in scores.items()
    }


def report(shape: str, scores: dict[str, Score], base: float, against: str = "") -> None:
    for name, (pages, cost) in scores.items():
        rate = pages / cost.wall
        cells = [shape, name, f"{pages:,}", f"{cost.wall:.1f}", f"{cost.cpu:.1f}"]
        cells += [
            f"{cost.memory:.0f} ({cost.private:.0f})",
            f"{rate:,.0f}",
            f"{rate / base:.2f}{against}",
        ]
        print("|", " | ".join(cells), "|", flush=True)


def rate(score: Score) -> float:
    return score.pages / score.cost.wall


def recrawl(home: str, folder: Path) -> Score:
    """Every answer is a 304."""
    peers.ours()(home, folder)
    return peers.ours("--all")(home, folder)


def run_shape(name: str, args: argparse.Namespace) -> None:
    entrants = {"Scrapy": peers.scrapy} | OURS
    if name == "xml" and not args.scrapy_only:
        entrants["xmlcrawl --all, again"] = recrawl
    with served(SHAPES[name], args.seed) as home:
        scores = race(home, entrants, args.runs)
        scores |= {} if args.scrapy_only else race(home, peers.others(name), 1)
    report(name, scores, rate(scores["Scrapy"]))


def run_hosts(args: argparse.Namespace) -> None:
    """Each host is also asked for robots.txt and the stylesheet, and those take their turns."""
    with slow_hosts(HOSTS, HOST_PAGES, LATENCY) as origins:
        first, *rest = (f"{origin}/p0.xml" for origin in origins)
        scores = race(first, {"xmlcrawl": peers.ours(*rest, "--delay", DELAY)}, args.runs)
    shortest = (HOST_PAGES + 2) * (LATENCY + DELAY) - DELAY
    report("hosts", scores, HOSTS * HOST_PAGES / shortest, " of what the delays allow")


def run_scale(args: argparse.Namespace) -> None:
    scores = {}
    for pages in (10_000, 100_000):
        with served(dataclasses.replace(SHAPES["xml"], pages=pages), args.seed) as home:
            scores[pages] = race(home, {"xmlcrawl": peers.ours()}, args.runs)
        report("scale", scores[pages], rate(scores[10_000]["xmlcrawl"]), " of the rate at 10,000")


def main() -> None:
    special = {"hosts": run_hosts, "scale": run_scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=", ".join([*SHAPES, *special]))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scrapy-only", action="store_true", help="leave out the other peers")
    args = parser.parse_args()
    print(
        "| shape | crawler | pages | wall s | CPU s | peak MB (private) | pages/s | times Scrapy |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for name in args.shapes or [*SHAPES, *special]:
        special[name](args) if name in special else run_shape(name, args)


if __name__ == "__main__":
    main()
