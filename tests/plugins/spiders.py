"""Stock spiders that know nothing of xmlcrawl. A reactor runs once, so each crawl is a process.

usage: spiders.py NAME SETTINGS_AS_JSON URL...; it prints its items and stats as JSON.
"""

import json
import sys

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.http import TextResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider, XMLFeedSpider


def item(response):
    document = getattr(response.copy(), "document", None)
    return {
        "url": response.url,
        "type": type(response).__name__,
        "title": response.css("head title::text").get(),
        "text": response.replace(cls=TextResponse).text,
        "description": document and document.description,
        "source": getattr(response, "source", b"").decode(errors="replace"),
    }


class Links(CrawlSpider):
    rules = (Rule(LinkExtractor(), callback="parse_start_url", follow=True),)

    async def start(self):
        for url in self.start_urls:
            yield Request(url, **self.settings.getdict("REQUEST"))

    def parse_start_url(self, response):
        return item(response)


class Inline(Spider):
    async def parse(self, response):
        yield item(await Request(response.url))


class Files(Spider):
    def parse(self, response):
        yield {"url": response.url, "file_urls": [response.url]}


class ToFile(Spider):
    async def start(self):
        yield Request(self.start_urls[0], meta={"body_file": self.settings["TARGET"]})

    def parse(self, response):
        yield {"url": response.url}


class Feed(XMLFeedSpider):
    def parse_node(self, response, node):
        return Request(node.xpath("link/text()").get(), item)


class Sitemap(SitemapSpider):
    def parse(self, response):
        return item(response)


def main(name, settings, *urls):
    settings = {"TELNETCONSOLE_ENABLED": False, "LOG_LEVEL": "WARNING"} | json.loads(settings)
    process = (CrawlerProcess if "TWISTED_REACTOR" in settings else AsyncCrawlerProcess)(settings)
    crawler, items = process.create_crawler(globals()[name]), []

    def keep(item):
        items.append(item)

    crawler.signals.connect(keep, signals.item_scraped)
    process.crawl(crawler, name=name, start_urls=list(urls), sitemap_urls=list(urls))
    process.start()
    print(json.dumps({"items": items, "stats": crawler.stats.get_stats()}, default=str))


if __name__ == "__main__":
    main(*sys.argv[1:])
