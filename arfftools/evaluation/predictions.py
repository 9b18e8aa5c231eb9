"""Predictions as CSV, an evaluation's or a model's; or as columns added to the new rows."""

import functools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.data.core.strings import Strings
from arfftools.data.matching.alignment import KnownLabels
from arfftools.evaluation.prediction_table import PredictionTable, probability_cells, value_cells
from arfftools.filters.new_columns import unused_names
from arfftools.formats import files
from arfftools.formats.output import cell_texts
from arfftools.meta.each_label import EachLabel
from arfftools.recipes.pipeline import Pipeline, as_model
from arfftools.scoring.figures import likeliest
from arfftools.scoring.results import Result, Scores
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import Data, like
from arfftools.support.allow import Allowed, allowed_kinds, allowing
from arfftools.support.errors import OptionError, silenced

_HAS_PROBABILITIES = "each label has its own probability column, so leave out --probabilities"


def write_predictions(
    evaluation: Scores,
    target: files.Location,
    *,
    raw_text: bool = False,
    probabilities: bool = False,
) -> None:
    """Write a line for each classifier and tested row. `row` counts from 1 in its own file."""
    table = PredictionTable(target, raw_text)
    if probabilities:
        _require_scored_probabilities(evaluation)
    parts = {f"_{name}": part for name, part in evaluation.per_label.items()} or {"": evaluation}
    repeat = {"repeat": evaluation.repeat} if evaluation.repeats > 1 else {}
    names = [f"actual{suffix}" for suffix in parts]
    for suffix, part in parts.items():
        names += [column.name for column in _columns(part.labels, probabilities, suffix)]
    shared = [value_cells(numbers) for numbers in (*repeat.values(), evaluation.rows + 1)]
    shared += map(Strings.of, evaluation.ids.values())
    shared += [value_cells(part.actual, part.labels) for part in parts.values()]
    with files.writing(target) as file:
        file.write(table.header(["classifier", *repeat, "row"], evaluation.ids, names))
        for index, result in enumerate(evaluation.results):
            columns = [value_cells(np.zeros(len(evaluation.rows)), [result.classifier]), *shared]
            for part in parts.values():
                columns += _scored_cells(part.results[index], part.labels, probabilities)
            file.write(table.lines(columns))


def write_model_predictions(
    model: Pipeline,
    stream: Stream,
    target: files.Location,
    *,
    probabilities: bool = False,
    raw_text: bool = False,
) -> None:
    """Write a line for each row, in constant memory."""
    table = PredictionTable(target, raw_text)
    ids = _id_names(stream.schema, model.input_schema_)
    actual = _actual_readers(model, stream.schema)
    added = _model_columns(model, probabilities)
    header = table.header(["row"], ids, [*actual, *(column.name for column in added)])
    blocks = _predicted_blocks(model, stream, probabilities)
    with files.writing(target) as file:
        rows_done = 0
        for block, predictions in blocks:
            columns = [value_cells(rows_done + 1.0 + np.arange(len(block)))]
            columns += [_texts(block, name) for name in ids]
            columns += [read(block) for read in actual.values()]
            columns += map(_predicted_cells, predictions.T, added)
            file.write(header + table.lines(columns))  # the first rows might have been refused
            header = b""
            rows_done += len(block)
        file.write(header)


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
    return {name: [text or "" for text in _texts(data, name)[rows].tolist()] for name in ids}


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


def _predicted_cells(values: Floats, column: Attribute) -> Strings:
    if column.name.startswith("predicted"):
        return value_cells(values, column.labels)
    return probability_cells(values)


def _scored_cells(result: Result, labels: Sequence[str], probabilities: bool) -> list[Strings]:
    columns = [value_cells(result.predicted, labels)]
    if labels:
        columns.append(probability_cells(result.probability))
    if probabilities:
        columns += map(probability_cells, result.probabilities.T)
    return columns


def _without_class(stream: Stream, trained: Schema, watch: Callable[[Dataset], None]) -> Stream:
    """Hide the class from the model, so that it may hold anything. `watch` sees whole blocks."""
    place = stream.schema.positions.get(trained.class_name)
    kept = stream.schema.all_columns_but([] if place is None else [place])
    schema = stream.schema.only_columns(kept)

    def narrowed(block: Dataset) -> Dataset:
        watch(block)
        return with_values(block, schema, matrix.take_columns(block.values, kept))

    return Stream(schema, map(narrowed, stream))


def _actual_readers(model: Pipeline, given: Schema) -> dict[str, Callable[[Dataset], Strings]]:
    """Give what reads the class or the labels that new rows have, by their names in the output."""
    trained = model.input_schema_
    if isinstance(model.model, EachLabel):
        present = (name for name in trained.predicted_labels if name in given.positions)
        return {f"actual_{name}": functools.partial(_texts, name=name) for name in present}
    has_class = trained.class_name in given.positions
    return {"actual": _actual_reader(model, given)} if has_class else {}


def _actual_reader(model: Pipeline, given: Schema) -> Callable[[Dataset], Strings]:
    """Give what reads a block's class as the model predicts it: in its unit, or with its labels."""
    trained = model.input_schema_
    name = trained.class_name
    if trained.attributes[trained.positions[name]].kind == "nominal":
        return functools.partial(_renamed_labels, _label_names(model), name=name)
    is_changed = model.traits.computes_values or model.labels_
    if not is_changed or given.attributes[given.positions[name]].kind != "numeric":
        return functools.partial(_texts, name=name)

    def transformed(block: Dataset) -> Strings:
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


def _renamed_labels(new_names: dict[str, str], block: Dataset, name: str) -> Strings:
    known = KnownLabels(list(new_names))
    renamed = list(new_names.values())
    texts = _texts(block, name)
    codes, first_rows = texts.codes()
    distinct = texts[first_rows].tolist()
    names = [text if (code := known.code_of(text)) is None else renamed[code] for text in distinct]
    return Strings.of([*names, None])[codes]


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


def _id_names(given: Schema, trained: Schema) -> list[str]:
    """Name the ids of new rows. They need no --id: what was an id in training still is."""
    ids = {schema.names[c] for schema in (given, trained) for c in schema.marked_columns("id")}
    present = (name for name in ids if name in given.positions)
    return sorted(present, key=given.positions.__getitem__)


def _texts(data: Dataset, name: str) -> Strings:
    attribute = data.schema.attributes[data.schema.positions[name]]
    return cell_texts(data, attribute)
