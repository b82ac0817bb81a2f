PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python scripts/install.py -c constraints.txt
PYTEST := $(BIN)/pytest -q -n 4 --dist worksteal

.PHONY: demo serve test test-twice test-slow test-agents test-frameworks lint chaos bench constraints

demo: .venv/.runtime  ## One question, from an agent to your browser and back
	$(BIN)/askbridge demo

serve: .venv/.runtime
	$(BIN)/askbridge serve

test: .venv/.test
	$(PYTEST) -m 'not slow and not agents and not frameworks' $(ARGS)

test-twice:  ## The same tests, with every write run twice
	$(MAKE) test ARGS="-p tests.fakes.write_twice $(ARGS)"

test-slow: .venv/.test  ## The tests that start many processes or browsers, and the repeats on PostgreSQL
	$(PYTEST) -m slow $(ARGS)

# The agent programs call home, so they run where there is nothing but loopback, as a user who is not root.
OFFLINE := unshare -rn sh -c 'ip link set lo up && exec unshare --map-user=1000 --map-group=1000 "$$@"' sh

test-agents: .venv/.test  ## The real agent programs. Without a namespace, the tests skip
	$(if $(shell $(OFFLINE) echo works 2>/dev/null),$(OFFLINE)) $(BIN)/pytest -q -n 3 tests/agents $(ARGS)

test-frameworks: .venv/.test .tools/frameworks/.installed  ## The client's adapters, and its strict types
	.tools/frameworks/bin/mypy --strict --config-file= --cache-dir=.tools/frameworks/cache client/src
	$(if $(shell $(OFFLINE) echo works 2>/dev/null),$(OFFLINE)) $(BIN)/pytest -q -n 2 -m frameworks tests/client $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: .venv/.test  ## The fault run
	$(BIN)/python -m benchmarks.chaos $(ARGS)

bench: .venv/.test .tools/peer/.installed .tools/restate/.installed
	$(BIN)/python -m benchmarks.speed --peer .tools/peer/bin/awaithumans $(ARGS)

constraints:
	$(PYTHON) -m venv --clear .tools/resolve
	.tools/resolve/bin/pip install --quiet -e '.[test,lint]' uv
	{ head -n 1 constraints.txt; .tools/resolve/bin/pip freeze --exclude-editable; } > .tools/constraints.txt
	mv .tools/constraints.txt constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "askbridge needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing askbridge into .venv"
	$(INSTALL) -e .
	@touch $@

.venv/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[test]'
	@touch $@ .venv/.runtime

.venv/.lint: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[test,lint]'
	@touch $@ .venv/.test .venv/.runtime

.tools/frameworks/.installed: tests/client/frameworks.txt
	$(PYTHON) -m venv .tools/frameworks
	.tools/frameworks/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

.tools/peer/.installed:
	$(PYTHON) -m venv .tools/peer
	.tools/peer/bin/pip install --quiet 'awaithumans[server]==0.1.12'
	@touch $@

# Without --ignore-scripts, one of Restate's dependencies reports the install to its maker.
.tools/restate/.installed:
	$(PYTHON) -m venv .tools/restate
	.tools/restate/bin/pip install --quiet --disable-pip-version-check restate-sdk==1.5.5 granian==2.8.10
	npm install --silent --ignore-scripts --no-audit --no-fund --prefix .tools/restate @restatedev/restate-server@1.8.1
	@touch $@
