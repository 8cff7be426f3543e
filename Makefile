PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint docs benchmarks constraints

demo: .venv/installed
	$(BIN)/sepsimart demo

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow"

test-slow: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/sqlfluff lint models
	$(BIN)/lint-imports
	$(BIN)/mypy

docs: .venv/installed-dev
	$(BIN)/zensical build --clean --strict

benchmarks: .venv/installed
	$(BIN)/python -m benchmarks

constraints: .venv/installed-dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate --no-header \
		pyproject.toml --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/installed
