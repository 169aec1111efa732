"""Every other command and Python call, on a small crawl and a large one.

python -m bench.interfaces
"""

import dataclasses
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench.generate import SHAPES, english_words, write_site
from bench.measure import measure, median, xmlcrawl
from bench.servers import nginx
from xmlcrawl import Response, XSLParser
from xmlcrawl.index import Searcher

SIZES = (100, 10_000)
JOB = '[parse.fields]\nopening = { xpath = "/doc/sec[1]/head" }\n'
ROUNDS = 5


def reading_commands(origin: str, crawl: tuple[object, ...]) -> dict[str, float]:
    """They change nothing, so each is timed several times."""
    pages = [f"{origin}/p{number}.xml" for number in range(20)]
    words, rare = " ".join(english_words()[50:52]), english_words()[500]
    structure = "search", "--structure", *crawl
    commands = {
        "scrapy version": [Path(sys.executable).with_name("scrapy"), "version"],
        "--help": xmlcrawl("--help"),
        "status": xmlcrawl("status", *crawl),
        "status URL": xmlcrawl("status", pages[0], *crawl),
        "search": xmlcrawl("search", words, *crawl),
        "search --exact": xmlcrawl("search", words, "--exact", *crawl),
        "search --field": xmlcrawl("search", words, "--field", "opening=da", *crawl),
        "search --sort --facets": xmlcrawl(
            "search", words, "--sort", "opening desc", "--facets", *crawl
        ),
        "search --structure, few match": xmlcrawl(*structure, f"//sec[about(.//head, {rare})]"),
        "search --structure, most match": xmlcrawl(*structure, f"//para[about(., {rare})]"),
        "explain URL": xmlcrawl("explain", pages[0]),
        "explain, 20 URLs": xmlcrawl("explain", *pages),
        "crawl, nothing due": xmlcrawl("crawl", *crawl),
        "refresh URL": xmlcrawl("refresh", pages[1], *crawl),
        "export": xmlcrawl("export", *crawl),
        "export --format csv": xmlcrawl("export", "--format", "csv", *crawl),
        "export --format sections": xmlcrawl("export", "--format", "sections", *crawl),
        "prune --dry-run": xmlcrawl("prune", "--dry-run", *crawl),
    }
    rounds = [{name: measure(each) for name, each in commands.items()} for _ in range(ROUNDS)]
    return {name: median(costs[name] for costs in rounds).wall for name in commands}


def writing_commands(origin: str, crawl: tuple[object, ...], scratch: Path) -> dict[str, float]:
    archives, mirror = sorted(scratch.glob("crawl/archive/*")), scratch / "mirror"
    commands = {
        "explain --dir, the first time": xmlcrawl("explain", *crawl),
        "explain --dir --write-rule": xmlcrawl(
            "explain", *crawl, "--write-rule", scratch / "r.toml"
        ),
        "reindex": xmlcrawl("reindex", *crawl),
        "ingest": xmlcrawl("ingest", *archives, "--dir", scratch / "ingested"),
        "mirror --no-stubs": xmlcrawl("mirror", scratch / "bare", "--no-stubs", *crawl),
        "mirror --search": xmlcrawl("mirror", mirror, "--search", "http://search.test/", *crawl),
        "remove URL": xmlcrawl("remove", f"{origin}/p99.xml", *crawl),
        "prune": xmlcrawl("prune", *crawl),
    }
    return {name: measure(command).wall for name, command in commands.items()}


def mishap(site: Path, crawl: tuple[object, ...]) -> dict[str, float]:
    for page in site.glob("p*.xml"):
        page.unlink()
    return {
        "crawl --all, every page a 404": measure(
            xmlcrawl("crawl", "--all", *crawl), codes=(1,)
        ).wall,
        "crawl --accept": measure(xmlcrawl("crawl", "--accept", *crawl), codes=(0, 1)).wall,
    }


def calls(origin: str, site: Path, folder: Path) -> dict[str, float]:
    """Each on a new object, so that no cache answers."""
    first, *others = (
        Response(f"{origin}/{path.name}", path.read_bytes(), "text/xml")
        for path in sorted(site.glob("p*.xml"))[::50]
    )

    def timed(opened: Callable, call: Callable) -> float:
        with opened() as instance:
            began = time.perf_counter()
            call(instance)
            return time.perf_counter() - began

    searcher = lambda: Searcher(folder)  # noqa: E731
    cases = {
        "Searcher.suggest": (searcher, lambda it: it.suggest(english_words()[500][:3])),
        "Searcher.facet_names, sort_names": (
            searcher,
            lambda it: it.facet_names() + it.sort_names(),
        ),
        "Searcher.elements": (searcher, Searcher.elements),
        "XSLParser.explain, a page in 50": (
            XSLParser,
            lambda it: it.explain(first.url, first.body, others=others),
        ),
    }
    return {
        name: statistics.median(timed(*case) for _ in range(ROUNDS)) for name, case in cases.items()
    }


def timings(pages: int, scratch: Path) -> dict[str, float]:
    site, crawl = scratch / "site", ("--dir", scratch / "crawl")
    write_site(dataclasses.replace(SHAPES["xml"], pages=pages), site)
    (job := scratch / "job.toml").write_text(JOB)
    with nginx(site) as origin:
        first = measure(xmlcrawl("crawl", f"{origin}/p0.xml", "--config", job, *crawl))
        return (
            {"crawl": first.wall}
            | reading_commands(origin, crawl)
            | calls(origin, site, scratch / "crawl")
            | writing_commands(origin, crawl, scratch)
            | mishap(site, crawl)
        )


def print_table(columns: list[dict[str, float]]) -> None:
    print("| Command or call |", *(f"{pages:,} pages |" for pages in SIZES))
    print("|---|" + "--:|" * len(SIZES))
    for name in columns[0]:
        print(f"| `{name}` |", *(f"{column[name]:.2f} s |" for column in columns))


def main() -> None:
    columns = []
    for pages in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(timings(pages, Path(scratch)))
    print_table(columns)


if __name__ == "__main__":
    main()
