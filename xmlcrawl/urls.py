"""One spelling for each address. Functions take a URL as ada-url has serialised it."""

import ipaddress
import re
import string
from collections.abc import Container
from urllib.parse import unquote

MAX_REDIRECTS = 20  # in a row, as in the Fetch standard

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")  # RFC 3986, 2.3
_UNTIDY = re.compile(r"[%;?@(#]")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_STRAY_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")
_HIGH_BYTE = re.compile(r"[\x80-\xff]")
_LETTERS = re.compile(r"(?:%[89A-F][0-9A-F]|%20)+")
_USERINFO = re.compile(r"^(\w+://)[^/]*@")
_TYPED_USERINFO = re.compile(r"^(?!file:)(\s*[\w+.-]+://|(?=[^@]*:|[^/]*@)).*@", re.I | re.S)
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*|/\(S\([0-9a-z]{24}\)\)", re.I)
_SESSION_IN_QUERY = (
    r"(?:jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken)=.*|(?:oscsid|zenid)=[0-9a-z]{26,}"
)
# Named in full, since utm_zone is a map's and spm may be anything's.
_TRACKING = r"""
    (?:(?:utm|mtm)_(?:source|medium|campaign|term|content|id|name|keyword|cid|referrer|reader
        |source_platform|creative_format|marketing_tactic)|pk_(?:campaign|kwd|source|medium)
    |(?:fb|g|d|y|tw|tt)clid|msclkid|gclsrc|gad_source|[gw]braid|srsltid|igshid|mc_[ce]id|mkt_tok
    |_ga|_gl|_hsenc|_hsmi|__hs(?:tc|sc|fp)|hsctatracking)(?:=.*)?|spm=\w+(?:\.[\w-]+){3,}"""
_NEEDLESS = re.compile(f"{_SESSION_IN_QUERY}|{_TRACKING}", re.I | re.X)
_LIKE_A_SESSION = re.compile(r"(?:sid|session_?id|sessid)=[0-9a-z]{26,}", re.I)


def normalise(url: str) -> str:
    """Without credentials, fragment, unmistakable session ids, tracking or needless escapes."""
    if not _UNTIDY.search(url):
        return url
    url = without_credentials(url.partition("#")[0])
    if not _STRAY_PERCENT.search(url):  # or %4%41 would become a new escape
        url = _ESCAPE.sub(_unescape, url)
    path, _, query = url.partition("?")
    query = "&".join(part for part in query.split("&") if not _NEEDLESS.fullmatch(part))
    return _SESSION_IN_PATH.sub("", path) + (f"?{query}" if query else "")


def parameters(url: str) -> dict[str, str]:
    pairs = (part.partition("=") for part in url.partition("?")[2].split("&") if part)
    return {name: value for name, _, value in pairs}


def without_parameters(url: str, names: Container[str]) -> str:
    path, _, query = url.partition("?")
    query = "&".join(part for part in query.split("&") if part.partition("=")[0] not in names)
    return f"{path}?{query}" if query else path


def without_session_ids(url: str) -> str:
    """Also without what only looks like one. That may name a page, so links are not stored so."""
    if "?" not in url:
        return url
    names = {
        it for it, value in parameters(url).items() if _LIKE_A_SESSION.fullmatch(f"{it}={value}")
    }
    return without_parameters(url, names)


def _unescape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def escape_bytes(text: str) -> str:
    """An address from a header or robots.txt, read as Latin-1, with its other bytes escaped."""
    return _HIGH_BYTE.sub(lambda byte: f"%{ord(byte[0]):02X}", text)


def matches(pattern: re.Pattern[str], url: str) -> bool:
    """Users write patterns as the address bar shows URLs, with letters in place of escapes."""
    if pattern.search(url):
        return True
    return "%" in url and bool(pattern.search(_LETTERS.sub(lambda run: unquote(run[0]), url)))


def without_credentials(url: str) -> str:
    return _USERINFO.sub(r"\1", url)


def redacted(typed: str) -> str:
    """Any typed text, fit to show. The last @ ends a password, since people do not escape them."""
    return _TYPED_USERINFO.sub(r"\1***@", typed)


def folder_of(url: str, folders: Container[str]) -> str:
    """The longest of these URLs, each ending in a slash, that `url` is under; else empty."""
    while url := url.rpartition("/")[0]:
        if url + "/" in folders:
            return url + "/"
    return ""


def host_of(url: str) -> str:
    """The host, with its port unless that is the scheme's own; empty for a file."""
    return url.split("/", 3)[2]


def hostname_of(host: str) -> str:
    """A host without its port, or the brackets of an IPv6 address."""
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def is_loopback(hostname: str) -> bool:
    try:
        return ipaddress.ip_address(hostname).is_loopback
    except ValueError:
        return hostname == "localhost"  # a resolver may send NAME.localhost elsewhere


def origin_of(url: str) -> str:
    scheme, _, host = url.split("/", 3)[:3]
    return f"{scheme}//{host}"
