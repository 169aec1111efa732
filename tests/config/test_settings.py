"""Job files as people save them, and their mistakes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xmlcrawl import ConfigError
from xmlcrawl.config import describe, load_settings
from xmlcrawl.files import MAX_TOML_BYTES

JOB = 'topic = ["风力"]\n\n[scope]\nmax_depth = 2\nurl_filter = "过滤 器.txt"\n'
VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_job_file_however_it_is_saved(tmp_path, encoding):
    (tmp_path / "job.toml").write_text(JOB, encoding=encoding, newline="\r\n")
    settings = load_settings(tmp_path / "job.toml", {"scope.max_depth": 5})
    assert (settings.topic, settings.scope.max_depth) == (("风力",), 5)
    assert settings.scope.url_filter == tmp_path / "过滤 器.txt"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[scope]\nmaxdepth = 1", "unknown key 'scope.maxdepth'; did you mean scope.max_depth"),
        (b"delay = 1", "did you mean fetch.delay"),
        (b"[Fetch]", r"did you mean fetch\?"),
        (b"[parse]\nmode = 'fast'", "parse.mode: .*auto, render, vocabulary"),
        (b"[scope]\nexclude = ['(']", "scope.exclude: not a regular expression"),
        (b"[fetch]\ndelay = 'slow'", "fetch.delay: Expected `float`"),
        (b"[fetch]\ndelay = ", "not valid TOML"),
        (b"a = " + b"[" * 5000, "nested too deeply"),
        (JOB.encode("gbk"), "line 1: not UTF-8"),
        (b"#" * (MAX_TOML_BYTES + 1), "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, content, message):
    (tmp_path / "job.toml").write_bytes(content)
    with pytest.raises(ConfigError, match=rf"job\.toml.*{message}"):
        load_settings(tmp_path / "job.toml")


@given(st.sampled_from([setting.key for setting in describe()]), VALUES)
def test_any_value_is_taken_or_refused_in_one_line(key, value):
    try:
        assert load_settings(None, {key: value}).fetch.concurrency >= 1
    except ConfigError as error:
        assert str(error).startswith("settings: ")
