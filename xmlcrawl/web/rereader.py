"""The sandbox's side of archived.py."""

from pathlib import Path

from cachetools import LRUCache

from xmlcrawl.config import Settings
from xmlcrawl.parse import Explanation, PageReader, Rendered
from xmlcrawl.store import Store
from xmlcrawl.store.report import progress
from xmlcrawl.web.readable import Readable, Targets, make_readable


class Rereader:
    def __init__(self) -> None:
        self._readers: LRUCache[tuple[str, float], PageReader] = LRUCache(8)

    def readable(self, folder: Path, url: str, copies: str, images: str) -> Readable:
        with Store(folder) as store:
            settings, original = store.settings(), store.original(url)
            page = self._reader(store, settings).html(original, store.resources)
            assert isinstance(page, Rendered)  # the archive answers for every URL
            html = page.html
            # An extension may have taken something out, which the original would give away.
            if settings.extensions.parse or settings.extensions.after_parse:
                entry = store.entry(url)
                html = html if entry and entry.document.content == page.document.content else ""
            if page.document.method in ("text", "pdf"):
                html = ""
            return make_readable(html, original, Targets(store, url, copies, images))

    def explain(self, folder: Path, url: str) -> Explanation:
        with Store(folder) as store:
            reader = self._reader(store, store.settings())
            explanation = reader.explain(store.original(url), store.resources)
        assert isinstance(explanation, Explanation)
        return explanation

    def _reader(self, store: Store, settings: Settings) -> PageReader:
        """One for each run, since settings and rule files take effect when a run starts."""
        run = store.identity, progress(store).started
        if run not in self._readers:
            self._readers[run] = PageReader(settings.parse)
        return self._readers[run]
