"""An Arrow column as an attribute and its values."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import types

from arfftools.data import matrix
from arfftools.data.frames import label_text
from arfftools.data.matrix import Floats, Indices, Objects
from arfftools.data.schema import DEFAULT_DATE_FORMAT, Attribute, Kind
from arfftools.formats.arrow import Array
from arfftools.formats.tally import Tally
from arfftools.support.errors import DataError, quoted, warn

_LARGEST_EXACT_WHOLE = 2**53
_SECOND_MS = 1000
_DAY_MS = 86_400_000


def is_text(kind: Any) -> bool:
    return bool(types.is_string(kind) or types.is_large_string(kind) or kind == pa.string_view())


def column_for(field: Any, stored: Attribute | None, is_category: bool) -> "Column":
    """`stored` is what our own header says of the column, and counts where its kind still fits."""
    kind = field.type
    if types.is_nested(kind):
        raise DataError(
            f"column {quoted(field.name)} is nested ({quoted(str(kind))}); flatten or drop it"
        )
    if types.is_dictionary(kind) or is_category or types.is_boolean(kind):
        return _Labels(field.name, stored)
    if types.is_timestamp(kind) or types.is_date(kind):
        return _Dates(field.name, stored)
    if types.is_integer(kind) and kind.bit_width == 64:
        return _LongNumbers(field.name, stored)
    is_number = (
        types.is_integer,
        types.is_floating,
        types.is_decimal,
        types.is_duration,
        types.is_null,
    )
    if any(test(kind) for test in is_number):
        return Column(field.name, stored)
    return (
        _Labels(field.name, stored)
        if stored and stored.kind == "nominal"
        else _Texts(field.name, stored)
    )


class Column:
    """Numbers. While `needs_survey`, `look` gets each of its batches, and then `settle` runs."""

    KIND: Kind = "numeric"
    needs_survey = False

    def __init__(self, name: str, stored: Attribute | None) -> None:
        self._is_stored = stored is not None and stored.kind == self.KIND
        self.attribute = stored if stored and self._is_stored else Attribute(name, self.KIND)

    def look(self, cells: Array) -> None:
        raise NotImplementedError

    def settle(self, rows: int) -> None:
        self.needs_survey = False

    def read(self, cells: Array) -> tuple[Floats, Objects | None]:
        if types.is_duration(cells.type):
            return cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"), None
        if types.is_decimal(cells.type):  # Arrow's direct cast can be off in the last digit
            cells = cells.cast(pa.string())
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False), None


class _LongNumbers(Column):
    """Whole numbers, which become strings if any is too long to survive as a number."""

    needs_survey = True

    def look(self, cells: Array) -> None:
        numbers = cells.drop_null().to_numpy()
        is_long = (numbers > _LARGEST_EXACT_WHOLE) | (numbers < -_LARGEST_EXACT_WHOLE)
        if self.attribute.kind == "numeric" and is_long.any():
            self.attribute = replace(self.attribute, kind="string")
            warn(
                f"column {quoted(self.attribute.name)}: {numbers[is_long][0]} would lose its last "
                "digits as a number, so the column is read as strings"
            )

    def read(self, cells: Array) -> tuple[Floats, Objects | None]:
        return _strings(cells) if self.attribute.kind == "string" else super().read(cells)


class _Dates(Column):
    KIND = "date"
    needs_survey = True
    _has_time = _has_fraction = False

    def look(self, cells: Array) -> None:
        moments = self.read(cells)[0]
        self._has_time |= bool((moments % _DAY_MS > 0).any())
        self._has_fraction |= bool((moments % _SECOND_MS > 0).any())

    def settle(self, rows: int) -> None:
        super().settle(rows)
        if not self._is_stored:
            pattern = DEFAULT_DATE_FORMAT if self._has_time else "yyyy-MM-dd"
            pattern += ".SSS" if self._has_fraction else ""
            self.attribute = replace(self.attribute, date_format=pattern)

    def read(self, cells: Array) -> tuple[Floats, Objects | None]:
        moments = cells.to_numpy(zero_copy_only=False).astype("datetime64[ms]")
        return np.where(np.isnat(moments), np.nan, moments.astype(np.int64)), None


class _Labels(Column):
    """Our header's labels, then a dictionary's in its order; any other column's are sorted."""

    KIND = "nominal"
    needs_survey = True

    def __init__(self, name: str, stored: Attribute | None) -> None:
        super().__init__(name, stored)
        self._codes: dict[str, int] = {}
        self._declared: dict[str, None] = dict.fromkeys(self.attribute.labels)
        self._found: set[Any] = set()
        self._last_dictionary: Array = None

    def look(self, cells: Array) -> None:
        if not types.is_dictionary(cells.type):
            self._found.update(cells.drop_null().unique().to_pylist())
        elif self._last_dictionary is None or not cells.dictionary.equals(self._last_dictionary):
            self._last_dictionary = cells.dictionary
            self._declared |= dict.fromkeys(map(_text, cells.dictionary.drop_null().to_pylist()))

    def settle(self, rows: int) -> None:
        super().settle(rows)
        labels = self._declared | dict.fromkeys(map(_text, sorted(self._found)))
        self.attribute = replace(self.attribute, labels=tuple(labels))
        self._codes = {label: code for code, label in enumerate(labels)}

    def read(self, cells: Array) -> tuple[Floats, Objects | None]:
        return _label_codes(cells, self._codes), None


class _Texts(Column):
    """Labels or free text, by the same rule as in CSV."""

    KIND = "string"

    def __init__(self, name: str, stored: Attribute | None) -> None:
        super().__init__(name, stored)
        self.needs_survey = not self._is_stored
        self._tally = Tally()
        self._codes: dict[str, int] = {}

    def look(self, cells: Array) -> None:
        texts, indices = _coded(cells)
        counts = zip(texts, np.bincount(indices).tolist(), strict=True)
        self._tally.add({text: count for text, count in counts if text is not None})

    def settle(self, rows: int) -> None:
        labels = list(self._tally.counts)
        if self._tally.is_free_text(labels, rows):
            super().settle(rows)
        elif self._tally.is_sample:
            self._tally = Tally(keeps_all=True)
        else:
            super().settle(rows)
            self.attribute = Attribute.nominal(self.attribute.name, labels)
            self._codes = {label: code for code, label in enumerate(labels)}

    def read(self, cells: Array) -> tuple[Floats, Objects | None]:
        if self.attribute.kind == "string":
            return _strings(cells)
        return _label_codes(cells, self._codes), None


def _coded(cells: Array) -> tuple[list[str | None], Indices]:
    """The distinct cells as text in order of appearance, and each cell's index among them."""
    if isinstance(cells, pa.ExtensionArray) or types.is_time(cells.type):
        cells = pa.array(
            [None if cell is None else str(cell) for cell in cells.to_pylist()], pa.string()
        )
    encoded = cells if types.is_dictionary(cells.type) else cells.dictionary_encode()
    used = encoded.indices.dictionary_encode(null_encoding="encode")
    distinct = encoded.dictionary.take(used.dictionary).to_pylist()
    return [None if cell is None else _text(cell) for cell in distinct], used.indices.to_numpy()


def _text(cell: Any) -> str:
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else label_text(cell)


def _label_codes(cells: Array, codes: dict[str, int]) -> Floats:
    texts, indices = _coded(cells)
    return np.array([np.nan if text is None else codes[text] for text in texts], float)[indices]


def _strings(cells: Array) -> tuple[Floats, Objects]:
    texts, indices = _coded(cells)
    marks = np.array([np.nan if text is None else 0.0 for text in texts])
    return marks[indices], matrix.objects(texts)[indices]
