"""Create a crawl in the console, and change its seeds and settings."""

import tomllib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.sites import exported, page, run
from tests.web.visitor import form_of, submit, texts, wait_for
from xmlcrawl.config import Settings
from xmlcrawl.jobs import crawl
from xmlcrawl.store import Job, Store, Writer
from xmlcrawl.web.console.fields import FIELDS
from xmlcrawl.web.crawls import MAX_NAME

NEW, SETTINGS = "/console/new", "/console/crawls/main/settings"


def saved(folder):
    with Store(folder) as store:
        return store.job().settings()


def remember(folder, job):
    with Writer(folder) as writer:
        writer.set_meta("job", job)
        writer.commit()


def test_only_what_was_typed_is_saved(tmp_path, log_in):
    typed = {
        "seeds": "\ufeff Example.TEST/a.xml \r\n\r\n# later\r\nhttp://localhost:9/#top\r\n",
        "scope.max_depth": " ３ ",
        "fetch.delay": "0",
        "scope.exclude": '\\.pdf$\r\n"quoted"',
        "scope.sitemaps": None,
        "parse.mode": "render",
        "categories": '"新闻" = { url = "/news/" }',
    }
    client = log_in(tmp_path)
    assert submit(client, NEW, typed).status_code == 303
    job = tomllib.loads(text := (tmp_path / "job.toml").read_text("utf-8"))
    assert job == {
        "seeds": ["https://example.test/a.xml", "http://localhost:9/"],
        "scope": {"max_depth": 3, "exclude": ["\\.pdf$", '"quoted"'], "sitemaps": False},
        "fetch": {"delay": 0},
        "parse": {"mode": "render"},
        "categories": {"新闻": {"url": "/news/"}},
    }
    assert texts(wait_for(client, "Not started"), "#indexed") == ["0"]
    submit(client, SETTINGS, {})
    assert (tmp_path / "job.toml").read_text("utf-8") == text
    submit(client, SETTINGS, {"scope.max_depth": "", "categories": ""})
    assert (saved(tmp_path).scope.max_depth, saved(tmp_path).categories) == (None, {})


@pytest.mark.parametrize(
    ("field", "typed", "said"),
    [
        ("name", "../up", "letters, digits"),
        ("name", "--all", "letters, digits"),
        ("name", "x" * (MAX_NAME + 1), "letters, digits"),
        ("seeds", "", "at least one"),
        ("seeds", "ftp://a.test/", "only http"),
        ("seeds", "--config=x", "not a web address"),
        ("scope.max_depth", "-1", ">= 0"),
        ("scope.max_pages", "1,5", "not a number"),
        ("fetch.delay", "nan", "not a number"),
        ("scope.include", "(", "regular expression"),
        ("scope.base_url", "https://a.test/", "one folder"),
        ("categories", "a = ", "TOML"),
        ("categories", "a = { ulr = 'x' }", "did you mean"),
        ("parse.fields", "a = { xpath = '//[' }", "XPath"),
    ],
)
def test_a_mistake_is_named_and_nothing_typed_is_lost(tmp_path, log_in, field, typed, said):
    changes = {"seeds": "a.test", "topic": "tea\n</textarea>", field: typed}
    response = submit(log_in(tmp_path), NEW, changes)
    assert response.status_code == 400
    assert said in texts(response, "[role=alert]")[0]
    assert changes.items() <= form_of(response).items()
    assert [path.name for path in tmp_path.iterdir()] == ["console.password"]


def test_names_place_crawls_and_cannot_be_taken_twice(tmp_path, log_in):
    client = log_in(tmp_path)
    for name, status in [("手册", 303), ("Docs", 303), ("docs", 400), ("Main", 303), ("main", 400)]:
        assert submit(client, NEW, {"name": name, "seeds": "a.test"}).status_code == status
    assert texts(client.get("/console/"), "td a") == ["main", "Docs", "手册"]
    assert saved(tmp_path / "crawls" / "手册").seeds == ("https://a.test/",)


def test_local_files_are_seeds_only_under_an_allowed_folder(tmp_path, log_in):
    (allowed := tmp_path / "public").mkdir()
    (tmp_path / "private").mkdir()
    (allowed / "way out").symlink_to(tmp_path / "private")
    client = log_in(tmp_path / "crawl", allowed_folders=(allowed,))
    refusals = set()
    for path in (tmp_path / "private", allowed / "..", allowed / "way out", tmp_path / "absent"):
        for seed in (str(path), path.as_uri()):
            response = submit(client, NEW, {"seeds": seed})
            refusals.add(texts(response, ".mistake")[0].replace(seed, ""))
    assert len(refusals) == 1
    assert submit(client, NEW, {"seeds": str(allowed)}).status_code == 303


def test_settings_that_run_code_or_name_files_are_not_taken(tmp_path, log_in):
    extra = {"extensions.write": "os:getcwd", "log.file": "x", "fetch.cluster": "tcp://a.test"}
    submit(log_in(tmp_path), NEW, {"seeds": "a.test"} | extra)
    assert tomllib.loads((tmp_path / "job.toml").read_text()) == {"seeds": ["https://a.test/"]}


JOB = """# Our manual
seeds = ["reader:hush1@a.test/", "https://reader:hush2@b.test/"]
fetch.proxy = "http://me:hush3@proxy.test"
fetch.logins = [{ origin = "https://a.test", user = "me", password = "hush4" }]

[index]
solr = "http://me:hush5@solr.test/solr/pages"  # shared

[extensions]
write = ["ours:Writer"]
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_job_file_keeps_its_secrets_and_comments(tmp_path, log_in, encoding):
    (job := tmp_path / "ours.toml").write_text(JOB, encoding, newline="\r\n")
    remember(folder := tmp_path / "crawl", Job(str(job)))
    client = log_in(folder)
    form = client.get(SETTINGS)
    assert "hush" not in form.text
    seeds = form_of(form)["seeds"] + "\nc.test"
    submit(client, SETTINGS, {"seeds": seeds, "fetch.delay": "2.5", "topic": "tea"})
    expected = tomllib.loads(JOB) | {"topic": ["tea"]}
    expected["seeds"].append("https://c.test/")
    expected["fetch"]["delay"] = 2.5
    assert tomllib.loads(job.read_text()) == expected
    assert "# Our manual" in job.read_text()
    assert "# shared" in job.read_text()


@pytest.mark.parametrize(
    "text",
    [
        'parse.mode = "render"\nscope.kind = "any"',
        'parse = { mode = "render" }\nscope = { kind = "any" }',
        '[parse.fields.a]\ncss = "p"\n[scope]\nkind = "any"\n[parse]\nmode = "render"',
    ],
)
def test_a_job_file_may_spell_its_tables_in_any_way(tmp_path, log_in, text):
    (job := tmp_path / "ours.toml").write_text(f'seeds = ["a.test"]\n{text}')
    remember(tmp_path, Job(str(job)))
    submit(log_in(tmp_path), SETTINGS, {"parse.fields": 'b = { css = "i" }'})
    assert tomllib.loads(job.read_text()) == {
        "seeds": ["a.test"],
        "parse": {"mode": "render", "fields": {"b": {"css": "i"}}},
        "scope": {"kind": "any"},
    }


def test_edits_take_effect_on_a_crawl_begun_on_the_command_line(tmp_path, log_in, serve):
    old, listed = serve({"/a.html": page("old")}), serve({"/a.html": page("listed")})
    new = serve({"/a.html": page("new", "b.html"), "/b.html": page("deep")})
    (seed_list := tmp_path / "seeds.txt").write_text(f"{listed.origin}/a.html")
    flags = {"scope.max_depth": 0, "fetch.timeout": 9, "seed_list": seed_list}
    crawl(f"{old.origin}/a.html", dir=(folder := tmp_path / "crawl"), settings=flags)
    client = log_in(folder)
    shown = {"seeds": f"{old.origin}/a.html", "scope.max_depth": "0", "seed_list": "on"}
    assert shown.items() <= form_of(client.get(SETTINGS)).items()
    changes = {"seeds": f"{new.origin}/a.html", "scope.max_depth": "", "seed_list": None}
    submit(client, SETTINGS, changes)
    old.visits.clear()
    listed.visits.clear()
    run("crawl", "--dir", folder, "--all")
    assert f"{new.origin}/b.html" in exported(folder)
    assert "/a.html" not in old.paths + listed.paths
    assert saved(folder).fetch.timeout == 9


def test_flags_cannot_be_replaced_under_a_running_crawl(tmp_path, log_in):
    remember(tmp_path, Job(seeds=("http://a.test/",)))
    client = log_in(tmp_path)
    with Writer(tmp_path):
        refused = submit(client, SETTINGS, {"seeds": "b.test"})
    assert "Stop the crawl" in texts(refused, "[role=alert]")[0]
    assert submit(client, SETTINGS, {"seeds": "b.test"}).status_code == 303
    with Writer(tmp_path):
        assert submit(client, SETTINGS, {"seeds": "c.test"}).status_code == 303
    assert saved(tmp_path).seeds == ("https://c.test/",)


def test_a_folder_that_was_moved_keeps_its_job(tmp_path, log_in):
    submit(log_in(tmp_path / "before"), NEW, {"seeds": "a.test"})
    submit(log_in((tmp_path / "before").rename(tmp_path / "after")), SETTINGS, {})
    assert saved(tmp_path / "after").seeds == ("https://a.test/",)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(
        st.sampled_from(["seeds", *FIELDS]),
        st.text()
        | st.floats().map(str)
        | st.sampled_from(["7", "a.test", "a = {}", "a = 1", "[a]\nwords = ['x']", "[[a]]", "~x"]),
        max_size=3,
    )
)
def test_whatever_is_typed_is_refused_or_saved_as_a_job_that_loads(editor, changes):
    client, folder = editor
    assert submit(client, SETTINGS, changes).status_code in (303, 400)
    assert isinstance(saved(folder), Settings)


@pytest.fixture
def editor(tmp_path, log_in):
    submit(client := log_in(tmp_path), NEW, {"seeds": "a.test"})
    return client, tmp_path
