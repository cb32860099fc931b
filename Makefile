# make         set up .venv and run the workflow on the bundled examples
# make test    set up .venv and run the tests (ARGS="tests/cpg -x" goes to pytest)
# make lint    ruff, mypy and the layer contracts
#
# VENV=DIR uses an environment that you already have, and installs nothing into it.

PYTHON ?= python3
CORES ?= all
VENV ?= .venv

needs = $(if $(filter .venv,$(VENV)),.venv/has-$(1))

.PHONY: run test lint
run: $(call needs,package)
	"$(VENV)/bin/snakemake" --cores $(CORES) $(ARGS)

test: $(call needs,test)
	"$(VENV)/bin/pytest" $(ARGS)

lint: $(call needs,lint)
	"$(VENV)/bin/ruff" check .
	"$(VENV)/bin/ruff" format --check .
	"$(VENV)/bin/mypy"
	"$(VENV)/bin/lint-imports"

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable ".[$*]"
	touch $@
