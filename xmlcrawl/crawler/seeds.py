"""Seeds as people type them: URLs with or without a scheme, folders, and Nutch's seed lists."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote

import ada_url
from msgspec import Struct
from msgspec.structs import replace

from xmlcrawl.config import Login, Settings
from xmlcrawl.errors import ConfigError
from xmlcrawl.files import read_text
from xmlcrawl.store import Store
from xmlcrawl.urls import normalise, without_credentials

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.I)
_HOST = re.compile(
    r"(?:\S+@)?(?:localhost|\[[0-9a-f:.]+\]|[^\s/.:]+(?:\.[^\s/.:]+)+|\w+(?=:\d))", re.I
)
_FILE_NAME = re.compile(r"[^/]*\.(?:xml|x?html?|txt|toml|xslt?)", re.I)
_PLAIN_HTTP = re.compile(r"(?:\S+@)?(?:localhost|[\d.]+|\[.*\]|[^/]*:(?!443\b)\d+)(?:[/?]|$)", re.I)


class Seed(Struct, frozen=True):
    url: str
    login: Login | None = None  # from user:password@ in the URL
    score: float = 1  # nutch.score: higher is sooner
    interval: float | None = None  # nutch.fetchInterval: the first revisit
    fixed: bool = False  # nutch.fetchInterval.fixed: every revisit
    fields: dict[str, list[str]] = {}  # any other metadata, for its document


def seed_url(text: str, folder: Path = Path()) -> str:
    """The absolute URL that the user means. It keeps any credentials that were typed."""
    text = text.strip()
    if "\0" in text:
        raise ConfigError(f"{without_credentials(text)!r} holds a NUL character")
    if not _SCHEME.match(text):
        path = folder / os.path.expanduser(text)
        if text and os.path.exists(path):
            return file_url(path)
        if not _HOST.match(text) or _FILE_NAME.fullmatch(text):
            raise ConfigError(f"{text!r} is neither a URL nor a file or folder that exists")
        text = ("http://" if _PLAIN_HTTP.match(text) else "https://") + text
    shown = without_credentials(text)
    if re.search(r"\s(?:https?://|[\w.]+=)", text):
        raise ConfigError(f"{shown!r} is not one URL: give one a line, with tabs before key=value")
    try:
        url = ada_url.URL(text)
    except ValueError:
        raise ConfigError(f"{shown!r} is not a valid URL") from None
    if url.protocol == "file:":
        if not os.path.exists(path_of(url.href)):
            raise ConfigError(f"{shown} does not exist")
        return file_url(path_of(url.href))
    if url.protocol not in ("http:", "https:"):
        raise ConfigError(f"{shown}: only http and https URLs, and folders, can be crawled")
    return url.href.partition("#")[0]


def stored_url(store: Store, text: str) -> str:
    """The URL of a crawl that the user means; without a scheme, whichever the crawl has."""
    url = normalise(seed_url(text))
    others = () if _SCHEME.match(text.strip()) else (url.replace("https:", "http:", 1),)
    return next((known for known in (url, *others) if store.row(known)), url)


def file_url(path: Path) -> str:
    """A path's URL as a link to it would spell it; a folder's ends in a slash."""
    posix = path.resolve().as_posix().strip("/")
    return join_path("file:///", posix + ("/" if posix and path.is_dir() else ""))


def join_path(base: str, relative: str) -> str:
    escaped = quote(relative, safe="/!$&'()*+,;=:@[]", errors="surrogateescape")
    return normalise(ada_url.normalize_url(base + escaped))


def path_of(url: str) -> Path:
    from urllib.request import url2pathname

    return Path(url2pathname(ada_url.URL(url).pathname))


def seed_of(url: str) -> Seed:
    parts = ada_url.URL(url)
    login = Login(parts.origin, unquote(parts.username), unquote(parts.password))
    return Seed(normalise(url), login if parts.username else None)


def with_logins(settings: Settings, seeds: Iterable[Seed]) -> Settings:
    logins = settings.fetch.logins + tuple(seed.login for seed in seeds if seed.login)
    return replace(settings, fetch=replace(settings.fetch, logins=logins))


def job_seeds(settings: Settings, folder: Path) -> list[Seed]:
    """The seeds that the settings name. Paths among them are relative to `folder`."""
    seeds = [seed_of(seed_url(text, folder)) for text in settings.seeds]
    if path := settings.seed_list:
        files = sorted(path.glob("[!._]*")) if path.is_dir() else [path]
        seeds += (seed for file in files for seed in read_seed_list(file))
    return seeds


def read_seed_list(path: Path) -> Iterator[Seed]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = re.sub(r"(^|\s)#.*", "", line.replace("\ufeff", "")).strip()
        try:
            if line:
                yield _seed_line(line, path.parent)
        except ConfigError as error:
            raise ConfigError(f"{path}, line {number}: {error}") from None


def _seed_line(line: str, folder: Path) -> Seed:
    address, *pairs = (cell.strip().strip('"') for cell in line.split("\t") if cell.strip())
    seed = seed_of(seed_url(address, folder))
    if strays := [pair for pair in pairs if "=" not in pair]:
        raise ConfigError(f"expected key=value after the URL, not {strays[0]!r}")
    meta = {key.strip(): value.strip() for key, _, value in (p.partition("=") for p in pairs)}
    score, first, fixed = (
        _number(key, meta.pop(key, None))
        for key in ("nutch.score", "nutch.fetchInterval", "nutch.fetchInterval.fixed")
    )
    fields = {key: [value] for key, value in meta.items()}
    return Seed(
        seed.url, seed.login, 1 if score is None else score, fixed or first, bool(fixed), fields
    )


def _number(key: str, text: str | None) -> float | None:
    if text is not None and not re.fullmatch(r"\d{1,12}(\.\d*)?|\.\d+", text):
        raise ConfigError(f"{key} must be a number such as 2.5, not {text!r}")
    return None if text is None else float(text)
