"""Text with character offsets: the one type that all parts exchange.

Offsets are code points into `Document.text`, end exclusive. The text is never altered.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from keras_orthner.errors import OrthnerError

_LONGEST_REPR = 20_000


class Concept(NamedTuple):
    """What a mention names. `id` is a CURIE, and `score` the probability that it is right."""

    id: str
    name: str = ""
    score: float | None = None


class _Mention(NamedTuple):
    start: int
    end: int
    label: str
    text: str
    score: float | None = None


class Entity(_Mention):
    """A mention. `score` is the probability that span and label are right; gold has none.

    It is a tuple of five, and compares as one. `concepts` stands beside them.
    """

    concepts: tuple[Concept, ...] = ()

    def __new__(
        cls,
        start: int,
        end: int,
        label: str,
        text: str,
        score: float | None = None,
        *,
        concepts: Iterable[Concept] = (),
    ) -> Entity:
        entity = tuple.__new__(cls, (start, end, label, text, score))
        if concepts:
            entity.__dict__["concepts"] = tuple(concepts)
        return entity

    def _replace(self, **changes: Any) -> Entity:
        concepts = changes.pop("concepts", self.concepts)
        return Entity(*super()._replace(**changes), concepts=concepts)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"An Entity cannot be changed. Use _replace({name}=...).")

    def __repr__(self) -> str:
        plain = super().__repr__()
        return f"{plain[:-1]}, concepts={self.concepts!r})" if self.concepts else plain


class Passage(NamedTuple):
    """A title, a paragraph or a given sentence. Its end ends a sentence."""

    start: int
    end: int
    type: str = ""


@dataclass(frozen=True, slots=True)
class Document:
    """A text and its mentions, which may overlap.

    `tokens` are the edges of a tokenised source, kept only to write it again.
    `meta` holds JSON values, such as a year, a DOI or a table's other columns.
    """

    id: str
    text: str
    entities: tuple[Entity, ...] = ()
    passages: tuple[Passage, ...] = ()
    tokens: tuple[tuple[int, int], ...] = ()
    meta: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("entities", "passages", "tokens"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        text, size = self.text, len(self.text)
        for start, end, _, mention, _ in self.entities:
            if not 0 <= start < end <= size:
                raise self._outside("mention", start, end)
            if text[start:end] != mention:
                raise OrthnerError(
                    f"document {self.id}: the text at {start}-{end} is {text[start:end]!r}, "
                    f"not {mention!r}"
                )
        for kind, spans in (("passage", self.passages), ("token", self.tokens)):
            for span in spans:
                if not 0 <= span[0] <= span[1] <= size:
                    raise self._outside(kind, span[0], span[1])

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        from keras_orthner.formats.notebook import draw

        return draw(self)

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """A notebook stores this beside the drawing, so it too has a limit."""
        plain = repr(self)
        printer.text(plain if len(plain) <= _LONGEST_REPR else f"{plain[:_LONGEST_REPR]}...)")

    def _outside(self, kind: str, start: int, end: int) -> OrthnerError:
        return OrthnerError(
            f"document {self.id}: the {kind} {start}-{end} is no span of its "
            f"{len(self.text)} characters"
        )
