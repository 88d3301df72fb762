PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint fuzz bench docs

run: $(VENV)/has-base
	$(BIN)/conversion-opt examples/network.mlir --bufferize

test: $(VENV)/has-test
	$(BIN)/pytest -n auto

lint: $(VENV)/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

fuzz: $(VENV)/has-test
	$(BIN)/python -m tests.fuzz 20000

bench: $(VENV)/has-test
	$(BIN)/python -m benchmarks

docs: $(VENV)/has-dev
	$(BIN)/mkdocs build --strict

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

# has-test and has-dev: the project with that extra.
$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@
