PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-long quick test-oldest lint

demo: $(VENV)/.local
	$(BIN)/feedback-lab demo

# Many tests start the command afresh, and would each compile it where Python may not write bytecode.
test: $(VENV)/.dev
	$(BIN)/python -m compileall -q feedback_lab
	$(BIN)/pytest -q -n 2 -m "not long"

test-long: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 -m long

# The whole suite again, on the oldest SDKs that pyproject.toml allows.
test-oldest:
	$(MAKE) VENV=.venv-oldest .venv-oldest/.dev
	.venv-oldest/bin/python -m pip install --quiet "openai[aiohttp]==3.0.0" "anthropic[aiohttp]==2.0.0"
	$(MAKE) VENV=.venv-oldest test

quick: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 -m "not slow and not long"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint --quiet --rules-include=no-undef feedback_lab/results/reports/html/scripts

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# One stamp per extra, so that the demo does not wait for the development tools.
# pip would compile on one core, the packages' own tests included. A file that does not compile is no fault of ours.
$(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	$(BIN)/python -m compileall -qq -j 0 -x '/tests/' $(VENV)/lib || true
	touch $@
