"""xmlcrawl reindex"""

import argparse
from pathlib import Path

from xmlcrawl.cli.common import add_dir, add_setting, given_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dir(parser)
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="a job file (default: the last)"
    )
    add_setting(parser, "--mode", "parse.mode")
    add_setting(parser, "--solr", "index.solr", metavar="URL")


def run(args: argparse.Namespace) -> int:
    from xmlcrawl.cli.progress import display, print_summary, stopping
    from xmlcrawl.jobs.offline import reindex

    with stopping() as stop, display() as show:
        summary = reindex(args.dir, args.config, given_settings(args), stop, show)
    print_summary(summary, args.dir)
    return 0
