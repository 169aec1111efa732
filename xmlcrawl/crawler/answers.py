"""What an HTTP response says about its URL."""

import re
from email.utils import parsedate_to_datetime

import ada_url
from msgspec.structs import replace

from xmlcrawl.crawler import causes
from xmlcrawl.crawler.messages import Answer, Copy, Failure
from xmlcrawl.store import Row, warc
from xmlcrawl.store.warc import Capture

OVERLOADED = (429, 503)
REDIRECT_STATUSES = (301, 302, 303, 307, 308)


def copy_of(row: Row) -> Copy | None:
    return Copy(*(getattr(row, name) for name in Copy.__struct_fields__)) if row.copy else None


def describe(capture: Capture, private: bool, earlier: Copy | None) -> Answer:
    """A response's WARC record, and how it stands to the copy that the store has."""
    status, when, header = capture.status, capture.time, capture.header
    if status == 304 and earlier:
        record = warc.revisit_record(capture, earlier.digest, earlier.captured)
        return Answer(
            when, status, record, private, replace(earlier, etag=header("etag") or earlier.etag)
        )
    digest = warc.payload_digest(capture.payload)
    if not 200 <= status < 300:
        return Answer(
            when,
            status,
            warc.response_record(capture, digest),
            private,
            location=redirect_target(capture) if status in REDIRECT_STATUSES else "",
            retry_after=_retry_after(capture) if status in OVERLOADED else 0,
        )
    media, robots = header("content-type"), capture.headers.get("x-robots-tag", "")
    copy = Copy(
        when, digest, len(capture.payload), media, robots, header("etag"), header("last-modified")
    )
    if earlier and (earlier.digest, earlier.content_type, earlier.robots) == (
        digest,
        media,
        robots,
    ):
        record = warc.revisit_record(capture, digest, earlier.captured)
        return Answer(when, status, record, private, replace(copy, captured=earlier.captured))
    return Answer(when, status, warc.response_record(capture, digest), private, copy, fresh=True)


def failure_of(answer: Answer) -> Failure | None:
    """What a response means for its URL, unless it is a good copy or a redirect."""
    status = answer.status
    if answer.copy:
        return None
    if status in REDIRECT_STATUSES:
        return None if answer.location else Failure("failed", causes.BAD_REDIRECT)
    return Failure("outage" if is_outage(status) else "gone", f"HTTP {status}")


def _retry_after(capture: Capture) -> float:
    """Seconds, from either form of the header (RFC 9110, 10.2.3)."""
    value = capture.header("retry-after").strip()
    try:
        if value.isdecimal():
            return float(value)
        return max(0, parsedate_to_datetime(value).timestamp() - capture.time)
    except (ValueError, OverflowError):
        return 0


def is_outage(status: int) -> bool:
    """Whether this status says nothing lasting about its URL."""
    return status in (304, 407, 408, 425, 429) or not 200 <= status < 500


def redirect_target(capture: Capture) -> str:
    """Where a redirect leads, if that is somewhere on the web."""
    location = capture.header("location").encode("latin-1")
    escaped = re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % byte[0][0], location).decode()
    try:
        target = ada_url.join_url(capture.url, escaped) if escaped else ""
    except ValueError:
        return ""
    return target.partition("#")[0] if target.startswith(("http://", "https://")) else ""
