"""Whole jobs, which join the crawler, the store and the indexes."""

from xmlcrawl.jobs.crawling import crawl
from xmlcrawl.jobs.running import Summary

__all__ = ["Summary", "crawl"]
