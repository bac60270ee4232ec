PYTHON ?= python3
Q ?= How are citations checked?

BIN := .venv/bin
FOLDERS := $(wildcard app agents evaluation graphs middleware prompts retrieval)
# The editable install links each file, so it is made again whenever the list of files changes.
FILES := $(shell find $(FOLDERS) -type f -not -name '*.pyc' | sort | cksum | cut -d' ' -f1)

.PHONY: ask test lint studio install pins

ask: install
	@$(BIN)/citescout ask "$(Q)" --docs docs

test: install .venv/dev
	$(BIN)/pytest -q -n 2

lint: install .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

studio: install .venv/dev
	$(BIN)/langgraph dev

install: .venv/linked-$(FILES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

EDITABLE := $(BIN)/python -m pip install -q -c constraints.txt --config-settings editable_mode=strict -e

.venv/linked-$(FILES): pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a minute or two." >&2
	@$(EDITABLE) .
	@rm -f .venv/linked-* && touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(EDITABLE) '.[dev]'
	@touch $@

# Records the versions now installed as the tested ones.
pins:
	$(BIN)/python -m pip list --format=freeze --exclude citescout --exclude pip > constraints.txt
