PYTHON ?= python3
VENV ?= .venv
TENSIX_ENV ?= .tensix-env
PYTEST_FLAGS ?= -n logical

BIN := $(VENV)/bin

.PHONY: demo test test-slow lint test-chip clean

# Compile the README's schedule to generated kernels, check its values and time it beside stock IREE.
demo: $(VENV)/.core
	$(BIN)/tt-schedule run examples/separable_blur.mlir --schedule schedules/blur.py

test: $(VENV)/.dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest $(PYTEST_FLAGS)
	$(BIN)/lit -sv lit_tests

test-slow: $(VENV)/.dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest $(PYTEST_FLAGS) -m "slow and not chip"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Build Tenstorrent's real compiler and a simulated chip (needs micromamba), and run generated kernels there.
test-chip: $(VENV)/.dev
	tools/tensix-env $(TENSIX_ENV)
	$(BIN)/pytest -m chip --tensix-env=$(TENSIX_ENV)

clean:
	rm -rf .venv .tensix-env build dist lit_tests/Output

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@ $(VENV)/.core
