# The first Python on the path for which every package has a wheel.
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$python scripts/supported.py >/dev/null 2>&1 && echo $$python && exit; done; echo python3)
Q ?= Can a model invent a citation? How do I try citescout on my own documents?
DOCS ?= docs

BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
FOLDERS := agents graphs middleware prompts src/citescout
# The editable install links each file, so it is made again whenever the list of files changes.
FILES := $(shell find $(FOLDERS) -type f -not -name '*.pyc' | sort | cksum | cut -d' ' -f1)

.PHONY: ask serve test test-page test-services lint lint-page eval benchmark studio
.PHONY: install pins check-pins reference

ask: install
	@$(BIN)/citescout ask "$(Q)" --docs docs

serve: install
	@$(BIN)/citescout serve --docs "$(DOCS)"

test: install .venv/dev
	$(BIN)/pytest -q -n 2 --dist worksteal

# The tests that need Chromium.
test-page: install .venv/dev
	$(BIN)/pytest -q -m page tests/serving/page

# The tests that need OpenSearch, Postgres or `langgraph dev`. They start each on loopback.
# The slow tests fill the time that those spend waiting.
test-services: install .venv/dev
	$(BIN)/python -m tests.support.servers
	$(BIN)/pytest -q -n 2 --dist loadgroup -m 'services or slow'

lint: install .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The page's script and styles. Only this needs Node.
lint-page:
	npx --yes --package typescript@7.1.2 tsc
	npx --yes @biomejs/biome@2.6.12 check --error-on-warnings

# Fails if search gets worse. Each floor is two or three questions below what is measured.
eval: install
	$(BIN)/citescout eval evalsets/quillfeed --model none --arms grep,keyword,hybrid,fanout \
		--require 'gold_cited:fanout>=0.53' --require 'abstention:fanout>=0.62' \
		--require 'keyword>=0.74' --require 'hybrid>=0.89' --require 'hybrid-grep>=0.1' \
		--require 'evidence:fanout>=0.92' --require 'citation_validity:fanout>=1' \
		--require 'answered_answerable:fanout>=0.86'

benchmark: install
	$(BIN)/python benchmarks/public_sets.py "$(SETS)"

studio: install .venv/dev
	$(BIN)/langgraph dev

install: .venv/linked-$(FILES)

.venv/pyvenv.cfg:
	@$(PYTHON) scripts/supported.py
	$(PYTHON) -m venv .venv

EDITABLE := $(BIN)/python -m pip install -q -c constraints.txt --config-settings editable_mode=strict -e

.venv/linked-$(FILES): pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "Installing into .venv; the first time takes a minute or two." >&2
	@$(EDITABLE) .
	@rm -f .venv/linked-* && touch $@

.venv/dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(EDITABLE) '.[dev]'
	@touch $@

reference: install
	$(BIN)/python scripts/reference.py > docs/commands.md

# Records the versions now installed as the tested ones. Other platforms get the same versions
# wherever they can, and constraints.txt is replaced only if they all resolve.
pins: .venv/dev
	$(BIN)/python -m pip list --format=freeze --exclude citescout > .venv/pins.txt
	$(BIN)/uv pip compile --quiet --universal --all-extras --python-version 3.11.0 --no-annotate \
		--custom-compile-command 'make pins' --output-file .venv/pins.txt pyproject.toml constraints.in
	$(BIN)/python -m scripts.check_pins .venv/pins.txt
	cp .venv/pins.txt constraints.txt

check-pins: .venv/dev
	$(BIN)/python -m scripts.check_pins
