# make bench TEXT="abstracts.txt.gz more.txt"
PEERS ?= .venv-peers

.PHONY: bench

ifneq ($(filter bench,$(MAKECMDGOALS)),)
ifndef TEXT
$(error Name files with one abstract a line, as in: make bench TEXT=abstracts.txt.gz)
endif
endif

bench: $(VENV)/installed $(PEERS)/installed
	@$(PYTHON) -m pip show --quiet tensorflow-addons || \
		{ echo "The first release needs Keras 2: see docs/architecture.md, Platforms." >&2; exit 2; }
	test -f runs/ncbi/metrics.json || $(PYTHON) -m train.fit --corpus ncbi --resume
	$(PYTHON) -m benchmarks.speed $(TEXT) --model runs/ncbi --peers $(PEERS)/bin/python
	$(PYTHON) -m benchmarks.linking cost $(TEXT)
	$(PYTHON) -m benchmarks.terms $(TEXT)
	$(PYTHON) -m benchmarks.plot runs/bench/speed.json --output runs/bench/speed.svg

$(PEERS)/installed: benchmarks/peers.txt
	$(BASE_PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
