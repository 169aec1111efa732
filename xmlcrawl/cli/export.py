"""xmlcrawl export"""

import argparse
import csv
import sys

import msgspec
from msgspec.structs import asdict

from xmlcrawl.cli.common import add_dir
from xmlcrawl.model import Document
from xmlcrawl.store import Store

_COLUMNS = ("url", "title", "description", "content", "links", "method", "language", "categories")
_CELL_LENGTH = 32_000  # Excel holds 32,767 characters in a cell, and spills the rest into new rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dir(parser)
    parser.add_argument("--format", choices=("jsonl", "csv"), default="jsonl")


def run(args: argparse.Namespace) -> int:
    with Store(args.dir) as store:
        _write_csv(store) if args.format == "csv" else _write_jsonl(store)
    return 0


def _write_jsonl(store: Store) -> None:
    encode = msgspec.json.Encoder().encode
    for document in store.documents():
        sys.stdout.buffer.write(encode(asdict(document)) + b"\n")


def _write_csv(store: Store) -> None:
    names = store.field_names()
    with open(sys.stdout.fileno(), "w", encoding="utf-8-sig", newline="", closefd=False) as out:
        writer = csv.writer(out, quoting=csv.QUOTE_ALL)  # Excel needs the BOM to read UTF-8
        writer.writerow([*_COLUMNS, *(_cell(f"field:{name}") for name in names)])
        cut = 0
        for document in store.documents():
            cells = _cells(document) + ["\n".join(document.fields.get(name, ())) for name in names]
            cut += any(len(cell) > _CELL_LENGTH for cell in cells)
            writer.writerow(map(_cell, cells))
    if cut:
        print(
            f"{cut:,} rows have a cell that was cut to fit a spreadsheet; jsonl has it whole.",
            file=sys.stderr,
        )


def _cells(document: Document) -> list[str]:
    lists = {"links": [link.url for link in document.links], "categories": document.categories}
    return [
        "\n".join(lists[name]) if name in lists else getattr(document, name) for name in _COLUMNS
    ]


def _cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    text = text if len(text) <= _CELL_LENGTH else text[:_CELL_LENGTH] + "…"
    return (
        f"'{text}"
        if text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text[:1] in ("\t", "\r")
        else text
    )
