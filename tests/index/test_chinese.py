"""The user dictionary, as people save it."""

import pytest

from xmlcrawl.errors import ConfigError
from xmlcrawl.index.chinese import MAX_WORD_CHARS, Segmenter, read_dictionary

CLEAN = "云杉数据 10 nz\n青石书院\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("utf-16"),
        "# 我的词典\n\n  云杉数据\t10\tnz \n\u3000青石书院\u3000\n\n".encode(),
        'word,count\n"云杉数据",10\n青石书院;3\n,,\n'.encode(),
        "雲杉數據\n青石書院\n云\nHadoop 5".encode(),
    ],
)
def test_every_way_of_saving_gives_the_same_words(tmp_path, saved):
    (path := tmp_path / "词 典.txt").write_bytes(saved)
    assert read_dictionary(path) == {"云杉数据", "青石书院"}


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.encode("gbk"), "line 1: not UTF-8"),
        (("好词\n" + "长" * (MAX_WORD_CHARS + 1)).encode(), "line 2: a word is over the limit"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, saved, message):
    (path := tmp_path / "words.txt").write_bytes(saved)
    with pytest.raises(ConfigError, match=f"words.txt, {message}"):
        Segmenter(path)


def test_a_users_word_is_kept_whole_in_either_script(tmp_path):
    (path := tmp_path / "words.txt").write_text(CLEAN, encoding="utf-8")
    assert Segmenter().words("参观云杉数据中心") != ["参观", "云杉数据", "中心"]
    for text in ("参观云杉数据中心", "參觀雲杉數據中心"):
        assert Segmenter(path).words(text) == ["参观", "云杉数据", "中心"]
