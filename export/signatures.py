"""What an export computes. No input makes it fail: a bad row gets a status, and no answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import tensorflow as tf

from export.frequent_words import FrequentWords
from keras_orthner.inference.ops import tensorflow_ops as ops
from keras_orthner.inference.pipeline import FILLER, Pipeline, row_places
from keras_orthner.inference.tags import tag_names
from keras_orthner.inference.text.sentences import Sentences
from keras_orthner.inference.text.tables import ORTH_ALPHABET
from keras_orthner.inference.text.tokens import tokenize
from keras_orthner.inference.text.words import MAX_WORD_CHARACTERS, PADDING, UNKNOWN, WordIds
from keras_orthner.passages import PARAGRAPH_SEPARATOR
from keras_orthner.stored import ANSWERED, INVALID, MAX_CHARACTERS, TOO_LONG
from keras_orthner.stored.model import TrainedModel

Outputs = dict[str, tf.Tensor]


class Signatures:
    def __init__(self, model: TrainedModel, tabled: Sequence[str] = ()) -> None:
        """With `tabled` words, the signatures answer only once they are saved and loaded."""
        self._config, self._pipeline = model.config, Pipeline(ops, model)
        self.lookup, self._encoder = self._pipeline.lookup, self._pipeline.encoder
        self._decoders = self._pipeline.decoders
        self.frequent = (
            FrequentWords(tabled, self.lookup, self._encoder.project) if tabled else None
        )

    def mentions(self, text: tf.Tensor) -> Outputs:
        """`serving_default`: whole documents to mentions, by start and then by end."""
        text = tf.reshape(text, [-1])
        too_long = tf.strings.length(text, unit="UTF8_CHAR") > MAX_CHARACTERS
        valid = _is_utf8(tf.where(too_long, "", text))
        status = tf.where(too_long, TOO_LONG, tf.where(valid, ANSWERED, INVALID))
        texts = tf.concat([tf.where(status == ANSWERED, text, ""), [FILLER]], 0)
        joined = tf.strings.reduce_join(
            tf.concat([[""], texts, [""]], 0), separator=PARAGRAPH_SEPARATOR
        )
        _, codes, byte_offsets = tf.raw_ops.UnicodeDecodeWithOffsets(
            input=joined, input_encoding="UTF-8"
        )
        lengths = tf.strings.length(texts, unit="UTF8_CHAR")
        tokens = tokenize(self._pipeline.characters, self.lookup.knows, codes, lengths)
        found = self._pipeline.mentions(tokens, self._project)

        byte_start, byte_end, byte_origin = (
            tf.cast(tf.gather(byte_offsets, offset), tf.int32)
            for offset in (found.start, found.end, found.text_origin)
        )
        columns = {
            "start": (found.start - found.text_origin, -1),
            "end": (found.end - found.text_origin, -1),
            "byte_start": (byte_start - byte_origin, -1),
            "byte_end": (byte_end - byte_origin, -1),
            # Cut by bytes: cutting by characters would scan from the start for every mention.
            "mention": (tf.strings.substr(joined, byte_start, byte_end - byte_start), ""),
            "label": (tf.gather(self._config.labels, found.label), ""),
            "score": (found.score, 0.0),
        }
        spread = _spreader(found.count, tf.maximum(tf.reduce_max(found.count), 1))
        rows = {name: spread(*column) for name, column in columns.items()}
        return {"status": status, "count": found.count, **rows}

    def tokens(self, tokens: tf.Tensor, length: tf.Tensor) -> Outputs:
        """Sentences cut by the caller to each token's tag, and that tag's probability."""
        rows = _Rows(length, _is_utf8(tokens))
        words, word = tf.unique(rows.flatten(tokens, FILLER))
        readouts = self._pipeline.readouts(words, word, rows.sentences, self._project)
        tags, scores = [], []
        for decoder, potentials in zip(
            self._decoders, self._pipeline.potentials(readouts), strict=True
        ):
            tags.append(decoder.viterbi(potentials, rows.sentences))
            scores.append(decoder.marginals(potentials, rows.sentences, tags[-1]))
        score = rows.spread(tf.stack(self._by_task(scores), 1), 0.0)
        return {"status": rows.status, "tag": rows.spread(self._names(tags), ""), "score": score}

    def ids(self, tokens: tf.Tensor, length: tf.Tensor) -> Outputs:
        """The inputs of `features` for these tokens."""
        real = tf.reshape(tf.sequence_mask(length, tf.shape(tokens)[1]), [-1])
        ids = self.lookup(tf.where(real, tf.reshape(tokens, [-1]), ""))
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
        potentials = self._pipeline.potentials(tf.matmul(encoding, self._pipeline.readout))
        tags = [
            d.viterbi(p, rows.sentences) for d, p in zip(self._decoders, potentials, strict=True)
        ]
        return {
            "status": rows.status,
            "tag": rows.spread(self._names(tags), ""),
            "encoding": rows.spread(encoding, 0.0),
        }

    def _project(self, words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        if self.frequent is None:
            return self._pipeline.project(words), tf.range(tf.size(words))
        return self.frequent.project(words, self._pipeline.project)

    def _by_task(self, by_decoder: Sequence[tf.Tensor]) -> list[tf.Tensor]:
        return tf.split(tf.concat(by_decoder, 0), len(self._config.tasks))

    def _names(self, tags: Sequence[tf.Tensor]) -> tf.Tensor:
        tasks = zip(self._config.tasks, self._by_task(tags), strict=True)
        return tf.stack([tf.gather(tag_names(task.labels), tag) for task, tag in tasks], 1)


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
        length = tf.concat([tf.gather(length, ops.places(length > 0)), [1]], 0)
        self.sentences = Sentences(tf.cumsum(length, exclusive=True), length)

    def flatten(self, padded: tf.Tensor, filler: int | str) -> tf.Tensor:
        flat = tf.gather_nd(padded, self._at)
        return tf.concat([flat, tf.fill(tf.concat([[1], tf.shape(flat)[1:]], 0), filler)], 0)


def _spreader(counts: tf.Tensor, width: tf.Tensor) -> Callable[[tf.Tensor, object], tf.Tensor]:
    """A function that lays flat values out as rows of these counts, and pads them."""
    place = row_places(ops, counts, width)

    def spread(values: tf.Tensor, padding: object) -> tf.Tensor:
        return tf.gather(tf.concat([tf.fill([1, *values.shape[1:]], padding), values], 0), place)

    return spread


def _fit(values: tf.Tensor, shape: tf.Tensor) -> tf.Tensor:
    """Cut or pad to the shape, with a value that no valid input has."""
    missing = tf.maximum(shape - tf.shape(values), 0)
    zeros = tf.zeros_like(missing)
    return tf.slice(tf.pad(values, tf.stack([zeros, missing], 1), constant_values=-1), zeros, shape)


def _is_utf8(texts: tf.Tensor) -> tf.Tensor:
    # ASCII is far quicker to recognise than UTF-8 is to check.
    others = tf.where(tf.strings.regex_full_match(texts, "[[:ascii:]]*"), "", texts)
    return tf.strings.unicode_transcode(others, "UTF-8", "UTF-8") == others


def _within(ids: tf.Tensor, count: int) -> tf.Tensor:
    return (ids > PADDING) & (ids < count)
