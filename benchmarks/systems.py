"""How each system of the speed benchmark is measured."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks import release
from benchmarks.abstracts import Abstracts
from benchmarks.processes import ROOT, ask, run_module
from keras_orthner.commands.shell import say
from keras_orthner.documents import Document
from keras_orthner.formats import write_documents
from keras_orthner.formats.files import whole_folder
from keras_orthner.stored import find_export, read_description
from train import runs
from train.corpora import load_corpus

Figures = dict[str, Any]

# The slow systems get samples, which keeps a run to minutes.
_BERT_ABSTRACTS, _BERT_WARM_UP, _STOCK_ABSTRACTS = 50, 2, 300
_STOCK_TRAINS_ON_ONE_BATCH_IN = 5
_SPACY_MODEL = ROOT / "runs" / "spacy-ncbi"
_BERT_IN_8_BITS = ROOT / "runs" / "bert-int8"
_SENTENCE = "Germline BRCA1 mutations raise the risk of ovarian cancer."
_LONG_RUN = 4  # times the abstracts


@dataclass
class Bench:
    run: Path
    abstracts: Abstracts
    peers: str
    sampled: bool
    scratch: Path
    _limits: dict[Path, Figures] = field(default_factory=dict)

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(runs.read_json(self.run / runs.CONFIG))

    @property
    def corpus(self) -> str:
        return str(self.config["trained_on"])

    @cached_property
    def file(self) -> Path:
        return self.write("abstracts", self.abstracts.timed)

    @cached_property
    def tokens(self) -> list[int]:
        return list(ask("token_counts", paths=[self.file])["tokens"][0])

    @cached_property
    def sizes(self) -> dict[str, int]:
        return dict(read_description(find_export(self.run))["config"]["sizes"])

    @cached_property
    def release_weights(self) -> Path:
        return release.export_again(self.scratch / "release-weights")

    def matrix_limit(self, export: Path) -> Figures:
        if export not in self._limits:
            self._limits[export] = ask("matrix_limit", model=export)
        return self._limits[export]

    def write(self, name: str, texts: list[str]) -> Path:
        path = self.scratch / f"{name}.jsonl"
        write_documents((Document(str(n), text) for n, text in enumerate(texts)), path)
        return path

    def sample(self, count: int) -> list[str]:
        return self.abstracts.timed[:count] if self.sampled else self.abstracts.timed

    def tagging(self, worker: str, texts: list[str], **request: Any) -> Figures:
        request = {"warm_up": self.abstracts.warm_up, "singles": self.abstracts.singles, **request}
        return self.credited(ask(worker, texts=texts, **request), len(texts))

    def credited(self, figures: Figures, abstracts: int) -> Figures:
        return _with_speed(
            {**figures, "abstracts": abstracts, "tokens": sum(self.tokens[:abstracts])}
        )


def _with_speed(figures: Figures) -> Figures:
    return {**figures, "tokens_per_second": figures["tokens"] / figures["seconds"]}


def _tagger(bench: Bench, export: Path, root: Path = ROOT, **engine: str) -> Figures:
    options = {"model": export.resolve(), **engine}
    figures = bench.tagging(
        "tagger", bench.abstracts.timed, root=root, corpus=bench.corpus, **options
    )
    flags = (f"--{name}={value}" for name, value in options.items())
    cold = run_module("keras_orthner", "tag", "--text", _SENTENCE, *flags, root=root)
    limit = bench.matrix_limit(export)
    flops = limit["flops_per_token"] * figures["tokens_per_second"]
    return {
        **figures,
        "sentence_seconds": cold.seconds,
        "sentence_peak_mb": cold.peak_mb,
        "flops_per_token": limit["flops_per_token"],
        "machine_gflops": limit["flops_per_second"] / 1e9,
        "share_of_limit": flops / limit["flops_per_second"],
    }


def _release(bench: Bench) -> Figures:
    return _tagger(bench, release.checkout() / release.PRETRAINED, release.checkout())


def _long_run(bench: Bench) -> Figures:
    path, output = (
        bench.write("long", _LONG_RUN * bench.abstracts.timed),
        bench.scratch / "out.jsonl",
    )
    usage = run_module(
        "keras_orthner", "tag", path, "--model", bench.release_weights, "--output", output
    )
    counts = {"abstracts": _LONG_RUN * len(bench.tokens), "tokens": _LONG_RUN * sum(bench.tokens)}
    return _with_speed({**counts, "seconds": usage.seconds, "peak_mb": usage.peak_mb})


def _command(bench: Bench) -> Figures:
    options = ("--model", bench.run, "--output", bench.scratch / "tagged.jsonl")
    one, whole = (
        run_module("keras_orthner", "tag", path, *options)
        for path in (bench.write("one", bench.abstracts.singles[:1]), bench.file)
    )
    usage = {"seconds": whole.seconds, "peak_mb": whole.peak_mb, "start_up_seconds": one.seconds}
    figures = bench.credited(usage, len(bench.abstracts.timed))
    if (working := whole.seconds - one.seconds) > 0:  # on little text, noise can outweigh it
        figures["tokens_per_second_after_start_up"] = figures["tokens"] / working
    return figures


def _stock(bench: Bench) -> Figures:
    texts = bench.sample(_STOCK_ABSTRACTS)
    return bench.credited(
        ask("stock", corpus=bench.corpus, sizes=bench.sizes, texts=texts), len(texts)
    )


def _spacy(bench: Bench) -> Figures:
    if not _SPACY_MODEL.exists():
        say(f"Training spaCy's tagger, once, into {_SPACY_MODEL}.")
        documents = [(d.text, [e[:3] for e in d.entities]) for d in load_corpus("ncbi").train]
        with whole_folder(_SPACY_MODEL) as draft:
            ask("spacy_training", python=bench.peers, documents=documents, folder=draft)
    return bench.tagging("spacy_cnn", bench.abstracts.timed, python=bench.peers, model=_SPACY_MODEL)


def _bert(bench: Bench, worker: str = "bert", **request: Path) -> Figures:
    texts, warm_up = bench.sample(_BERT_ABSTRACTS), bench.abstracts.warm_up[:_BERT_WARM_UP]
    return bench.tagging(worker, texts, python=bench.peers, warm_up=warm_up, **request)


def _bert_in_8_bits(bench: Bench) -> Figures:
    if not _BERT_IN_8_BITS.exists():
        say(f"Quantising BERT, once, into {_BERT_IN_8_BITS}.")
        with whole_folder(_BERT_IN_8_BITS) as draft:
            ask("bert_quantising", python=bench.peers, folder=draft)
    return _bert(bench, "bert_int8", folder=_BERT_IN_8_BITS)


def _training(bench: Bench) -> Figures:
    config, folder = bench.config, bench.scratch / "run"
    usage = run_module(
        "train.fit",
        *("--corpus", bench.corpus, "--recipe", config["recipe"]["name"]),
        *("--architecture", config["architecture"], "--epochs", 2, "--output", folder),
        *(("--vectors", "none") if config["vectors"] == "none" else ()),
    )
    epoch = runs.read_json(folder / runs.METRICS)["history"][-1]  # the first builds the graph
    return _with_speed(
        {"tokens": epoch["tokens"], "seconds": epoch["seconds"], "peak_mb": usage.peak_mb}
    )


def _stock_training(bench: Bench) -> Figures:
    every = _STOCK_TRAINS_ON_ONE_BATCH_IN if bench.sampled else 1
    return _with_speed(ask("stock", corpus=bench.corpus, sizes=bench.sizes, every=every))


SYSTEMS: dict[str, Callable[[Bench], Figures]] = {
    "ours": lambda bench: _tagger(bench, find_export(bench.run)),
    "command": _command,
    "pretrained": lambda bench: _tagger(bench, find_export()),
    "release": _release,
    "release-numpy": lambda bench: _tagger(bench, bench.release_weights),
    "release-tensorflow": lambda bench: _tagger(bench, bench.release_weights, engine="tensorflow"),
    "long-run": _long_run,
    "stock": _stock,
    "spacy": _spacy,
    "bert": _bert,
    "bert-int8": _bert_in_8_bits,
    "training": _training,
    "stock-training": _stock_training,
}
PEERS = ("spacy", "bert", "bert-int8")
