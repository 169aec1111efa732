"""The first commands after an upgrade, on a folder and a collection that an earlier release made.

python -m bench.upgrade OLD/bin/xmlcrawl

OLD is a virtual environment with that release. $XMLCRAWL_SOLR_10 names the Solr installation.
"""

import argparse
import contextlib
import dataclasses
import tempfile
from pathlib import Path

from bench.generate import SHAPES, english_words, write_site
from bench.interfaces import SIZES, print_table
from bench.measure import measure, xmlcrawl
from bench.servers import installed_solr, nginx
from tests.solr import Solr


def timings(old: Path, server: Solr, pages: int, scratch: Path) -> dict[str, float]:
    site, crawl = scratch / "site", ("--dir", scratch / "crawl")
    write_site(dataclasses.replace(SHAPES["xml"], pages=pages), site)
    with nginx(site) as origin:
        home, core, new_core = f"{origin}/p0.xml", server.new_url(), server.new_core()
        measure([old, "solr", "init", core])
        measure([old, "crawl", home, "--solr", core, *crawl])
        commands = {
            "status": xmlcrawl("status", *crawl),
            "search": xmlcrawl("search", english_words()[50], *crawl),
            "solr init": xmlcrawl("solr", "init", core),
            "solr post": xmlcrawl("solr", "post", core, *crawl),
            "crawl": xmlcrawl("crawl", *crawl),
            "crawl, into a new folder and collection": xmlcrawl(
                "crawl", home, "--solr", new_core, "--dir", scratch / "new"
            ),
        }
        return {name: measure(command).wall for name, command in commands.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the earlier release's xmlcrawl program")
    old, columns = parser.parse_args().old, []
    with contextlib.closing(installed_solr(10, cloud=True)) as server:
        server.start()
        for pages in SIZES:
            with tempfile.TemporaryDirectory() as scratch:
                columns.append(timings(old, server, pages, Path(scratch)))
    print_table(columns)


if __name__ == "__main__":
    main()
