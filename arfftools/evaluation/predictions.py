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
from arfftools.formats.output import cell_formatter
from arfftools.formats.table import has_known_extension
from arfftools.recipes.pipeline import Pipeline, as_model
from arfftools.scoring.figures import likeliest
from arfftools.scoring.results import Evaluation
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import Data, like
from arfftools.support.allow import Allowed, allowed_kinds, allowing
from arfftools.support.errors import OptionError, silenced

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def write_predictions(
    evaluation: Evaluation,
    target: files.Location,
    *,
    raw_text: bool = False,
    probabilities: bool = False,
) -> None:
    """Write a line for each classifier and tested row. `row` counts from 1 in its own file."""
    as_cell = _cell_guard(raw_text)
    labels = list(map(as_cell, evaluation.labels))
    if probabilities:
        _require_scored_probabilities(evaluation)
    repeat = {"repeat": evaluation.repeat} if evaluation.repeats > 1 else {}
    header = _header(
        ["classifier", *repeat, "row"],
        map(as_cell, evaluation.ids),
        ["actual", *_prediction_names(evaluation.labels, probabilities)],
    )
    ids = [list(map(as_cell, cells)) for cells in evaluation.ids.values()]
    shared = [*repeat.values(), evaluation.rows + 1, *ids, _answers(evaluation.actual, labels)]
    format_lines = _formatter_for(target)
    with files.writing(target) as file:
        file.write(format_lines([header]))
        for result in evaluation.results:
            columns = [*shared, _answers(result.predicted, labels)]
            if labels:
                columns.append(_number_cells(result.probability))
            if probabilities:
                columns += result.probabilities.T.tolist()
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
    labels = list(map(as_cell, model.labels_))
    ids = _id_names(stream.schema, model.input_schema_)
    has_class = model.input_schema_.class_name in stream.schema.positions
    actual_texts = _actual_reader(model, stream.schema) if has_class else None
    ending = _prediction_names(model.labels_, probabilities)
    header = _header(["row"], map(as_cell, ids), ["actual", *ending] if has_class else ending)
    blocks = _predicted_blocks(model, stream, probabilities)
    format_lines = _formatter_for(target)
    with files.writing(target) as file:
        lines: list[Sequence[Any]] = [header]  # it waits for the first rows, which may be refused
        rows_done = 0
        for block, predictions in blocks:
            texts = [_texts(block, name) for name in ids]
            if actual_texts:
                texts.append(actual_texts(block))
            lines += zip(
                range(rows_done + 1, rows_done + len(block) + 1),
                *(map(as_cell, column) for column in texts),
                _answers(predictions[:, 0], labels),
                *map(_number_cells, predictions[:, 1:].T),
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
    _require_probabilities(fitted, probabilities)
    first, *others = unused_names(_prediction_names(fitted.labels_, probabilities), {*given.names})
    predicted = Attribute.nominal(first, fitted.labels_) if fitted.labels_ else Attribute(first)
    schema = replace(given, attributes=(*given.attributes, predicted, *map(Attribute, others)))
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
    """Pair each block of the given rows with the columns that `_prediction_names` names."""
    _require_probabilities(model, probabilities)
    classifier = model.model
    width = len(_prediction_names(model.labels_, probabilities))
    waiting: deque[Dataset] = deque()  # the filters cut and join blocks in their own way
    rows = model.transform(_without_class(stream, model.input_schema_, waiting.append))
    all_outputs = classifier.streamed_outputs(rows)

    def pairs() -> Iterator[tuple[Dataset, Floats]]:
        for outputs in all_outputs:
            columns = prediction_columns(outputs)[:, :width] if model.labels_ else outputs
            if classifier.traits.gives_margins:  # votes are no probabilities
                columns[:, 1:] = np.nan
            while len(columns):
                block = waiting.popleft()
                if len(block) > len(columns):
                    waiting.appendleft(block.take(slice(len(columns), None)))
                    block = block.take(slice(len(columns)))
                yield block, columns[: len(block)]
                columns = columns[len(block) :]

    return pairs()


def _without_class(stream: Stream, trained: Schema, watch: Callable[[Dataset], None]) -> Stream:
    """Hide the class from the model, so that it may hold anything. `watch` sees whole blocks."""
    place = stream.schema.positions.get(trained.class_name)
    kept = stream.schema.all_columns_but([] if place is None else [place])
    schema = stream.schema.only_columns(kept)

    def narrowed(block: Dataset) -> Dataset:
        watch(block)
        return with_values(block, schema, matrix.take_columns(block.values, kept))

    return Stream(schema, map(narrowed, stream))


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
            filtered = model.transform(Dataset.from_rows(schema, rows))
        new_names = filtered.column(model.model.input_schema_.class_name)
    return dict(zip(target.labels, new_names, strict=True))


def _renamed_labels(new_names: dict[str, str], block: Dataset, name: str) -> list[str]:
    known = KnownLabels(list(new_names))
    renamed = list(new_names.values())
    texts = _texts(block, name)
    codes = {text: known.code_of(text) for text in set(texts)}
    return [text if (code := codes[text]) is None else renamed[code] for text in texts]


def _prediction_names(labels: Sequence[str], probabilities: bool) -> list[str]:
    if not labels:
        return ["predicted"]
    return ["predicted", "probability", *(f"p_{label}" for label in labels if probabilities)]


def _require_probabilities(model: Pipeline, are_wanted: bool) -> None:
    if are_wanted and not model.labels_:
        raise OptionError("this model predicts numbers, so it has no --probabilities")
    if are_wanted:
        model.model.require_probabilities("--probabilities")


def _require_scored_probabilities(evaluation: Evaluation) -> None:
    if not evaluation.labels:
        raise OptionError("the class is continuous, so there are no --probabilities")
    for result in evaluation.results:
        if result.margins is not None:
            cause = f"{result.recipe} gives only votes, so it has no probabilities to write"
            raise OptionError(
                cause, advice="add --probabilities to it, as in `smo --probabilities`"
            )


def _cell_guard(raw_text: bool) -> Callable[[str], str]:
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


def _answers(values: Any, labels: list[str]) -> list[str]:
    """Give the labels for their indices or, with no labels, the numbers themselves."""
    if not labels:
        return ["" if math.isnan(value) else format_exactly(value) for value in values.tolist()]
    return [labels[int(code)] if code >= 0 else "" for code in values.tolist()]


def _number_cells(numbers: Floats) -> list[float | str]:
    return ["" if math.isnan(number) else number for number in numbers.tolist()]


def _texts(data: Dataset, name: str) -> list[str]:
    as_text = cell_formatter(data.schema.attributes[data.schema.positions[name]])
    return ["" if cell is None else as_text(cell) for cell in data.column(name)]
