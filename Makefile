# Every target sets up what it needs. Only `deploy` touches hardware unless BOARD names it.
PYTHON ?= python3
DEMO ?= first_trees
DATA ?= iris
BOARD ?= $(if $(filter deploy,$@),auto,virtual)

ifeq ($(OS),Windows_NT)
BIN := .venv/Scripts
else
BIN := .venv/bin
endif
READY := .venv/ready
TOOLS := .venv/tools
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
STUBS_VERSION := 1.29.0.post1
PORTS := rp2 esp32

.PHONY: demo test deploy accuracy bench compare lint setup

demo: $(READY)
	@$(BIN)/python -m id3host.demo "$(DEMO)" --board "$(BOARD)" $(ARGS)

test: $(TOOLS)
	$(BIN)/python -m pytest --board "$(BOARD)" $(ARGS)

deploy: $(READY)
	@$(BIN)/id3 deploy $(MODEL) --board "$(BOARD)" $(ARGS)

accuracy: $(READY)
	@$(BIN)/id3 eval "$(DATA)" --board "$(BOARD)" $(ARGS)

bench: $(TOOLS)
	$(BIN)/python bench/bench.py --board "$(BOARD)" $(ARGS)

compare: $(TOOLS)
	$(BIN)/python bench/compare.py $(ARGS)

lint: $(TOOLS) $(PORTS:%=.venv/stubs/%)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(foreach port,$(PORTS),MYPYPATH=.venv/stubs/$(port) $(BIN)/mypy --config-file device/mypy.ini \
		--custom-typeshed-dir .venv/stubs/$(port) --cache-dir .mypy_cache/$(port) &&) true

setup: $(TOOLS)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	@touch $@

# Apart from the rest, so that a first `make demo` does not wait for them.
$(TOOLS): $(READY)
	$(INSTALL) --editable ".[dev]"
	@touch $@

# Each port's stubs replace the standard library's, so each needs a folder of its own.
.venv/stubs/%: | $(READY)
	$(INSTALL) --target $@ micropython-$*-stubs==$(STUBS_VERSION)
