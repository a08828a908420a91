"""Uses the whole text: a name is judged by all its occurrences, and by its definition.

The constants were chosen on the development sets of ncbi and bc5cdr.
"""

from __future__ import annotations

from collections.abc import Callable

import tensorflow as tf

from keras_orthner.inference.abbreviations import Abbreviations, spelt_from
from keras_orthner.inference.decoder import Spans, tag_spans
from keras_orthner.inference.names import Occurrences, find_names
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.tokens import Tokens, places

_SHARED = 0.8  # how far an occurrence's probability moves to the mean of its name's
_INHERITED = 0.8  # the share of a long form's probability that its abbreviation gains
_DOUBTED = 0.1  # the factor on an abbreviation's odds when its long form is something else
_THRESHOLD = 0.5


def apply_document_rules(
    tokens: Tokens,
    sentences: Sentences,
    abbreviations: Abbreviations,
    mentions: Spans,
    labels: int,
    probabilities: Callable[[Spans], tf.Tensor],
) -> tuple[Spans, tf.Tensor]:
    """From one task's best path to its final mentions, which do not overlap, and their scores."""
    count = tf.size(mentions.first)
    name, occurrences = find_names(
        tokens,
        sentences,
        tf.concat([mentions.first, abbreviations.first], 0),
        tf.concat([mentions.last, abbreviations.last], 0),
    )
    names = tf.size(name)
    # For each name, the mention that is its long form: `count` if that is no mention, and
    # -1 if the name is no abbreviation. A text's first definition holds.
    long_form = _mention_ending_at(mentions, abbreviations.first - 2)
    spelt = spelt_from(tokens, abbreviations, _pick(mentions.first, long_form, 0))
    long_form = tf.where(spelt | (long_form == count), long_form, -1)
    definitions = tf.size(long_form)
    definition = tf.math.unsorted_segment_min(tf.range(definitions), name[count:], names)
    long_form = _pick(long_form, tf.minimum(definition, definitions), -1)
    inherited_label = _pick(mentions.label, tf.where(long_form < 0, count, long_form), -1)

    given = tf.math.unsorted_segment_sum(tf.one_hot(mentions.label, labels), name[:count], names)
    possible = given + tf.one_hot(inherited_label, labels) > 0
    candidates, name = _candidates(occurrences, mentions, possible)
    both = Spans(*(tf.concat(pair, 0) for pair in zip(mentions, candidates, strict=True)))
    of_mention, own = tf.split(probabilities(both), [count, tf.size(name)])

    group = name * labels + candidates.label
    mean = tf.gather(tf.math.unsorted_segment_mean(own, group, names * labels), group)
    score = own + _SHARED * (mean - own)
    long_form = tf.gather(long_form, name)
    support = _INHERITED * _pick(of_mention, tf.maximum(long_form, 0), 0.0)
    score = tf.where(
        candidates.label == tf.gather(inherited_label, name),
        1 - (1 - score) * (1 - support),
        tf.where(long_form < 0, score, _DOUBTED * score / (_DOUBTED * score + 1 - score)),
    )
    return _best_disjoint(candidates, score)


def _pick(values: tf.Tensor, index: tf.Tensor, beyond: float) -> tf.Tensor:
    """`values[index]`, where the index one past the end gives `beyond`."""
    return tf.gather(tf.concat([values, [beyond]], 0), index)


def _mention_ending_at(mentions: Spans, token: tf.Tensor) -> tf.Tensor:
    index = tf.searchsorted(mentions.last, token)
    return tf.where(_pick(mentions.last, index, -1) == token, index, tf.size(mentions.last))


def _candidates(
    occurrences: Occurrences, mentions: Spans, possible: tf.Tensor
) -> tuple[Spans, tf.Tensor]:
    """Each occurrence that is a mention or touches none, under each label of its name."""
    first, last, name = occurrences
    following = tf.searchsorted(mentions.last, first)
    next_first, next_last = (_pick(edge, following, tf.int32.max) for edge in mentions[:2])
    usable = (next_first > last) | ((next_first == first) & (next_last == last))
    pairs = tf.cast(tf.where(tf.gather(possible, name) & usable[:, None]), tf.int32)
    first, last, name = (tf.gather(part, pairs[:, 0]) for part in occurrences)
    return Spans(first, last, pairs[:, 1]), name


def _best_disjoint(spans: Spans, score: tf.Tensor) -> tuple[Spans, tf.Tensor]:
    """Those that pass the threshold, and that no better one overlaps.

    A span's labels pass it together: doubt about the label is no doubt that there is a name.
    """
    first, last = tf.cast(spans.first, tf.int64), tf.cast(spans.last, tf.int64)
    extents, extent = tf.unique(first * tf.int32.max + last)
    total = tf.gather(tf.math.unsorted_segment_sum(score, extent, tf.size(extents)), extent)
    passing = places(total >= _THRESHOLD)
    score, order = tf.math.top_k(tf.gather(score, passing), tf.size(passing))
    spans = Spans(*(tf.gather(part, tf.gather(passing, order)) for part in spans))
    token, _, span = tag_spans(spans)
    distinct, token = tf.unique(token)
    winner = tf.gather(tf.math.unsorted_segment_min(span, token, tf.size(distinct)), token)
    rank = tf.range(tf.size(score))
    kept = places(tf.math.unsorted_segment_min(winner, span, tf.size(score)) == rank)
    return Spans(*(tf.gather(part, kept) for part in spans)), tf.gather(score, kept)
