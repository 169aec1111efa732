"""xmlcrawl ingest"""

import argparse
import sys
from pathlib import Path

from xmlcrawl.cli.common import add_dir, add_setting, given_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archives", nargs="+", type=Path, metavar="WARC", help="plain or gzipped")
    add_dir(parser)
    parser.add_argument("--config", type=Path, metavar="FILE", help="a job file, in TOML")
    add_setting(parser, "--mode", "parse.mode")
    add_setting(parser, "--solr", "index.solr", metavar="URL")
    parser.epilog = "Standard output lists what the archives lack, as a seed list."


def run(args: argparse.Namespace) -> int:
    from xmlcrawl.cli.progress import display, print_summary, stopping
    from xmlcrawl.jobs.offline import ingest

    with stopping() as stop, display() as show:
        summary, lacking = ingest(
            args.archives, args.dir, args.config, given_settings(args), stop, show
        )
    print_summary(summary, args.dir)
    if lacking:
        print(f"The archives lack {len(lacking):,} stylesheets and linked pages:", file=sys.stderr)
        print(*lacking, sep="\n")
    return 0
