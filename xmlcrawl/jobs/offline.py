"""Jobs that parse what is archived, and fetch nothing."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from xmlcrawl.jobs.asking import all_seeds, next_job, to_remember
from xmlcrawl.jobs.running import Run, Summary
from xmlcrawl.store import Store, Writer
from xmlcrawl.store.report import Progress


def reindex(
    folder: Path,
    config: Path | None = None,
    settings: Mapping[str, Any] | None = None,
    stop: threading.Event | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Summary:
    """Read every page again from the archive, and rebuild the indexes."""
    Store(folder).close()  # a Writer would make a crawl where there is none
    job = next_job(folder, (), config, settings or {})
    chosen = job.settings()
    with Writer(folder) as store, contextlib.ExitStack() as stack:
        run = Run(stack, store, chosen, all_seeds(job, chosen), offline=True, rebuild=True)
        store.set_meta("job", to_remember(job))
        store.outdate_all()
        return run.finish(stop=stop, progress=progress)
