"""Log in and out. Every other page of the console needs a login, and every form a token."""

import re
from urllib.parse import quote

from flask import Blueprint, current_app, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from xmlcrawl.urls import is_loopback
from xmlcrawl.web.console.logins import WAIT_SECONDS, TooManyGuesses
from xmlcrawl.web.console.state import console
from xmlcrawl.web.language import _
from xmlcrawl.web.password import Password
from xmlcrawl.web.services import services

_HOME, _LOGIN = "console.running.crawls", "console.access.login"

blueprint = Blueprint("access", __name__)


def admit() -> Response | None:
    """A restart voids every token, so the login comes first."""
    g.logged_in = console().logins.is_logged_in(session.get("login", ""))
    if not g.logged_in and request.endpoint != _LOGIN:
        return redirect(url_for(_LOGIN, next=_this_page()), 303)
    if not (request.endpoint == _LOGIN and _sent_by_our_page()):
        current_app.extensions["csrf"].protect()
    return None


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return redirect(_wanted(), 303) if g.logged_in else _form()
    try:
        token = console().logins.log_in(request.form.get("password", ""), request.remote_addr or "")
    except TooManyGuesses:
        mistake = _("Too many tries. Wait five minutes, and try again.")
        return _form(mistake), 429, {"Retry-After": str(WAIT_SECONDS)}
    if token is None:
        return _form(_("That is not the password.")), 403
    session.clear()
    session["login"] = token
    return redirect(_wanted(), 303)


@blueprint.post("/logout")
def logout() -> Response:
    console().logins.log_out(session["login"])
    session.clear()
    return redirect(url_for(".login"), 303)


def _form(mistake: str = "") -> str:
    """The folder's path is shown only by a server that no other machine can reach."""
    options = services().options
    published = options.public_url or options.allowed_hosts or options.trusted_proxy
    private = is_loopback(options.host) and not published
    command = Password(options.folder).reset_command if private else ""
    return render_template("console/login.html", mistake=mistake, reset_command=command)


def _this_page() -> str | None:
    """To come back to. It is kept in the login page's address, which outlasts the session."""
    if request.endpoint in (_HOME, "console.access.logout"):
        return None
    query = quote(request.query_string, safe="%&=+")
    return quote(request.script_root + request.path) + (query and f"?{query}")


def _wanted() -> str:
    """Never a page outside the console."""
    home, wanted = url_for(_HOME), request.args.get("next", "")
    inside = re.fullmatch(rf"{re.escape(home)}[\w%/-]*(\?[!-~]*)?", wanted, re.A)
    return wanted if inside and "%2e" not in wanted.partition("?")[0].lower() else home


def _sent_by_our_page() -> bool:
    """A browser names the origin of the page that sends a form, and no page can forge that."""
    host = (request.origin or "").partition("://")[2]
    return bool(host) and host in (request.host, services().options.public.netloc.lower())
