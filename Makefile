# make demo    chat with a sample business; ARGS='--ask "..."' goes to `deskhand demo`
# make test    the quick tests; FULL=1 adds the slow ones, real models, Chromium and real servers
# make lint    ruff, mypy and import-linter
#
# Each builds its own environment. VENV says where, and PYTHON with which interpreter.

VENV ?= .venv
BIN = $(VENV)/bin

NEW_ENOUGH = -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	if $$name $(NEW_ENOUGH) 2>/dev/null; then echo $$name; exit; fi; done; echo python3)

# By content, because a checkout changes file times. The folder counts, as the install points at it.
INPUTS = $(shell { pwd; cat pyproject.toml constraints.txt; } | cksum)
STAMP = $(VENV)/.deskhand-installed
PIP_INSTALL = "$(BIN)/python" -m pip install --quiet --disable-pip-version-check --no-compile
# It installs in half the time that the pip of Python 3.11 takes.
QUICK_PIP = 'pip>=26,<27'
WITH_POSTGRES = "$(BIN)/python" -m tests.support.cluster
PYTEST_IN_PARALLEL = "$(BIN)/pytest" --numprocesses 4 --dist worksteal

# Installing compiles nothing, so without the cache each process would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo test lint constraints venv setup setup-dev
.NOTPARALLEL:

help:
	@sed -n '/^$$/q; s/^# \{0,1\}//p' Makefile

demo: setup
	@"$(BIN)/deskhand" demo $(ARGS)

# Tests often wait, so more run at once than there may be cores.
# Those that run alone get more time, as they may have to download a model.
test: setup-dev
ifeq ($(FULL),1)
	$(WITH_POSTGRES) $(PYTEST_IN_PARALLEL) --record-sql -m "not alone"
	$(WITH_POSTGRES) $(PYTEST_IN_PARALLEL) --postgres --cover-sql -m "not full"
	"$(BIN)/pytest" -m alone -o faulthandler_timeout=3600
else
	$(PYTEST_IN_PARALLEL) -m "not full and not slow"
endif

lint: setup-dev
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# Keeps each installed version that pyproject.toml still allows. A new VENV gets the newest ones.
constraints: venv
	@rm -f "$(STAMP)"
	$(PIP_INSTALL) --editable ".[dev]"
	"$(BIN)/python" scripts/write_constraints.py

setup: venv
	@grep -qsF "$(INPUTS)" "$(STAMP)" || { \
		echo "Installing Deskhand's dependencies into $(VENV). This can take a few minutes."; \
		rm -f "$(STAMP)"; \
		$(PIP_INSTALL) --constraint constraints.txt --editable . && \
		echo "$(INPUTS)" > "$(STAMP)"; }

setup-dev: venv
	@grep -qsF "$(INPUTS) dev" "$(STAMP)" || { \
		echo "Installing Deskhand's dependencies and test tools into $(VENV). This can take a few minutes."; \
		rm -f "$(STAMP)"; \
		$(PIP_INSTALL) --constraint constraints.txt --editable ".[dev]" && \
		echo "$(INPUTS) dev" > "$(STAMP)"; }

venv:
	@if [ -x "$(BIN)/pip" ]; then \
		"$(BIN)/python" $(NEW_ENOUGH) && exit; \
		echo "$(VENV) has no working Python 3.11 or later. Remove that folder and try again." >&2; \
		exit 1; \
	fi; \
	python="$(PYTHON)"; \
	"$$python" $(NEW_ENOUGH) 2>/dev/null || { \
		found=$$("$$python" --version 2>/dev/null) || found="missing"; \
		echo "Deskhand needs Python 3.11 or later, but $$python is $${found:-too old}." >&2; \
		echo "Install a newer one, or name it: make $(MAKECMDGOALS) PYTHON=/path/to/python3" >&2; \
		exit 1; }; \
	echo "Creating $(VENV) with $$("$$python" --version)."; \
	"$$python" -m venv "$(VENV)" && $(PIP_INSTALL) $(QUICK_PIP)
