"""`python -m benchmarks.speed`: tagging and training, beside the stock layers, spaCy and BERT."""

from __future__ import annotations

import platform
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.abstracts import add_text_argument, draw_abstracts
from benchmarks.rounds import median_round, schedule
from benchmarks.speed_tables import ratios, speed_tables
from benchmarks.systems import PEERS, SYSTEMS, Bench, Figures
from keras_orthner.commands.shell import Parser, positive, run, say
from keras_orthner.errors import OrthnerError
from keras_orthner.formats.files import write_text
from keras_orthner.runtime import usable_cores
from train import runs
from train.corpora import CORPUS_NAMES


def _parser() -> Parser:
    parser = Parser("python -m benchmarks.speed", "Measure each system in turn.")
    add_text_argument(parser)
    parser.add_argument("--model", type=Path, required=True, metavar="RUN")
    parser.add_argument("--peers", default="", metavar="PYTHON", help="with peers.txt installed")
    parser.add_argument(
        "--only", nargs="+", choices=SYSTEMS, default=SYSTEMS, metavar="NAME", help="%(choices)s"
    )
    parser.add_argument(
        "--abstracts", type=positive, default=5000, metavar="N", help="default: %(default)s"
    )
    parser.add_argument(
        "--rounds",
        type=positive,
        default=3,
        metavar="N",
        help="how often our taggers are measured (default: %(default)s)",
    )
    parser.add_argument(
        "--no-sampling", action="store_true", help="give BERT and the stock layers all the text"
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("runs", "bench"),
        metavar="DIR",
        help="for speed.json and speed.md (default: %(default)s)",
    )
    return parser


def _main() -> None:
    parser = _parser()
    arguments = parser.parse_args()
    names = [name for name in SYSTEMS if name in arguments.only]
    if set(names) & set(PEERS) and not shutil.which(arguments.peers):
        parser.error("spaCy and BERT need --peers, a Python with benchmarks/peers.txt installed")
    config = arguments.model / runs.CONFIG
    if not runs.is_finished(arguments.model) or (
        runs.read_json(config)["trained_on"] not in CORPUS_NAMES
    ):
        raise OrthnerError(
            f"{arguments.model} is no finished run on a built-in corpus. "
            "Make one with `python -m train.fit --corpus ncbi`."
        )
    abstracts = draw_abstracts(arguments.paths, arguments.abstracts)
    arguments.output.mkdir(parents=True, exist_ok=True)
    rounds: dict[str, list[Figures]] = {name: [] for name in names}
    with tempfile.TemporaryDirectory() as scratch:
        sampled = not arguments.no_sampling
        bench = Bench(arguments.model, abstracts, arguments.peers, sampled, Path(scratch))
        for name in schedule(names, arguments.rounds):
            rounds[name].append(SYSTEMS[name](bench))
            say(f"{name}: {rounds[name][-1]['tokens_per_second']:,.0f} tokens a second")
    systems = {name: median_round(figures) for name, figures in rounds.items()}
    results = {
        "machine": f"{platform.machine()} {platform.system()}",
        "cores": usable_cores(),
        "recipe": bench.config["recipe"]["name"],
        "trained_on": bench.corpus,
        "abstracts": arguments.abstracts,
        "systems": systems,
        "ratios": ratios(systems),
    }
    tables = speed_tables(results)
    runs.write_json(arguments.output / "speed.json", results)
    write_text(arguments.output / "speed.md", [tables])
    print(tables, end="")


if __name__ == "__main__":
    sys.exit(run(_main))
