"""Mentions as a column of a Spark DataFrame."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from logging import getLogger
from os import PathLike
from typing import TYPE_CHECKING, Any

from keras_orthner.bulk.model_files import read_model_files
from keras_orthner.documents import Concept, Document, Entity
from keras_orthner.errors import OrthnerError
from keras_orthner.stored import find_export
from keras_orthner.tagger import Tagger, open_terms
from serving.cluster.shipping import ShippedModel, ship

if TYPE_CHECKING:
    from keras_orthner.linking.link_setup import LinkSetup
    from keras_orthner.terms.matcher import Terms

_COLUMN = "entities"


def with_entities(
    frame: Any,
    text_column: str = "text",
    *,
    model: str | PathLike[str] | None = None,
    min_score: float = 0.0,
    labels: Collection[str] | None = None,
    engine: str = "auto",
    link: bool = False,
    vocabularies: Sequence[str | PathLike[str]] = (),
    terms: Sequence[str | PathLike[str]] = (),
) -> Any:
    """Return the DataFrame with a column `entities`: an array of start, end, label, text, score.

    It is null where the text is null or cannot be tagged. Offsets count code points from 0.
    `model` and `terms` are paths on the driver, as for `Tagger.load`, and are sent to the
    executors. With `link`, `vocabularies` or terms that have ids, each mention also has
    `concepts`: an array of id, name, score.
    """
    from pyspark.sql import types
    from pyspark.sql.pandas.types import from_arrow_type

    strings = [field.name for field in frame.schema if isinstance(field.dataType, types.StringType)]
    if text_column not in strings or frame.columns.count(text_column) > 1:
        raise OrthnerError(
            f"The DataFrame has no single column of strings named {text_column!r}. "
            f"Choose text_column from {strings}."
        )
    if _COLUMN in map(str.casefold, frame.columns):
        raise OrthnerError(f"The DataFrame already has a column {_COLUMN!r}. Drop or rename it.")
    export, listed = find_export(model), open_terms(terms)
    with Tagger.load(
        export, threads=1, engine=engine
    ) as tagger:  # a mistake shows now, not in every task
        tagger._with_terms(listed).tag([], min_score=min_score, labels=labels)
    linking = None
    if link or vocabularies:
        from keras_orthner.linking.link_setup import LinkSetup

        linking = LinkSetup.checked(vocabularies, getLogger("keras_orthner.linking").warning)
    shipped = ship(frame.sparkSession.sparkContext, read_model_files(export), engine)
    tag = partial(
        _tag_batches, shipped, listed, linking, frame.columns.index(text_column), min_score, labels
    )
    # mapInArrow looks columns up by name, which fails for a repeated name or one with a dot.
    numbered = frame.toDF(*(f"column{index}" for index in range(len(frame.columns))))
    added = types.StructField(_COLUMN, from_arrow_type(_entities_type(_gives_ids(listed, linking))))
    schema = types.StructType([*numbered.schema, added])
    return numbered.mapInArrow(tag, schema).toDF(*frame.columns, _COLUMN)


def _gives_ids(terms: Terms | None, linking: LinkSetup | None) -> bool:
    return bool(linking or (terms and terms.has_ids))


def _entities_type(concepts: bool) -> Any:
    import pyarrow as arrow

    kinds = (arrow.int32(), arrow.int32(), arrow.string(), arrow.string(), arrow.float64())
    fields = list(zip(Entity._fields, kinds, strict=True))
    if concepts:
        concept = arrow.struct(list(zip(Concept._fields, kinds[2:], strict=True)))
        fields.append(("concepts", arrow.list_(concept)))
    return arrow.list_(arrow.struct(fields))


def _tag_batches(
    model: ShippedModel,
    terms: Terms | None,
    linking: LinkSetup | None,
    text_column: int,
    min_score: float,
    labels: Collection[str] | None,
    batches: Iterable[Any],
) -> Iterator[Any]:
    import pyarrow as arrow

    tagger, concepts = model.tagger()._with_terms(terms), _gives_ids(terms, linking)
    for batch in batches:
        # Spark's strings may hold bytes that are not UTF-8. The tagger refuses those rows alone.
        texts = batch.column(text_column).cast(arrow.large_binary()).to_pylist()
        documents = (
            Document(str(row), text.decode(errors="surrogateescape"))
            for row, text in enumerate(texts)
            if text is not None
        )
        entities: list[Sequence[tuple[Any, ...]] | None] = [None] * len(batch)
        tagged = tagger.stream(
            documents, min_score=min_score, labels=labels, on_error=lambda *_: None
        )
        if concepts:
            for document in linking.linker().stream(tagged) if linking else tagged:
                entities[int(document.id)] = [(*each, each.concepts) for each in document.entities]
        else:
            for document in tagged:
                entities[int(document.id)] = document.entities
        yield batch.append_column(_COLUMN, arrow.array(entities, _entities_type(concepts)))
