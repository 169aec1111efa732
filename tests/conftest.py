"""Fixtures for every test: loopback sites and Chromium. In CI, a skip is a failure."""

import contextlib
import os
import shutil

import pytest
from hypothesis import settings

from tests.crawls import Crawl
from tests.sites import Site

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100)
settings.register_profile("fuzz", deadline=None, max_examples=20_000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

CHROMIUM_FLAGS = [
    "--enable-features=XSLT",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]


@pytest.fixture
def serve():
    """serve(files) starts a Site that lasts for the test."""
    with contextlib.ExitStack() as stack:
        yield lambda files, **options: stack.enter_context(Site(files, **options))


@pytest.fixture
def crawl_of(serve, tmp_path_factory):
    """crawl_of(files) gives a served site with its own crawl folder."""
    return lambda files, **options: Crawl(serve(files, **options), tmp_path_factory.mktemp("crawl"))


@pytest.fixture(scope="module")
def browser():
    """Playwright's handle on Chromium. Its event loop must not outlive the test module."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("XMLCRAWL_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped, which XMLCRAWL_NO_SKIPS forbids: {report.longrepr[2]}"
    return report
