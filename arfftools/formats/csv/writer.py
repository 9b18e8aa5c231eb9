"""Writing CSV."""

import csv
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream
from arfftools.data.provenance.codec import MARKS
from arfftools.formats.csv.cells import guard
from arfftools.formats.csv.dialect import opens_single_quote
from arfftools.formats.output import (
    RowFormatter,
    Style,
    refuse_relational,
    without_weights,
    write_lines,
)
from arfftools.support.errors import note, quoted


def write_csv(data: Stream, file: IO[bytes], style: Style, delimiter: str = ",") -> None:
    refuse_relational(data.schema, "CSV")
    for column, attribute in enumerate(data.schema.attributes):
        if data.schema.role(column) in MARKS:
            name = quoted(attribute.name)
            note(f"CSV cannot say that {name} is no predictor: give later commands --id for it")
            break
    rows = _CsvFormatter(data.schema, style, delimiter)
    write_lines(without_weights(data, "CSV"), file, rows.header, rows.lines, is_dense=True)


def write_tsv(data: Stream, file: IO[bytes], style: Style) -> None:
    write_csv(data, file, style, "\t")


def csv_bytes(rows: Iterable[Sequence[object]], delimiter: str = ",") -> bytes:
    # Lines end in LF, but the writer is not told: some Pythons would then leave a CR unquoted.
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter).writerows(rows)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines).encode()


class _CsvFormatter(RowFormatter):
    def __init__(self, schema: Schema, style: Style, delimiter: str) -> None:
        # A bare leading space would be skipped when read again.
        needs_quotes = re.compile(rf'^ |["\r\n{delimiter}]')

        def quote(text: str) -> str:
            text = text if style.raw_text else guard(text)
            if needs_quotes.search(text) or opens_single_quote(text):
                return '"' + text.replace('"', '""') + '"'
            return text

        super().__init__(schema, style, quote, b"", delimiter.encode())
        self.header = (delimiter.join(map(quote, schema.names)) + "\n").encode()

    def lines(self, block: Dataset) -> list[bytes]:
        lines = super().lines(block)
        width = len(self._schema.attributes)
        # A row of empty cells would be skipped as blank when read again.
        for row in np.flatnonzero(np.fromiter(map(len, lines), int) < width).tolist():
            lines[row] = self._comma.join([b"?"] * width)
        return lines


def table_bytes(rows: Iterable[Sequence[Any]]) -> bytes:
    """Write CSV in which no name can run as a formula."""
    return csv_bytes([guard(c) if isinstance(c, str) else c for c in row] for row in rows)
