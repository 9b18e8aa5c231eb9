"""Finding the row of the right table that goes with each row of the left."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.matrix import Flags, Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.selection import selection_text
from arfftools.data.core.stream import Stream
from arfftools.data.core.strings import StringIndex, Strings
from arfftools.data.core.texts import format_exactly, parse_number
from arfftools.data.matching.alignment import MismatchError
from arfftools.filters.ids import EXACT_WHOLE_NUMBERS, parse_each, parse_moment
from arfftools.formats.dates import date_format
from arfftools.formats.output import cell_texts
from arfftools.support.errors import DataError, counted, nearest, quoted, shell_line

_HOLDS = {"numeric": "numbers", "date": "dates", "nominal": "text", "string": "text"}


class Lookup:
    """A table's rows by their key. Labels and strings match by text; a missing key matches none."""

    def __init__(self, table: Dataset, keys: Sequence[str]) -> None:
        _require_joinable(table, keys)
        self._schema = schema = table.schema
        self._keys = keys
        # A text's first row in the table stands for it, so that all keys are numbers.
        self._texts = {
            name: cell_texts(table, self._key_attribute(name))
            for name in keys
            if _HOLDS[self._key_attribute(name).kind] == "text"
        }
        self._text_indexes = {name: StringIndex(texts) for name, texts in self._texts.items()}
        self._parsed_codes: dict[Attribute, dict[float, int]] = {}
        self._is_one_text = len(keys) == len(self._texts) == 1
        if self._is_one_text:
            self._index = self._text_indexes[keys[0]]
        else:
            self._index = StringIndex(self._keys_of(table))
        codes = self._index.codes
        known = np.flatnonzero(codes >= 0)
        if len(repeats := known[self._index.first_rows[codes[known]] != known]):
            first = int(self._index.first_rows[codes[repeats[0]]])
            second = int(repeats[0])
            raise DataError(
                f"the key {self.key_text(table, first)} is in rows {first + 1:,} and "
                f"{second + 1:,}, so a match is ambiguous",
                advice="name more attributes with --on, or drop equal rows with `arfftools rows "
                "--distinct`",
            )
        self.first_key = self.key_text(table, 0) if len(table) else "is none"
        columns = [column for column, name in enumerate(schema.names) if name not in keys]
        added = with_values(table, schema.only_columns(columns), table.values[:, columns])
        self.added = added.schema.attributes
        # The last row, of missing values, is for the keys that have no match.
        self._table = Dataset.concatenate(
            [added, Dataset.from_rows(added.schema, [[None] * len(columns)])]
        )

    def rows_for(self, block: Dataset) -> tuple[Dataset, Flags]:
        """Give the added columns for these rows, and which of them have no match."""
        if self._is_one_text:
            rows = np.nan_to_num(self._key_part(block, self._keys[0]), nan=-1).astype(np.intp)
        else:
            rows = self._index.rows_of(self._keys_of(block))
        return self._table.take(rows), rows < 0

    def require_same_kind(self, left: Attribute) -> None:
        """Refuse a left key that cannot be compared with the table's. An id's text suits any."""
        right = self._key_attribute(left.name)
        left_holds = _HOLDS.get(left.kind, "tables")
        right_holds = _HOLDS[right.kind]
        if left_holds == right_holds:
            return
        if "id" in (left.mark, right.mark) and "text" in (left_holds, right_holds):
            return
        advice = shell_line(["--id", selection_text([left.name])])
        raise MismatchError(
            f"the key {quoted(left.name)} holds {left_holds} here, but {right_holds} in "
            f"{self._schema.relation}",
            advice=f"{advice} makes it an id, which matches either",
        )

    def key_text(self, block: Dataset, row: int) -> str:
        """Format one row's key, for a message."""
        one_row = block.take([row])
        parts = []
        for name in self._keys:
            attribute = block.schema.attributes[block.schema.positions[name]]
            (cell,) = one_row.column(name)
            if cell is None:
                text = "?"
            elif attribute.kind == "numeric":
                text = format_exactly(cell)
            elif attribute.kind == "date":
                text = quoted(date_format(attribute.date_format).format(cell))
            else:
                text = quoted(cell)
            parts.append(f"{name}={text}")
        return ", ".join(parts)

    def _key_attribute(self, name: str) -> Attribute:
        return self._schema.attributes[self._schema.positions[name]]

    def _keys_of(self, block: Dataset) -> Strings:
        """Give each row's key as the bytes of its parts. It is missing if any part is."""
        parts = np.column_stack([self._key_part(block, name) for name in self._keys])
        parts += 0.0  # -0 becomes 0
        return Strings.from_records(parts).with_missing(np.isnan(parts.max(axis=1)))

    def _key_part(self, block: Dataset, name: str) -> Floats:
        """Give one column of the key as the table has it: numbers, dates, or codes for texts."""
        column = block.schema.positions[name]
        given = block.schema.attributes[column]
        is_text = _HOLDS[given.kind] == "text"
        if not is_text:
            numbers = matrix.column(block.values, column)
            if name not in self._texts:
                return numbers
            codes = self._codes_by_value(given)
            return np.array([codes.get(number, np.nan) for number in numbers.tolist()], float)
        texts = cell_texts(block, given)
        if name not in self._texts:
            return parse_each(texts, _parser(self._key_attribute(name)))
        rows = self._text_indexes[name].rows_of(texts)
        return np.where(rows < 0, np.nan, rows)

    def _codes_by_value(self, left: Attribute) -> dict[Any, int]:
        """Give the codes of the table's texts by the numbers or dates that they spell."""
        if left not in self._parsed_codes:
            parse = _parser(left)
            codes: dict[float, int] = {}
            rows = self._text_indexes[left.name].first_rows
            for text, code in zip(
                self._texts[left.name][rows].tolist(), rows.tolist(), strict=True
            ):
                value = parse(text)
                if abs(value) < EXACT_WHOLE_NUMBERS and codes.setdefault(value, code) != code:
                    raise DataError(
                        f"the key {quoted(text)} has the value of another in "
                        f"{self._schema.relation}, so a match is ambiguous"
                    )
            self._parsed_codes[left] = codes
        return self._parsed_codes[left]


def _parser(attribute: Attribute) -> Callable[[str], float]:
    """Give the function that reads a text as a cell of this attribute, or else as NaN."""
    return (
        partial(parse_moment, attribute.date_format) if attribute.kind == "date" else parse_number
    )


def _require_joinable(table: Dataset, keys: Sequence[str]) -> None:
    schema = table.schema
    for name in keys:
        if name not in schema.positions:
            hint = nearest(name, schema.names, "`arfftools info` lists them")
            raise DataError(f"no attribute is named {quoted(name)}; {hint}")
        numbers = matrix.column(table.values, schema.positions[name])
        if (np.abs(numbers) >= EXACT_WHOLE_NUMBERS).any():
            raise DataError(
                f"the key {quoted(name)} has numbers too long to be told apart; declare it a string"
            )
    if len(keys) == len(schema.names):
        raise DataError("it has only the key, so there is no column to add")
    for attribute in schema.attributes:
        if attribute.kind == "relational":
            raise DataError(f"a join by key cannot take {quoted(attribute.name)}, a relational one")


def side_by_side(left: Stream, right: Stream, source: str) -> Iterator[tuple[Dataset, Dataset]]:
    """Yield both tables in runs of the same rows. `source` names the right one."""
    left_blocks = filter(len, left)
    right_blocks = filter(len, right)
    left_rest = next(left_blocks, None)
    right_rest = next(right_blocks, None)
    rows = 0
    while left_rest and right_rest:
        common = min(len(left_rest), len(right_rest))
        yield left_rest.take(slice(common)), right_rest.take(slice(common))
        rows += common
        left_rest = left_rest.take(slice(common, None)) or next(left_blocks, None)
        right_rest = right_rest.take(slice(common, None)) or next(right_blocks, None)
    if left_rest or right_rest:
        left_rows = rows + len(left_rest or ()) + sum(map(len, left_blocks))
        right_rows = rows + len(right_rest or ()) + sum(map(len, right_blocks))
        raise DataError(
            f"this has {counted(left_rows, 'row')} and {source} has {right_rows:,}, so they "
            "cannot go side by side",
            advice="match them by a key, with --on",
        )
