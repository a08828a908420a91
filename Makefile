# To use another Python: make demo BASE_PYTHON=/path/to/python
BASE_PYTHON ?= python3
VENV ?= .venv
PYTHON = $(VENV)/bin/python
EXTRAS ?= test,lint,parquet,spacy
INSTALL ?= $(PYTHON) -m pip install --disable-pip-version-check

DEMO_TEXT = Germline BRCA1 mutations raise the risk of ovarian cancer, which responds to cisplatin.
TAG = $(VENV)/bin/orthner tag --to highlight --text "$(DEMO_TEXT)"

# The Pythons that TensorFlow has wheels for. They end sooner on Intel Macs.
define CHECK_PYTHON
import platform, sys
last = 12 if (sys.platform, platform.machine()) == ("darwin", "x86_64") else 14
if not (3, 10) <= sys.version_info[:2] <= (3, last):
    found = platform.python_version()
    sys.exit("This needs Python 3.10 to 3.%d, not %s. Name one with BASE_PYTHON=PATH." % (last, found))
endef
export CHECK_PYTHON

.PHONY: demo test lint install constraints

demo: $(VENV)/installed
	test -f runs/sample/metrics.json || $(PYTHON) -m train.fit --corpus sample --resume
	@printf '\nThe model that was trained on 300 sample sentences:\n'
	@$(TAG) --model runs/sample
	@printf '\nThe pretrained model:\n'
	@$(TAG)

test: $(VENV)/installed
	$(PYTHON) -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/installed
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

install: $(VENV)/installed

# Needs uv. It leaves h5py out, since TensorFlow's wheels for one release disagree on it.
constraints:
	uv pip compile setup.py --quiet --all-extras --universal --python-version 3.10 --no-annotate \
		--no-emit-package h5py --custom-compile-command 'make constraints' --output-file constraints.txt

$(VENV)/installed: setup.py requirements-tagging.txt constraints.txt
	@$(BASE_PYTHON) -c "$$CHECK_PYTHON"
	$(BASE_PYTHON) -m venv $(VENV)
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@

-include benchmarks/bench.mk
