"""Listen, and hand requests to the application."""

import errno
import logging
import os
import socket
from typing import Any

from flask import Flask
from waitress.server import create_server

from xmlcrawl.errors import ConfigError
from xmlcrawl.web.app import MAX_FORM_BYTES
from xmlcrawl.web.options import Options
from xmlcrawl.web.services import MAX_SLOW_REQUESTS


def listen(options: Options) -> socket.socket:
    host, port = options.host.strip("[]"), options.port
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise ConfigError(f"--host {host!r} is not an address of this machine") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ConfigError(f"port {port} is in use: choose another with --port") from None
        why = os.strerror(error.errno or 0)
        raise ConfigError(f"cannot listen on {host}:{port}: {why}; see --host, --port") from None


def address_of(listener: socket.socket, options: Options) -> str:
    """Where a browser on this machine finds the search page."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    path = options.public.path.rstrip("/")
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{path}/"


def make_server(app: Flask, listener: socket.socket, options: Options) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of each wait
    proxy: dict[str, Any] = {}
    if options.trusted_proxy:
        proxy = {"trusted_proxy": options.trusted_proxy, "trusted_proxy_headers": "x-forwarded-for"}
    return create_server(
        app,
        sockets=[listener],
        threads=2 * MAX_SLOW_REQUESTS,
        url_prefix=options.prefix,
        ident="xmlcrawl",
        max_request_body_size=2 * MAX_FORM_BYTES,
        **proxy,
    )
