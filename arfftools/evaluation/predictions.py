"""Predictions as CSV, an evaluation's or a model's; or as columns added to the new rows."""

import functools
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.data.core.texts import format_exactly
from arfftools.data.matching.alignment import KnownLabels
from arfftools.filters.new_columns import unused_names
from arfftools.formats import files
from arfftools.formats.csv.cells import guard
from arfftools.formats.csv.writer import csv_bytes
from arfftools.formats.output import cell_texts
from arfftools.formats.table import has_known_extension
from arfftools.meta.each_label import EachLabel
from arfftools.recipes.pipeline import Pipeline, as_model
from arfftools.scoring.figures import likeliest
from arfftools.scoring.results import Result, Scores
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import Data, like
from arfftools.support.allow import Allowed, allowed_kinds, allowing
from arfftools.support.errors import OptionError, silenced

Guard = Callable[[str], str]

_HAS_PROBABILITIES = "each label has its own probability column, so leave out --probabilities"
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def write_predictions(
    evaluation: Scores,
    target: files.Location,
    *,
    raw_text: bool = False,
    probabilities: bool = False,
) -> None:
    """Write a line for each classifier and tested row. `row` counts from 1 in its own file."""
    as_cell = _cell_guard(raw_text)
    if probabilities:
        _require_scored_probabilities(evaluation)
    parts = {f"_{name}": part for name, part in evaluation.per_label.items()} or {"": evaluation}
    repeat = {"repeat": evaluation.repeat} if evaluation.repeats > 1 else {}
    names = [f"actual{suffix}" for suffix in parts]
    for suffix, part in parts.items():
        names += [column.name for column in _columns(part.labels, probabilities, suffix)]
    header = _header(["classifier", *repeat, "row"], map(as_cell, evaluation.ids), names)
    ids = [list(map(as_cell, cells)) for cells in evaluation.ids.values()]
    actual = [_cells(part.actual, part.labels, as_cell) for part in parts.values()]
    format_lines = _formatter_for(target)
    with files.writing(target) as file:
        file.write(format_lines([header]))
        for index, result in enumerate(evaluation.results):
            columns = [*repeat.values(), evaluation.rows + 1, *ids, *actual]
            for part in parts.values():
                columns += _scored_cells(part.results[index], part.labels, probabilities, as_cell)
            rows = zip(*columns, strict=True)
            file.write(format_lines((result.classifier, *row) for row in rows))


def write_model_predictions(
    model: Pipeline,
    stream: Stream,
    target: files.Location,
    *,
    probabilities: bool = False,
    raw_text: bool = False,
) -> None:
    """Write a line for each row, in constant memory."""
    as_cell = _cell_guard(raw_text)
    ids = _id_names(stream.schema, model.input_schema_)
    actual = _actual_readers(model, stream.schema)
    added = _model_columns(model, probabilities)
    header = _header(["row"], map(as_cell, ids), [*actual, *(column.name for column in added)])
    blocks = _predicted_blocks(model, stream, probabilities)
    format_lines = _formatter_for(target)
    with files.writing(target) as file:
        lines: list[Sequence[Any]] = [header]  # it waits for the first rows, which may be refused
        rows_done = 0
        for block, predictions in blocks:
            texts = [_texts(block, name) for name in ids]
            texts += [read(block) for read in actual.values()]
            pairs = zip(predictions.T, added, strict=True)
            lines += zip(
                range(rows_done + 1, rows_done + len(block) + 1),
                *(map(as_cell, column) for column in texts),
                *(_predicted_cells(values, column, as_cell) for values, column in pairs),
                strict=True,
            )
            file.write(format_lines(lines))
            lines = []
            rows_done += len(block)
        file.write(format_lines(lines))


def add_predictions(
    model: Pipeline | Classifier, data: Data, *, probabilities: bool = False, allow: Allowed = ()
) -> Data:
    """Give the rows as they are, then `predicted` and, for labels, its `probability`.

    `probabilities` adds p_LABEL for each label. A name that is taken gains an underscore.
    A Stream gives a lazy Stream, in constant memory.
    """
    fitted = as_model(model)
    stream = as_stream(data)
    given = stream.schema
    given.require_listable("adding predictions")
    added = _model_columns(fitted, probabilities)
    names = unused_names([column.name for column in added], {*given.names})
    added = [replace(column, name=name) for column, name in zip(added, names, strict=True)]
    schema = replace(given, attributes=(*given.attributes, *added))
    with allowing(allow):
        allowed = allowed_kinds()

    def blocks() -> Iterator[Dataset]:
        with allowing(allowed):
            pairs = _predicted_blocks(fitted, stream, probabilities)
        for block, predictions in pairs:
            yield with_values(block, schema, matrix.stack([block.values, predictions], axis=1))

    return like(data, derived(stream, schema, blocks))


def prediction_columns(probabilities: Floats) -> Floats:
    """Give the likeliest label's index, its probability, and then every label's."""
    codes = likeliest(probabilities)
    predicted = np.where(codes < 0, np.nan, codes)
    return np.column_stack([predicted, probabilities.max(axis=1), probabilities])


def id_texts(data: Dataset, rows: Indices, trained: Schema) -> dict[str, list[str]]:
    ids = _id_names(data.schema, trained)
    return {name: matrix.objects(_texts(data, name))[rows].tolist() for name in ids}


def _predicted_blocks(
    model: Pipeline, stream: Stream, probabilities: bool
) -> Iterator[tuple[Dataset, Floats]]:
    """Pair each block of the given rows with the values of `_model_columns`."""
    classifier = model.model
    waiting: deque[Dataset] = deque()  # the filters cut and join blocks in their own way
    rows = model.transform(_without_class(stream, model.input_schema_, waiting.append))
    all_outputs = classifier.streamed_outputs(rows)

    def pairs() -> Iterator[tuple[Dataset, Floats]]:
        for outputs in all_outputs:
            columns = _column_values(classifier, outputs, probabilities)
            while len(columns):
                block = waiting.popleft()
                if len(block) > len(columns):
                    waiting.appendleft(block.take(slice(len(columns), None)))
                    block = block.take(slice(len(columns)))
                yield block, columns[: len(block)]
                columns = columns[len(block) :]

    return pairs()


def _model_columns(model: Pipeline, probabilities: bool) -> list[Attribute]:
    """Give the attributes of the columns that predicting adds."""
    classifier = model.model
    if isinstance(classifier, EachLabel):
        if probabilities:
            raise OptionError(_HAS_PROBABILITIES)
        by_label = classifier.models_by_label.items()
        return [c for name, recipe in by_label for c in _columns(recipe.labels_, False, f"_{name}")]
    if probabilities and not model.labels_:
        raise OptionError("this model predicts numbers, so it has no --probabilities")
    if probabilities:
        classifier.require_probabilities("--probabilities")
    return _columns(model.labels_, probabilities)


def _columns(labels: Sequence[str], probabilities: bool, suffix: str = "") -> list[Attribute]:
    if not labels:
        return [Attribute(f"predicted{suffix}")]
    predicted = Attribute.nominal(f"predicted{suffix}", labels)
    each = [Attribute(f"p_{label}") for label in labels if probabilities]
    return [predicted, Attribute(f"probability{suffix}"), *each]


def _column_values(classifier: Classifier, outputs: Floats, probabilities: bool) -> Floats:
    if isinstance(classifier, EachLabel) or not classifier.labels_:
        return outputs
    columns = prediction_columns(outputs)
    if classifier.traits.gives_margins:  # votes are no probabilities
        columns[:, 1:] = np.nan
    return columns if probabilities else columns[:, :2]


def _predicted_cells(values: Floats, column: Attribute, as_cell: Guard) -> list[Any]:
    if column.name.startswith("predicted"):
        return _cells(values, column.labels, as_cell)
    return _probability_cells(values)


def _scored_cells(
    result: Result, labels: Sequence[str], probabilities: bool, as_cell: Guard
) -> list[list[Any]]:
    columns = [_cells(result.predicted, labels, as_cell)]
    if labels:
        columns.append(_probability_cells(result.probability))
    return [*columns, *result.probabilities.T.tolist()] if probabilities else columns


def _without_class(stream: Stream, trained: Schema, watch: Callable[[Dataset], None]) -> Stream:
    """Hide the class from the model, so that it may hold anything. `watch` sees whole blocks."""
    place = stream.schema.positions.get(trained.class_name)
    kept = stream.schema.all_columns_but([] if place is None else [place])
    schema = stream.schema.only_columns(kept)

    def narrowed(block: Dataset) -> Dataset:
        watch(block)
        return with_values(block, schema, matrix.take_columns(block.values, kept))

    return Stream(schema, map(narrowed, stream))


def _actual_readers(model: Pipeline, given: Schema) -> dict[str, Callable[[Dataset], list[str]]]:
    """Give what reads the class or the labels that new rows have, by their names in the output."""
    trained = model.input_schema_
    if isinstance(model.model, EachLabel):
        present = (name for name in trained.predicted_labels if name in given.positions)
        return {f"actual_{name}": functools.partial(_texts, name=name) for name in present}
    has_class = trained.class_name in given.positions
    return {"actual": _actual_reader(model, given)} if has_class else {}


def _actual_reader(model: Pipeline, given: Schema) -> Callable[[Dataset], list[str]]:
    """Give what reads a block's class as the model predicts it: in its unit, or with its labels."""
    trained = model.input_schema_
    name = trained.class_name
    if trained.attributes[trained.positions[name]].kind == "nominal":
        return functools.partial(_renamed_labels, _label_names(model), name=name)
    is_changed = model.traits.computes_values or model.labels_
    if not is_changed or given.attributes[given.positions[name]].kind != "numeric":
        return functools.partial(_texts, name=name)

    def transformed(block: Dataset) -> list[str]:
        with silenced(), allowing(["far", "unverified"]):  # predicting has checked these rows
            rows = model.transform(block)
        return _texts(rows, model.model.input_schema_.class_name)

    return transformed


def _label_names(model: Pipeline) -> dict[str, str]:
    """Give what the model's filters make of each label, which they may rename or merge."""
    schema = model.input_schema_
    target = schema.attributes[schema.positions[schema.class_name]]
    new_names = list(target.labels)
    if target.labels != model.labels_:
        rows = [[label if a == target else None for a in schema.attributes] for label in new_names]
        with silenced():
            filtered = model.transform_unchecked(Dataset.from_rows(schema, rows))
        new_names = filtered.column(model.model.input_schema_.class_name)
    return dict(zip(target.labels, new_names, strict=True))


def _renamed_labels(new_names: dict[str, str], block: Dataset, name: str) -> list[str]:
    known = KnownLabels(list(new_names))
    renamed = list(new_names.values())
    texts = _texts(block, name)
    codes = {text: known.code_of(text) for text in set(texts)}
    return [text if (code := codes[text]) is None else renamed[code] for text in texts]


def _require_scored_probabilities(evaluation: Scores) -> None:
    if evaluation.per_label:
        raise OptionError(_HAS_PROBABILITIES)
    if not evaluation.labels:
        raise OptionError("the class is continuous, so there are no --probabilities")
    for result in evaluation.results:
        if result.margins is not None:
            cause = f"{result.recipe} gives only votes, so it has no probabilities to write"
            raise OptionError(
                cause, advice="add --probabilities to it, as in `smo --probabilities`"
            )


def _cell_guard(raw_text: bool) -> Guard:
    """Give what keeps a spreadsheet from running a text, unless the user wants it raw."""
    return str if raw_text else guard


def _header(before: list[str], ids: Iterable[str], after: list[str]) -> list[str]:
    """Name all the columns. An id with the name of another column gets id_ in front."""
    names = list(ids)
    for index, name in enumerate(names):
        while name in (*before, *after, *names[:index], *names[index + 1 :]):
            name = f"id_{name}"
        names[index] = name
    return [*before, *names, *after]


def _id_names(given: Schema, trained: Schema) -> list[str]:
    """Name the ids of new rows. They need no --id: what was an id in training still is."""
    ids = {schema.names[c] for schema in (given, trained) for c in schema.marked_columns("id")}
    present = (name for name in ids if name in given.positions)
    return sorted(present, key=given.positions.__getitem__)


def _formatter_for(target: files.Location) -> Callable[[Iterable[Sequence[Any]]], bytes]:
    extension = files.extension(target)
    if has_known_extension(target) and extension not in _DELIMITERS:
        raise OptionError(
            f"predictions are written as .csv or .tsv, not {extension}",
            advice="`predict --all-columns` writes any format",
        )
    return functools.partial(csv_bytes, delimiter=_DELIMITERS.get(extension, ","))


def _cells(values: Any, labels: Sequence[str], as_cell: Guard) -> list[Any]:
    """Give the labels for their indices or, with no labels, the numbers. A gap is empty."""
    if not labels:
        return ["" if math.isnan(value) else format_exactly(value) for value in values.tolist()]
    texts = list(map(as_cell, labels))
    return [texts[int(code)] if code >= 0 else "" for code in values.tolist()]


def _probability_cells(numbers: Floats) -> list[float | str]:
    return ["" if math.isnan(number) else number for number in numbers.tolist()]


def _texts(data: Dataset, name: str) -> list[str]:
    attribute = data.schema.attributes[data.schema.positions[name]]
    return [text or "" for text in cell_texts(data, attribute).tolist()]
