"""One HTTP request, under the guards on address, size and time. Redirects are the caller's."""

import base64
import os
import re
import socket
import ssl
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from xmlcrawl.config import FetchSettings, Settings
from xmlcrawl.crawler import causes
from xmlcrawl.crawler.addresses import Names, OneSide
from xmlcrawl.crawler.folders import Folders
from xmlcrawl.crawler.messages import Failure
from xmlcrawl.crawler.seeds import seed_url
from xmlcrawl.errors import ConfigError
from xmlcrawl.store.warc import Capture
from xmlcrawl.urls import host_of, hostname_of, origin_of

MAX_HEADER_BYTES = 65_536
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class Fetcher:
    """Use it on one event loop."""

    def __init__(
        self, settings: Settings, seeds: Iterable[str], resolver: AbstractResolver | None = None
    ) -> None:
        seeds = list(seeds)
        self.folders = Folders(seeds, settings.scope.base_url)
        self._settings = fetch = settings.fetch
        self._allow_private = settings.scope.allow_private
        self._names = Names(resolver)
        self._tls = _tls(fetch.ca_file)
        self._proxy = URL(seed_url(fetch.proxy)) if fetch.proxy else None
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._seed_sites = {host_of(url).removeprefix("www.") for url in seeds}
        self._secrets = _secrets(fetch)
        _check_headers({"User-Agent": fetch.user_agent}, fetch.headers, *self._secrets.values())

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def get(
        self,
        url: str,
        trusted: bool,
        etag: str = "",
        modified: str = "",
        wanted: Callable[[str, str], bool] | None = None,
    ) -> tuple[Capture, bool] | Failure:
        """The response, and whether it came from a private address.

        Only a `trusted` URL may be at one. A body is read if it is `wanted(content_type, url)`.
        """
        limit = self._settings.max_bytes
        if self.folders.holds(url):
            capture = self.folders.get(url, etag, limit)
            return (capture, False) if len(capture.payload) <= limit else self._too_large()
        host = host_of(url)
        try:
            private = await self._is_private(hostname_of(host))
            if private and not (trusted or self._allow_private):
                return Failure("skipped", causes.PRIVATE, "scope.allow_private would allow it")
            headers = self._headers(url, host)
            secret = bool(headers)
            # Conditions that were not sent as ASCII could not be repeated byte for byte.
            if etag and etag.isascii():
                headers["If-None-Match"] = etag
            if modified and modified.isascii():
                headers["If-Modified-Since"] = modified
            began = time.time()
            async with self._session(private).get(
                URL(url, encoded=True), headers=headers, allow_redirects=False, proxy=self._proxy
            ) as answer:
                body = await self._body(answer, url, wanted)
        except TimeoutError:
            why = f"no whole answer in {self._settings.timeout:g} s (fetch.timeout)"
            return Failure("outage", why, retry=False)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return Failure("outage", _describe(error), retry=not isinstance(error, ssl.SSLError))
        if isinstance(body, Failure):
            return body
        version = answer.version or aiohttp.HttpVersion11
        line = f"HTTP/{version.major}.{version.minor} {answer.status} {answer.reason or ''}"
        fields = answer.raw_headers
        if secret:  # the cookie of a session that we logged in to is a credential too
            fields = tuple(field for field in fields if field[0].lower() != b"set-cookie")
        return Capture.of(url, began, line.encode(errors="replace"), fields, body), private

    async def _is_private(self, hostname: str) -> bool:
        try:
            return (await self._names.look_up(hostname))[0]
        except OSError:
            if self._proxy:  # perhaps only the proxy can resolve names
                return False
            raise

    def _headers(self, url: str, host: str) -> dict[str, str]:
        headers = {}
        if self._settings.headers and host.removeprefix("www.") in self._seed_sites:
            headers.update(self._settings.headers)
        if self._secrets:
            headers.update(self._secrets.get(origin_of(url), ()))
        return headers

    async def _body(
        self, answer: aiohttp.ClientResponse, url: str, wanted: Callable[[str, str], bool] | None
    ) -> bytes | Failure:
        media = answer.headers.get("Content-Type", "")
        if wanted and answer.status == 200 and not wanted(media, url):
            return Failure("skipped", causes.NO_TEXT, ascii(media)[1:-1])
        room, parts = self._settings.max_bytes, []
        if answer.status != 304 and (answer.content_length or 0) > room:
            return self._too_large()
        while not answer.content.at_eof():
            parts.append(await answer.content.readany())
            if (room := room - len(parts[-1])) < 0:
                return self._too_large()
        return b"".join(parts)

    def _too_large(self) -> Failure:
        limit = self._settings.max_bytes
        return Failure("failed", causes.TOO_LARGE, f"over {limit:,} bytes (fetch.max_bytes)")

    def _session(self, private: bool) -> aiohttp.ClientSession:
        if private not in self._sessions:
            self._sessions[private] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0,
                    ssl=self._tls,
                    keepalive_timeout=5,
                    resolver=None if self._proxy else OneSide(self._names, private),
                    use_dns_cache=bool(self._proxy),
                ),
                headers={
                    "User-Agent": self._settings.user_agent,
                    "Accept": _ACCEPT,
                    "Accept-Encoding": "gzip, deflate",
                },
                timeout=aiohttp.ClientTimeout(total=self._settings.timeout),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,  # the archive keeps the bytes as they came
                max_line_size=MAX_HEADER_BYTES,
                max_field_size=MAX_HEADER_BYTES,
            )
        return self._sessions[private]


def _secrets(settings: FetchSettings) -> dict[str, dict[str, str]]:
    """Headers by origin. Those for an http site also go to its https twin, but not the reverse."""
    secrets = {}
    for login in settings.logins:
        headers = dict(login.headers)
        if login.user:
            token = base64.b64encode(f"{login.user}:{login.password}".encode()).decode()
            headers["Authorization"] = f"Basic {token}"
        origin = origin_of(seed_url(login.origin))
        secrets[origin] = headers
        secrets.setdefault(origin.replace("http:", "https:", 1), headers)
    return secrets


def _check_headers(*groups: dict[str, str]) -> None:
    for name, value in (header for headers in groups for header in headers.items()):
        if not re.fullmatch(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+", name) or not value.isprintable():
            raise ConfigError(f"the header {name!r} has a character that HTTP does not allow")


def _tls(ca_file: Path | None) -> ssl.SSLContext | bool:
    if not ca_file:
        return True
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        raise ConfigError(f"fetch.ca_file: cannot read certificates from {ca_file}") from error
    return context


def _describe(error: Exception) -> str:
    """In few words, and without the proxy's URL, which may hold a password."""
    via = "the proxy: " if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            reason = getattr(error.certificate_error, "verify_message", "")
            return f"its certificate is not trusted: {reason} (see fetch.ca_file)"
        case aiohttp.ClientSSLError():
            return "the TLS handshake failed; is it an http:// site?"
        case aiohttp.ClientConnectorDNSError() | socket.gaierror():
            return f"{via}no such host"
        case aiohttp.ClientHttpProxyError():
            return f"the proxy answered {error.status}"
        case aiohttp.ClientResponseError():
            return "the answer is not valid HTTP, or has a header past the limit"
        case aiohttp.ClientPayloadError() | aiohttp.ServerDisconnectedError():
            return "the answer was cut short"
        case OSError(errno=int(number)) if number > 0:
            return via + os.strerror(number).lower()
    return f"{via}the request failed ({type(error).__name__})"
