"""Names: never outside OUT, never over another file, and fit for every file system."""

import os
import re
import tempfile
import unicodedata
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xmlcrawl.errors import ConfigError
from xmlcrawl.mirror.folder import OutFolder
from xmlcrawl.mirror.names import MAX_FOLDER_BYTES, MAX_NAME_BYTES, wanted_path


@pytest.mark.parametrize(
    ("url", "media", "expected"),
    [
        ("", "text/html", "index.html"),
        ("a/", "text/html", "a/index.html"),
        ("a/b.XML", "text/html", "a/b.html"),
        ("a.htm", "text/html", "a.htm"),
        ("index.xml.ko", "text/html", "index.xml.ko.html"),
        ("show.php?id=1&x=a/b", "text/html", "show-id=1&x=a_b.html"),
        ("?p=2", "text/html", "index-p=2.html"),
        (quote("中文/分词.xml"), "text/html", "中文/分词.html"),
        ("%D6%D0.xml", "text/html", "D6D0.html"),
        ("..%2F..%2Fa%00%5C.xml", "text/html", "-._.._a__.html"),
        ("aux/CON.xml", "text/html", "aux_/CON_.html"),
        ("s.css?v=3", "text/css", "s.css"),
        ("style.php?skin=blue", "text/css", "style-skin=blue.css"),
        ("photo?id=7", "image/png", "photo-id=7.png"),
        ("upload.php.gif", "image/gif", "upload.gif"),
        (".htaccess", "application/octet-stream", "-htaccess"),
    ],
)
def test_the_name_that_a_url_asks_for(url, media, expected):
    folders, name = wanted_path(url, media, is_page=media == "text/html")
    assert "/".join((*folders, name)) == expected


def test_names_just_past_the_limits_are_shortened_and_stay_distinct():
    fits = "n" * (MAX_NAME_BYTES - len(".html"))
    assert wanted_path(fits, "text/html", True) == ((), fits + ".html")
    names = {wanted_path(fits + end, "text/html", True)[1] for end in "ab"}
    assert [len(name) for name in names] == [MAX_NAME_BYTES] * 2
    deep = "d/" * (MAX_FOLDER_BYTES // 2)
    assert set(wanted_path(deep, "text/html", True)[0]) == {"d"}
    assert wanted_path(deep + "a/", "text/html", True) != wanted_path(
        deep + "b/", "text/html", True
    )


STEPS = """a A a.html a.xml a-2.html index.html mine mine.html link link.html gone.html .. . %2E%2E
    %2F %00 %5C C: nul COM1.txt a. a%20 %C3%A9 e%CC%81 %FF .xmlcrawl-mirror files.jsonl ? / / /"""
PIECES = st.sampled_from([*STEPS.split(), "long" * 70]) | st.text(max_size=3).map(quote)
URLS = st.lists(PIECES, max_size=6).map("".join)
FILES = st.lists(st.tuples(URLS, st.sampled_from(["text/html", "image/png", ""])), unique=True)


def contents(folder):
    paths = (Path(at, name) for at, _, names in os.walk(folder) for name in names)
    return {path: os.readlink(path) if path.is_symlink() else path.read_bytes() for path in paths}


@given(FILES, FILES)
def test_every_file_gets_a_place_of_its_own_inside_out(first, second):
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch).resolve()
        out, outside = top / "out", top / "outside"
        for path in (out / "mine", out / "A" / "mine.html", out / "Mine.html", outside / "a.html"):
            path.parent.mkdir(exist_ok=True)
            path.write_text("the user's")
        for name, target in {"link": "", "link.html": "a.html", "gone.html": "new"}.items():
            (out / name).symlink_to(outside / target)
        users = contents(top)
        for files in (first, second):
            with OutFolder(out) as folder:
                wanted = [wanted_path(url, media, media == "text/html") for url, media in files]
                paths = [folder.claim(folder.folder(folders), name)[0] for folders, name in wanted]
                for path, file in zip(paths, files, strict=True):
                    folder.write(path, repr(file).encode(), (repr(file),))
                folder.finish()
            now = {p: it for p, it in contents(top).items() if p.parent != folder.state}
            ours = {out / p: repr(file).encode() for p, file in zip(paths, files, strict=True)}
            assert now == users | ours and len(now) == len(users) + len(files)
            assert len({unicodedata.normalize("NFD", str(p).casefold()) for p in now}) == len(now)
            for path in paths:
                assert len(path.encode()) < 245
                assert not re.search(r'[\0-\x1f<>:"\\|?*]|[. ](/|$)|(^|/)\.', path)
                assert not re.search(r"(?i)(^|/)(nul|com1)(\.|/|$)", path)


def test_a_run_that_was_killed_still_owns_its_files(tmp_path):
    for text in (b"one", b"two"):
        with OutFolder(tmp_path) as folder:
            assert folder.claim("", "a.html") == ("a.html", False)
            folder.write("a.html", text, ("a",))
        with (folder.state / "files.jsonl").open("ab") as ledger:
            ledger.write(b'\n["b.ht')
    assert (tmp_path / "a.html").read_bytes() == b"two"


def test_a_ledger_cannot_name_a_file_outside(tmp_path):
    with OutFolder(tmp_path / "out") as folder:
        folder.write("a.html", b"same", ("a",))
    ledger = folder.state / "files.jsonl"
    ledger.write_text(ledger.read_text().replace("a.html", "../b.html"))
    (tmp_path / "b.html").write_bytes(b"same")
    with OutFolder(tmp_path / "out") as folder:
        folder.finish()
    assert (tmp_path / "b.html").exists()


def test_folders_that_cannot_be_used(tmp_path):
    with OutFolder(tmp_path / "busy"), pytest.raises(ConfigError, match="another mirror"):
        OutFolder(tmp_path / "busy")
    (tmp_path / "file").touch()
    with pytest.raises(ConfigError, match="cannot write a mirror in"):
        OutFolder(tmp_path / "file")
    (tmp_path / ".xmlcrawl-mirror").symlink_to(tmp_path / "busy")
    with pytest.raises(ConfigError, match="symbolic link"):
        OutFolder(tmp_path)
