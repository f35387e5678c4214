PYTHON ?= python3
EXTRAS ?=
BIN := .venv/bin
comma := ,

.PHONY: install demo test lint

install: .venv/has-base $(addprefix .venv/has-,$(subst $(comma), ,$(EXTRAS)))

demo: install
	$(BIN)/foveal demo $(ARGS)

test: install .venv/has-test
	$(BIN)/python -m tests.install_programs
	$(BIN)/pytest $(ARGS)

lint: install .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	export FOVEAL_HOME=.venv/lint-home; $(BIN)/mypy && $(BIN)/foveal makemigrations --check --dry-run

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
