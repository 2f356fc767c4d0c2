PYTHON ?= python3
BIN := .venv/bin

.PHONY: lab demo test lint bench site

lab: .venv/product
	$(BIN)/tuiyan lab

demo: .venv/product
	$(BIN)/tuiyan search route --steps

test: .venv/tests
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

site: .venv/tests
	$(BIN)/mkdocs build --strict --quiet

bench: .venv/product
	$(BIN)/pip install --quiet --editable ".[test,bench]"
	for chapter in $(filter-out %/harness.py %/workloads.py,$(wildcard benchmarks/*.py)); do $(BIN)/python $$chapter || exit; done

.venv/product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/tests: .venv/product
	$(BIN)/pip install --quiet --editable ".[test]"
	touch $@
