PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
COMPILED := build/compiled

.PHONY: run test lint fuzz bench wheel compiled test-compiled bench-compiled docs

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
	$(BIN)/python -m benchmarks.headlines
	$(BIN)/python -m benchmarks.runtime
	$(BIN)/python -m benchmarks

# The wheel with the compiled core, for this Python and platform. It needs a C compiler.
wheel: $(VENV)/has-test
	rm -f dist/*-cp*.whl
	HATCH_BUILD_HOOKS_ENABLE=1 $(BIN)/python -m build --wheel

# The wheel's files and a copy of the checkout's others, so that the tests import the former.
compiled: wheel
	rm -rf $(COMPILED)
	$(BIN)/python -m zipfile --extract dist/*-cp*.whl $(COMPILED)
	cp -R benchmarks docs examples tests *.md mkdocs.yml pyproject.toml $(COMPILED)
	$(BIN)/python -m compileall -q $(COMPILED)/conversion $(COMPILED)/dialects

test-compiled: compiled
	cd $(COMPILED) && $(abspath $(BIN))/python -m pytest -n auto

bench-compiled: compiled
	cd $(COMPILED) && $(abspath $(BIN))/python -m benchmarks.headlines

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
