# Each target does its own set-up: the virtual environment, and any Debian packages that are missing.

PYTHON ?= python3
BIN := .venv/bin
DRIVER := libegl1 libgl1 libgl1-mesa-dri

.PHONY: demo test lint bench gallery

demo: .venv/has-base
	@scripts/need-packages $(DRIVER)
	$(BIN)/isogl demo

test: .venv/has-dev
	@scripts/need-packages $(DRIVER) git xvfb xdotool tiled
	$(BIN)/pytest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/has-bench
	@scripts/need-packages $(DRIVER) libopengl0 mesa-vulkan-drivers xvfb xauth tiled
	$(BIN)/python -m benchmarks

gallery: .venv/has-base
	@scripts/need-packages $(DRIVER)
	$(BIN)/python examples/gallery.py docs/images

$(BIN)/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/need-packages python3-venv
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@
