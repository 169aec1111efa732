"""Arguments and output that several commands share."""

import argparse
import re
import sys
from pathlib import Path

import msgspec

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def add_dir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dir", type=Path, default=Path("crawl"), help="the crawl folder (default: ./crawl)"
    )


def printable(text: str) -> str:
    """Crawled text on one line, without the characters that would drive a terminal."""
    return _CONTROLS.sub(" ", text)


def print_json(value: object) -> None:
    sys.stdout.write(msgspec.json.format(msgspec.json.encode(value)).decode() + "\n")
