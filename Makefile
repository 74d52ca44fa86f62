# PYTHON names the interpreter that builds .venv. ARGS passes overrides: make figures ARGS=seed=1
PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest
PEERS := .venv/peers

.PHONY: setup figures assumptions test test-lowest lint bench bench-field docs

setup: .venv/.installed

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	touch $@

# An extra of pyproject.toml: dev or bench.
.venv/.with-%: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

figures assumptions: setup
	$(BIN)/resweep $@ $(ARGS)

test: .venv/.with-dev
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

# A quick part of the tests, on the lowest version of each dependency that pyproject.toml allows.
test-lowest: .venv/.with-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct \
		--editable . --requirements pyproject.toml --extra joblib --extra slurm --extra test
	NUMBA_CACHE_DIR=$(CURDIR)/$(LOWEST)/numba $(LOWEST)/bin/python -m pytest -n 2 --dist loadfile \
		@.ci/quick-tests $(ARGS)

lint: .venv/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

bench: .venv/.with-bench
	$(BIN)/python benchmarks/speed.py $(ARGS)
	$(if $(ARGS),,$(BIN)/python benchmarks/interfaces.py)
	$(if $(ARGS),,$(MAKE) bench-field)

bench-field: setup $(PEERS)/.installed
	$(BIN)/python benchmarks/field.py $(ARGS)

# The libraries that benchmarks/field.py times need an older Gymnasium than resweep does.
# rlberry asks for an older Python too, but the parts that are timed run on this one.
$(PEERS)/.installed: benchmarks/peers.txt | setup
	$(BIN)/python -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet 'gymnasium<0.30' dill joblib matplotlib pandas pyyaml scipy tqdm
	$(PEERS)/bin/pip install --quiet --no-deps --ignore-requires-python --requirement $<
	touch $@

docs: setup
	$(BIN)/python -m resweep.config.reference > docs/config.md
