# Needs only Python 3.11+ and make. Poetry goes into .poetry/, and the project into .venv/.
PYTHON ?= python3
ARGS ?= --n_generation 2
# After `make install`, `make test MARKS=` adds the slow tests and those that download things.
MARKS ?= not slow and not real_model and not install
BIN = .venv/bin
INSTALL = VIRTUAL_ENV="$(CURDIR)/.venv" .poetry/bin/poetry install --no-interaction

# Without cached bytecode, each of the many processes that tests start would compile its imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: search test lint install

search: .venv/.main
	@if $(BIN)/python _coding/uses_local_model.py $(ARGS); then $(MAKE) -s .venv/.local; fi
	$(BIN)/python _coding/search.py $(ARGS)

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "$(MARKS)"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.dev .venv/.local

.venv/.main: poetry.lock | .poetry/bin/poetry
	test -d .venv || $(PYTHON) -m venv .venv
	$(INSTALL) --only main
	touch $@

.venv/.local: .venv/.main
	$(INSTALL) --only main --extras local
	touch $@

.venv/.dev: .venv/.main
	$(INSTALL) --extras "cluster excel math parquet uv"
	touch $@

.poetry/bin/poetry:
	$(PYTHON) -m venv .poetry
	.poetry/bin/pip install --quiet "poetry>=2.5,<3"
