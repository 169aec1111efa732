"""A real Dask scheduler with two worker processes."""

import contextlib
import json
import subprocess
import sys
import time
from itertools import pairwise

import pytest

from tests.crawls import Crawl, wait_until
from tests.sites import LOC, ROOT, command, page, run, xml, xsl

RULE = """
[[applies]]
root = "bare"

[[link]]
match = "go"
value = "@to"
"""


def lesson(n):
    locs = "".join(f'<loc href="{k % 400}.xml">on</loc>' for k in (2 * n + 1, 2 * n + 2))
    return lambda handler: time.sleep(0.02) or xml(f"<d><title>w{n}x</title>{locs}</d>")


class Cluster:
    def __init__(self, stack, folder):
        self.stack, self.folder, self.workers = stack, folder, []
        file = folder / "scheduler.json"
        web = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.common = ["--host", "127.0.0.1", "--scheduler-file", str(file), *web]
        self.start("scheduler", "--port", "0")
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, *args):
        line = [sys.executable, "-m", "dask", *args, *self.common]
        process = subprocess.Popen(line, cwd=self.folder, stderr=subprocess.DEVNULL)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def join(self):
        self.workers.append(self.start("worker", "--no-nanny", "--nthreads", "1"))

    def wait_for(self, count):
        from distributed import Client

        with Client(self.address) as client:
            client.wait_for_workers(count)


@pytest.fixture
def cluster(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        cluster = Cluster(stack, tmp_path_factory.mktemp("cluster"))
        cluster.join()
        cluster.join()
        cluster.wait_for(2)
        yield cluster


def test_a_worker_that_dies_or_joins_changes_no_result(cluster, serve, tmp_path):
    site = serve({f"/{n}.xml": lesson(n) for n in range(400)} | {"/s.xsl": xsl(ROOT, LOC)})
    flags = ["--dir", tmp_path / "far", "--cluster", cluster.address, "--concurrency", 4]
    with subprocess.Popen(command("crawl", site.origin + "/0.xml", *flags)) as crawl:
        wait_until(lambda: len(site.visits) > 100)
        cluster.workers[0].kill()
        assert crawl.poll() is None
        cluster.join()
        assert crawl.wait() == 0
    run("crawl", site.origin + "/0.xml", "--dir", tmp_path / "near")
    far, near = (run("export", "--dir", tmp_path / name).stdout for name in ("far", "near"))
    assert (far, far.count("\n")) == (near, 400)


def test_the_delay_holds_across_the_cluster_and_rule_files_travel(cluster, serve, tmp_path):
    files = {f"/{n}.html": page("w" * n) for n in range(1, 8)}
    links = "".join(f'<go to="{path}"/>' for path in files)
    crawl = Crawl(serve(files | {"/i.xml": f"<bare>{links}</bare>"}), tmp_path)
    (tmp_path / "bare.toml").write_text(RULE)
    job = f"parse.rules = ['bare.toml']\n[fetch]\ndelay = 0.1\ncluster = '{cluster.address}'"
    assert len(crawl.run("/i.xml", job=job).docs) == 8
    assert min(b.time - a.time for a, b in pairwise(crawl.site.visits)) >= 0.1


def test_a_bad_address_is_one_line(tmp_path):
    done = run("crawl", "localhost", "--cluster", "nosuch://127.0.0.1:1", cwd=tmp_path, code=1)
    assert (done.stderr.count("\n"), "dask scheduler" in done.stderr) == (1, True)
