"""A core's URL, as users type or paste it."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from xmlcrawl.errors import SearchError
from xmlcrawl.urls import is_loopback

EXAMPLE = "http://localhost:8983/solr/NAME"

# The last @ ends the credentials, since people do not escape their passwords.
_URL = re.compile(r"(?:(?P<scheme>\w+)://)?(?:(?P<login>.*)@)?(?P<rest>.*)", re.DOTALL)
# What is left of a URL that was copied from the admin page or from a query.
_TAIL = re.compile(r"(?<!/solr)/(?:select|query|update|core-overview|collection-overview)$")


class CoreAddress(NamedTuple):
    url: str  # without the credentials
    local: bool
    login: tuple[bytes, bytes] | None


def parse_address(text: str) -> CoreAddress:
    found = _URL.fullmatch(text.strip())
    assert found
    scheme = (found["scheme"] or "http").lower()
    rest = found["rest"].replace("/#/", "/").partition("?")[0].rstrip("/")
    url = f"{scheme}://{_TAIL.sub('', rest)}"
    try:
        parts = urlsplit(url)
        fits = scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        fits = False
    if not fits:  # it is not shown, for it may be a password that lacks its @
        raise SearchError(f"the Solr URL is not valid: write it as {EXAMPLE}")
    name = url.rpartition("/")[2]
    if parts.path in ("", "/solr") or not re.fullmatch(r"[\w.][\w.-]*", name, re.ASCII):
        raise SearchError(f"{url} names no Solr core: write it as {EXAMPLE}")
    user, _, password = (found["login"] or "").partition(":")
    login = (unquote(user).encode(), unquote(password).encode()) if found["login"] else None
    return CoreAddress(url, is_loopback(parts.hostname or ""), login)
