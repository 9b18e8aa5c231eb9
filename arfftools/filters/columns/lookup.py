"""Finding the row of the right table that goes with each row of the left."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.matrix import Flags
from arfftools.data.core.schema import Attribute
from arfftools.data.core.stream import Stream
from arfftools.data.core.texts import format_exactly
from arfftools.data.matching.alignment import MismatchError
from arfftools.formats.dates import date_format
from arfftools.support.errors import DataError, counted, nearest, quoted

_HOLDS = {"numeric": "numbers", "date": "dates", "nominal": "text", "string": "text"}
_EXACT_WHOLE_NUMBERS = 2**53  # past this, a float cannot tell neighbours apart


class Lookup:
    """A table's rows by their key. Labels and strings match by text; a missing key matches none."""

    def __init__(self, table: Dataset, keys: Sequence[str]) -> None:
        schema, self._keys = table.schema, keys
        _require_joinable(table, keys)
        self._schema = schema
        # A number for each text of a key, so that all keys can be sorted and searched alike.
        self._codes = {
            name: {text: code for code, text in enumerate(table.column(name)) if text is not None}
            for name in keys
            if _HOLDS[schema.attributes[schema.positions[name]].kind] == "text"
        }
        own, is_known = self._keys_of(table)
        self._rows = np.flatnonzero(is_known)[np.argsort(own[is_known], kind="stable")]
        self._sorted = own[self._rows]
        if len(repeats := np.flatnonzero(self._sorted[1:] == self._sorted[:-1])):
            first, second = self._rows[repeats[0] :][:2].tolist()
            raise DataError(
                f"the key {self.key_text(table, first)} is in rows {first + 1:,} and "
                f"{second + 1:,}, so a match is ambiguous; name more attributes with --on, or "
                "drop equal rows with `arfftools rows --distinct`"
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
        """The added columns for these rows, and which of them have no match."""
        keys, is_matched = self._keys_of(block)
        places = np.searchsorted(self._sorted, keys)
        is_matched &= places < len(self._sorted)
        is_matched[is_matched] = self._sorted[places[is_matched]] == keys[is_matched]
        rows = np.full(len(block), len(self._table) - 1)
        rows[is_matched] = self._rows[places[is_matched]]
        return self._table.take(rows), ~is_matched

    def require_same_kind(self, key: Attribute) -> None:
        ours = _HOLDS[self._schema.attributes[self._schema.positions[key.name]].kind]
        if (theirs := _HOLDS.get(key.kind, "tables")) != ours:
            raise MismatchError(
                f"the key {quoted(key.name)} holds {theirs} here, but {ours} in "
                f"{self._schema.relation}; `arfftools nominal` turns numbers and dates into labels"
            )

    def key_text(self, block: Dataset, row: int) -> str:
        """One row's key, for a message."""
        parts, one = [], block.take([row])
        for name in self._keys:
            attribute, (cell,) = one.schema.attributes[one.schema.positions[name]], one.column(name)
            if attribute.kind == "date" and cell is not None:
                cell = date_format(attribute.date_format).format(cell)
            text = quoted(cell) if isinstance(cell, str) else "?" if cell is None else None
            parts.append(f"{name}={text or format_exactly(cell)}")
        return ", ".join(parts)

    def _keys_of(self, block: Dataset) -> tuple[NDArray[Any], Flags]:
        """Each row's key as one value, and whether all its parts are known."""
        parts = np.empty((len(block), len(self._keys)))
        for index, name in enumerate(self._keys):
            if name in self._codes:
                parts[:, index] = [
                    self._codes[name].get(text, np.nan) for text in block.column(name)
                ]
            else:  # -0 becomes 0
                parts[:, index] = matrix.column(block.values, block.schema.positions[name]) + 0.0
        keys = parts if len(self._keys) == 1 else parts.view(f"S{parts.itemsize * len(self._keys)}")
        return keys[:, 0], ~np.isnan(parts.max(axis=1))


def _require_joinable(table: Dataset, keys: Sequence[str]) -> None:
    schema = table.schema
    for name in keys:
        if name not in schema.positions:
            hint = nearest(name, schema.names, "`arfftools info` lists them")
            raise DataError(f"no attribute is named {quoted(name)}; {hint}")
        if (
            np.abs(matrix.column(table.values, schema.positions[name])) >= _EXACT_WHOLE_NUMBERS
        ).any():
            raise DataError(
                f"the key {quoted(name)} has numbers too long to be told apart; declare it a string"
            )
    if len(keys) == len(schema.names):
        raise DataError("it has only the key, so there is no column to add")
    for attribute in schema.attributes:
        if attribute.kind == "relational":
            raise DataError(f"a join by key cannot take {quoted(attribute.name)}, a relational one")


def side_by_side(left: Stream, right: Stream, source: str) -> Iterator[tuple[Dataset, Dataset]]:
    """Both tables in runs of the same rows. `source` names the right one."""
    lefts, rights = filter(len, left), filter(len, right)
    ours, theirs, rows = next(lefts, None), next(rights, None), 0
    while ours and theirs:
        common = min(len(ours), len(theirs))
        yield ours.take(slice(common)), theirs.take(slice(common))
        rows += common
        ours = ours.take(slice(common, None)) or next(lefts, None)
        theirs = theirs.take(slice(common, None)) or next(rights, None)
    if ours or theirs:
        here, there = (
            rows + len(rest or ()) + sum(map(len, later))
            for rest, later in ((ours, lefts), (theirs, rights))
        )
        raise DataError(
            f"this has {counted(here, 'row')} and {source} has {there:,}, so they cannot go side "
            "by side; match them by a key, with --on"
        )
