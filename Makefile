PYTHON ?= python3
BIN := .venv/bin
# MXNet has kron only in its 2.0 beta.
TARGETS := torch pytensor:py pytensor mxnet mxnet@2.0.0b1
SECONDS ?= 120
# The default deadline, less time to build MXNet's two environments.
DEADLINE ?= $(shell expr 2 \* $(SECONDS) + 30)

.PHONY: setup fuzz test test-slow test-oldest-torch lint bench

setup: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

# Status 1 means findings, which is what this target is for.
fuzz: setup
	$(BIN)/fuzzspec run $(TARGETS:%=--target %) --max-time $(SECONDS) --deadline $(DEADLINE) $(FLAGS); \
		test $$? -le 1

# The tests start hundreds of interpreters, and many CI images forbid them to cache bytecode.
test: setup
	$(BIN)/python -m compileall -q fuzzspec oracles strategies
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow"

# Long scenarios, which would take CI past 15 minutes. A workflow runs them each night.
test-slow: setup
	$(BIN)/pytest -n 2 -m slow

# Apart from the rest, as PyPI's torch comes with gigabytes of CUDA libraries.
test-oldest-torch: setup
	OLDEST_TORCH=1 $(BIN)/pytest tests/test_oldest_versions.py -k torch

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: setup
	$(BIN)/python benchmarks/run.py
