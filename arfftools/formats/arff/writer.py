"""Writing ARFF that reads back exactly, here and in Weka."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.marks import mark_comments
from arfftools.data.matrix import Floats, Matrix, Objects
from arfftools.data.schema import DEFAULT_DATE_FORMAT, Attribute, Schema, columns_of
from arfftools.data.stream import Stream, first_block
from arfftools.formats.arff.tokens import FAILURE_MARK, quote
from arfftools.formats.dates import date_format
from arfftools.formats.numbers import spell_each, spell_rows
from arfftools.support import progress
from arfftools.support.errors import DataError, quoted

_CELLS_AT_ONCE = 2**16  # their text stays in the cache
_MISSING = b"?"


def write_arff(data: Stream, file: IO[bytes], decimals: int | None) -> None:
    first_block(data)  # so that a fault in the first block leaves no output at all
    speller = _RowSpeller(data.schema, decimals)
    try:
        file.write(_header(data.schema).encode())
        for block in data:
            width = math.ceil(matrix.stored(block.values).size / max(1, len(block)))
            with progress.track("writing", len(block)) as advance:
                for rows in matrix.row_slices(len(block), width, _CELLS_AT_ONCE):
                    file.write(b"\n".join([*speller.lines(block.take(rows)), b""]))
                    advance(rows.stop - rows.start)
    except BaseException:
        # What went down a pipe cannot be taken back, so the next stage must be made to fail.
        with suppress(OSError):
            file.write(b"\n" + FAILURE_MARK + b"\n")
        raise


def _header(schema: Schema) -> str:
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


class _RowSpeller:
    def __init__(self, schema: Schema, decimals: int | None) -> None:
        self._schema = schema
        self._decimals = decimals
        self._nested: dict[str, _RowSpeller] = {}
        attributes = schema.attributes
        # One table holds every nominal column's labels, each set led by the missing mark.
        words: list[bytes] = []
        starts: dict[tuple[str, ...], int] = {}
        self._label_starts = np.zeros(len(attributes), dtype=np.intp)
        self._label_counts = np.zeros(len(attributes), dtype=np.intp)
        for column in columns_of(schema, "nominal"):
            labels = attributes[column].labels
            if labels not in starts:
                starts[labels] = len(words) + 1
                words += [_MISSING, *(quote(label).encode() for label in labels)]
            self._label_starts[column], self._label_counts[column] = starts[labels], len(labels)
        self._words = matrix.objects(words)
        self._is_nominal = self._label_starts > 0
        self._others = columns_of(schema, "string", "date", "relational").tolist()
        self._runs: list[tuple[str, slice]] = []
        start = 0
        for kind, run in itertools.groupby(attribute.kind for attribute in attributes):
            self._runs.append((kind, slice(start, start := start + len(list(run)))))

    def lines(self, block: Dataset) -> list[bytes]:
        lines = self._sparse_lines(block) if block.is_sparse else self._dense_lines(block)
        weighted = np.flatnonzero(block.weights != 1)
        for row, weight in zip(weighted, spell_each(block.weights[weighted]), strict=True):
            lines[row] += b",{%b}" % weight
        return lines

    def _dense_lines(self, block: Dataset) -> list[bytes]:
        parts: list[Iterable[bytes]] = []
        for kind, run in self._runs:
            if kind == "numeric":
                parts.append(spell_rows(block.values[:, run], self._decimals))
            elif kind == "nominal":
                parts += self._labels(block.values[:, run], run).T.tolist()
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
        words = matrix.objects(spell_each(values.data, self._decimals))
        nominal = self._is_nominal[columns]
        words[nominal] = self._labels(values.data[nominal], columns[nominal])
        for column in self._others:
            words[columns == column] = matrix.objects(self._cells(block, column))
        pairs = list(map(b" ".join, zip(spell_each(columns), words.tolist(), strict=True)))
        ends = values.indptr.tolist()
        return [b"{%b}" % b",".join(pairs[start:end]) for start, end in itertools.pairwise(ends)]

    def _labels(self, codes: Floats, columns: slice | matrix.Indices) -> Objects:
        if ((codes < 0) | (codes >= self._label_counts[columns]) | (codes > np.floor(codes))).any():
            raise DataError("a nominal column holds a number that is not the index of a label")
        offsets = np.where(np.isnan(codes), -1, codes).astype(np.intp)
        return np.asarray(self._words[self._label_starts[columns] + offsets])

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
                self._nested[attribute.name] = _RowSpeller(cell.schema, self._decimals)
            return b"\n".join(self._nested[attribute.name].lines(cell)).decode()
        return cell if isinstance(cell, str) else date_format(attribute.date_format).format(cell)
