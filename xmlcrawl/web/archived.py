"""Read stored pages again, in a sandbox: rendering one runs a stranger's stylesheet."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xmlcrawl.config import ParseSettings
from xmlcrawl.sandbox import Sandbox

if TYPE_CHECKING:
    from xmlcrawl.parse import Explanation


class Archived:
    """One process for all crawls, started on first need. A page past a cap raises Overrun."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sandbox: Sandbox | None = None

    def readable(self, folder: Path, url: str, copies: str, images: str) -> str:
        """`copies` and `images` are the addresses to which a quoted URL is appended."""
        return self._call("readable", folder, url, copies, images)  # type: ignore[no-any-return]

    def explain(self, folder: Path, url: str) -> "Explanation":
        return self._call("explain", folder, url)  # type: ignore[no-any-return]

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()

    def _call(self, method: str, *args: object) -> Any:
        with self._lock:
            caps = ParseSettings()
            self._sandbox = self._sandbox or Sandbox(_inside, caps.max_seconds, caps.max_memory_mb)
        return self._sandbox.call(method, *args)


def _inside() -> object:
    from xmlcrawl.web.rereader import Rereader

    return Rereader()
