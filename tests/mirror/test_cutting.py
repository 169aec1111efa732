"""Addresses are found wherever a browser finds them, and nothing else in a file changes."""

import codecs

import pytest
import tinycss2
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from xmlcrawl.mirror.convert import file_of, html_page, unpack
from xmlcrawl.model import Response

SITE = "http://site.example/"
LABEL = '<meta charset="utf-8">'


def joined(made):
    """With each address spelt out from the site's root, after an @."""
    content = unpack(made.draft).join(lambda to: to.url.replace(SITE, "@") + to.fragment)
    return content.decode("utf-8-sig")


def rewritten(html, **options):
    return joined(html_page(html, SITE + "d/p.xml", **options)).replace(LABEL, "", 1)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<A class=x HREF = a.xml#top>", '<A class=x HREF="@d/a.xml#top">'),
        ("<a title='>' href=' ../a\n.xml '>", "<a title='>' href=\"@a.xml\">"),
        ('<a href="q?a=1&amp;b&copy=2">', '<a href="@d/q?a=1&amp;b&amp;copy=2">'),
        ('<img srcset="a.png 1x,b,c.png 2x">', '<img srcset="@d/a.png 1x,@d/b,c.png 2x">'),
        ("<frameset><frame src=a.xml>", '<frameset><frame src="@d/a.xml">'),
        ("<td background=a.gif>", '<td background="@d/a.gif">'),
        ("<p style='top:url(a.gif)'>", '<p style="top:url(&quot;@d/a.gif&quot;)">'),
        ("<style>@import 'a.css';</style>", '<style>@import "@d/a.css";</style>'),
        ('<svg><use xlink:href="s.svg#i"/>', '<svg><use xlink:href="@d/s.svg#i"/>'),
        ("<noscript><img src=a.gif>", '<noscript><img src="@d/a.gif">'),
        (f"<script src={SITE}a.js integrity=x>", '<script src="@a.js">'),
        ("<script src=a.js integrity=x crossorigin>", '<script src="@d/a.js">'),
        ("<b onclick=\"location='a.xml'\">", "<b onclick=\"location='@d/a.xml'\">"),
        ("<script>r.open('GET', 'a.xml')</script>", "<script>r.open('GET', '@d/a.xml')</script>"),
        ("<script>window.open('/a.xml')</script>", "<script>window.open('@a.xml')</script>"),
        (
            "<meta http-equiv=Refresh content='0; URL=a.xml'>",
            '<meta http-equiv=Refresh content="0; URL=@d/a.xml">',
        ),
        (
            "<a href=a.xml></a><base href=/b/ target=t><a href=#x>",
            '<a href="@b/a.xml"></a><base target=t><a href="@b/#x">',
        ),
        (
            '<iframe srcdoc="<img src=a?b&c=1>">',
            '<iframe srcdoc="&lt;img src=&quot;@d/a?b&amp;amp;c=1&quot;&gt;">',
        ),
    ],
)
def test_an_address_is_rewritten(html, expected):
    assert rewritten(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN"><pre>\n\nx</pre><b><p></b>',
        '<a href="#top"><a href=""><a href="mailto:a@b.example"><img src="data:,x">',
        "<!-- <a href=a> --><textarea><a href=a></textarea><title><a href=a></title>",
        "<script>s = '<a href=a>'; location = 'p' + n; load('data.xml')</script>",
        "<p title='<a href=a>' data-href=a>href=a <",
        "<style>/* url(a) */ @namespace url(b); p { content: 'url(c)'; fill: url(#d) }</style>",
        '<script src="https://cdn.example/a.js" integrity=x crossorigin></script>',
    ],
)
def test_the_rest_stays_as_written(html):
    assert rewritten(html) == html


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<!doctype html><html><head><title>", f"<!doctype html><html><head>{LABEL}<title>"),
        ("<html><header>", f"<html>{LABEL}<header>"),
        ("<META CHARSET=gb2312>", '<META CHARSET="utf-8">'),
        (
            "<meta http-equiv=content-type content='text/html; charset=big5'>",
            '<meta http-equiv=content-type content="text/html; charset=utf-8">',
        ),
    ],
)
def test_a_page_says_that_it_is_utf8(html, expected):
    assert joined(html_page(html, SITE)) == expected


def test_a_query_is_in_the_encoding_of_its_page():
    assert rewritten("<a href=?q=中>", encoding="gb18030") == '<a href="@d/p.xml?q=%D6%D0">'


def test_css_addresses():
    css = rb"""@import url(a.css) print; @IMPORT "b.css"; p { a: URL( 'c d.png' ), url(e\).png);
        b: image-set("f.png" 1x, "g.avif" type("image/avif")); content: "h.png" }"""
    made = file_of(Response(SITE + "s", css), "style")
    assert {(url.removeprefix(SITE), use) for url, use, _ in made.wishes} == {
        ("a.css", "style"),
        ("b.css", "style"),
        *((name, "asset") for name in ("c%20d.png", "e).png", "f.png", "g.avif")),
    }


@pytest.mark.parametrize(
    ("start", "content_type", "inherited", "use"),
    [
        ('@charset "gbk";', "text/css", "utf-8", "style"),
        ("", "text/css; charset=GB2312", "utf-8", "style"),
        ("", "text/css", "gb18030", "style"),
        ("", "text/javascript", "gb18030", "script"),
    ],
)
def test_legacy_css_and_scripts_become_marked_utf8(start, content_type, inherited, use):
    response = Response(SITE + "s", f'{start}x("宋体")'.encode("gbk"), content_type)
    draft = unpack(file_of(response, use, inherited).draft)
    assert draft.pieces == [codecs.BOM_UTF8 + 'x("宋体")'.encode()]


def test_svg_stays_well_formed():
    svg = "<svg><style><![CDATA[a>b{fill:url(p.svg?a&b)}]]></style><image x:href='i.png'/></svg>"
    assert joined(file_of(Response(SITE + "a.svg", svg.encode()))) == (
        "<svg><style>a&gt;b{fill:url(&quot;@p.svg?a&amp;b&quot;)}</style>"
        '<image x:href="@i.png"/></svg>'
    )


@pytest.mark.parametrize("piece", ["<a ", "<a b='", "<!--", "<style>url(", "<style>/*", "<", "&a"])
def test_a_long_unfinished_page_is_no_trouble(piece):
    assert rewritten(piece * 100_000) == piece * 100_000


SOUP = """<a~<img~<p~<textarea>~</textarea>~<title>~</title>~<!--~-->~<!~<?~</~>~>~/~=~"~'~ ~\n~<
 href=~ src=~ title=~ href=x ~ src="y"~<a href='z'>~&amp;~x""".replace("<\n", "<~").split("~")


@given(st.lists(st.sampled_from(SOUP), max_size=25).map("".join))
def test_an_html_parser_sees_the_same_page_but_for_its_addresses(html):
    def read(text):
        nodes = LexborHTMLParser(text).root.traverse()
        return [(node.tag, node.text(deep=False), node.attributes) for node in nodes]

    draft = unpack(html_page(LABEL + html, SITE).draft)
    before, after = read(LABEL + html), read(draft.join(lambda to: "NEW").decode())
    assert [node[:2] for node in before] == [node[:2] for node in after]
    for (tag, _, old), (_, _, new) in zip(before, after, strict=True):
        address = {"a": "href", "img": "src"}.get(tag)
        was, now = old.pop(address, None) or "", new.pop(address, None) or ""
        assert old == new
        assert (
            now == "NEW"
            if was.strip() and "//" not in was.replace("\n", "")
            else now in (was, "NEW")
        )


CSS_SOUP = ["url(", "url(a)", "url('b')", ")", "(", '"', "'", "/*", "*/", " ", "\n", "x", ";", "\\"]


@given(st.lists(st.sampled_from(CSS_SOUP), max_size=12).map("".join))
def test_css_without_its_addresses_is_the_same_css(css):
    def outline(tokens):
        for token in tokens:
            if token.type == "url" or getattr(token, "lower_name", "") == "url":
                yield "url"
            elif token.type in ("function", "() block"):
                yield from outline(
                    getattr(token, "arguments", None) or getattr(token, "content", [])
                )
            elif token.type != "error":
                yield token.serialize()

    new = joined(file_of(Response(SITE + "s.css", css.encode())))
    before, after = (list(outline(tinycss2.parse_component_value_list(it))) for it in (css, new))
    assert before == after
