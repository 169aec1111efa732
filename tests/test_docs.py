"""The docs say what the code does. `python -m tests.test_docs` rewrites the table of settings."""

import argparse
import json
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

from tests.sites import folder_files, run
from xmlcrawl.cli.main import COMMANDS
from xmlcrawl.config import describe, load_settings

TOP = Path(__file__).parent.parent
PAGES = sorted([*TOP.glob("*.md"), *TOP.glob("docs/*.md")])
TABLE_HEAD = "| Key | Default | Meaning |\n|---|---|---|\n"


def text(name):
    return (TOP / name).read_text(encoding="utf-8")


def blocks(name, language=""):
    found = re.findall(r"^```(\w*)\n(.*?)^```", text(name), re.M | re.S)
    return [block for kind, block in found if kind == language]


def settings_table():
    rows = []
    for key, default, meaning, choices in describe():
        shown = "" if default in (None, "", ()) else f"`{json.dumps(default, default=str)}`"
        choice = f": {', '.join(f'`{c}`' for c in choices)}" if choices else ""
        rows.append(f"| `{key}` | {shown} | {meaning}{choice} |\n")
    return TABLE_HEAD + "".join(rows)


def flags(parser):
    for action in parser._actions:
        yield from action.option_strings
        for inner in action.choices.values() if isinstance(action.choices, dict) else ():
            yield from flags(inner)


def test_every_setting_is_documented():
    assert text("docs/settings.md").endswith(settings_table())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_documented(name):
    parser = argparse.ArgumentParser()
    import_module(f"xmlcrawl.cli.{name}").add_arguments(parser)
    rows = "".join(re.findall(rf"^\| `{name}\b.*", text("docs/commands.md"), re.M))
    assert rows
    assert set(flags(parser)) - {"-h", "--help"} == set(re.findall(r"--[a-z-]+", rows))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_leads_to_every_page(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or page.name in text("README.md")


def test_the_job_files_load(tmp_path):
    for block in blocks("docs/crawling.md", "toml"):
        (tmp_path / "job.toml").write_text(block, encoding="utf-8")
        assert load_settings(tmp_path / "job.toml").scope.kind != "host"


def test_the_readme_examples_run(serve, tmp_path, monkeypatch):
    site = serve(folder_files(TOP / "fixtures_site"))
    [commands] = [block for block in blocks("README.md") if block.startswith("xmlcrawl crawl")]
    said = ""
    for line in commands.replace("https://example.org", site.origin).splitlines():
        if "serve" not in (args := shlex.split(line, comments=True)[1:]):
            said += run(*args, cwd=tmp_path).stdout
    assert "/java/sessions.xml" in said
    assert "@href" in said
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("README.md", "python")[0].replace("https://example.org", site.origin), names)
    assert names["document"].links


if __name__ == "__main__":
    preface = text("docs/settings.md").partition(TABLE_HEAD)[0]
    (TOP / "docs/settings.md").write_text(preface + settings_table(), encoding="utf-8")
