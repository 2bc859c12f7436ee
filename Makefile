PYTHON ?= python3
BIN := .venv/bin
RUNTIME := .venv/.runtime
DEV := .venv/.dev

.PHONY: demo test test-gpu test-cluster lint docs pins

demo: $(RUNTIME)
	$(BIN)/oncosift demo

test: $(DEV)
	$(BIN)/pytest -n auto --maxprocesses 8 --dist loadgroup

test-gpu: $(DEV)
	$(BIN)/python -c "import sys, torch; torch.cuda.is_available() or sys.exit('torch finds no CUDA GPU')"
	$(BIN)/pytest -m gpu

test-cluster: $(DEV)
	bash tests/cluster/run

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(DEV)
	$(BIN)/python docs/spec_page.py > docs/spec.md

pins:
	PYTHON=$(PYTHON) bash .ci/pin

$(RUNTIME): pyproject.toml requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt
	$(BIN)/pip install -q --no-deps -e .
	touch $@

$(DEV): $(RUNTIME) requirements-dev.txt
	$(BIN)/pip install -q -r requirements-dev.txt
	touch $@
