PYTHON ?= python3
BIN := .venv/bin
TORCH := $(shell grep -o 'torch==[0-9.]*' pyproject.toml)

.PHONY: serve test lint install

# make serve ARGS="--port 9000"
serve: .venv/.installed
	$(BIN)/spanwerk serve $(ARGS)

# A file's tests stay in one process, since they share servers and trained models. ARGS="-n 0" uses only one.
test: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.installed

# On Linux, PyPI's torch brings gigabytes of CUDA. Take the CPU build from pip's own sources or from PyTorch's
# index. Where neither has one, as on macOS, the next step installs PyPI's.
.venv/.created:
	$(PYTHON) -m venv .venv
	-$(BIN)/pip install --quiet --no-deps "$(TORCH)+cpu" 2>/dev/null || \
		$(BIN)/pip install --quiet --no-deps --retries 1 "$(TORCH)" --index-url https://download.pytorch.org/whl/cpu
	touch $@

.venv/.installed: pyproject.toml | .venv/.created
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | .venv/.created
	$(BIN)/pip install --quiet --editable ".[dev,gbert,syntax]"
	touch $@ .venv/.installed
