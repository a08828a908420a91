"""The second step: what the rest of the document says for each of a name's candidates."""

from __future__ import annotations

import numpy as np

from keras_orthner.linking.ranker import Choices, choices_of

KEPT = 4
# A name's best groups, with -1 for none, and their probabilities from the name alone.
RANKING = np.dtype(
    [("group", np.int32, KEPT), ("probability", float, KEPT), ("known", bool), ("is_short", bool)]
)


def weigh_context(
    document: np.ndarray,
    names: np.ndarray,
    shorts: np.ndarray,
    hints: np.ndarray,
    initials: np.ndarray,
    *,
    short_is_name: bool,
) -> Choices:
    """Each question has its document's number, and rankings of its name, short form and hint.

    `initials` says whether the name is made of its hint's initials.
    A short form only backs the long form's candidates, unless it is a name in its own right,
    as a gene's symbol is.
    """
    offered = [names["group"], hints["group"][:, :1], *([shorts["group"]] if short_is_name else [])]
    groups = np.sort(np.hstack(offered), axis=1)
    question, place = np.nonzero(np.diff(groups, axis=1, prepend=-1))
    group = groups[question, place].astype(np.int64)
    own, short, hinted = (
        ((each["group"][question] == group[:, None]) * each["probability"][question]).sum(1)
        for each in (names, shorts, hints)
    )

    _, pair = np.unique(document[question] << 32 | group, return_inverse=True)
    belief = np.maximum(own, short) if short_is_name else own
    others = np.maximum(np.bincount(pair, belief)[pair] - belief, 0)
    doubt = np.maximum(1 - names["probability"].sum(1)[question], 0)
    return choices_of(
        question,
        group,
        np.log(own + 1e-4),
        np.log(doubt + 1e-4),
        own,
        short,
        short * doubt,
        shorts["probability"][question, 0],
        hinted,
        hinted * doubt,
        hinted * names["is_short"][question],
        hinted * initials[question],
        np.minimum(others, 1),
        np.minimum(others, 1) * doubt,
        np.log1p(others),
        names["known"][question],
        names["is_short"][question],
    )
