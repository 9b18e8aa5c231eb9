"""Rows with several labels, such as ``1,4 2:0.5``. Each label becomes a column of 0 and 1."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute, Schema
from arfftools.formats.lines import whole_lines
from arfftools.support.errors import DataError

_OPENING = re.compile(rb"(?m)^[ \t]*(?:(\d{1,9}(?:,\d{1,9})*)(?=\s|\Z)|(?=\d+:))")
_NAME = re.compile(r"y(\d{1,9})")
_ABSENT_AND_PRESENT = ("0", "1")


class SeveralLabelsError(DataError):
    """A row opens with a list of labels, or with none, where one class was expected."""


class LabelSets:
    """Numbers each set of labels that rows open with, so that it can be read as a class is."""

    def __init__(self) -> None:
        self._codes: dict[bytes, int] = {}

    def coded(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Put its set's number in place of each row's labels."""
        return (_OPENING.sub(self._code, text) for text in whole_lines(chunks) if text)

    def attributes(self, like: Schema | None) -> list[Attribute]:
        """Give a column for each label that occurs; for new rows, those of training."""
        if like is not None:
            return [like.attributes[column] for column in like.marked_columns("label")]
        numbers = sorted({number for text in self._codes for number in _numbers(text)})
        return [Attribute(f"y{n}", "nominal", _ABSENT_AND_PRESENT, mark="label") for n in numbers]

    def indicators(self, attributes: list[Attribute]) -> matrix.Matrix:
        """Give a row of 0 and 1 for each set."""
        columns = {number: place for place, number in enumerate(_label_numbers(attributes))}
        cells = [
            (code, columns[number])
            for text, code in self._codes.items()
            for number in _numbers(text) & columns.keys()
        ]
        places = tuple(np.array(cells, dtype=np.intp).reshape(-1, 2).T)
        return matrix.sparse((np.ones(len(cells)), places), (len(self._codes), len(attributes)))

    def _code(self, opening: re.Match[bytes]) -> bytes:
        return b"%d " % self._codes.setdefault(opening[1] or b"", len(self._codes))


def are_indicators(schema: Schema) -> bool:
    """Tell whether the data has several labels, each of them 0 or 1."""
    labels = [schema.attributes[column] for column in schema.marked_columns("label")]
    return len(labels) > 1 and all(label.labels == _ABSENT_AND_PRESENT for label in labels)


def label_lists(block: Dataset) -> list[bytes]:
    """Write each row's labels, with commas between."""
    columns = block.schema.marked_columns("label")
    numbers = np.array(_label_numbers([block.schema.attributes[column] for column in columns]))
    indicators = matrix.dense(matrix.take_columns(block.values, columns))
    if np.isnan(indicators).any():
        advice = "see `arfftools rows --complete`"
        raise DataError("libsvm cannot hold a missing label", advice=advice)
    return [",".join(map(str, numbers[row == 1])).encode() for row in indicators]


def _label_numbers(attributes: list[Attribute]) -> list[int]:
    """Give each label the number in its name, y4; if any has another name, its place from 0."""
    names = [_NAME.fullmatch(attribute.name) for attribute in attributes]
    return [int(name[1]) for name in names if name] if all(names) else list(range(len(names)))


def _numbers(text: bytes) -> set[int]:
    return {int(number) for number in text.split(b",") if number}
