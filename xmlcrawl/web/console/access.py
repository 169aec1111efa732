"""Log in and out. Every other page of the console needs a login."""

from flask import Blueprint, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from xmlcrawl.web.console.logins import WAIT_SECONDS, TooManyGuesses
from xmlcrawl.web.console.state import console
from xmlcrawl.web.language import _

blueprint = Blueprint("access", __name__)


def require_login() -> Response | None:
    g.logged_in = console().logins.is_logged_in(session.get("login", ""))
    if g.logged_in or request.endpoint == "console.access.login":
        return None
    if request.method == "GET" and request.endpoint:
        session["wanted"] = request.endpoint, request.view_args
    return redirect(url_for("console.access.login"), 303)


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("console/login.html")
    try:
        token = console().logins.log_in(request.form.get("password", ""), request.remote_addr or "")
    except TooManyGuesses:
        mistake = _("Too many tries. Wait five minutes, and try again.")
        page = render_template("console/login.html", mistake=mistake)
        return page, 429, {"Retry-After": str(WAIT_SECONDS)}
    if token is None:
        return render_template("console/login.html", mistake=_("That is not the password.")), 403
    endpoint, values = session.get("wanted") or ("console.running.crawls", {})
    session.clear()
    session["login"] = token
    return redirect(url_for(endpoint, **values), 303)


@blueprint.post("/logout")
def logout() -> Response:
    console().logins.log_out(session["login"])
    session.clear()
    return redirect(url_for(".login"), 303)
