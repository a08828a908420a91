# Training needs Python 3.10 or 3.11. Name another with: make demo BASE_PYTHON=/path/to/python
BASE_PYTHON ?= $(shell command -v python3.11 || command -v python3.10 || echo python3)
VENV ?= .venv
PYTHON = $(VENV)/bin/python
EXTRAS ?= test,lint,parquet
INSTALL ?= $(PYTHON) -m pip install --disable-pip-version-check

DEMO_TEXT = Germline BRCA1 mutations raise the risk of ovarian cancer, which responds to cisplatin.
TAG = $(VENV)/bin/orthner tag --to highlight --text "$(DEMO_TEXT)"

.PHONY: demo test lint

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

$(VENV)/installed: setup.py requirements-tagging.txt constraints.txt
	$(BASE_PYTHON) -m venv $(VENV)
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@

-include benchmarks/bench.mk
