# `make report` and `make test` need only Python 3.14 or newer.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/ready

.PHONY: report test lint benchmark pins

report: $(BIN)/quarto
	$(BIN)/crashstats report

test: $(BIN)/quarto
	$(BIN)/pytest -n auto --dist worksteal

# Takes options, as in: make benchmark ARGS="describe --size crss"
benchmark: $(BIN)/quarto
	$(BIN)/python -m benchmarks $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites requirements.txt with the newest versions that pyproject.toml allows.
pins: $(READY)
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.14 --no-header \
		--no-annotate --extra test --extra cluster --extra benchmark \
		pyproject.toml -o requirements.txt

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and \
		"crashstats needs Python 3.14 or newer. Name one: make PYTHON=python3.14")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint requirements.txt uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements.txt -e .
	touch $@

# Puts `quarto` in the environment, so that plain `quarto render` works once it is activated.
$(BIN)/quarto: | $(READY)
	found="$$($(BIN)/crashstats quarto-path)" && { [ -e $@ ] || ln -sf "$$found" $@; }
