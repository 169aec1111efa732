"""Write a file that may hold secrets."""

import shutil
import tempfile
from pathlib import Path

from xmlcrawl.errors import StoreError


def write_privately(path: Path, text: str) -> None:
    """Whole or not at all. A new file is its owner's alone; an old one keeps its mode."""
    target = path.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
            (draft := Path(scratch, "draft")).touch(0o600)
            draft.write_text(text, "utf-8")
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise StoreError(f"cannot write {path}: {error.strerror}") from error
