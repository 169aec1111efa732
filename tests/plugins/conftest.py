"""The parse service, running in this process."""

import contextlib

import pytest

from xmlcrawl.config import load_settings
from xmlcrawl.plugins.nutch.service import Service


@pytest.fixture
def start_service():
    """start_service(overrides) gives the port of a service that lasts for the test."""
    with contextlib.ExitStack() as stack:
        yield (
            lambda overrides=None: (
                stack.enter_context(Service(load_settings(None, overrides), 0)).port
            )
        )
