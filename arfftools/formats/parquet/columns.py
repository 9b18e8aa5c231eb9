"""An Arrow column as an attribute and its values."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from arfftools.data.core import conversions, matrix
from arfftools.data.core.dataset import cell_encoder
from arfftools.data.core.frames import label_text
from arfftools.data.core.iso_patterns import iso_pattern_with
from arfftools.data.core.matrix import Floats, Indices, Objects
from arfftools.data.core.schema import Attribute, Kind
from arfftools.formats.arrow import Array
from arfftools.formats.first_pass import TextCounter

_SURE_DIGITS = 15  # a double keeps any decimal of this many
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_WITHOUT_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


@dataclass(frozen=True)
class ColumnHints:
    """What is known of a column besides its Arrow type."""

    stored: Attribute | None  # from our own header; it counts where its kind still fits
    trained: Attribute | None  # from the training data, if these are new rows
    is_id: bool
    is_category: bool
    has_java_dates: bool
    fits_doubles: bool  # the footer shows that no integer is too long


def column_for(field: Any, hints: ColumnHints) -> "Column":
    """Choose the reader for a flat Arrow field."""
    kind = field.type
    name = field.name
    if types.is_dictionary(kind) or hints.is_category or types.is_boolean(kind):
        return _LabelColumn(name, hints)
    if types.is_timestamp(kind) or types.is_date(kind):
        return _DateColumn(name, hints)
    is_time = types.is_time(kind)
    was_text = hints.trained is not None and hints.trained.kind in ("nominal", "string")
    if (hints.is_id and (is_time or types.is_decimal(kind))) or (is_time and was_text):
        return _TextColumn(name, replace(hints, stored=Attribute(name, "string")))
    if types.is_decimal(kind):
        may_be_long = kind.precision > _SURE_DIGITS
    elif types.is_integer(kind):
        may_be_long = kind.bit_width == 64 and not hints.fits_doubles
    elif is_time or types.is_duration(kind) or types.is_floating(kind) or types.is_null(kind):
        may_be_long = False
    else:
        has_labels = hints.stored is not None and hints.stored.kind == "nominal"
        return (_LabelColumn if has_labels else _TextColumn)(name, hints)
    return (_LongNumberColumn if may_be_long else Column)(name, hints)


class Column:
    """Reads numbers, and is the base of the other readers.

    While `needs_survey` is true, give `survey` each batch of the column, then call `end_survey`.
    """

    KIND: Kind = "numeric"
    needs_survey = False

    def __init__(self, name: str, hints: ColumnHints) -> None:
        self._hints = hints
        stored = hints.stored
        self._is_stored = stored is not None and stored.kind == self.KIND
        self.attribute = stored if stored and self._is_stored else Attribute(name, self.KIND)

    @cached_property
    def _encode(self) -> Callable[[list[Any]], Floats]:
        return cell_encoder(self.attribute)

    def survey(self, cells: Array) -> None:
        raise NotImplementedError

    def end_survey(self, rows: int) -> None:
        self.needs_survey = False

    def read(self, cells: Array) -> tuple[Floats, Objects | None]:
        """Give a batch's values, and its strings if the attribute is a string."""
        if self.attribute.kind in ("nominal", "string"):
            texts, indices = _coded(cells)
            strings = matrix.objects(texts)[indices] if self.attribute.kind == "string" else None
            return self._encode(texts)[indices], strings
        kind = cells.type
        if types.is_duration(kind) or types.is_time(kind):
            ticks = cells.view(pa.int64() if kind.bit_width == 64 else pa.int32())
            return ticks.to_numpy(zero_copy_only=False) / _PER_SECOND[kind.unit], None
        if types.is_decimal(kind):  # Arrow's direct cast can be off in the last digit
            cells = cells.cast(pa.string())
        if not types.is_floating(kind):
            cells = cells.cast(pa.float64(), safe=False)
        return conversions.as_doubles(cells.to_numpy(zero_copy_only=False)), None


class _LongNumberColumn(Column):
    """Integers or decimals, which become strings if any is too large to survive as a number."""

    needs_survey = True

    def survey(self, cells: Array) -> None:
        if self.attribute.kind == "string" or cells.null_count == len(cells):
            return
        name = self.attribute.name
        if types.is_decimal(cells.type):  # Arrow finds no extremes of its shortest kinds
            cells = cells.cast(pa.decimal256(cells.type.precision, cells.type.scale))
        extreme = max(pc.min_max(cells).as_py().values(), key=abs)
        if abs(extreme) > conversions.LARGEST_EXACT_WHOLE:
            self.attribute = replace(self.attribute, kind="string")
            if not self._hints.is_id:
                conversions.warn_of_long_number(name, _text(extreme))


class _DateColumn(Column):
    KIND = "date"
    needs_survey = True
    _has_time = False
    _has_fraction = False
    _has_zone = False

    def survey(self, cells: Array) -> None:
        moments = self.read(cells)[0]
        self._has_zone = types.is_timestamp(cells.type) and cells.type.tz is not None
        self._has_time |= bool((moments % conversions.DAY_MS > 0).any())
        self._has_fraction |= bool((moments % _PER_SECOND["ms"] > 0).any())

    def end_survey(self, rows: int) -> None:
        super().end_survey(rows)
        if not self._is_stored:
            pattern = iso_pattern_with(
                has_time=self._has_time, has_fraction=self._has_fraction, has_zone=self._has_zone
            )
            self.attribute = replace(self.attribute, date_format=pattern)

    def read(self, cells: Array) -> tuple[Floats, Objects | None]:
        moments = conversions.epoch_milliseconds(cells.to_numpy(zero_copy_only=False))
        if self._hints.has_java_dates:
            return moments, None
        return conversions.to_java_calendar(moments, self.attribute.name), None


class _LabelColumn(Column):
    """Our header's labels, then a dictionary's in its order; any other column's are sorted."""

    KIND = "nominal"
    needs_survey = True

    def __init__(self, name: str, hints: ColumnHints) -> None:
        super().__init__(name, hints)
        self._declared: dict[str, None] = dict.fromkeys(self.attribute.labels)
        self._seen: set[Any] = set()
        self._last_dictionary: Array = None

    def survey(self, cells: Array) -> None:
        if not types.is_dictionary(cells.type):
            self._seen.update(_as_python(_hashable(cells).drop_null().unique()))
        elif self._last_dictionary is None or not cells.dictionary.equals(self._last_dictionary):
            self._last_dictionary = cells.dictionary
            self._declared |= dict.fromkeys(map(_text, _as_python(cells.dictionary.drop_null())))

    def end_survey(self, rows: int) -> None:
        super().end_survey(rows)
        labels = self._declared | dict.fromkeys(map(_text, sorted(self._seen)))
        self.attribute = replace(self.attribute, labels=tuple(labels))


class _TextColumn(Column):
    """Labels or free text, by the same rule as in CSV."""

    KIND = "string"

    def __init__(self, name: str, hints: ColumnHints) -> None:
        super().__init__(name, hints)
        self.needs_survey = not self._is_stored
        self._tally = TextCounter()

    def survey(self, cells: Array) -> None:
        texts, indices = _coded(cells)
        counts = zip(texts, np.bincount(indices).tolist(), strict=True)
        self._tally.add({text: count for text, count in counts if text is not None})

    def end_survey(self, rows: int) -> None:
        labels = list(self._tally.counts)
        is_text = self._tally.is_free_text(labels, rows)
        self.needs_survey = self._tally.is_sample and not is_text
        if self.needs_survey:  # again, to find every label
            self._tally = TextCounter(keeps_all=True)
        elif not is_text:
            self.attribute = Attribute.nominal(self.attribute.name, labels)


def _coded(cells: Array) -> tuple[list[str | None], Indices]:
    """Give the distinct cells as text in order of appearance, and each cell's index there."""
    cells = _hashable(cells)
    encoded = cells if types.is_dictionary(cells.type) else cells.dictionary_encode()
    used = encoded.indices.dictionary_encode(null_encoding="encode")
    distinct = _as_python(encoded.dictionary.take(used.dictionary))
    return [None if cell is None else _text(cell) for cell in distinct], used.indices.to_numpy()


def _hashable(cells: Array) -> Array:
    """Cast the cells to a type whose distinct values Arrow can find and take."""
    if isinstance(cells, pa.ExtensionArray):
        return pa.array([None if c is None else str(c) for c in cells.to_pylist()], pa.string())
    return cells.cast(_WITHOUT_VIEWS[cells.type]) if cells.type in _WITHOUT_VIEWS else cells


def _as_python(cells: Array) -> list[Any]:
    if cells.type == pa.time64("ns"):  # Python's times stop at microseconds
        cells = cells.cast(pa.time64("us"), safe=False)
    if cells.type == pa.float32():  # to its shortest decimal
        cells = cells.cast(pa.string()).cast(pa.float64())
    return list(cells.to_pylist())


def _text(cell: Any) -> str:
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else label_text(cell)
