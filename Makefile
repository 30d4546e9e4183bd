PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
DEV_READY := $(VENV)/.ready-dev

.PHONY: lab demo dev test test-fast test-installs lint notebooks fairness claims terms benchmark

lab: $(READY)
	$(BIN)/marginlab lab work

demo: $(READY)
	$(BIN)/marginlab demo demo

dev: $(DEV_READY)

# On the PATH, because nbgrader and Jupyter start other commands by name.
test test-fast test-installs notebooks benchmark: export PATH := $(abspath $(BIN)):$(PATH)

# The arrays are small, and the tests run side by side.
test test-fast test-installs fairness claims terms: export OMP_NUM_THREADS := 1

# Containers often set this, and then each process that a test starts compiles its imports again.
test test-fast test-installs: export PYTHONDONTWRITEBYTECODE :=

test: dev
	$(BIN)/python -m pytest --nbval -n auto -m "not install"

test-fast: dev
	$(BIN)/python -m pytest -q -n auto -m "not install and not slow" -p no:nbval --ignore tests/browser tests

test-installs: dev
	$(BIN)/python -m pytest -n 2 -m install tests

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

notebooks: $(READY)
	$(BIN)/python -m marginlab_grader.publish $(LESSON)

fairness: $(READY)
	$(BIN)/python -m marginlab_grader.exercises.fairness $(LESSON) --seeds $(or $(SEEDS),200)

claims: dev
	SEEDS=$(or $(SEEDS),100) $(BIN)/python -m pytest -q -s -p no:nbval tests/lessons/test_*_claims.py

terms: dev
	TERMS=$(or $(TERMS),300) $(BIN)/python -m pytest -q -n auto --dist load -p no:nbval tests/steps/test_random_terms.py

benchmark: dev
	$(BIN)/python -m tests.benchmarks $(ONLY)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("marginlab needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

# The same versions, but only of the packages that marginlab itself needs.
$(READY): pyproject.toml requirements.txt | $(BIN)/pip
	grep -v '^-e' requirements.txt > $(VENV)/pins.txt
	$(BIN)/python -m pip install --quiet -c $(VENV)/pins.txt -e .
	touch $@

$(DEV_READY): pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $(READY) $@
