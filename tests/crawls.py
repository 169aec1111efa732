"""A served site and its crawl folder, for tests that crawl, change the site and crawl again."""

import time

import psutil

import xmlcrawl
from xmlcrawl.store import Store
from xmlcrawl.store.report import page_report, report


class Crawl:
    def __init__(self, site, folder):
        self.site, self.folder, self.files = site, folder, site.files

    def url(self, path):
        return path if "://" in path else self.site.origin + path

    def run(self, *paths, everything=False, job="", index=False, **options):
        """`job` is a job file's text, in which {origin} is the site's."""
        config = None
        if job:
            config = self.folder / "job.toml"
            config.write_text(job.replace("{origin}", self.site.origin), encoding="utf-8")
        self.site.visits.clear()
        self.summary = xmlcrawl.crawl(
            map(self.url, paths),
            dir=self.folder,
            config=config,
            settings={"index.embedded": index},
            everything=everything,
            **options,
        )
        return self

    @property
    def docs(self):
        with Store(self.folder) as store:
            return {doc.url.removeprefix(self.site.origin): doc for doc in store.documents()}

    @property
    def causes(self):
        with Store(self.folder) as store:
            return {cause.cause: cause.count for cause in report(store).causes}

    def row(self, path):
        with Store(self.folder) as store:
            return store.row(self.url(path))

    def why(self, path):
        with Store(self.folder) as store:
            return page_report(store, self.url(path)).why

    def found(self, query):
        hits = xmlcrawl.search(query, dir=self.folder).hits
        return [hit.url.removeprefix(self.site.origin) for hit in hits]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
