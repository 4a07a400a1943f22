# Each target sets up what it needs. Override PYTHON to choose the interpreter (3.11 or later).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
JOBS ?= auto
READY := $(VENV)/.ready

# BLAS threads spin while they wait, which starves tests that run side by side.
export OPENBLAS_NUM_THREADS = 1

.PHONY: bytecode demo test lint format docs bench fuzz fuzz-sync fuzz-orders fuzz-proofs fuzz-optimize clean

demo: bytecode
	@$(BIN)/ptopy compile examples/matmul_relu.mlir --enable-insert-sync

test: bytecode
	$(BIN)/lit --succinct --verbose --no-progress-bar test/lit examples/plugin/lit
	$(BIN)/pytest -q --numprocesses=$(JOBS) --dist=worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: bytecode
	$(BIN)/python benchmarks/stages.py
	$(BIN)/python benchmarks/calls.py
	$(BIN)/python benchmarks/scaling.py --variant 16x64-dynamic-a3

docs: $(READY)
	$(BIN)/python -m ptopy.tools.reference docs

fuzz: $(READY)
	$(BIN)/python test/support/fuzzing.py 100000

fuzz-sync: $(READY)
	$(BIN)/python test/support/sync_variants.py 20000

fuzz-orders: $(READY)
	$(BIN)/python test/support/pass_orders.py 2000

fuzz-proofs: $(READY)
	$(BIN)/python test/support/proof_mutants.py 1000

fuzz-optimize: $(READY)
	$(BIN)/python test/support/optimized_kernels.py 5000

clean:
	rm -rf $(VENV) build dist *.egg-info

# An editable install has none, so under PYTHONDONTWRITEBYTECODE every start would take twice as long.
bytecode: $(READY)
	@$(BIN)/python -m compileall -q ptopy

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]' --config-settings editable_mode=compat
	touch $@
