"""Puts mentions, which are spans of characters, on a spaCy Doc, whose spans are of tokens."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

from keras_orthner.documents import Concept, Entity
from keras_orthner.errors import OrthnerError

_EXTENSION = "orthner"
_IN_AN_ENTITY = ("B", "I")  # a token that was blocked from entities is a B with no label
_OF_TOKENS = ("TAG", "POS", "MORPH", "LEMMA", "DEP", "ENT_IOB")


def add_mentions(doc: Doc, mentions: Sequence[Entity], key: str) -> None:
    """All go into `doc.spans[key]`, and into `doc.ents` those whose tokens are still free.

    A mention that starts or ends inside a token takes all of it. Of two that want one token,
    the higher score gets it.
    """
    spans: dict[int, Span] = {}
    twins: Counter[tuple[int, int, str]] = Counter()
    taken = {token.i for token in doc if token.ent_iob_ in _IN_AN_ENTITY}
    entities = []
    for number in sorted(range(len(mentions)), key=lambda number: -_score(mentions[number])):
        mention = mentions[number]
        kb_id = "|".join(concept.id for concept in mention.concepts)
        span = doc.char_span(
            mention.start, mention.end, mention.label, kb_id, alignment_mode="expand"
        )
        assert span is not None
        place = span.start, span.end, _name(span)
        if twins[place]:  # only its id can tell it from the better one on the same tokens
            span.id_ = str(twins[place] + 1)
        twins[place] += 1
        _store(span, mention)
        spans[number] = span
        if taken.isdisjoint(tokens := range(span.start, span.end)):
            taken.update(tokens)
            entities.append(span)
    doc.set_ents(entities, default="unmodified")
    in_order = [spans[number] for number in range(len(mentions))]
    scores = list(map(_score, mentions))
    doc.spans[key] = SpanGroup(doc, name=key, spans=in_order, attrs={"scores": scores})


def split_tokens(doc: Doc, mentions: Sequence[Entity]) -> None:
    """Cut each token in which a mention starts or ends."""
    if any(map(doc.has_annotation, _OF_TOKENS)) or any(doc.spans.values()) or doc.tensor.size:
        raise OrthnerError(
            "split_tokens would spoil what an earlier component has said about the tokens. "
            "Add this one with first=True, or leave split_tokens out."
        )
    cuts: dict[int, set[int]] = defaultdict(set)
    for start, end, *_ in mentions:
        span = doc.char_span(start, end, alignment_mode="expand")
        assert span is not None
        for token, edge in ((span[0], start), (span[-1], end)):
            if 0 < edge - token.idx < len(token):
                cuts[token.i].add(edge - token.idx)
    if not cuts:
        return
    sentence_starts = {token.idx: token.is_sent_start for token in doc}
    inside = False if doc.has_annotation("SENT_START") else None
    with doc.retokenize() as retokenizer:
        for number, edges in cuts.items():
            token = doc[number]
            words = [token.text[a:b] for a, b in pairwise([0, *sorted(edges), len(token)])]
            retokenizer.split(token, words, [(token, own) for own in range(len(words))])
    for token in doc:  # splitting makes it all one sentence, which later components would obey
        token.is_sent_start = sentence_starts.get(token.idx, inside)


def _score(mention: Entity) -> float:
    return 1.0 if mention.score is None else mention.score


def _name(span: Span) -> str:
    return f"{span.label_}\t{span.kb_id_}\t{span.id_}"


def _key(span: Span) -> Any:
    """The key of an extension's value, which spaCy moves along when it cuts or joins Docs."""
    return "._.", _EXTENSION, span.start_char, span.end_char


def _store(span: Span, mention: Entity) -> None:
    """As plain values, since Docs travel between processes and to disk as MessagePack."""
    start, end = mention.start - span.start_char, mention.end - span.start_char
    record = start, end, mention.score, tuple(map(tuple, mention.concepts))
    data = span.doc.user_data
    data[_key(span)] = {**data.get(_key(span), {}), _name(span): record}


def _mention_of(span: Span) -> Entity | None:
    record = span.doc.user_data.get(_key(span), {}).get(_name(span))
    if record is None:
        return None
    start, end, score, concepts = record
    return Entity(
        span.start_char + start,
        span.start_char + end,
        span.label_,
        span.text[start:end],
        score,
        concepts=[Concept(*concept) for concept in concepts],
    )


Span.set_extension(_EXTENSION, getter=_mention_of, force=True)
