"""The four extension points, one method each, and loading the classes that a job names."""

import pkgutil
import sys
from typing import Any, Protocol

from xmlcrawl.config import Settings
from xmlcrawl.errors import ConfigError
from xmlcrawl.model import Document, Response


class BeforeFetch(Protocol):
    def allow(self, url: str) -> bool:
        """False skips the URL."""


class Parse(Protocol):
    def parse(self, response: Response) -> Document | None:
        """None leaves the response to the next parser."""


class AfterParse(Protocol):
    def process(self, document: Document) -> Document | None:
        """None drops the page, and its links."""


class Write(Protocol):
    def write(self, document: Document) -> None:
        """Called in the driver, at least once for each new or changed document."""


_METHODS = {"before_fetch": "allow", "parse": "parse", "after_parse": "process", "write": "write"}


def load(settings: Settings, point: str) -> list[Any]:
    """An instance of each class named for this point, as module:Class."""
    instances = []
    for name in getattr(settings.extensions, point):
        sys.path += [str(path) for path in settings.extensions.path if str(path) not in sys.path]
        try:
            instances.append(pkgutil.resolve_name(name)())
        except Exception as error:
            raise ConfigError(f"extensions.{point}: cannot load {name}: {error!r}") from error
        if not callable(getattr(instances[-1], _METHODS[point], None)):
            raise ConfigError(f"extensions.{point}: {name} has no method {_METHODS[point]}")
    return instances
