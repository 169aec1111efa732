"""Servers on loopback: nginx for a folder, Solr, and many slow hosts."""

import asyncio
import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.generate import Shape, files
from tests.solr import Solr

_NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{ worker_connections 4096; }}
http {{
  access_log off; log_not_found off; keepalive_requests 1000000;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  types {{ text/html html; text/xml xml; text/xsl xsl; }}
  server {{ listen 127.0.0.1:{port} backlog=1024; root "{root}"; }}
}}"""


@contextlib.contextmanager
def nginx(root: Path) -> Iterator[str]:
    """Yields the origin."""
    program, port = shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), _free_port()
    if not program:
        sys.exit("the benchmark needs nginx")
    with tempfile.TemporaryDirectory() as home:
        Path(home, "nginx.conf").write_text(_NGINX.format(port=port, root=root))
        with _running([program, "-p", home, "-c", "nginx.conf", "-e", "stderr"], port):
            yield f"http://127.0.0.1:{port}"


def installed_solr(version: int, cloud: bool = False) -> Solr:
    """It is not started."""
    if not (prefix := os.environ.get(f"XMLCRAWL_SOLR_{version}")):
        sys.exit(f"set XMLCRAWL_SOLR_{version} to the conda prefix that holds apache-solr")
    return Solr(Path(prefix), version, cloud, heap="2g")


@contextlib.contextmanager
def slow_hosts(count: int, pages: int, latency: float) -> Iterator[list[str]]:
    """Yields the origins: one site at many loopback addresses."""
    port = _free_port()
    arguments = map(str, (port, count, pages, latency))
    with _running([sys.executable, "-m", "bench.servers", *arguments], port):
        yield [f"http://127.0.0.{n + 1}:{port}" for n in range(count)]


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def _running(command: list[str], port: int) -> Iterator[None]:
    with subprocess.Popen(command) as server:
        try:
            for _ in range(600):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


async def _serve_slowly(port: int, count: int, pages: int, latency: float) -> None:
    site = {f"/{name}".encode(): text.encode() for name, text in files(Shape(pages=pages))}

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(asyncio.IncompleteReadError, OSError), contextlib.closing(writer):
            while path := (await reader.readuntil(b"\r\n\r\n")).split()[1]:
                await asyncio.sleep(latency)
                status, body = (b"200 OK", site[path]) if path in site else (b"404 Not Found", b"")
                head = b"HTTP/1.1 %s\r\nContent-Type: text/xml\r\nContent-Length: %d\r\n\r\n"
                writer.write(head % (status, len(body)) + body)

    addresses = [f"127.0.0.{n + 1}" for n in range(count)]
    await (await asyncio.start_server(talk, addresses, port)).serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve_slowly(*map(int, sys.argv[1:4]), float(sys.argv[4])))
