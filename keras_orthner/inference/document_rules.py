"""Uses the whole text: a name is judged by all its occurrences, and by its definition.

The constants were chosen on development sets.
"""

from __future__ import annotations

from collections.abc import Callable

from keras_orthner.inference.abbreviations import Abbreviations, spelt_from
from keras_orthner.inference.decoder import Spans
from keras_orthner.inference.names import Occurrences, find_names
from keras_orthner.inference.ops import Array, Ops
from keras_orthner.inference.ranges import count_in, pick, ranges
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.tokens import Tokens

_SHARED = 0.8  # how far an occurrence's probability rises to the mean of its name's
_PLAUSIBLE = 0.02  # under this it does not rise: the name is part of another, or another word
_INHERITED = 0.8  # the share of a long form's probability that its abbreviation gains
_DOUBTED = 0.1  # the factor on an abbreviation's odds when its long form is something else
_THRESHOLD = 0.5
_NO_TOKEN = 2**31 - 1


def apply_document_rules(
    ops: Ops,
    tokens: Tokens,
    sentences: Sentences,
    abbreviations: Abbreviations,
    mentions: Spans,
    labels: int,
    probabilities: Callable[[Spans], Array],
) -> tuple[Spans, Array]:
    """From one task's best path to its final mentions, which do not overlap, and their scores."""
    count = ops.size(mentions.first)
    name, occurrences = find_names(
        ops,
        tokens,
        sentences,
        ops.concat([mentions.first, abbreviations.first]),
        ops.concat([mentions.last, abbreviations.last]),
    )
    names = ops.size(name)
    # For each name, the mention that is its long form: `count` if that is no mention, and
    # -1 if the name is no abbreviation. A text's first definition holds.
    long_form = _mention_ending_at(ops, mentions, abbreviations.first - 2)
    spelt = spelt_from(ops, tokens, abbreviations, pick(ops, mentions.first, long_form, 0))
    long_form = ops.where(spelt | (long_form == count), long_form, -1)
    definitions = ops.size(long_form)
    definition = ops.segment_min(ops.arange(definitions), name[count:], names)
    long_form = pick(ops, long_form, ops.minimum(definition, definitions), -1)
    inherited_label = pick(ops, mentions.label, ops.where(long_form < 0, count, long_form), -1)

    given = count_in(ops, name[:count] * labels + mentions.label, names * labels) > 0
    possible = ops.reshape(given, [-1, labels]) | (inherited_label[:, None] == ops.arange(labels))
    candidates, name = _candidates(ops, occurrences, mentions, possible, labels)
    both = probabilities(Spans(*map(ops.concat, zip(mentions, candidates, strict=True))))
    of_mention, own = both[:count], both[count:]

    score = _shared(ops, own, name * labels + candidates.label, names * labels)
    long_form = ops.take(long_form, name)
    support = _INHERITED * pick(ops, of_mention, ops.maximum(long_form, 0), 0.0)
    score = ops.where(
        candidates.label == ops.take(inherited_label, name),
        1 - (1 - score) * (1 - support),
        ops.where(long_form < 0, score, _DOUBTED * score / (_DOUBTED * score + 1 - score)),
    )
    return _best_disjoint(ops, candidates, ops.cast(score, ops.FLOAT))


def _shared(ops: Ops, own: Array, group: Array, groups: Array) -> Array:
    """No probability falls, so repeating a name never loses it."""
    total = ops.take(ops.segment_sum(own, group, groups), group)
    mean = total / ops.cast(ops.take(count_in(ops, group, groups), group), ops.FLOAT)
    return ops.where((own >= _PLAUSIBLE) & (mean > own), own + _SHARED * (mean - own), own)


def _mention_ending_at(ops: Ops, mentions: Spans, token: Array) -> Array:
    index = ops.searchsorted(mentions.last, token)
    return ops.where(pick(ops, mentions.last, index, -1) == token, index, ops.size(mentions.last))


def _candidates(
    ops: Ops, occurrences: Occurrences, mentions: Spans, possible: Array, labels: int
) -> tuple[Spans, Array]:
    """Each occurrence that is a mention or touches none, under each label of its name."""
    first, last, name = occurrences
    following = ops.searchsorted(mentions.last, first)
    next_first, next_last = (pick(ops, edge, following, _NO_TOKEN) for edge in mentions[:2])
    usable = (next_first > last) | ((next_first == first) & (next_last == last))
    pair = ops.places(ops.reshape(ops.take(possible, name) & usable[:, None], [-1]))
    first, last, name = (ops.take(part, pair // labels) for part in occurrences)
    return Spans(first, last, pair % labels), name


def _best_disjoint(ops: Ops, spans: Spans, score: Array) -> tuple[Spans, Array]:
    """Those that pass the threshold, and that no better one overlaps.

    A span's labels pass it together: doubt about the label is no doubt that there is a name.
    """
    extents, extent = ops.unique(span_order(ops, spans))
    total = ops.take(ops.segment_sum(score, extent, ops.size(extents)), extent)
    passing = ops.places(total >= _THRESHOLD)
    passing = ops.take(passing, ops.argsort(-ops.take(score, passing)))
    first, last, count = (
        ops.take(spans.first, passing),
        ops.take(spans.last, passing),
        ops.size(passing),
    )
    token, span = ranges(ops, first, last - first + 1)
    distinct, token = ops.unique(token)
    winner = ops.take(ops.segment_min(span, token, ops.size(distinct)), token)
    kept = ops.take(passing, ops.places(ops.segment_min(winner, span, count) == ops.arange(count)))
    return Spans(*(ops.take(part, kept) for part in spans)), ops.take(score, kept)


def span_order(ops: Ops, spans: Spans) -> Array:
    """A number for each span that rises with its start, and then with its end."""
    return ops.cast(spans.first, ops.LONG) * _NO_TOKEN + ops.cast(spans.last, ops.LONG)
