"""`python -m benchmarks.scaling`: time and memory on much text, and on awkward text."""

from __future__ import annotations

import random
import string
import sys
import tempfile
from pathlib import Path

from benchmarks.abstracts import add_text_argument, draw_abstracts
from benchmarks.processes import ask
from keras_orthner.commands.shell import Parser, positive, run, say
from keras_orthner.documents import Document
from keras_orthner.formats import write_documents
from keras_orthner.stored import MAX_CHARACTERS, find_export
from train.reproduction.markdown import table

_RANDOM_WORD = 9  # letters
_HEADINGS = ("Input", "Tokens", "Seconds", "Time a token, against the first row", "Peak MB")


def inputs(abstracts: list[str]) -> dict[str, list[str]]:
    tenth = abstracts[: len(abstracts) // 10]

    def longest(text: str) -> list[str]:
        return [(text * (MAX_CHARACTERS // len(text) + 1))[:MAX_CHARACTERS]]

    chance = random.Random(0)
    words = {
        "".join(chance.choices(string.ascii_lowercase, k=_RANDOM_WORD)): None
        for _ in range(MAX_CHARACTERS // _RANDOM_WORD)
    }
    prose = " ".join(abstracts)[:MAX_CHARACTERS]
    size = f"{MAX_CHARACTERS:,} characters"
    return {
        f"{len(tenth):,} abstracts": tenth,
        f"{len(abstracts):,} abstracts": abstracts,
        f"one text of {size}": longest(prose),
        f"{size} with no sentence end": longest(prose.translate(str.maketrans(".!?", ",,,"))),
        f"{size} of distinct random words": longest(" ".join(words)),
        "a word of 300,000 letters, with 50 short texts": [
            "ACGT" * 75_000 + " causes gout.",
            *["Aspirin eased gout."] * 50,
        ],
        "300,000 hyphens": ["-" * 300_000],
        "`a.` 150,000 times": ["a." * 150_000],
    }


def _main() -> None:
    parser = Parser("python -m benchmarks.scaling", "Tag each input in a process of its own.")
    add_text_argument(parser)
    parser.add_argument("--model", help="default: the pretrained model")
    parser.add_argument(
        "--abstracts",
        type=positive,
        default=2000,
        metavar="N",
        help="in the first row; the second has ten times as many (default: %(default)s)",
    )
    arguments = parser.parse_args()
    model = find_export(arguments.model)
    abstracts = draw_abstracts(arguments.paths, 10 * arguments.abstracts)
    paths, results = {}, []
    with tempfile.TemporaryDirectory() as folder:
        for index, (title, texts) in enumerate(inputs(abstracts.timed).items()):
            path = paths[title] = Path(folder, f"{index}.jsonl")
            write_documents((Document(str(n), text) for n, text in enumerate(texts)), path)
            results.append(ask("streaming", model=model, path=path, warm_up=abstracts.warm_up))
            say(f"{title}: {results[-1]['seconds']:.2f} s")
        counts = list(map(sum, ask("token_counts", paths=list(paths.values()))["tokens"]))
    usual = results[0]["seconds"] / counts[0]
    rows = []
    for title, tokens, figures in zip(paths, counts, results, strict=True):
        seconds, peak = figures["seconds"], figures["peak_mb"]
        cost = seconds / tokens / usual
        rows.append([title, f"{tokens:,}", f"{seconds:.2f}", f"{cost:.2f}x", f"{peak:,.0f}"])
    print(table(_HEADINGS, rows))


if __name__ == "__main__":
    sys.exit(run(_main))
