"""Each row's prediction, as Weka lists it."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Floats
from arfftools.data.core.texts import format_aligned, format_as_weka
from arfftools.formats.arff.tokens import quote
from arfftools.weka.files.writing import cell_texts
from arfftools.weka.table.ranges import (
    class_labels,
    positions,
)
from arfftools.weka.table.scheme import (
    Routine,
    Scheme,
)


class _Line(NamedTuple):
    number: int
    # The actual and the predicted value, the error, and for labels the probabilities.
    cells: Sequence[str | float]
    attribute_values: Sequence[str]  # those that -p asks for


def predictions_text(output: Scheme, data: Dataset, outputs: Floats, numbers: Iterable[int]) -> str:
    """List the predictions in this format. `numbers` are what the rows are listed as."""
    if output.row.routine is Routine.NO_OUTPUT:
        return ""
    schema = data.schema
    labels = class_labels(schema)
    listed = positions(output["-p"], len(schema.attributes)) if lists_attributes(output) else []
    columns = sorted(set(listed) - {schema.class_index})
    attribute_values: list[list[str]] = [[]] * len(data)
    if columns:
        shown = matrix.take_columns(data.values, columns)
        attribute_values = cell_texts(with_values(data, schema.only_columns(columns), shown))
    to_cells = partial(_label_cells, output, labels) if labels else _number_cells
    cells = map(to_cells, class_values(data).tolist(), outputs.tolist())
    lines = itertools.starmap(_Line, zip(numbers, cells, attribute_values, strict=True))
    to_texts = _csv_lines if output.row.routine is Routine.CSV else _plain_lines
    names = [schema.names[column] for column in columns]
    return "".join(text + "\n" for text in to_texts(output, labels, names, lines))


def lists_attributes(output: Scheme) -> bool:
    return output["-p"] not in ("", "0")


def _label_cells(
    output: Scheme, labels: Sequence[str], actual: float, probabilities: list[float]
) -> Sequence[str | float]:
    truth = "1:?" if math.isnan(actual) else f"{int(actual) + 1}:{quote(labels[int(actual)])}"
    if not max(probabilities):
        return [truth, "?", "", "?"]
    best = probabilities.index(max(probabilities))
    if output["-distribution"]:
        texts = [format_as_weka(each, output["-decimals"]) for each in probabilities]
        texts[best] = "*" + texts[best]
    else:
        texts = [format_as_weka(probabilities[best], output["-decimals"])]
    is_wrong = actual != best and not math.isnan(actual)
    return [truth, f"{best + 1}:{labels[best]}", "+" if is_wrong else "", *texts]


def _number_cells(actual: float, outputs: list[float]) -> Sequence[str | float]:
    predicted = outputs[0] or math.nan  # Weka takes a prediction of exactly 0 for none
    return [actual, predicted, predicted - actual]


def _cell_text(cell: str | float, format_number: Callable[[float], str]) -> str:
    if isinstance(cell, str):
        return cell
    return "?" if math.isnan(cell) else format_number(cell)


def _probability_heading(output: Scheme) -> str:
    return "distribution" if output["-distribution"] else "prediction"


def _plain_lines(
    output: Scheme, labels: Sequence[str], names: list[str], lines: Iterable[_Line]
) -> Iterator[str]:
    width = output["-decimals"] + 7

    def format_number(value: float) -> str:
        return format_aligned(value, width, output["-decimals"])

    heading = "    inst#     actual  predicted "
    heading += f"error {_probability_heading(output)}" if labels else "     error"
    yield f"{heading} ({','.join(names)})" if lists_attributes(output) else heading
    for line in lines:
        texts = [_cell_text(cell, format_number) for cell in line.cells]
        if labels:
            actual, predicted, error, *probabilities = texts
            middle = f"{actual:>{width}} {predicted:>{width}} {error:^5} {','.join(probabilities)}"
        else:
            middle = " ".join(text.rjust(width) for text in texts)
        ending = f"({','.join(line.attribute_values)})" if line.attribute_values else ""
        yield f"{line.number:9} {middle} {ending}"


def _csv_lines(
    output: Scheme, labels: Sequence[str], names: list[str], lines: Iterable[_Line]
) -> Iterator[str]:
    delimiter = "\t" if output["-use-tab"] else ","

    def format_number(value: float) -> str:
        return format_as_weka(value, output["-decimals"])

    headings = ["inst#", "actual", "predicted", "error"]
    if labels:
        headings.append(_probability_heading(output))
    if output["-distribution"]:
        headings += ["" for _ in labels[1:]]
    yield delimiter.join([*headings, *names])
    for line in lines:
        texts = [_cell_text(cell, format_number) for cell in line.cells]
        yield delimiter.join([str(line.number), *texts, *line.attribute_values])
