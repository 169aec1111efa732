"""One spelling for each address."""

import ada_url
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xmlcrawl.urls import is_loopback, normalise


@pytest.mark.parametrize(
    ("url", "normal"),
    [
        ("http://u:p@h/%7ea/%2f%e4#f", "http://h/~a/%2F%E4"),
        ("http://h/a@b?c=d@e", "http://h/a@b?c=d@e"),
        ("http://h/a;JSESSIONID=AB.n1?x=1&PHPSESSID=z&y", "http://h/a?x=1&y"),
        ("http://h/(S(abcdefghijklmnopqrstuvwx))/a", "http://h/a"),
        ("http://h/a?sid=" + "0f" * 16, "http://h/a?sid=" + "0f" * 16),
        ("http://h/a?UTM_Source=x&id=7&fbclid=Z&gclid", "http://h/a?id=7"),
        ("http://h/a?spm=a2c4g.11186623.0.0&utm%5Fmedium=", "http://h/a"),
        (
            "http://h/a?utm_zone=33&spm=28&q=utm_source",
            "http://h/a?utm_zone=33&spm=28&q=utm_source",
        ),
        ("http://h/a;v=2?sid=12&session=spring", "http://h/a;v=2?sid=12&session=spring"),
    ],
)
def test_normalise(url, normal):
    assert normalise(url) == normal


PIECES = ["/", "%", "%41", "%25", "4", "1", "%2e", "?", "&", "=", ";", "jsessionid", "é", "@", "#"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_normal_url_stays_as_it_is(path):
    once = normalise(ada_url.normalize_url("http://h/" + path))
    assert once.startswith("http://h/")
    assert normalise(once) == once


def test_only_names_that_are_sure_to_be_this_machine_are_loopback():
    assert all(map(is_loopback, ["localhost", "127.0.0.1", "127.0.0.9", "::1"]))
    assert not any(map(is_loopback, ["", "0.0.0.0", "app.localhost", "127.example.org"]))
