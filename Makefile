# Each target sets up what it needs in .venv.
PYTHON ?= python3
RUN = .venv/bin/python -m

.PHONY: demo test lint bench

demo: .venv/installed
	@$(RUN) xmlcrawl demo

test: .venv/installed-dev
	$(RUN) pytest

lint: .venv/installed-dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	.venv/bin/lint-imports

bench: .venv/installed-dev
	$(RUN) bench.crawl

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/bin/python
	$(RUN) pip install --quiet --editable .
	@$(RUN) compileall -q xmlcrawl
	@touch $@

.venv/installed-dev: pyproject.toml | .venv/bin/python
	$(RUN) pip install --quiet --editable ".[dev]"
	@$(RUN) compileall -q xmlcrawl
	@touch .venv/installed $@
