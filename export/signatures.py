"""What an export computes. No input makes it fail: a bad row gets a status, and no answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import tensorflow as tf

from export.frequent_words import FrequentWords
from keras_orthner.inference.abbreviations import find_abbreviations
from keras_orthner.inference.decoder import Decoder
from keras_orthner.inference.document_rules import apply_document_rules
from keras_orthner.inference.encoder import Encoder, Weights
from keras_orthner.inference.packing import longest_first, pack
from keras_orthner.inference.scores import Calibration
from keras_orthner.inference.tags import tag_names
from keras_orthner.inference.text.characters import ORTH_ALPHABET
from keras_orthner.inference.text.sentences import Sentences, split_sentences
from keras_orthner.inference.text.tokens import Tokens, is_utf8, places, text_of, tokenize
from keras_orthner.inference.text.words import (
    MAX_WORD_CHARACTERS,
    PADDING,
    UNKNOWN,
    WordIds,
    WordLookup,
)
from keras_orthner.settings import ModelConfig
from keras_orthner.stored import ANSWERED, INVALID, MAX_CHARACTERS, TOO_LONG

Outputs = dict[str, tf.Tensor]

# Added to every request and dropped from its answer, since several ops refuse empty tensors.
_FILLER = "."


class Signatures:
    def __init__(
        self,
        config: ModelConfig,
        weights: Weights,
        lookup: WordLookup,
        document_rules: bool,
        calibrations: Sequence[Calibration] = (),
        tabled: Sequence[str] = (),
    ) -> None:
        """With `tabled` words, the signatures answer only once they are saved and loaded."""
        self._config, self._lookup, self._document_rules = config, lookup, document_rules
        self._encoder = Encoder(config, weights)
        self.frequent = FrequentWords(tabled, lookup, self._encoder.project) if tabled else None
        self._decoders = [Decoder(weights, task) for task in range(len(config.tasks))]
        self._readout = tf.concat([decoder.kernel for decoder in self._decoders], 1)
        self._calibrations = calibrations or [Calibration()] * len(config.tasks)

    def mentions(self, text: tf.Tensor) -> Outputs:
        """`serving_default`: whole documents to mentions, by start and then by end."""
        text = tf.reshape(text, [-1])
        too_long = tf.strings.length(text, unit="UTF8_CHAR") > MAX_CHARACTERS
        valid = is_utf8(tf.where(too_long, "", text))
        status = tf.where(too_long, TOO_LONG, tf.where(valid, ANSWERED, INVALID))
        tokens = tokenize(tf.concat([tf.where(status == ANSWERED, text, ""), [_FILLER]], 0))
        sentences = split_sentences(tokens)
        readouts = self.readouts(tokens.words, tokens.word, sentences)
        packing = pack(longest_first(sentences))
        abbreviations = find_abbreviations(tokens, sentences) if self._document_rules else None

        found, labels_before = [], 0
        for task, decoder, calibration, potentials in zip(
            self._config.tasks,
            self._decoders,
            self._calibrations,
            self._potentials(readouts),
            strict=True,
        ):
            spans = decoder.spans(decoder.viterbi(potentials, packing))
            probabilities = partial(decoder.probabilities, potentials, sentences)
            if abbreviations is None:
                probability = probabilities(spans)
            else:
                spans, probability = apply_document_rules(
                    tokens, sentences, abbreviations, spans, len(task.labels), probabilities
                )
            label = spans.label + labels_before
            found.append((spans.first, spans.last, label, calibration(probability)))
            labels_before += len(task.labels)
        columns = (tf.concat(column, 0) for column in zip(*found, strict=True))
        return {"status": status, **self._by_text(tokens, *columns)}

    def tokens(self, tokens: tf.Tensor, length: tf.Tensor) -> Outputs:
        """Sentences cut by the caller to each token's tag, and that tag's probability."""
        rows = _Rows(length, is_utf8(tokens))
        words, word = tf.unique(rows.flatten(tokens, _FILLER))
        readouts = self.readouts(words, word, rows.sentences)
        packing = pack(longest_first(rows.sentences))
        tags, scores = [], []
        for decoder, potentials in zip(self._decoders, self._potentials(readouts), strict=True):
            tags.append(decoder.viterbi(potentials, packing))
            scores.append(decoder.messages(potentials, packing).marginal(tags[-1]))
        score = rows.spread(tf.cast(tf.stack(scores, 1), tf.float32), 0.0)
        return {"status": rows.status, "tag": rows.spread(self._names(tags), ""), "score": score}

    def ids(self, tokens: tf.Tensor, length: tf.Tensor) -> Outputs:
        """The inputs of `features` for these tokens."""
        real = tf.reshape(tf.sequence_mask(length, tf.shape(tokens)[1]), [-1])
        ids = self._lookup(tf.where(real, tf.reshape(tokens, [-1]), ""))
        flat = {
            **ids._asdict(),
            "word": tf.where(real, ids.word, PADDING),
            "orth_word": tf.where(real, ids.orth_word, PADDING),
            "char_length": tf.math.count_nonzero(ids.char, 1, dtype=tf.int32),
        }
        batch, steps = tf.shape(tokens)[0], tf.shape(tokens)[1]
        shaped = {name: tf.reshape(v, [batch, steps, *v.shape[1:]]) for name, v in flat.items()}
        return {**shaped, "length": length}

    def features(
        self,
        word: tf.Tensor,
        char: tf.Tensor,
        orth_word: tf.Tensor,
        orth_char: tf.Tensor,
        char_length: tf.Tensor,
        length: tf.Tensor,
    ) -> Outputs:
        """Ids to tags and the encoder's states. The lengths say what is padding."""
        config = self._config
        # Inputs whose shapes disagree are cut or padded to fit, and fail the checks below.
        batch, steps = tf.shape(word)[0], tf.shape(word)[1]
        orth_word, char_length = (_fit(ids, [batch, steps]) for ids in (orth_word, char_length))
        inside = tf.sequence_mask(char_length, MAX_WORD_CHARACTERS)
        char, orth_char = (_fit(ids, tf.shape(inside)) for ids in (char, orth_char))
        spelt = _within(char, config.characters) & _within(orth_char, len(ORTH_ALPHABET) + 1)
        rows = _Rows(
            length,
            _within(word, config.tuned_words + config.fixed_words)
            & _within(orth_word, config.orth_words)
            & (char_length >= 0)
            & tf.reduce_all(spelt | ~inside, 2),
        )
        char, orth_char = (tf.where(inside, ids, PADDING) for ids in (char, orth_char))
        ids = WordIds(*(rows.flatten(part, UNKNOWN) for part in (word, char, orth_word, orth_char)))

        def project(chosen: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            own = WordIds(*(tf.gather(part, chosen) for part in ids))
            return self._encoder.project(own), tf.range(tf.size(chosen))

        encoding = self._encoder(project, tf.range(tf.size(ids.word)), rows.sentences)
        packing = pack(longest_first(rows.sentences))
        potentials = self._potentials(self._by_task(tf.matmul(encoding, self._readout)))
        tags = [d.viterbi(p, packing) for d, p in zip(self._decoders, potentials, strict=True)]
        return {
            "status": rows.status,
            "tag": rows.spread(self._names(tags), ""),
            "encoding": rows.spread(encoding, 0.0),
        }

    def readouts(self, words: tf.Tensor, word: tf.Tensor, sentences: Sentences) -> list[tf.Tensor]:
        """For each task, the tokens' states times its CRF's kernel."""
        project = partial(self._project, words)
        return self._by_task(self._encoder(project, word, sentences, self._readout))

    def _project(self, words: tf.Tensor, chosen: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        def compute(words: tf.Tensor) -> tf.Tensor:
            return self._encoder.project(self._lookup(words))

        words = tf.gather(words, chosen)
        if self.frequent is None:
            return compute(words), tf.range(tf.size(words))
        return self.frequent.project(words, compute)

    def _by_task(self, readout: tf.Tensor) -> list[tf.Tensor]:
        return list(tf.split(readout, [decoder.kernel.shape[1] for decoder in self._decoders], 1))

    def _potentials(self, readouts: Sequence[tf.Tensor]) -> list[tf.Tensor]:
        return [d.potentials(readout) for d, readout in zip(self._decoders, readouts, strict=True)]

    def _names(self, tags: Sequence[tf.Tensor]) -> tf.Tensor:
        tasks = zip(self._config.tasks, tags, strict=True)
        return tf.stack([tf.gather(tag_names(task.labels), tag) for task, tag in tasks], 1)

    def _by_text(
        self, tokens: Tokens, first: tf.Tensor, last: tf.Tensor, label: tf.Tensor, score: tf.Tensor
    ) -> Outputs:
        """Mentions as one row for each text, without the filler's."""
        count = tf.cast(tf.size(tokens.start), tf.float64)
        rank = tf.cast(first, tf.float64) * count + tf.cast(last, tf.float64)
        order = tf.math.top_k(-rank, tf.size(rank)).indices
        first, last, label, score = (tf.gather(part, order) for part in (first, last, label, score))
        start, end = tf.gather(tokens.start, first), tf.gather(tokens.end, last)
        row = text_of(tokens, start)
        origin = tf.gather(tokens.text_start, row)
        byte_start, byte_end, byte_origin = (
            tf.gather(tokens.byte_offsets, offset) for offset in (start, end, origin)
        )
        columns = {
            "start": (start - origin, -1),
            "end": (end - origin, -1),
            "byte_start": (byte_start - byte_origin, -1),
            "byte_end": (byte_end - byte_origin, -1),
            "mention": (tf.strings.substr(tokens.joined, byte_start, byte_end - byte_start), ""),
            "label": (tf.gather(self._config.labels, label), ""),
            "score": (score, 0.0),
        }
        counts = tf.math.unsorted_segment_sum(tf.ones_like(row), row, tf.size(tokens.text_start))
        counts = counts[:-1]
        spread = _spreader(counts, tf.maximum(tf.reduce_max(counts), 1))
        return {"count": counts, **{name: spread(*column) for name, column in columns.items()}}


class _Rows:
    """A padded batch of sentences as flat tokens, with a filler's sentence at the end."""

    def __init__(self, length: tf.Tensor, valid_token: tf.Tensor) -> None:
        batch, steps = tf.shape(valid_token)[0], tf.shape(valid_token)[1]
        length = _fit(length, [batch])
        valid = (length >= 0) & (length <= steps)
        valid &= tf.reduce_all(valid_token | ~tf.sequence_mask(length, steps), 1)
        self.status = tf.where(valid, ANSWERED, INVALID)
        length = tf.where(valid, length, 0)
        self._at = tf.where(tf.sequence_mask(length, steps))
        self.spread = _spreader(length, steps)
        length = tf.concat([tf.gather(length, places(length > 0)), [1]], 0)
        self.sentences = Sentences(tf.cumsum(length, exclusive=True), length)

    def flatten(self, padded: tf.Tensor, filler: int | str) -> tf.Tensor:
        flat = tf.gather_nd(padded, self._at)
        return tf.concat([flat, tf.fill(tf.concat([[1], tf.shape(flat)[1:]], 0), filler)], 0)


def _spreader(counts: tf.Tensor, width: tf.Tensor) -> Callable[[tf.Tensor, object], tf.Tensor]:
    """A function that lays flat values out as rows of these counts, and pads them."""
    column = tf.range(width)
    place = tf.where(
        column < counts[:, None], tf.cumsum(counts, exclusive=True)[:, None] + column + 1, 0
    )

    def spread(values: tf.Tensor, padding: object) -> tf.Tensor:
        return tf.gather(tf.concat([tf.fill([1, *values.shape[1:]], padding), values], 0), place)

    return spread


def _fit(values: tf.Tensor, shape: tf.Tensor) -> tf.Tensor:
    """Cut or pad to the shape, with a value that no valid input has."""
    missing = tf.maximum(shape - tf.shape(values), 0)
    zeros = tf.zeros_like(missing)
    return tf.slice(tf.pad(values, tf.stack([zeros, missing], 1), constant_values=-1), zeros, shape)


def _within(ids: tf.Tensor, count: int) -> tf.Tensor:
    return (ids > PADDING) & (ids < count)
