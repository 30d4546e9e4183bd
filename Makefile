PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: lab demo test test-installs lint notebooks fairness benchmark

lab: $(READY)
	$(BIN)/marginlab lab work

demo: $(READY)
	$(BIN)/marginlab demo demo

# On the PATH, because nbgrader and Jupyter start other commands by name.
test test-installs notebooks benchmark: export PATH := $(CURDIR)/$(BIN):$(PATH)

# The arrays are small, and the tests run side by side.
test fairness: export OMP_NUM_THREADS := 1

test: $(READY)
	$(BIN)/python -m pytest --nbval -n auto -m "not install"

test-installs: $(READY)
	$(BIN)/python -m pytest -n 2 --dist load -m install tests

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

notebooks: $(READY)
	$(BIN)/python -m marginlab_grader.publish $(LESSON)

fairness: $(READY)
	$(BIN)/python -m marginlab_grader.exercises.fairness $(LESSON) --seeds $(or $(SEEDS),200)

benchmark: $(READY)
	$(BIN)/python -m tests.benchmarks $(ONLY)

$(READY): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("marginlab needs Python 3.11 or later: try make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@
