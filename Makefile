PYTHON ?= python3
TORCH = torch==2.13.0
BIN = .venv/bin
PYTEST = $(BIN)/python -m pytest --numprocesses 2 --dist loadfile
PEERS = PYTHONPATH=. .venv-peers/bin/python

.PHONY: fit test test-slow lint benchmark results manual tables grids validate

fit: .venv/.installed
	$(BIN)/python train.py +experiment=nnlo_mhou

test: .venv/.installed-dev
	$(PYTEST) -m "not slow"

test-slow: .venv/.installed-dev
	$(PYTEST) -m slow

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: .venv/.installed-dev .venv-n3fit/.installed
	$(BIN)/python scripts/benchmark.py --n3fit .venv-n3fit/bin/python

results: .venv/.installed
	$(BIN)/python scripts/results_helicity.py
	$(BIN)/python scripts/results_fragmentation.py
	$(BIN)/python scripts/results_nuclear.py
	$(BIN)/python scripts/results_studies.py

manual: .venv/.installed
	$(BIN)/python scripts/run_manual.py

tables: .venv-peers/.installed
	$(PEERS) scripts/make_kernels.py
	$(PEERS) scripts/make_coefficients.py
	$(PEERS) scripts/make_references.py

grids: .venv/.installed
	for process in w jet dijet; do \
	  $(BIN)/python -m pdffit.nlo $$process --output build/grids/nlo_$$process.npz || exit; \
	  cp build/grids/nlo_$$process.npz data/; \
	done
	rm -r build/grids

validate: .venv/.installed-dev .venv-peers/.installed
	$(PEERS) scripts/run_eko.py
	$(PEERS) scripts/run_yadism.py
	$(BIN)/python -m pytest -k "eko or yadism"

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH) --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install --quiet $(TORCH) --editable ".[dev]"
	touch $@

# The peers pin old versions of our dependencies, so they get environments of their own.
.venv-peers/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet $(TORCH) --editable ".[peers]"
	touch $@

.venv-n3fit/.installed:
	$(PYTHON) -m venv .venv-n3fit
	.venv-n3fit/bin/pip install --quiet nnpdf==4.1.5 lhapdf-management
	touch $@
