"""Which label says how XML and CSS are encoded. w3lib does the decoding, as browsers do it."""

import re

from w3lib.encoding import (
    html_to_unicode,
    http_content_type_encoding,
    read_bom,
    resolve_encoding,
    to_unicode,
)

from xmlcrawl.model import Response

_DECLARATION = re.compile(rb"\s*<\?xml\s[^>]*>", re.I)
_LABEL = re.compile(rb"""encoding\s*=\s*["']\s*([\w.:-]+)""", re.I)


def xml_as_utf8(response: Response, problems: list[str]) -> tuple[bytes, str]:
    """The body in UTF-8 without its XML declaration, and the encoding that it came in.

    Only the byte order mark, the header and the declaration count, in that order (RFC 7303):
    a `<meta charset>` in a stylesheet is output, not a label.
    """
    body = response.body
    encoding, mark = read_bom(body)
    if encoding:
        body = body[len(mark or b"") :]
    elif body.startswith((b"<\0", b"\0<")):
        encoding = "utf-16-le" if body[0] else "utf-16-be"
    else:
        encoding = http_content_type_encoding(response.content_type) or _declared(body)
        if encoding.startswith("utf-16"):  # it would have a mark, or NULs among its first bytes
            encoding = "utf-8"
    if not (encoding == "utf-8" and body.isascii()):
        text = to_unicode(body, encoding)
        if "\ufffd" in text and not encoding.startswith("utf-16"):
            encoding, text = _relabelled(body, encoding, text, problems)
            body = text.encode()
        elif encoding != "utf-8":
            body = text.encode()
    if declaration := _DECLARATION.match(body):
        body = b"\n" * declaration[0].count(b"\n") + body[declaration.end() :]
    return body, encoding


def _declared(body: bytes) -> str:
    declaration = _DECLARATION.match(body)
    label = declaration and _LABEL.search(declaration[0])
    return (label and resolve_encoding(label[1].decode())) or "utf-8"


def _relabelled(body: bytes, encoding: str, text: str, problems: list[str]) -> tuple[str, str]:
    """The encoding and text of a body that does not fit its label."""
    stray = text.count("\ufffd") - body.count("\ufffd".encode())
    if stray <= 0:
        return encoding, text
    found, guess = html_to_unicode(None, _DECLARATION.sub(b"", body, count=1))
    if "\ufffd" not in (by_declaration := to_unicode(body, _declared(body))) and found != "utf-8":
        found, guess = _declared(body), by_declaration
    elif found != "utf-8" and 2 * stray < len(text) - len(text.encode("ascii", "ignore")):
        problems.append(f"some bytes are not {encoding}")
        return encoding, text
    problems.append(f"labelled {encoding}, but read as {found}")
    return found, guess
