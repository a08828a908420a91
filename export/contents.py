"""Reads the model in an export of any format, to train from it."""

from __future__ import annotations

from pathlib import Path

from keras_orthner.errors import OrthnerError
from keras_orthner.inference.text import RULES_VERSION
from keras_orthner.inference.text.tables import text_rules
from keras_orthner.runtime import import_tensorflow
from keras_orthner.stored import damaged, read_description
from keras_orthner.stored.model import TrainedModel, map_model


def read_trained(folder: Path) -> TrainedModel:
    stored = read_description(folder)
    if (version := stored["text_rules_version"]) > RULES_VERSION:
        raise OrthnerError(
            f"{folder} has version {version} of the text rules, and this release trains with up "
            f"to {RULES_VERSION}. Upgrade keras-orthner."
        )
    if stored["format_version"] > 1:
        return map_model(folder, stored)
    # Format 1 says nothing of where its weights lie, and has its character tables in the graph.
    tf = import_tensorflow()
    try:
        checkpoint = tf.train.load_checkpoint(str(folder / "variables" / "variables"))
        weights = {
            key.split("/")[1]: checkpoint.get_tensor(key)
            for key in checkpoint.get_variable_to_shape_map()
            if key.startswith("named_weights/")
        }
    except (tf.errors.OpError, IndexError) as error:
        raise damaged(folder, f"{type(error).__name__} on reading it") from error
    return TrainedModel.described(stored, weights, text_rules(version))
