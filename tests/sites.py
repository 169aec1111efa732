"""A real HTTP server on loopback, small pages for it, and the command as a user calls it."""

import json
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import unquote

MEDIA = {
    ".css": "text/css",
    ".dtd": "application/xml-dtd",
    ".gif": "image/gif",
    ".html": "text/html",
    ".pdf": "application/pdf",
    ".txt": "text/plain",
    ".xsl": "text/xsl",
}


@dataclass
class Answer:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Visit:
    path: str
    headers: dict
    time: float


class Site(ThreadingHTTPServer):
    """Serves `files`: decoded path -> text, bytes, an Answer, or a function of the handler.

    A function returns any of the others, or None when it has written the response itself.
    `{origin}` in text becomes the site's origin. `files` may change between crawls.
    """

    request_queue_size = 256

    def __init__(self, files, host="127.0.0.1", tls=None):
        super().__init__((host, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.files = dict(files)
        self.visits = []
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [visit.path for visit in self.visits]

    def handle_error(self, request, address):
        """Crawlers hang up on purpose."""

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        site.visits.append(Visit(self.path, dict(self.headers), time.monotonic()))
        answer = site.files.get(unquote(self.path), Answer(status=404))
        if callable(answer) and (answer := answer(self)) is None:
            self.close_connection = True
            return
        if not isinstance(answer, Answer):
            answer = Answer(answer)
        body, status = answer.body, answer.status
        if isinstance(body, str):
            body = body.replace("{origin}", site.origin).encode()
        if "ETag" in answer.headers and self.headers["If-None-Match"] == answer.headers["ETag"]:
            body, status = b"", 304
        suffix = PurePosixPath(self.path.partition("?")[0]).suffix
        usual = {"Content-Type": MEDIA.get(suffix, "text/xml"), "Content-Length": len(body)}
        self.send_response(status)
        for name, value in (usual | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


def folder_files(folder):
    """A folder's files, for a Site."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {"/" + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def redirect(target, status=301):
    return Answer(status=status, headers={"Location": target})


def page(text, *links, head=""):
    """An HTML page whose title and body are `text`."""
    anchors = " ".join(f'<a href="{link}">more</a>' for link in links)
    return f'<!doctype html><meta charset="utf-8"><title>{text}</title>{head}<p>{text}</p>{anchors}'


def xml(source, href="s.xsl"):
    """An XML page that names its stylesheet."""
    return f'<?xml-stylesheet href="{href}" type="text/xsl"?>{source}'


def template(match, body="<xsl:apply-templates/>", attributes=""):
    return f'<xsl:template match="{match}" {attributes}>{body}</xsl:template>'


def xsl(*declarations, attributes='version="1.0"'):
    """A stylesheet of exactly these declarations."""
    namespace = 'xmlns:xsl="http://www.w3.org/1999/XSL/Transform"'
    return f"<xsl:stylesheet {namespace} {attributes}>{''.join(declarations)}</xsl:stylesheet>"


ROOT = template(
    "/",
    '<html><head><title><xsl:value-of select="*/title"/></title></head>'
    "<body><xsl:apply-templates/></body></html>",
)
LOC = template("loc", '<a href="{@href}"><xsl:apply-templates/></a>')


def command(*args):
    return [sys.executable, "-m", "xmlcrawl", *map(str, args)]


def run(*args, code=0, **options):
    """Run xmlcrawl, which must exit with `code` and print no traceback."""
    done = subprocess.run(command(*args), capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stderr
    return done


def exported(folder, origin=""):
    """A crawl's documents by URL, less `origin`."""
    lines = run("export", "--dir", folder).stdout.split("\n")
    return {doc["url"].removeprefix(origin): doc for doc in map(json.loads, filter(None, lines))}
