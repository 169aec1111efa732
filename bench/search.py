"""Search with snippets, embedded beside Solr, and the time to fill each. Prints Markdown tables.

python -m bench.search [--pages 100000] [--queries 100] [--seed 0] [--solr 10]

$XMLCRAWL_SOLR_10 (or _9) names the Solr installation. A fifth of the pages are Chinese. Each has
two named fields, one with a value of its own. They are put straight into the store; then a tenth as
many XML pages are really crawled into the same folder while it is searched. No query is asked twice
of a back end, so none is answered from a cache.
"""

import argparse
import contextlib
import dataclasses
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import requests
from msgspec.structs import replace

from bench.crawl import served
from bench.generate import SHAPES, chinese, chinese_words, english, english_words
from bench.measure import measure, xmlcrawl
from bench.servers import installed_solr
from tests.stores import put
from xmlcrawl.index import Searcher
from xmlcrawl.model import Document, FieldType
from xmlcrawl.store import Writer

Ask = Callable[[str], int]  # gives the number of pages found
_COMMONEST = 200
_KINDS = 7
_TYPES: dict[str, FieldType] = {"price": "number"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "plain": {},
    "with facets": {"facets": True},
    "filtered by a field": {"filters": {"status": "Status 1"}},
    "sorted by a field": {"sort": "price desc"},
    "sorted, page 100": {"sort": "price desc", "page": 100},
}


def fill(folder: Path, pages: int, seed: int) -> None:
    rng = random.Random(seed)
    with Writer(folder) as writer:
        for n in range(pages):
            text, host = english if n % 5 else chinese, f"host{n % 20}.test"
            url, headings = f"http://{host}/{n}", tuple(text(rng, 25) for _ in range(5))
            parts = text(rng, 35), text(rng, 120), text(rng, 7000)
            fields = {"status": [f"Status {n % 8}"], "price": [str(n * 7919 % pages)]}
            named = Document(url, "html", *parts, fields=fields, field_types=_TYPES)
            put(writer, replace(named, headings=headings))
            if n % 1000 == 0:
                writer.commit()
        writer.commit()


def mistyped(rng: random.Random, word: str) -> str:
    """With two neighbouring letters swapped."""
    at = rng.randrange(len(word) - 1)
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def queries(rng: random.Random) -> Iterator[tuple[str, str]]:
    """Kinds and texts, by turns. Once the common words run out, they come in pairs."""
    words, han = english_words(), chinese_words()
    common = rng.sample(words[:_COMMONEST], _COMMONEST)
    seen = set()
    while True:
        for kind, text in {
            "rare": rng.choice(words[10_000:]),
            "common": common.pop() if common else " ".join(rng.sample(words[:_COMMONEST], 2)),
            "two words": english(rng, 13),
            "phrase": f'"{english(rng, 13)}"',
            "Chinese": "".join(rng.choices(han[:2000], k=rng.randint(1, 2))),
            "question": f"how does the {english(rng, 13)} of a {english(rng, 20)} work?",
            "typo": f"{mistyped(rng, rng.choice(words[2000:]))} {english(rng, 6)}",
        }.items():
            if text not in seen:
                seen.add(text)
                yield kind, text


def timed(ask: Ask, text: str) -> tuple[float, int]:
    began = time.perf_counter()
    total = ask(text)
    return (time.perf_counter() - began) * 1000, total


def spread(times: list[float]) -> tuple[float, float]:
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def compare(askers: dict[str, Ask], mix: Iterator[tuple[str, str]], count: int) -> None:
    times: dict[str, dict[str, list[float]]] = {}
    for _ in range(count * _KINDS):
        kind, text = next(mix)
        answers = {name: timed(ask, text) for name, ask in askers.items()}
        if answers["embedded"][1] != answers["Solr"][1]:
            sys.exit(f"the back ends disagree on {text}: {answers}")
        for name, (milliseconds, _) in answers.items():
            for row in (kind, "all"):
                times.setdefault(row, {}).setdefault(name, []).append(milliseconds)
    print(f"| queries: median, p95 in ms | {' | '.join(askers)} |", "|---" * 4 + "|", sep="\n")
    for kind in sorted(times, key="all".__eq__):
        cells = ("{:.1f}, {:.1f}".format(*spread(times[kind][name])) for name in askers)
        print(f"| {kind} | {' | '.join(cells)} |")
    ours = spread(times["all"]["embedded"])
    ratios = (
        ", ".join(f"{a / b:.2f}" for a, b in zip(ours, spread(each), strict=True))
        for each in times["all"].values()
    )
    print(f"| embedded's time as a share | {' | '.join(ratios)} |\n")


def compare_options(searchers: dict[str, Searcher], rng: random.Random, count: int) -> None:
    """On pairs of common words, so that there are many hits to count and to sort."""
    print(f"| common words: median, p95 in ms | {' | '.join(searchers)} |\n|---|---|---|")
    for row, options in _OPTIONS.items():
        times: dict[str, list[float]] = {name: [] for name in searchers}
        for _ in range(count):
            text, orders = " ".join(rng.sample(english_words()[:_COMMONEST], 2)), set()
            for name, searcher in searchers.items():
                began = time.perf_counter()
                hits = searcher.search(text, **options).hits
                times[name].append((time.perf_counter() - began) * 1000)
                orders.add(tuple(hit.url for hit in hits))
            if "sort" in options and len(orders) > 1:
                sys.exit(f"the back ends sort {text} differently")
        cells = ("{:.1f}, {:.1f}".format(*spread(each)) for each in times.values())
        print(f"| {row} | {' | '.join(cells)} |")
    print()


def report(what: str, pages: int, command: list[object]) -> None:
    cost = measure(command)
    rates = f"{pages / cost.wall:,.0f} pages a second, {cost.cpu / pages * 1e6:,.0f} µs of our CPU"
    print(f"{what}: {cost.wall:.1f} s, {rates} a page, {cost.memory:.0f} MB\n", flush=True)


def while_crawling(ask: Ask, mix: Iterator[tuple[str, str]], command: list[object]) -> None:
    times, totals = [], set()
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as crawl:
        while crawl.poll() is None:
            times.append(timed(ask, next(mix)[1])[0])
            totals.add(ask("site:127.0.0.1"))
            time.sleep(0.02)
    if crawl.returncode:
        sys.exit("the crawl failed")
    figures = "median {:.1f} ms, p95 {:.1f} ms".format(*spread(times))
    print(f"Embedded, while a crawl wrote: {len(times)} queries, {figures}; ", end="")
    print(f"new pages seen: {sorted(totals)}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=100, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--solr", type=int, choices=(9, 10), default=10)
    args = parser.parse_args()

    with contextlib.ExitStack() as stack:
        server = stack.enter_context(contextlib.closing(installed_solr(args.solr)))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        fill(folder, args.pages, args.seed)
        report("Building the embedded index", args.pages, xmlcrawl("search", "--dir", folder, "x"))
        server.start()
        url = server.new_core()
        post = xmlcrawl("solr", "post", url, "--dir", folder)
        report("Posting HTML pages to Solr", args.pages, post)

        embedded = stack.enter_context(Searcher(folder))
        through_us = stack.enter_context(Searcher(solr=url))
        session = stack.enter_context(requests.Session())
        session.trust_env = False

        def directly(text: str) -> int:
            asked = {"q": text, "fl": "url,title", "hl": "true", "hl.fl": "content"}
            return session.get(f"{url}/select", params=asked).json()["response"]["numFound"]

        askers: dict[str, Ask] = {
            "embedded": lambda text: embedded.search(text).total,
            "Solr": lambda text: through_us.search(text).total,
            "Solr directly, with its own snippets": directly,
        }
        rng = random.Random(args.seed)
        for _ in range(500):  # until the JVM has compiled its search path and finished merging
            text = rng.choice(["{} {}", '"{} {}"']).format(english(rng, 13), chinese(rng, 6))
            for ask in askers.values():
                ask(text), ask(english(rng, 20)), ask(mistyped(rng, english(rng, 40)))
        mix = queries(rng)
        compare(askers, mix, args.queries)
        compare_options({"embedded": embedded, "Solr": through_us}, rng, args.queries)

        shape = dataclasses.replace(SHAPES["xml"], pages=max(args.pages // 10, 1000))
        with served(shape, args.seed) as home:
            while_crawling(askers["embedded"], mix, xmlcrawl("crawl", home, "--dir", folder))
        report("Posting XML pages to Solr, with their structure", shape.pages, post)
        nexi = f"//sec[about(./head, {english_words()[100]})]"
        for name, searcher in (("embedded", embedded), ("Solr", through_us)):
            began = time.perf_counter()
            found = searcher.search(nexi, structure=True)
            pages = f"{'at least ' * found.partial}{found.total} pages"
            print(f"{nexi}, {name}: {pages} in {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    main()
