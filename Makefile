PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint test-action lock dist

demo: $(VENV)/.installed
	@$(BIN)/python examples/demo.py

test: $(VENV)/.installed
	$(BIN)/python -m pytest -n auto

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Linux only. Installs its tools into .tools/ with micromamba, mamba or conda.
test-action:
	$(PYTHON) tests/action/rig.py

# The versions and hashes that the Action installs. Needs uv.
# PyGithub wants cryptography only to sign in as an App, and it has no wheel for Intel macOS.
lock:
	uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --generate-hashes --no-annotate \
		--no-emit-package cryptography --constraints action/constraints.txt \
		--custom-compile-command "make lock" --output-file action/requirements.txt

# Builds the package into dist/, and runs the demo with the wheel alone installed.
dist: $(VENV)/.installed
	rm -rf dist
	$(BIN)/python -m build
	$(PYTHON) -m venv dist/.trial
	dist/.trial/bin/python -m pip install --quiet dist/*.whl
	dist/.trial/bin/python -I examples/demo.py
	rm -rf dist/.trial

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@
