"""Writing CSV."""

import csv
import functools
import re
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream
from arfftools.data.core.strings import Strings
from arfftools.formats.csv.cells import guard
from arfftools.formats.csv.dialect import opens_single_quote
from arfftools.formats.output import (
    Style,
    refuse_relational,
    without_weights,
    write_rows,
)
from arfftools.formats.quoting import WIDE_SPACE_STARTS, Quoting
from arfftools.formats.row_formatter import RowFormatter
from arfftools.support.errors import note, quoted

# What may begin a formula or a single quote.
_SPECIAL_STARTS = bytes(range(ord(" ") + 1)) + b"'=+-@" + WIDE_SPACE_STARTS


def _note_lost_roles(schema: Schema) -> None:
    ids = [schema.names[column] for column in schema.marked_columns("id")]
    labels = [schema.names[column] for column in schema.marked_columns("label")]
    if schema.predicted_labels:
        note("CSV cannot say which columns are the labels: list them in later commands' --class")
    elif ids or labels:
        name = quoted([*ids, *labels][0])
        note(f"CSV cannot say that {name} is no predictor: give later commands --id for it")


def write_csv(data: Stream, file: IO[bytes], style: Style, delimiter: str = ",") -> None:
    refuse_relational(data.schema, "CSV")
    _note_lost_roles(data.schema)
    quoting = _quoting(delimiter, style.raw_text)
    header = (delimiter.join(map(quoting.quote, data.schema.names)) + "\n").encode()
    formatter = RowFormatter(data.schema, style.decimals, quoting, delimiter)
    text_of = functools.partial(formatter.dense_text, with_weights=False)
    write_rows(without_weights(data, "CSV"), file, header, text_of, is_dense=True)


def write_tsv(data: Stream, file: IO[bytes], style: Style) -> None:
    write_csv(data, file, style, "\t")


def column_bytes(columns: Sequence[Strings], delimiter: str, raw_text: bool) -> bytes:
    """Write the lines of these columns of text."""
    cells = {str(place): column for place, column in enumerate(columns)}
    schema = Schema("", tuple(Attribute(name, "string") for name in cells))
    markers = np.column_stack([column.markers() for column in columns])
    rows = Dataset(schema, markers, np.ones(len(markers)), cells)
    formatter = RowFormatter(schema, None, _quoting(delimiter, raw_text), delimiter)
    return bytes(formatter.dense_text(rows, with_weights=False))


def _quoting(delimiter: str, raw_text: bool) -> Quoting:
    # A bare leading space would be skipped when read again.
    needs_quotes = re.compile(rf'^ |["\r\n{delimiter}]')

    def quote(text: str) -> str:
        text = text if raw_text else guard(text)
        if needs_quotes.search(text) or opens_single_quote(text):
            return '"' + text.replace('"', '""') + '"'
        return text

    return Quoting(quote, marks_missing=False, special_starts=_SPECIAL_STARTS)


def table_bytes(rows: Iterable[Sequence[Any]]) -> bytes:
    """Write CSV in which no name can run as a formula."""
    guarded = ([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Lines end in LF, but the writer is not told: some Pythons would then leave a CR unquoted.
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(guarded)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines).encode()
