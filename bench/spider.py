"""The peer to beat: Scrapy, tuned, doing the job by hand. Usage: spider.py URL OUT.jsonl

It has 64 requests in flight, no logging and no unused middleware, its own set of seen URLs, and
lxml for the transform, the links and the text. It keeps no archive and no index.
"""

import json
import sys
from urllib.parse import urljoin

import scrapy
from lxml import etree
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import default_settings

SETTINGS = {
    "CONCURRENT_REQUESTS": 64,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 64,
    "DOWNLOAD_DELAY": 0,
    "DOWNLOADER_MIDDLEWARES": dict.fromkeys(default_settings.DOWNLOADER_MIDDLEWARES_BASE),
    "SPIDER_MIDDLEWARES": dict.fromkeys(default_settings.SPIDER_MIDDLEWARES_BASE),
    "EXTENSIONS": dict.fromkeys(default_settings.EXTENSIONS_BASE),
    "DUPEFILTER_CLASS": "scrapy.dupefilters.BaseDupeFilter",
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "LOG_ENABLED": False,
    "LOG_LEVEL": "CRITICAL",
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
}
LINKS = etree.XPath("//a/@href", smart_strings=False)
TITLE = etree.XPath("string(//title)", smart_strings=False)
TEXT = etree.XPath("string(//body)", smart_strings=False)


class Spider(scrapy.Spider):
    name = "tuned"

    def __init__(self, home, out):
        self.start_urls, self.seen, self.out = [home], {home}, out
        self.transforms, self.waiting = {}, {}
        self.html = etree.HTMLParser(encoding="utf-8")

    def parse(self, response):
        if response.url.endswith(".html"):
            yield from self.extract(response.url, etree.fromstring(response.body, self.html))
            return
        root = etree.fromstring(response.body)
        sheet = urljoin(response.url, root.getprevious().get("href"))
        if sheet in self.transforms:
            yield from self.extract(response.url, self.transforms[sheet](root))
            return
        if sheet not in self.waiting:
            yield scrapy.Request(sheet, self.compile, priority=1)
        self.waiting.setdefault(sheet, []).append((response.url, root))

    def compile(self, response):
        transform = self.transforms[response.url] = etree.XSLT(etree.fromstring(response.body))
        for url, root in self.waiting.pop(response.url):
            yield from self.extract(url, transform(root))

    def extract(self, url, tree):
        links = [urljoin(url, href) for href in LINKS(tree)]
        item = {"url": url, "title": TITLE(tree), "content": TEXT(tree), "links": links}
        self.out.write(json.dumps(item) + "\n")
        for link in links:
            if link not in self.seen:
                self.seen.add(link)
                yield scrapy.Request(link)


if __name__ == "__main__":
    with open(sys.argv[2], "w") as lines:
        process = AsyncCrawlerProcess(SETTINGS)
        process.crawl(Spider, sys.argv[1], lines)
        process.start()
