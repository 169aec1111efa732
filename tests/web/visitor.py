"""A visitor without a browser, who reads pages and fills in their forms as they are served."""

import time

from selectolax.lexbor import LexborHTMLParser


def select(response, selector):
    return LexborHTMLParser(response.text).css(selector)


def texts(response, selector):
    return [" ".join(node.text().split()) for node in select(response, selector)]


def hrefs(response, selector):
    return [node.attributes.get("href") for node in select(response, selector)]


def form_of(response):
    """What a browser would send for the page's main form, untouched."""
    values = {}
    for node in select(response, "main form [name]"):
        attributes = node.attributes
        if node.tag == "textarea":
            values[attributes["name"]] = node.text()
        elif node.tag == "select":
            values[attributes["name"]] = node.css_first("[selected]").text()
        elif attributes.get("type") == "checkbox":
            values |= {attributes["name"]: "on"} if "checked" in attributes else {}
        elif node.tag == "input":
            values[attributes["name"]] = attributes.get("value") or ""
    return values


def submit(client, path, changes, **options):
    """A value of None unticks a box."""
    values = form_of(client.get(path, **options)) | changes
    return client.post(path, data={k: v for k, v in values.items() if v is not None}, **options)


def wait_for(client, state, name="main"):
    """The overview, once the crawl is in that state."""
    deadline = time.monotonic() + 90
    while texts(page := client.get(f"/console/crawls/{name}/"), "#state") != [state]:
        assert time.monotonic() < deadline, texts(page, "main")
        time.sleep(0.1)
    return page
