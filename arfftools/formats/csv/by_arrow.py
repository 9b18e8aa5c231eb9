"""Splitting rows and reading plain numbers by Arrow. Only a table that needs it loads it."""

import itertools
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from numpy.typing import NDArray

from arfftools.data.core.matrix import Flags, Floats
from arfftools.formats import arrow
from arfftools.formats.csv.cells import SHORTEST_LONG_CODE, CellParser
from arfftools.formats.csv.dialect import Dialect
from arfftools.formats.csv.numbers import NumberColumns, with_words_read

_MOST_COLUMNS = 8192  # Arrow's cost for each column of each chunk then outweighs its speed
_PLAIN = r"^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_SWAP_POINT_AND_COMMA = bytes.maketrans(b",.", b".,")


def split(text: bytes, dialect: Dialect, span: int, width: int) -> list[arrow.Array] | None:
    """Give the first `width` of the `span` cells in each row, by column.

    None if a row is short, long or blank, or has something in its other cells.
    """
    if span > _MOST_COLUMNS:
        return None
    names = list(map(str, range(span)))
    reading = arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1)
    parsing = arrow_csv.ParseOptions(
        delimiter=dialect.delimiter, quote_char=dialect.quote or False, newlines_in_values=True
    )
    types = arrow_csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()), check_utf8=False
    )
    try:
        table = arrow_csv.read_csv(pa.py_buffer(text), reading, parsing, types)
    except pa.ArrowInvalid:
        return None
    if not len(table):
        return None
    columns: list[arrow.Array] = table.combine_chunks().to_batches()[0].columns
    if b" " in text:
        cells = pc.ascii_ltrim(pa.concat_arrays(columns), " ")
        columns = [cells.slice(c * len(table), len(table)) for c in range(span)]
    is_blank = np.ones(len(table), dtype=bool)
    for column in columns:
        is_blank &= _is_empty(pc.utf8_ltrim_whitespace(column))
        if not is_blank.any():
            return columns[:width] if all(_is_empty(c).all() for c in columns[width:]) else None
    return None


def by_column(rows: list[list[str]], width: int) -> list[arrow.Array]:
    cells = pa.array(list(itertools.chain(*zip(*rows, strict=True))), pa.string())
    return [cells.slice(c * len(rows), len(rows)) for c in range(width)]


def read_texts(columns: list[arrow.Array]) -> tuple[list[str], NDArray[np.int32]]:
    """Give the distinct cells of all the columns, and the index of each cell among them."""
    return arrow.coded(pa.concat_arrays(columns)) if columns else ([], np.empty(0, np.int32))


def read_numbers(
    columns: list[arrow.Array], rows: int, parser: CellParser, forced: Collection[int]
) -> NumberColumns:
    if not columns or not rows:
        return NumberColumns(np.empty((len(columns), rows)), {}, {}, {})
    cells = pa.concat_arrays(columns)
    values, is_plain = _plain_numbers(cells, parser.decimal_comma)
    words, codes = arrow.coded(cells.filter(arrow.from_flags(~is_plain)))
    places = np.divmod(np.flatnonzero(~is_plain), rows)
    return with_words_read(values.reshape(len(columns), rows), words, codes, places, parser, forced)


def points_may_be_thousands(columns: list[arrow.Array], values: Floats) -> tuple[Flags, Flags]:
    """Flag the cells that have a point, and those where it could part thousands, as in 1.200."""
    cells = pa.concat_arrays(columns)
    points = arrow.to_numpy(pc.find_substring(cells, "."), np.int32).reshape(values.shape)
    lengths = np.diff(arrow.string_parts(cells)[0]).reshape(values.shape)
    has_point = (points >= 0) & ~np.isnan(values)
    has_three_decimals = lengths - points == len(".200")
    sizes = np.abs(values)
    return has_point, has_three_decimals & (sizes >= 1) & (sizes < 1000)


def _is_empty(column: arrow.Array) -> np.ndarray:
    return np.asarray(np.diff(arrow.string_parts(column)[0]) == 0)


def _plain_numbers(cells: arrow.Array, decimal_comma: bool) -> tuple[Floats, Flags]:
    """Read the cells that are plain numbers, and flag them."""
    bounds, text = arrow.string_parts(cells)
    if not len(text):
        return np.full(len(cells), np.nan), np.zeros(len(cells), dtype=bool)
    if decimal_comma:
        swapped = pa.py_buffer(text.tobytes().translate(_SWAP_POINT_AND_COMMA))
        cells = pa.Array.from_buffers(
            pa.string(), len(cells), [None, pa.py_buffer(bounds), swapped]
        )
    # Arrow's cast takes all or nothing, so first the cells that end in no digit are set aside.
    ends = bounds[1:]
    is_plain = (text.take(ends - 1) - np.uint8(ord("0")) < 10) & (ends > bounds[:-1])
    try:
        values = _cast(cells, is_plain)
    except pa.ArrowInvalid:
        matches = pc.match_substring_regex(cells, _PLAIN).cast(pa.uint8())
        is_plain = arrow.to_numpy(matches, np.uint8).astype(bool)
        values = _cast(cells, is_plain)
    # What may be a code, such as 007, is for `CellParser` to judge.
    whole = np.flatnonzero(values == np.floor(values))
    starts = bounds[whole]
    has_zero = (text[starts] == ord("0")) & (ends[whole] > starts + 1)
    has_zero &= text.take(starts + 1, mode="clip") >= ord("0")
    is_plain[whole[has_zero | (np.abs(values[whole]) >= SHORTEST_LONG_CODE)]] = False
    return values, is_plain


def _cast(cells: arrow.Array, chosen: Flags) -> Floats:
    if chosen.all():
        return arrow.to_numpy(cells.cast(pa.float64()), np.float64).copy()
    values = np.full(len(cells), np.nan)
    numbers = cells.filter(arrow.from_flags(chosen)).cast(pa.float64())
    values[chosen] = arrow.to_numpy(numbers, np.float64)
    return values
