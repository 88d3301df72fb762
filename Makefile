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
	$(BIN)/lint-imports --no-logo

fuzz: $(VENV)/has-test
	$(BIN)/python -m tests.fuzz 20000
	$(BIN)/python -m tests.fuzz.compiled 2000

bench: $(VENV)/has-test
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.runtime

docs: $(VENV)/has-dev
	$(BIN)/python -m mkdocs build --strict

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# An editable install compiles nothing, and without bytecode each start takes twice as long.
define install
$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable "$1"
$(BIN)/python -m compileall -q conversion dialects
@touch $@
endef

$(VENV)/has-base: pyproject.toml | $(BIN)/python
	$(call install,.)

$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(call install,.[$*])
