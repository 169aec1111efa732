"""What every request must pass, and the headers that confine every response."""

import ipaddress
import socket

from flask import Flask, Response, abort, request
from werkzeug.sansio.utils import host_is_trusted

from xmlcrawl.errors import ConfigError
from xmlcrawl.urls import hostname_of
from xmlcrawl.web.language import _
from xmlcrawl.web.options import Options

_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
_CONSOLE_POLICY = f"{_POLICY}; script-src 'self'; connect-src 'self'"
_EVERY_ADDRESS = ("0.0.0.0", "::")


def install(app: Flask, options: Options) -> None:
    typed = [options.host, options.public.hostname or "", *options.allowed_hosts]
    everywhere = options.host in _EVERY_ADDRESS
    names = ["localhost", "127.0.0.1", "[::1]", *map(_as_in_a_header, filter(None, typed))]
    names += [socket.gethostname().lower()] * everywhere

    @app.before_request
    def refuse_foreign_hosts() -> None:
        """Another site can point its name at this address (DNS rebinding), but not a number."""
        host = request.host.lower()
        if not (host_is_trusted(host, names) or (everywhere and _is_address(hostname_of(host)))):
            abort(400, _("This server does not answer to that host name. See --allow-host."))

    app.after_request(_confine)


def _confine(response: Response) -> Response:
    console = request.blueprint is not None and request.blueprint.startswith("console")
    response.headers.setdefault("Content-Security-Policy", _CONSOLE_POLICY if console else _POLICY)
    response.headers.setdefault("Cache-Control", "private, no-cache")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"  # a query is not the clicked site's to know
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    return response


def _as_in_a_header(name: str) -> str:
    """A host as it may be typed, in any case and with a scheme or port -> its name in `Host`."""
    host = name.strip().split("://")[-1].partition("/")[0].lower().removeprefix("*")
    host = f"[{host}]" if ":" in host and _is_address(host) else host
    try:
        if host.startswith("["):
            return f"[{hostname_of(host)}]"
        return "." * host.startswith(".") + hostname_of(host).strip(".").encode("idna").decode()
    except ValueError:
        raise ConfigError(f"{name!r} is not a host name") from None


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
