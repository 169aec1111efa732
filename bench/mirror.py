"""The time to mirror a crawl, and to update that mirror, beside the time that the crawl took."""

import argparse
import tempfile
from pathlib import Path

from bench.generate import SHAPES, write_site
from bench.measure import measure, xmlcrawl
from bench.servers import nginx


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=["xml", "large"], help=", ".join(SHAPES))
    print("shape    step     seconds  CPU s  pages/s     MB  times the crawl")
    for name in parser.parse_args().shapes:
        shape = SHAPES[name]
        with tempfile.TemporaryDirectory() as scratch:
            site, crawl, out = (Path(scratch, part) for part in ("site", "crawl", "out"))
            write_site(shape, site)
            with nginx(site) as origin:
                seed = f"{origin}/p0.{shape.suffix}"
                costs = {
                    "crawl": measure(xmlcrawl("crawl", seed, "--dir", crawl, "--no-index")),
                    "mirror": measure(xmlcrawl("mirror", out, "--dir", crawl)),
                    "update": measure(xmlcrawl("mirror", out, "--dir", crawl)),
                }
            assert len(list(out.glob("p*.html"))) == shape.pages
        for step, cost in costs.items():
            print(
                f"{name:8} {step:7} {cost.wall:8.1f} {cost.cpu:6.1f} {shape.pages / cost.wall:8.0f}"
                f" {cost.memory:6.0f} {cost.wall / costs['crawl'].wall:8.2f}"
            )


if __name__ == "__main__":
    main()
