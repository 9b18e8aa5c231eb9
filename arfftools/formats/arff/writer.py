"""Writing ARFF that reads back exactly, here and in Weka."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.marks import mark_comments
from arfftools.data.matrix import Matrix
from arfftools.data.schema import DEFAULT_DATE_FORMAT, Attribute, Schema, columns_of
from arfftools.data.stream import Stream
from arfftools.formats.arff.tokens import quote
from arfftools.formats.dates import date_format
from arfftools.formats.numbers import format_each, format_rows
from arfftools.formats.output import LabelWords, Style, runs_of_kinds, write_lines
from arfftools.support.errors import DataError, quoted

_MISSING = b"?"


def write_arff(data: Stream, file: IO[bytes], style: Style) -> None:
    write_lines(
        data,
        file,
        header_text(data.schema).encode(),
        _ArffFormatter(data.schema, style.decimals).lines,
    )


def header_text(schema: Schema) -> str:
    texts = [*schema.comments, *mark_comments(schema)]
    comments = [f"%{line}" for text in texts for line in re.split(r"\r\n?|\n", text)]
    relation = f"@relation {quote(schema.relation)}"
    return "\n".join([*comments, relation, "", *_declarations(schema.attributes), "", "@data", ""])


def _declarations(attributes: Iterable[Attribute]) -> Iterator[str]:
    for attribute in attributes:
        name = quote(attribute.name)
        kind: str = attribute.kind
        if kind == "nominal":
            kind = "{" + ",".join(map(quote, attribute.labels)) + "}"
        elif kind == "date" and attribute.date_format != DEFAULT_DATE_FORMAT:
            kind = f"date {quote(attribute.date_format)}"
        weight = "" if attribute.weight == 1 else f" {{{float(attribute.weight)!r}}}"
        yield f"@attribute {name} {kind}{weight}"
        if attribute.kind == "relational":
            yield from _declarations(attribute.attributes)
            yield f"@end {name}"


class _ArffFormatter:
    def __init__(self, schema: Schema, decimals: int | None) -> None:
        self._schema = schema
        self._decimals = decimals
        self._nested: dict[str, _ArffFormatter] = {}
        self._labels = LabelWords(schema, lambda label: quote(label).encode(), _MISSING)
        self._others = columns_of(schema, "string", "date", "relational").tolist()
        self._runs = runs_of_kinds(schema)

    def lines(self, block: Dataset) -> list[bytes]:
        lines = self._sparse_lines(block) if block.is_sparse else self._dense_lines(block)
        weighted = np.flatnonzero(block.weights != 1)
        for row, weight in zip(weighted, format_each(block.weights[weighted]), strict=True):
            lines[row] += b",{%b}" % weight
        return lines

    def _dense_lines(self, block: Dataset) -> list[bytes]:
        parts: list[Iterable[bytes]] = []
        for kind, run in self._runs:
            if kind == "numeric":
                parts.append(format_rows(block.values[:, run], self._decimals))
            elif kind == "nominal":
                parts += self._labels.of(block.values[:, run], run).T.tolist()
            else:
                parts += (self._cells(block, column) for column in range(run.start, run.stop))
        return list(map(b",".join, zip(*parts, strict=True)))

    def _sparse_lines(self, block: Dataset) -> list[bytes]:
        values: Matrix = block.values.copy()
        if self._others:  # always written out: an omitted string would become another row's
            marks = np.ones((len(block), len(self._others)))
            values = matrix.replace_columns(values, self._others, marks)
        values.sum_duplicates()
        values.eliminate_zeros()
        columns = values.indices
        words = matrix.objects(format_each(values.data, self._decimals))
        nominal = self._labels.is_nominal[columns]
        words[nominal] = self._labels.of(values.data[nominal], columns[nominal])
        for column in self._others:
            words[columns == column] = matrix.objects(self._cells(block, column))
        pairs = list(map(b" ".join, zip(format_each(columns), words.tolist(), strict=True)))
        ends = values.indptr.tolist()
        return [b"{%b}" % b",".join(pairs[start:end]) for start, end in itertools.pairwise(ends)]

    def _cells(self, block: Dataset, column: int) -> list[bytes]:
        attribute = self._schema.attributes[column]
        cells = block.column(attribute.name)
        try:
            return [
                _MISSING if cell is None else quote(self._text(attribute, cell)).encode()
                for cell in cells
            ]
        except DataError as error:
            raise DataError(f"attribute {quoted(attribute.name)}: {error.cause}") from None

    def _text(self, attribute: Attribute, cell: str | float | Dataset) -> str:
        if isinstance(cell, Dataset):
            if attribute.name not in self._nested:
                self._nested[attribute.name] = _ArffFormatter(cell.schema, self._decimals)
            return b"\n".join(self._nested[attribute.name].lines(cell)).decode()
        return cell if isinstance(cell, str) else date_format(attribute.date_format).format(cell)
