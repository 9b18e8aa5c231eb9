"""Writing CSV."""

import csv
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import IO

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.schema import MARKS, Schema, role_of
from arfftools.data.stream import Stream
from arfftools.formats.csv.formulas import guard
from arfftools.formats.dates import date_format
from arfftools.formats.numbers import format_rows
from arfftools.formats.output import (
    LabelWords,
    Style,
    minding_weights,
    refuse_kind,
    runs_of_kinds,
    write_lines,
)
from arfftools.support.errors import note, quoted


def write_csv(data: Stream, file: IO[bytes], style: Style, delimiter: str = ",") -> None:
    refuse_kind(data.schema, "relational", "CSV")
    for column, attribute in enumerate(data.schema.attributes):
        if role_of(data.schema, column) in MARKS:
            name = quoted(attribute.name)
            note(f"CSV cannot say that {name} is no predictor: give later commands --id for it")
            break
    formatter = _CsvFormatter(data.schema, style, delimiter)
    write_lines(
        minding_weights(data, "CSV"), file, formatter.header(), formatter.lines, is_dense=True
    )


def write_tsv(data: Stream, file: IO[bytes], style: Style) -> None:
    write_csv(data, file, style, "\t")


def csv_bytes(rows: Iterable[Sequence[object]], delimiter: str = ",") -> bytes:
    # Lines end in LF, but the writer is not told: some Pythons would then leave a CR unquoted.
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter).writerows(rows)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines).encode()


class _CsvFormatter:
    def __init__(self, schema: Schema, style: Style, delimiter: str) -> None:
        self._schema, self._style, self._delimiter = schema, style, delimiter.encode()
        # A bare leading space would be skipped when read again.
        self._needs_quotes = re.compile(rf'^ |["\r\n{delimiter}]')
        self._labels = LabelWords(schema, self._cell, b"")
        self._runs = runs_of_kinds(schema)

    def header(self) -> bytes:
        return self._delimiter.join(map(self._cell, self._schema.names)) + b"\n"

    def lines(self, block: Dataset) -> list[bytes]:
        values = matrix.dense(block.values)
        parts: list[Iterable[bytes]] = []
        for kind, run in self._runs:
            if kind == "numeric":
                parts.append(
                    format_rows(values[:, run], self._style.decimals, b"", self._delimiter)
                )
            elif kind == "nominal":
                parts += self._labels.of(values[:, run], run).T.tolist()
            else:
                parts += (self._cells(block, column) for column in range(run.start, run.stop))
        lines = list(map(self._delimiter.join, zip(*parts, strict=True)))
        # A row of empty cells would be skipped as blank when read again.
        width = values.shape[1]
        for row in np.flatnonzero(np.fromiter(map(len, lines), int) < width).tolist():
            lines[row] = self._delimiter.join([b"?"] * width)
        return lines

    def _cells(self, block: Dataset, column: int) -> list[bytes]:
        attribute = self._schema.attributes[column]
        as_text = date_format(attribute.date_format).format if attribute.kind == "date" else str
        cells = block.column(attribute.name)
        return [b"" if cell is None else self._cell(as_text(cell)) for cell in cells]

    def _cell(self, text: str) -> bytes:
        text = text if self._style.raw_text else guard(text)
        if self._needs_quotes.search(text):
            text = '"' + text.replace('"', '""') + '"'
        return text.encode()
