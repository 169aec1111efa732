"""What the console keeps between requests, and how its views reach it."""

import threading

from flask import abort, current_app

from xmlcrawl.web.console.logins import Logins
from xmlcrawl.web.console.runs import Runs
from xmlcrawl.web.crawls import Crawl
from xmlcrawl.web.language import _
from xmlcrawl.web.options import Options
from xmlcrawl.web.password import Password
from xmlcrawl.web.services import services


class Console:
    def __init__(self, options: Options) -> None:
        self.logins = Logins(Password(options.folder))
        self.runs = Runs()
        self.saving = threading.Lock()


def console() -> Console:
    found: Console = current_app.extensions["xmlcrawl.console"]
    return found


def crawl_named(name: str) -> Crawl:
    return services().crawls.stored().get(name) or abort(404, _("There is no such crawl."))
