PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: run lab test lint benchmark notebooks publish

run: $(INSTALLED)  ## Run the simulated demo
	$(BIN)/nbomics run

lab: $(INSTALLED)  ## Open the notebooks in JupyterLab
	$(BIN)/jupyter lab --FileContentsManager.preferred_dir=notebooks

test: $(INSTALLED)  ## Run every test, nbval included
	$(BIN)/pytest -n 2 --dist loadgroup

lint: $(INSTALLED)  ## ruff on all code and notebooks, mypy on lib/
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: $(INSTALLED)  ## Time each kernel beside its peers
	$(BIN)/python -m benchmarks

notebooks: $(INSTALLED)  ## Refresh the outputs stored in notebooks/, from the demo
	$(BIN)/python -m tools.refresh_notebooks

publish: $(INSTALLED)  ## Refresh figures/ and the generated docs pages from runs/subset
	$(BIN)/python -m tools.publish runs/subset

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
