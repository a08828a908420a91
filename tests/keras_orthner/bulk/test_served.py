import argparse
import dataclasses
from pathlib import Path

import pytest

from keras_orthner import Tagger
from keras_orthner.commands.tag import add_tagging_options, tag_inputs
from keras_orthner.errors import OrthnerError
from tests.keras_orthner.bulk.inputs import baseline, contents


@dataclasses.dataclass
class Retrained:
    """A backend that has other weights from some request on, as a server has after a release."""

    backend: object
    requests_before: int

    def __getattr__(self, name):
        return getattr(self.backend, name)

    def predict(self, texts):
        reply = self.backend.predict(texts)
        self.requests_before -= 1
        return reply if self.requests_before >= 0 else {**reply, "score": reply["score"] / 2}


def run(backend, output):
    parser = argparse.ArgumentParser()
    add_tagging_options(parser)
    tag_inputs(parser.parse_args(["in", "--output", output]), lambda: Tagger(backend))


def test_a_served_model_is_known_by_its_answers(tag, tagger, capsys):
    baseline(Path("in"), 2)
    tag("in", "--output", "local")
    run(tagger._backend, "served")
    assert contents(Path("served")) == contents(Path("local"))
    run(tagger._backend, "served")
    assert "2 finished earlier" in capsys.readouterr().err
    with pytest.raises(OrthnerError, match="another model"):
        run(Retrained(tagger._backend, 0), "served")


def test_a_release_during_the_run_is_not_mixed_in(tag, tagger):
    baseline(Path("in"), 2)
    with pytest.raises(OrthnerError, match="changed its model"):
        run(Retrained(tagger._backend, 1), "served")
    assert contents(Path("served")) == {}
