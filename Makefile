PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest -q -n 2 --dist worksteal

# Nothing is compiled when it is installed, since most of it is never imported. So Python must keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long test-frameworks quick test-oldest lint

demo: $(VENV)/.local
	$(BIN)/feedback-lab demo

test: $(VENV)/.dev
	$(PYTEST) -m "not long"

test-long: $(VENV)/.dev test-frameworks
	$(PYTEST) -m long --ignore tests/agents/test_frameworks.py

# In an environment of their own, and without the pytest plug-ins that they bring.
test-frameworks:
	$(MAKE) VENV=.venv-frameworks .venv-frameworks/.frameworks
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 .venv-frameworks/bin/pytest -q -p pytest_timeout tests/agents/test_frameworks.py

# The suite again, on the oldest SDKs that pyproject.toml allows. pydantic-ai needs a newer openai for its own calls.
test-oldest:
	$(MAKE) VENV=.venv-oldest .venv-oldest/.dev
	.venv-oldest/bin/python -m pip install --quiet "openai[aiohttp]==3.0.0" "anthropic[aiohttp]==2.0.0"
	.venv-oldest/bin/pytest -q -n 2 --dist worksteal -m "not long" \
		--ignore tests/agents/test_pydantic_ai.py --ignore tests/agents/test_instructor.py --deselect "tests/test_docs.py::test_examples_run[agents]"

quick: $(VENV)/.dev
	$(PYTEST) -m "not slow and not long"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python .ci/circles.py
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint --quiet --rules-include=no-undef feedback_lab/reports/html/scripts

# A current pip installs in half the time of the one that comes with Python 3.11.
$(BIN)/python:
	$(PYTHON) -m venv --upgrade-deps $(VENV)

# One stamp per extra, so that the demo does not wait for the development tools.
$(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	touch $@
