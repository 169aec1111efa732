"""Kills, Ctrl-C, a full disk and a second crawl. XMLCRAWL_KILLS sets how many random kills."""

import os
import random
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.crawls import Crawl, has_ended, wait_until
from tests.sites import LOC, ROOT, Site, command, run, xml, xsl
from xmlcrawl import search
from xmlcrawl.crawler.control import give_order
from xmlcrawl.store import Store
from xmlcrawl.store.report import progress

PAGES = 600
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def lesson(n):
    links = (k % PAGES for k in (2 * n + 1, 2 * n + 2, 7 * n))
    locs = "".join(f'<loc href="{k}.xml">on</loc> ' for k in links)
    noise = random.Random(n).randbytes(1000).hex(" ", 4)
    text = xml(f"<d><title>Lesson w{n}x</title> {locs} {noise}</d>")
    return lambda handler: time.sleep(0.01) or text


FILES = {f"/{n}.xml": lesson(n) for n in range(PAGES)} | {"/s.xsl": xsl(ROOT, LOC)}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    with Site(FILES) as site:
        yield Crawl(site, tmp_path_factory.mktemp("unbroken")).run("/0.xml")


@pytest.fixture
def crawl(unbroken, tmp_path):
    unbroken.site.visits.clear()
    return Crawl(unbroken.site, tmp_path / "crawl")


def arguments(crawl):
    return "crawl", crawl.url("/0.xml"), "--dir", crawl.folder, "--concurrency", 4


def start(crawl, requests, **options):
    process = subprocess.Popen(
        command(*arguments(crawl)), stderr=subprocess.PIPE, text=True, **options
    )
    wait_until(lambda: len(crawl.site.visits) >= requests or process.poll() is not None)
    return process


def assert_whole(crawl, unbroken):
    assert crawl.docs == unbroken.docs
    assert len(crawl.docs) == search("lesson", dir=crawl.folder).total == PAGES
    archives = [str(path) for path in crawl.folder.rglob("*.warc.gz")]
    check = "import sys, warcio.cli; warcio.cli.main(sys.argv[1:])"
    subprocess.run([sys.executable, "-c", check, "check", *archives], check=True)
    with Store(crawl.folder) as store:
        assert all(store.original(url).ok for url in map(crawl.url, crawl.docs))


@pytest.mark.parametrize("seed", range(int(os.environ.get("XMLCRAWL_KILLS", 3))))
def test_a_killed_crawl_resumes_to_the_same_end(crawl, unbroken, seed):
    rng = random.Random(seed)
    requests = rng.choice([0, PAGES, *rng.sample(range(PAGES), 8)])
    with start(crawl, requests) as process:
        time.sleep(rng.uniform(0, 0.05 if 0 < requests < PAGES else 0.5))
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    wait_until(lambda: all(map(has_ended, children)))
    run(*arguments(crawl))
    assert_whole(crawl, unbroken)


def test_killed_workers_lose_nothing(crawl, unbroken):
    with start(crawl, 100) as process:
        for child in psutil.Process(process.pid).children():
            child.kill()
        assert process.wait() == 0, process.stderr.read()
    assert_whole(crawl, unbroken)


@posix
@pytest.mark.parametrize("room", [30_000, 600_000])
def test_a_full_disk_is_one_clear_line_and_loses_nothing(crawl, unbroken, room):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = run(*arguments(crawl), code=1, preexec_fn=limit)
    assert done.stderr.count("\n") == 1
    assert "cannot write the crawl folder" in done.stderr
    run(*arguments(crawl))
    assert_whole(crawl, unbroken)


@posix
def test_ctrl_c_stops_cleanly_and_no_page_is_fetched_twice(crawl, unbroken):
    with start(crawl, 100) as process:
        process.send_signal(signal.SIGINT)
        assert "Stopped" in process.stderr.read()
    assert len(crawl.docs) < PAGES
    run("crawl", "--dir", crawl.folder)
    pages = [path for path in crawl.site.paths if path.endswith(".xml")]
    assert len(pages) == PAGES
    assert_whole(crawl, unbroken)


def test_a_crawl_can_be_paused_and_refuses_a_second(crawl, unbroken):
    def order():
        with Store(crawl.folder) as store:
            return progress(store).order

    with start(crawl, 5) as process:
        give_order(crawl.folder, "pause")
        wait_until(lambda: order() == "pause")
        assert "in use" in run(*arguments(crawl), code=1).stderr
        paused_at = len(crawl.site.visits)
        time.sleep(0.5)
        assert len(crawl.site.visits) == paused_at < PAGES
        give_order(crawl.folder, "run")
        assert process.wait() == 0
    assert_whole(crawl, unbroken)
