"""Writing data as Weka does: six decimals, no exponents, no comments."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.data.core.schema import DEFAULT_DATE_FORMAT, Attribute, Schema
from arfftools.data.core.stream import Stream
from arfftools.data.core.texts import format_as_java, format_as_weka
from arfftools.formats import files
from arfftools.formats.arff.tokens import quote
from arfftools.formats.arff.writer import ArffFormatter, header_text
from arfftools.formats.dates import date_format
from arfftools.formats.numbers import check_decimals
from arfftools.formats.output import Style, joined_lines, write_rows

DECIMALS = 6
# The library writes smaller and larger numbers with an exponent.
_SMALLEST_PLAIN = 1e-5
_LARGEST_PLAIN = 1e15
_MOST_SCALED = 1e15  # rounding in bulk is exact for up to 15 digits


def arff_header(schema: Schema) -> str:
    text = header_text(Schema(schema.relation, schema.attributes, schema.class_index))
    pattern = quote(DEFAULT_DATE_FORMAT)
    return re.sub(r"(?m)^@attribute .* date$", lambda match: f"{match[0]} {pattern}", text)


def write_arff(data: Stream, target: str, decimals: int = DECIMALS, gap: str = "\n") -> None:
    """Write ARFF. `gap` follows the @data line."""
    _write(data, target, arff_header(data.schema) + gap, _row_writer(data.schema, decimals))


def write_csv(
    data: Stream,
    target: str,
    decimals: int = DECIMALS,
    delimiter: str = ",",
    missing: str = "?",
    names: Iterable[str] | None = None,
) -> None:
    """Write ARFF's rows under a line of `names`, if there are any."""

    def lines(block: Dataset) -> bytes:
        return joined_lines(
            delimiter.join(missing if cell == "?" else cell for cell in row).encode()
            for row in cell_texts(block, decimals)
        )

    is_plain = (delimiter, missing) == (",", "?")
    top = "" if names is None else delimiter.join(names) + "\n"
    _write(data.to_dense(), target, top, _row_writer(data.schema, decimals) if is_plain else lines)


def write_libsvm(data: Stream, target: str, class_index: int) -> None:
    def lines(block: Dataset) -> bytes:
        rows = []
        for row in matrix.dense(block.values):
            pairs = (
                f" {column + 1}:{format_as_java(row[column].item())}"
                for column in np.flatnonzero(row).tolist()
                if column != class_index
            )
            rows.append((format_as_java(row[class_index].item()) + "".join(pairs)).encode())
        return joined_lines(rows)

    _write(data.to_dense(), target, "", lines)


def cell_texts(data: Dataset, decimals: int = DECIMALS) -> list[list[str]]:
    """Format each row's values as they stand in a dense line of ARFF."""
    attributes = data.schema.attributes
    return [
        [_cell(attribute, cell, decimals) for attribute, cell in zip(attributes, row, strict=True)]
        for row in data.to_rows()
    ]


def row_text(row: Dataset, decimals: int = DECIMALS) -> str:
    """Format the line of ARFF for a Dataset of one row, without its weight."""
    if not row.is_sparse:
        return ",".join(cell_texts(row, decimals)[0])
    values = matrix.dense(row.values)[0]
    text_columns = [row.schema.positions[name] for name in row.objects]
    pairs = []
    for column in sorted({*np.flatnonzero(values).tolist(), *text_columns}):
        attribute = row.schema.attributes[column]
        pairs.append(f"{column} {_cell(attribute, row.column(attribute.name)[0], decimals)}")
    return "{" + ",".join(pairs) + "}"


def print_text(text: str, target: str = files.STANDARD) -> None:
    """Write the text as it is, in UTF-8."""
    with files.writing(target) as file:
        file.write(text.encode(errors="backslashreplace"))


def _write(data: Stream, target: str, top: str, lines: Callable[[Dataset], bytes]) -> None:
    with files.writing(target) as file:
        write_rows(data, file, top.encode(), lines)


def _row_writer(schema: Schema, decimals: int) -> Callable[[Dataset], bytes]:
    """Make the formatter of blocks. The library does the bulk, and its odd numbers are redone."""
    check_decimals(decimals)
    formatter = ArffFormatter(schema, Style())
    is_number = np.array([attribute.kind == "numeric" for attribute in schema.attributes])

    def text_of(block: Dataset) -> bytes:
        rounded, is_odd = _rounded(matrix.stored(block.values), decimals, block.is_sparse)
        values = matrix.with_stored(block.values, rounded)
        text = formatter.text(replace(block, values=values, weights=np.ones(len(block))))
        is_odd &= matrix.per_stored(values, is_number)
        has_odd = matrix.with_stored(values, is_odd).sum(axis=1) > 0

        def redone(row: int, line: bytes) -> bytes:
            if has_odd[row]:
                cells = line.split(b",")
                if block.is_sparse or len(cells) != len(is_number):  # or a label holds a comma
                    line = row_text(block.take([row]), decimals).encode()
                else:
                    for column in np.flatnonzero(is_odd[row]).tolist():
                        cells[column] = format_as_weka(block.values[row, column], decimals).encode()
                    line = b",".join(cells)
            if block.weights[row] != 1:
                line += f",{{{format_as_weka(block.weights[row], decimals)}}}".encode()
            return line

        return _with_lines_changed(text, np.flatnonzero(has_odd | (block.weights != 1)), redone)

    return text_of


def _with_lines_changed(
    text: memoryview, rows: Indices, change: Callable[[int, bytes], bytes]
) -> bytes:
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    starts = np.append(0, ends + 1)
    parts: list[bytes | memoryview] = []
    done = 0
    for row, start, end in np.column_stack([rows, starts[rows], ends[rows]]).tolist():
        parts += [text[done:start], change(row, text[start:end].tobytes())]
        done = end
    return b"".join([*parts, text[done:]])


def _rounded(values: Floats, decimals: int, is_sparse: bool) -> tuple[Floats, Flags]:
    """Round as Weka does, and mark what the library would omit or give an exponent."""
    scale = 10.0**decimals
    with np.errstate(over="ignore", invalid="ignore"):
        work = values * scale
        rounded = np.rint(work)
        work -= rounded
        is_half = np.abs(work, out=work) == 0.5
    if len(halves := np.flatnonzero(is_half)):
        np.put(rounded, halves, _rounded_halves(values.take(halves), scale))
    size = np.abs(rounded, out=work)
    is_odd = (size < _SMALLEST_PLAIN * scale) & ((values if is_sparse else rounded) != 0)
    rounded /= scale
    if (is_large := size >= _MOST_SCALED).any():
        rounded[is_large] = values[is_large]
        is_long = is_large & (values != np.rint(values))
        rounded[is_long] = [
            float(format_as_weka(value, decimals)) for value in values[is_long].tolist()
        ]
        is_odd |= np.abs(values) > _LARGEST_PLAIN
    return rounded, is_odd


def _rounded_halves(values: Floats, scale: float) -> Floats:
    """Round products that came out as a half by their exact values, which Dekker's method gives."""
    sizes = np.abs(values)
    high, low = _split(sizes)
    scale_high, scale_low = _split(np.array(scale))
    product = sizes * scale
    error = high * scale_high - product + high * scale_low + low * scale_high + low * scale_low
    return np.asarray(np.copysign(np.floor(product) + (error >= 0), values))


def _split(values: Floats) -> tuple[Floats, Floats]:
    """Split into two terms of 26 bits each, so that their products are exact."""
    spread = values * (2.0**27 + 1)
    high = spread - (spread - values)
    return high, values - high


def _cell(attribute: Attribute, cell: str | float | Dataset | None, decimals: int) -> str:
    if cell is None:
        return "?"
    if isinstance(cell, Dataset):
        return quote("\n".join(",".join(row) for row in cell_texts(cell, decimals)))
    if isinstance(cell, str):
        return quote(cell)
    if attribute.kind == "date":
        return quote(date_format(attribute.date_format).format(cell))
    return format_as_weka(cell, decimals)
