"""Predictions as CSV, an evaluation's or a model's; or as columns added to the new rows."""

import functools
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Attribute, Schema, label_codes
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.data.core.texts import format_exactly
from arfftools.evaluation.figures import likeliest
from arfftools.evaluation.results import Evaluation
from arfftools.filters.new_columns import unused_names
from arfftools.formats import files
from arfftools.formats.csv.cells import guard
from arfftools.formats.csv.writer import csv_bytes
from arfftools.formats.output import cell_formatter
from arfftools.formats.table import has_known_extension
from arfftools.recipes.pipeline import Pipeline, as_model
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import Data, like
from arfftools.support.errors import OptionError, silenced

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def write_predictions(
    evaluation: Evaluation,
    target: files.Location,
    *,
    raw_text: bool = False,
    probabilities: bool = False,
) -> None:
    """A line for each classifier and tested row. `row` counts from 1 in the row's own file."""
    text: Callable[[str], str] = str if raw_text else guard
    labels = list(map(text, evaluation.labels))
    ending = ["actual", "predicted", *(["probability"] if labels else [])]
    if probabilities and not labels:
        raise OptionError("the class is continuous, so there are no --probabilities")
    ending += [f"p_{label}" for label in evaluation.labels if probabilities]
    repeat = {"repeat": evaluation.repeat} if evaluation.repeats > 1 else {}
    header = _header(["classifier", *repeat, "row"], map(text, evaluation.ids), ending)
    ids = [list(map(text, cells)) for cells in evaluation.ids.values()]
    shared = [*repeat.values(), evaluation.rows + 1, *ids, _answers(evaluation.actual, labels)]
    format_lines = _formatter_for(target)
    with files.writing(target) as file:
        file.write(format_lines([header]))
        for result in evaluation.results:
            columns = [*shared, _answers(result.predicted, labels)]
            if labels:
                columns.append(result.probability.tolist())
            columns += result.probabilities.T.tolist() if probabilities else []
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
    """A line for each row, in constant memory."""
    text: Callable[[str], str] = str if raw_text else guard
    given, trained = stream.schema, model.input_schema_
    _require_labels(model, probabilities)
    labels = list(map(text, model.labels_))
    actual = [a.name for a in [trained.class_attribute] if a and a.name in given.positions]
    ids = _id_names(given, trained)
    renamed = _renamed_labels(model)
    waiting: deque[Sequence[Any]] = deque()  # the lines' beginnings, until their outputs come

    def note_beginnings(block: Dataset) -> None:
        columns = [_texts(block, name) for name in ids]
        columns += [[renamed.get(cell, cell) for cell in _texts(block, name)] for name in actual]
        numbered = zip(itertools.islice(numbers, len(block)), *columns, strict=True)
        waiting.extend([number, *map(text, cells)] for number, *cells in numbered)

    numbers = itertools.count(1)
    rows = model.transform(_without(stream, actual, note_beginnings))
    ending = [*("actual" for _ in actual), "predicted", *(["probability"] if labels else [])]
    if probabilities:
        ending += [f"p_{label}" for label in model.labels_]
    lines, format_lines = [_header(["row"], map(text, ids), ending)], _formatter_for(target)
    with files.writing(target) as file:
        for outputs in model.steps[-1].streamed_outputs(rows):
            ends = _line_ends(outputs, labels, probabilities)
            lines += ([*waiting.popleft(), *end] for end in ends)
            file.write(format_lines(lines))
            lines = []
        file.write(format_lines(lines))


def add_predictions(
    model: Pipeline | Classifier, data: Data, *, probabilities: bool = False
) -> Data:
    """The rows as they are, then `predicted` and, for labels, its `probability`.

    `probabilities` adds p_LABEL for each label. A name that is taken gains an underscore.
    A Stream gives a lazy Stream, in constant memory.
    """
    fitted, stream = as_model(model).as_fitted(), as_stream(data)
    _require_labels(fitted, probabilities)
    given, labels, target = stream.schema, fitted.labels_, fitted.input_schema_.class_attribute
    hidden = [target.name] if target and target.name in given.positions else []
    given.require_listable("adding predictions")
    wanted = ["predicted", *(["probability"] if labels else [])]
    wanted += [f"p_{label}" for label in labels if probabilities]
    first, *others = unused_names(wanted, set(given.names))
    added = [
        Attribute.nominal(first, labels) if labels else Attribute(first),
        *map(Attribute, others),
    ]
    schema = replace(given, attributes=(*given.attributes, *added))

    def blocks() -> Iterator[Dataset]:
        waiting: deque[Dataset] = deque()  # the filters cut and join blocks in their own way
        rows = fitted.transform(_without(stream, hidden, waiting.append))
        for outputs in fitted.steps[-1].streamed_outputs(rows):
            columns = prediction_columns(outputs)[:, : len(added)] if labels else outputs
            while len(columns):
                block = waiting.popleft()
                if len(block) > len(columns):
                    waiting.appendleft(block.take(slice(len(columns), None)))
                    block = block.take(slice(len(columns)))
                values = matrix.stack([block.values, columns[: len(block)]], axis=1)
                columns = columns[len(block) :]
                yield with_values(block, schema, values)

    return like(data, derived(stream, schema, blocks))


def prediction_columns(probabilities: Floats) -> Floats:
    """The likeliest label's index, its probability, and then every label's."""
    codes = likeliest(probabilities)
    predicted = np.where(codes < 0, np.nan, codes)
    return np.column_stack([predicted, probabilities.max(axis=1), probabilities])


def _require_labels(model: Pipeline, probabilities: bool) -> None:
    if probabilities and not model.labels_:
        raise OptionError("this model predicts numbers, so it has no --probabilities")


def _header(before: list[str], ids: Iterable[str], after: list[str]) -> list[str]:
    """The names of all columns. An id with the name of another column gets id_ in front."""
    names = list(ids)
    for index, name in enumerate(names):
        while name in (*before, *after, *names[:index], *names[index + 1 :]):
            name = f"id_{name}"
        names[index] = name
    return [*before, *names, *after]


def _id_names(given: Schema, trained: Schema) -> list[str]:
    """New rows need no --id: what was an id in training still is."""
    ids = {schema.names[c] for schema in (given, trained) for c in schema.marked_columns("id")}
    return sorted(
        (name for name in ids if name in given.positions), key=given.positions.__getitem__
    )


def id_texts(data: Dataset, rows: Indices, trained: Schema) -> dict[str, list[str]]:
    ids = _id_names(data.schema, trained)
    return {name: matrix.objects(_texts(data, name))[rows].tolist() for name in ids}


def _formatter_for(target: files.Location) -> Callable[[Iterable[Sequence[Any]]], bytes]:
    extension = files.extension(target)
    if has_known_extension(target) and extension not in _DELIMITERS:
        raise OptionError(
            f"predictions are written as .csv or .tsv, not {extension}; "
            "`predict --all-columns` writes any format"
        )
    return functools.partial(csv_bytes, delimiter=_DELIMITERS.get(extension, ","))


def _without(stream: Stream, names: list[str], watch: Callable[[Dataset], None]) -> Stream:
    """The class is hidden from the model, so it may hold anything. `watch` sees whole blocks."""
    kept = stream.schema.all_columns_but([stream.schema.positions[name] for name in names])
    schema: Schema = stream.schema.only_columns(kept)

    def narrowed(block: Dataset) -> Dataset:
        watch(block)
        return with_values(block, schema, matrix.take_columns(block.values, kept))

    return Stream(schema, map(narrowed, stream))


def _renamed_labels(model: Pipeline) -> dict[str, str]:
    """What the model's filters make of each label, where they rename or merge them."""
    schema = model.input_schema_
    target = schema.class_attribute
    if target is None:
        return {}
    labels = list(target.labels)
    if target.labels != model.labels_:
        rows = [[label if a == target else None for a in schema.attributes] for label in labels]
        with silenced():
            labels = model.transform(Dataset.from_rows(schema, rows)).column(target.name)
    return {label: labels[code] for label, code in label_codes(target.labels).items()}


def _line_ends(outputs: Floats, labels: list[str], probabilities: bool) -> Iterator[Sequence[Any]]:
    if not labels:
        return zip(_answers(outputs[:, 0], labels), strict=True)
    predicted = _answers(likeliest(outputs), labels)
    each = outputs.T.tolist() if probabilities else []
    return zip(predicted, outputs.max(axis=1).tolist(), *each, strict=True)


def _answers(values: Any, labels: list[str]) -> list[str]:
    """Labels for their indices or, with no labels, the numbers themselves."""
    if not labels:
        return ["" if math.isnan(value) else format_exactly(value) for value in values.tolist()]
    return [labels[int(code)] if code >= 0 else "" for code in values.tolist()]


def _texts(data: Dataset, name: str) -> list[str]:
    as_text = cell_formatter(data.schema.attributes[data.schema.positions[name]])
    return ["" if cell is None else as_text(cell) for cell in data.column(name)]
