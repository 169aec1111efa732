"""The explain command."""

import json

import pytest

from tests.sites import LOC, ROOT, Answer, template, xml, xsl
from xmlcrawl.cli.explain import print_vocabulary
from xmlcrawl.cli.main import main
from xmlcrawl.parse.vocabulary import Entry, Vocabulary

PAGE = xml(
    '<r><title>Docks</title> <p>a <loc href="b.xml">[red]on\x9b</loc></p><memo>off</memo></r>',
    "../style/s.xsl",
)
RULES = [ROOT, "\n" + LOC, template("p", "<p><xsl:apply-templates/></p>"), template("memo", "")]


@pytest.fixture
def explain(capsys):
    def run(*args, code=0):
        assert main(["explain", *map(str, args)]) == code
        out, error = capsys.readouterr()
        return json.loads(out) if "--json" in args else error if code else out

    return run


@pytest.fixture
def site(serve):
    return serve({"/d/a.xml": PAGE, "/style/s.xsl": xsl(*RULES)})


def test_the_text_form(explain, site):
    text = explain(site.origin.removeprefix("http://") + "/d/a.xml")
    lines = [line.split() for line in text.splitlines()]
    assert "vocabulary, as the stylesheet is plain" in text
    assert ["loc", "link", "@href", "s.xsl:2"] in lines and ["memo", "hidden", "s.xsl:2"] in lines
    assert ["/r/p/loc"] in lines and ["title", "Docks"] in lines
    assert [f"{site.origin}/d/b.xml", "[red]on"] in lines and "\x9b" not in text


def test_it_names_what_made_it_render(explain, site):
    site.files["/style/s.xsl"] = xsl(*RULES, '\n<xsl:key name="k" match="p" use="."/>')
    assert ["xsl:key", "s.xsl:3"] in map(str.split, explain(site.origin + "/d/a.xml").splitlines())
    said = explain(site.origin + "/d/a.xml", "--json", "--mode", "vocabulary")
    assert said["document"]["method"] == "vocabulary"
    assert said["vocabulary"]["gaps"][0]["line"] == 3


def test_a_file_gets_resources_from_its_sites_folder_only(explain, tmp_path, monkeypatch):
    folder = tmp_path / "我的 site"
    for name, text in {"d/a.xml": PAGE, "style/s.xsl": xsl(*RULES)}.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text, encoding="utf-8")

    def method(*args):
        return explain(folder / "d/a.xml", "--json", *args)["document"]["method"]

    assert (method(), method("--folder", folder)) == ("xml", "vocabulary")
    assert "--folder" in explain(folder / "d/a.xml")
    monkeypatch.chdir(folder)
    assert method() == "vocabulary"
    assert "is a folder" in explain(folder, code=1)


def test_the_jobs_login_is_used(explain, site, tmp_path):
    site.files["/d/a.xml"] = lambda got: PAGE if got.headers["Cookie"] else Answer(status=403)
    assert "HTTP 403" in explain(site.origin + "/d/a.xml", code=1)
    job = tmp_path / "job.toml"
    job.write_text(f'[[fetch.logins]]\norigin = "{site.origin}"\nheaders.Cookie = "a=1"')
    assert "Docks" in explain(site.origin + "/d/a.xml", "--config", job)


def test_a_written_rule_reads_the_page_even_without_the_stylesheet(explain, site, tmp_path):
    url, rule = site.origin + "/d/a.xml", tmp_path / "site.toml"
    learnt = explain(url, "--json", "--write-rule", rule)["document"]
    del site.files["/style/s.xsl"]
    ruled = explain(url, "--json", "--rule", rule)["document"]
    assert ruled["method"] == "rule"
    assert all(ruled[key] == learnt[key] for key in ("title", "content", "links"))
    written = rule.read_bytes()
    assert "exists" in explain(url, "--write-rule", rule, code=1) and rule.read_bytes() == written


def test_what_a_rule_cannot_say_is_left_to_the_stylesheet(explain, site, tmp_path):
    menu = """Menu <a href="{document('m.xml')/m}"/><xsl:apply-templates/>"""
    site.files |= {"/style/s.xsl": xsl(*RULES, template("r", menu)), "/style/m.xml": "<m>c</m>"}
    url, rule = site.origin + "/d/a.xml", tmp_path / "site.toml"
    learnt = explain(url, "--json", "--write-rule", rule)["document"]
    assert explain(url, "--json", "--rule", rule)["document"] == learnt | {"method": "rule"}
    assert "\n# [[link]]" in rule.read_text() and "\n[[title]]" in rule.read_text()


def test_with_no_stylesheet_there_is_a_shipped_rule_to_write_or_none(explain, serve, tmp_path):
    site, rule = serve({"/a.xml": "<r>x</r>", "/b.xml": "<TEI>x</TEI>"}), tmp_path / "r.toml"
    assert "no stylesheet" in explain(site.origin + "/a.xml", "--write-rule", rule, code=1)
    explain(site.origin + "/b.xml", "--write-rule", rule)
    assert rule.read_text().startswith("# TEI")


def test_a_long_vocabulary_is_cut_to_the_simplest_rows_of_every_role(capsys):
    links = [Entry("x" * n, "link", "@href", "s.xsl", n) for n in range(60, 0, -1)]
    print_vocabulary(Vocabulary("s.xsl", (*links, Entry("y" * 70, "title", ".", "s.xsl", 99))))
    out = capsys.readouterr().out
    assert all(words in out for words in ("s.xsl:1\n", "s.xsl:99", "and 21 more"))
    assert "s.xsl:60" not in out
