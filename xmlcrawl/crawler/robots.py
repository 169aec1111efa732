"""What one robots.txt allows (RFC 9309)."""

import re

import ada_url

from xmlcrawl.model import Response

MAX_ROBOTS_BYTES = 1_000_000  # 2.5 asks for at least 500 KiB
ROBOTS_SECONDS = 86400  # 2.4


def product_token(user_agent: str) -> str:
    """Our name in robots.txt and in robots tags (2.2.1)."""
    return re.split(r"[^a-z_-]", user_agent.strip().lower())[0] or "xmlcrawl"


class Rules:
    """A missing robots.txt allows everything (2.3.1.3). An outage is the caller's matter."""

    def __init__(self, response: Response, user_agent: str) -> None:
        self._agent = product_token(user_agent)
        self._rules = None
        self.delay = 0.0
        self.sitemaps: list[str] = []
        if not (response.ok and response.body):
            return
        import webencodings
        from protego import Protego

        body = response.body[:MAX_ROBOTS_BYTES]
        text = webencodings.decode(body, "utf-8")[0]
        if len(body) < len(response.body):
            text = text.rpartition("\n")[0]  # half an Allow line would allow too much
        self._rules = Protego.parse(text)
        self.delay = self._rules.crawl_delay(self._agent) or 0
        for target in self._rules.sitemaps:
            try:
                self.sitemaps.append(ada_url.join_url(response.url, target))
            except ValueError:
                continue

    def allows(self, url: str) -> bool:
        return not self._rules or self._rules.can_fetch(url, self._agent)
