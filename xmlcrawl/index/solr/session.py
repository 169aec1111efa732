"""HTTP to Solr. Every failure becomes a line that says what to do."""

import os
from typing import Any

import requests
from urllib3.exceptions import ProtocolError, ReadTimeoutError

from xmlcrawl.errors import SearchError
from xmlcrawl.index.solr.address import EXAMPLE

CONNECT_SECONDS = 5
ANSWER_SECONDS = 60
UPDATE_SECONDS = 300  # an update may wait for a merge


class Missing(SearchError):
    """Solr has no such core."""


class Forbidden(SearchError):
    """Solr wants a login, or one with more rights."""


class Refused(SearchError):
    """Solr will not take this request, however often it is sent."""

    def __init__(self, url: str, reason: str) -> None:
        super().__init__(f"Solr at {url} refused a request: {reason}")
        self.reason = reason

    def __reduce__(self) -> tuple[type[SearchError], tuple[str]]:
        return SearchError, (str(self),)


class Session(requests.Session):
    """Raises our errors before pysolr can raise its own, which keep no status."""

    def __init__(self, core: str, local: bool) -> None:
        super().__init__()
        self._core, self._has_answered = core, False
        self.params = {"wt": "json"}  # Solr would answer pysolr's XML in XML
        self.trust_env = not local  # a proxy cannot reach this machine's Solr
        self._bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")

    def request(self, method: Any, url: Any, *args: Any, **options: Any) -> requests.Response:
        seconds = UPDATE_SECONDS if url.startswith(f"{self._core}/update") else ANSWER_SECONDS
        # The limit on connecting also holds for each pause in an upload.
        options["timeout"] = seconds if self._has_answered else CONNECT_SECONDS, seconds
        options["verify"] = self._bundle or True
        try:
            response = super().request(method, url, *args, **options)
        except (OSError, ValueError) as error:
            raise SearchError(self._failure(error, seconds)) from error
        self._has_answered = True
        if response.status_code == 200 and response.content.lstrip().startswith(b"{"):
            return response
        raise _error(self._core, response)

    def _failure(self, error: Exception, seconds: float) -> str:
        core, cause = self._core, next(iter(error.args), None)
        if isinstance(error, requests.exceptions.SSLError):
            advice = "check the scheme, or name its authority's file in REQUESTS_CA_BUNDLE"
            if self._bundle:
                advice = f"check the scheme, and that {self._bundle} vouches for that host name"
            return f"cannot trust Solr at {core} over TLS: {advice}"
        if not isinstance(error, requests.RequestException | ValueError):
            return f"cannot read {self._bundle}: check REQUESTS_CA_BUNDLE"
        broken = isinstance(cause, ProtocolError)
        stalled = isinstance(cause, ReadTimeoutError) or (broken and "timed out" in str(cause))
        if stalled or isinstance(error, requests.ReadTimeout):
            return f"no answer from {core} in {seconds} s: it is there but slow, so check its load"
        if broken and self._has_answered:
            return f"Solr at {core} broke off a request: see its log"
        return f"cannot reach Solr at {core}: start it, or check the URL"


def _error(core: str, response: requests.Response) -> SearchError:
    status = response.status_code
    if status == 401:
        advice = "put the right ones in the URL, as USER:PASSWORD@ before the host"
        return Forbidden(f"Solr at {core} wants a name and a password: {advice}")
    if status == 403:
        return Forbidden(f"Solr at {core} forbids this user to do that: see its security.json")
    if status in (404, 405):
        return Missing(f"Solr has no core at {core}: make it with xmlcrawl solr init {core}")
    if status in (400, 413):
        return Refused(core, _reason(response))
    if status == 200:
        return SearchError(f"{core} does not answer as Solr does: write the URL as {EXAMPLE}")
    return SearchError(f"Solr at {core} failed; see its log: {_reason(response)}")


def _reason(response: requests.Response) -> str:
    try:
        message = " ".join(response.json()["error"]["msg"].split())
    except (ValueError, LookupError, TypeError, AttributeError):
        return f"HTTP {response.status_code} {response.reason}"
    return message if len(message) < 400 else f"{message[:150]} … {message[-250:]}"
