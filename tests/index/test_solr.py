"""Feeding real Solr, and what a front end gets from it directly."""

import contextlib
import socket
import sqlite3

import pytest
import requests
from msgspec.structs import replace

from tests import solr
from tests.solr import send, update
from tests.stores import put, remove
from xmlcrawl.config import IndexSettings
from xmlcrawl.errors import SearchError
from xmlcrawl.index import Followers, followers, search
from xmlcrawl.index.solr import core, session, setup
from xmlcrawl.index.solr.sink import MAX_NAMED_REFUSALS
from xmlcrawl.model import Document
from xmlcrawl.store import Writer
from xmlcrawl.store.schema import STATE

SITE = "http://a.test/"


@pytest.fixture(params=["alone", "cloud"])
def url(request):
    if request.param == "alone":
        return solr.shared(10).new_core()
    return solr.shared(9, cloud=True).new_core(shards=2)


@pytest.fixture
def writer(tmp_path):
    with Writer(tmp_path) as writer:
        yield writer


def add(writer, name, content, **parts):
    put(writer, Document(SITE + name, "html", content=content, **parts))


def versions(url):
    documents = solr.select(url, q="*:*", fl="id,_version_", rows=100)["response"]["docs"]
    return {each["id"].removeprefix(SITE): each["_version_"] for each in documents}


def test_only_changes_are_sent_and_what_solr_lost(writer, url, caplog):
    names = ["kept", "edited", "lost", "gone?a=\x01&b!c", "newest"]
    for name in names:
        add(writer, name, f"text {name}")
    send(writer, url)
    before = versions(url)
    assert set(before) == set(names)

    add(writer, "edited", "rewritten")
    remove(writer, SITE + names[3])
    update(url, {"delete": SITE + "lost"})
    update(url, [{"id": "another program's"}])
    assert send(writer, url) == []
    after = versions(url)
    assert set(after) == {"kept", "edited", "lost", "newest", "another program's"}
    assert {name for name in after if after[name] == before.get(name)} == {"kept", "newest"}
    assert search("rewritten", solr=url).total == 1

    update(url, {"delete": {"query": "*:*"}})
    send(writer, url)
    assert set(versions(url)) == {"kept", "edited", "lost", "newest"}
    assert not caplog.messages


def test_a_core_follows_a_restored_state_whose_numbers_have_caught_up(tmp_path, url):
    with contextlib.closing(sqlite3.connect(":memory:")) as backup:
        with Writer(tmp_path) as writer:
            add(writer, "one", "badger")
            writer.commit()
            with contextlib.closing(sqlite3.connect(tmp_path / STATE)) as state:
                state.backup(backup)
            add(writer, "one", "stoat")
            add(writer, "forgotten", "stoat too")
            send(writer, url)
        with contextlib.closing(sqlite3.connect(tmp_path / STATE)) as state:
            backup.backup(state)
    with Writer(tmp_path) as writer:
        add(writer, "one", "otter")
        add(writer, "new", "otter too")
        assert send(writer, url) == []
    assert set(versions(url)) == {"one", "new"} and search("otter", solr=url).total == 2


def test_a_refused_document_is_reported_and_holds_up_no_other(writer, url):
    add(writer, "7", "fine at first")
    send(writer, url)
    for number in range(20):
        add(writer, str(number), f"page {number}", categories=("x" * 40_000,) * (number == 7))
    add(writer, "u" * 40_000, "its id is too long for Lucene")
    warnings = send(writer, url)
    assert [warning[:28] for warning in warnings] == [f"Solr refused {SITE}{c}" for c in "7u"]
    assert set(versions(url)) == set(map(str, range(20))) - {"7"}
    assert len(send(writer, url)) == 2


def test_many_refusals_are_counted(writer):
    for number in range(MAX_NAMED_REFUSALS + 1):
        add(writer, str(number), f"page {number}", categories=("x" * 40_000,))
    assert send(writer, solr.shared(10).new_core())[MAX_NAMED_REFUSALS:] == [
        "Solr refused 1 more pages"
    ]


@pytest.mark.parametrize("version", [9, 10])
def test_a_front_end_needs_no_xmlcrawl(writer, version):
    url = solr.shared(version).new_core()
    add(writer, "bank", "他在北京银行工作")
    add(writer, "gap", "列车向北，京城越来越远。")
    add(writer, "backup", "資料庫的備份與還原 <b>")
    add(writer, "body", "Sailing ferries from a façade", language="en-GB")
    add(writer, "title", "Some other words", title="Ferry", fields={"ship name": ["Aurora"]})
    row = writer.row(SITE + "body")
    dated = replace(row.version, modified="Wed, 01 Jan 2020 10:00:00 GMT")
    writer.urls.update(row, replace(row, version=dated, anchors="timetable"))
    send(writer, url)

    def found(query):
        documents = solr.select(url, q=query)["response"]["docs"]
        return [each["url"].removeprefix(SITE) for each in documents]

    assert found("北京") == found("北京銀行") == found("银行 工作") == ["bank"]
    assert sorted(found("京")) == ["bank", "gap"]
    assert found("ferry") == ["title", "body"]
    assert found("sail ＦＡＣＡＤＥ") == found("timetable") == found("url:a.test/body") == ["body"]
    assert found("aurora") == found("field_ship_name:aurora") == ["title"]
    marked = solr.select(url, q="备份", hl="true")["highlighting"][SITE + "backup"]
    assert marked["content"] == ["資料庫的<em>備份</em>與還原 &lt;b&gt;"]
    (page,) = solr.select(url, q="timetable")["response"]["docs"]
    assert {"id", "host", "content", "anchor", "tstamp", "digest", "boost"} <= set(page)
    labels = [page[name] for name in ("type", "lang", "lastModified", "contentLength")]
    assert labels == ["text/html", "en", "2020-01-01T10:00:00Z", 0]
    older = solr.select(url, q="备份", hl="true", **{"hl.method": "original"})["highlighting"]
    assert older[SITE + "backup"] == marked
    asked = {"sort": "sort_ship_name desc", "facet": "true", "facet.field": "facet_ship_name"}
    answer = solr.select(url, q="ferry", **asked)
    assert answer["facet_counts"]["facet_fields"]["facet_ship_name"] == ["Aurora", 1]
    assert answer["response"]["docs"][0]["title"] == "Ferry"


@pytest.mark.parametrize("version", [9, 10])
def test_chinese_through_a_front_end(version):
    url = solr.shared(version).new_core()
    text = "递归的深度大约一千层，超过就会出错。"
    text += "示例都用 Python 编写，函数可以调用自己。数据库要备份。"
    long = "".join(chr(0x4E00 + n * 7) for n in range(1000))
    text += f"{long} 서울 여행 파이썬3 コンピューター xsl:template"
    update(url, [{"id": "a", "content": text}])
    found = [
        '"大约一千层，超过"', '"示例都用 Python 编写"', '"层，超过"', '"用Python编"', "递归调用",
        "函数递归", "数据库备份", "递归 -迭代", "遞歸，函數 python", "pyth*", "pythan~1", long,
        f'"{long}"', " ".join(long), '"서울 여행"', "파이썬3", "コンピューター", "xsl:template",
    ]  # fmt: skip
    absent = [
        "深层",
        '"递归调用"',
        "递归迭代",
        "递归层",
        '"大约一千层，出错"',
        '"编写 Python"',
        "。",
    ]

    def finds(query):
        answer = requests.post(f"{url}/select", data={"q": query, "hl": "true"}, timeout=60)
        return answer.json()["response"]["numFound"]

    assert [query for query in found + absent if finds(query)] == found


def test_a_dead_solr_is_named_and_the_embedded_index_goes_on(writer, serve, monkeypatch, caplog):
    monkeypatch.setattr(followers, "RETRY_SECONDS", 1)
    site = serve({})
    site.files = type("Everything", (), {"get": lambda *_: '{"response": {"docs": []}}'})()
    address = site.origin.replace("//", "//me:hunter2@") + "/solr/pages"
    with contextlib.closing(Followers(writer.folder, IndexSettings(solr=address))) as running:
        site.files = {}
        add(writer, "one", "badger")
        writer.commit()
        with pytest.raises(
            SearchError, match=f"^Solr at {site.origin}/solr/pages has not"
        ) as error:
            running.finish()
    assert "hunter2" not in str(error.value) + caplog.text
    assert search("badger", dir=writer.folder).total == 1


def test_a_solr_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(session, "ANSWER_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"127.0.0.1:{silent.getsockname()[1]}/solr/pages"
        with pytest.raises(SearchError, match="no answer"):
            search("x", solr=url)


@pytest.mark.parametrize(
    "typed",
    [
        " localhost:8983/solr/pages/ ",
        "HTTP://me:p@ss/w#rd@localhost:8983/solr/pages",
        "http://localhost:8983/solr/#/pages/query?q=*:*",
        "http://localhost:8983/solr/pages/select?q=x",
    ],
)
def test_urls_as_people_type_them(typed):
    assert core.Core(typed).url == "http://localhost:8983/solr/pages"


@pytest.mark.parametrize(("status", "reported"), [(403, False), (500, True)])
def test_a_failed_reload_after_an_upgrade_is_reported_unless_it_was_forbidden(
    monkeypatch, status, reported
):
    url, really_send = solr.shared(9, cloud=True).new_core(conf="0.1.0"), requests.Session.send

    def failing_to_reload(self, request, **options):
        response = really_send(self, request, **options)
        if "action=RELOAD" in request.url:
            response.status_code = status
        return response

    monkeypatch.setattr(requests.Session, "send", failing_to_reload)
    with core.Core(url) as old:
        if reported:
            with pytest.raises(SearchError, match="failed; see its log"):
                setup.init(old)
        else:
            assert setup.init(old) == "upgraded"
        assert setup.init(old) == "ready"
