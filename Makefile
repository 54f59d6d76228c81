PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test quick lint

demo: $(VENV)/.local
	$(BIN)/feedback-lab demo

# Many tests start the command afresh, and would each compile it where Python may not write bytecode.
test: $(VENV)/.dev
	$(BIN)/python -m compileall -q feedback_lab
	$(BIN)/pytest -q -n 2

quick: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 -m "not slow"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint --quiet --rules-include=no-undef feedback_lab/results/reports/html/scripts

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# One stamp per extra, so that the demo does not wait for the development tools.
$(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
