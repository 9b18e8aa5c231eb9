"""An Arrow column as an attribute and its values."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import types

from arfftools.data.core import conversions
from arfftools.data.core.arrow import buffers
from arfftools.data.core.arrow.buffers import Array
from arfftools.data.core.frames import label_text
from arfftools.data.core.iso_patterns import iso_pattern_with
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Attribute, Kind
from arfftools.data.core.strings import Strings
from arfftools.data.core.text_counts import TextCounter

_FIRST_ROWS = 2000  # in which a few labels have all appeared
_SURE_DIGITS = 15  # a double keeps any decimal of this many
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_WITHOUT_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


@dataclass(frozen=True)
class ColumnHints:
    """What is known of a column besides its Arrow type."""

    stored: Attribute | None = None  # from our own header; it counts where its kind still fits
    trained: Attribute | None = None  # from the training data, if these are new rows
    is_id: bool = False
    is_category: bool = False
    has_java_dates: bool = False
    fits_doubles: bool = False  # a file's footer shows that no integer is too long


def column_for(field: Any, hints: ColumnHints) -> "ArrowColumn":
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
    return (_LongNumberColumn if may_be_long else ArrowColumn)(name, hints)


class ArrowColumn:
    """Reads numbers, and is the base of the other readers.

    While `needs_survey` is true, give `survey` each batch on any thread, then call `end_survey`.
    """

    KIND: Kind = "numeric"
    needs_survey = False

    def __init__(self, name: str, hints: ColumnHints) -> None:
        self._hints = hints
        stored = hints.stored
        self._is_stored = stored is not None and stored.kind == self.KIND
        self.attribute = stored if stored and self._is_stored else Attribute(name, self.KIND)

    @cached_property
    def _labels(self) -> Strings:
        return Strings.of(self.attribute.labels)

    def survey(self, cells: Array) -> None:
        raise NotImplementedError

    def end_survey(self, rows: int) -> None:
        self.needs_survey = False

    def read(self, cells: Array) -> Floats | Strings:
        """Give a batch's values, or its strings if the attribute is a string."""
        if self.attribute.kind == "string":
            texts, indices = _coded(cells)
            return texts if indices is None else _with_gap(texts)[indices]
        if self.attribute.kind == "nominal":
            texts, indices = _coded(cells)
            codes = self._label_codes(texts)
            return codes if indices is None else np.append(codes, np.nan).take(indices)
        kind = cells.type
        if types.is_duration(kind) or types.is_time(kind):
            return np.asarray(buffers.to_numbers(cells) / _PER_SECOND[kind.unit])
        if types.is_decimal(kind):  # Arrow's direct cast can be off in the last digit
            cells = cells.cast(pa.string()).cast(pa.float64(), safe=False)
        return conversions.as_doubles(buffers.to_numbers(cells))

    def _label_codes(self, texts: Strings) -> Floats:
        """Find each text's label. One that no row has may be none, and is NaN as a gap is."""
        count = len(self._labels)
        codes = Strings.concatenate([self._labels, texts]).codes()[0][count:]
        return np.where((codes >= 0) & (codes < count), codes, np.nan)


class _LongNumberColumn(ArrowColumn):
    """Integers or decimals, which become strings if any is too large to survive as a number."""

    needs_survey = True
    _extreme: Any = 0  # an int or a Decimal

    def survey(self, cells: Array) -> None:
        import pyarrow.compute as pc  # which is slow to load, and seldom needed

        if cells.null_count == len(cells):
            return
        if types.is_decimal(cells.type):  # Arrow finds no extremes of its shortest kinds
            cells = cells.cast(pa.decimal256(cells.type.precision, cells.type.scale))
        self._extreme = max(self._extreme, *pc.min_max(cells).as_py().values(), key=abs)

    def end_survey(self, rows: int) -> None:
        super().end_survey(rows)
        if abs(self._extreme) > conversions.LARGEST_EXACT_WHOLE:
            self.attribute = replace(self.attribute, kind="string")
            if not self._hints.is_id:
                conversions.warn_of_long_number(self.attribute.name, _text(self._extreme))


class _DateColumn(ArrowColumn):
    KIND = "date"
    needs_survey = True
    _has_time = False
    _has_fraction = False
    _has_zone = False

    def survey(self, cells: Array) -> None:
        moments = self.read(cells)
        known = moments[~np.isnan(moments)].astype(np.int64)
        self._has_zone = types.is_timestamp(cells.type) and cells.type.tz is not None
        self._has_time |= not _are_multiples(known, conversions.DAY_MS)
        self._has_fraction |= not _are_multiples(known, _PER_SECOND["ms"])

    def end_survey(self, rows: int) -> None:
        super().end_survey(rows)
        if not self._is_stored:
            pattern = iso_pattern_with(
                has_time=self._has_time, has_fraction=self._has_fraction, has_zone=self._has_zone
            )
            self.attribute = replace(self.attribute, date_format=pattern)

    def read(self, cells: Array) -> Floats:
        kind = cells.type
        unit = "D" if types.is_date32(kind) else getattr(kind, "unit", "ms")
        ticks = buffers.filled(cells, np.datetime64("NaT").astype(np.int64)).astype(np.int64)
        moments = conversions.epoch_milliseconds(ticks.view(f"datetime64[{unit}]"))
        if self._hints.has_java_dates:
            return moments
        return conversions.to_java_calendar(moments, self.attribute.name)


class _LabelColumn(ArrowColumn):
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
            texts = _as_texts(cells.dictionary)
            self._declared |= dict.fromkeys(texts[~texts.is_missing].tolist())

    def end_survey(self, rows: int) -> None:
        super().end_survey(rows)
        labels = self._declared | dict.fromkeys(map(_text, sorted(self._seen)))
        self.attribute = replace(self.attribute, labels=tuple(labels))


class _TextColumn(ArrowColumn):
    """Labels or free text, by the same rule as in CSV."""

    KIND = "string"

    def __init__(self, name: str, hints: ColumnHints) -> None:
        super().__init__(name, hints)
        self.needs_survey = not self._is_stored
        self._tally = TextCounter()

    def survey(self, cells: Array) -> None:
        texts, indices = _coded(cells)
        if indices is not None:
            used, counts = _in_order_of_appearance(indices[indices >= 0], len(texts))
        elif self._tally.is_sample:  # it only counts the different texts now
            used = np.arange(len(texts))
            counts = np.ones_like(used)
        else:
            _, used, counts = texts.counted_codes()
        is_known = ~texts.is_missing[used]
        self._tally.add(texts[used[is_known]], counts[is_known])

    def end_survey(self, rows: int) -> None:
        texts = self._tally.counted()[0]
        is_text = self._tally.is_free_text(lambda: texts, rows)
        self.needs_survey = self._tally.is_sample and not is_text
        if self.needs_survey:  # again, to find every label
            self._tally = TextCounter(keeps_all=True)
        elif not is_text:
            self.attribute = Attribute.nominal(self.attribute.name, texts.tolist())


def _are_multiples(numbers: NDArray[np.int64], step: int) -> bool:
    return np.array_equal(numbers // step * step, numbers)  # NumPy's % is slower


def _coded(cells: Array) -> tuple[Strings, Indices | None]:
    """Give some texts, and each cell's index among them or -1. None if they are the cells'."""
    if cells.type in _STRINGS:
        return _as_texts(cells), None
    encoded = cells if types.is_dictionary(cells.type) else _hashable(cells).dictionary_encode()
    encoded.validate(full=True)  # that the indices are in range
    indices = buffers.filled(encoded.indices, np.int32(-1))
    return _as_texts(encoded.dictionary), indices.astype(np.intp)


def _as_texts(cells: Array) -> Strings:
    if cells.type in _STRINGS:
        cells.validate(full=True)  # that they are UTF-8
        return Strings.from_arrow(cells)
    return Strings.of(None if cell is None else _text(cell) for cell in _as_python(cells))


def _with_gap(texts: Strings) -> Strings:
    """Add a missing cell at the end, for the index -1. The text is not copied."""
    starts = np.append(texts.starts, 0)
    ends = np.append(texts.ends, 0)
    return Strings(texts.text, starts, ends, np.append(texts.is_missing, True))


def _in_order_of_appearance(indices: Indices, count: int) -> tuple[Indices, Indices]:
    """List the different indices, all below `count`, and how often each appears."""
    counts = np.bincount(indices, minlength=count)
    if np.count_nonzero(np.bincount(indices[:_FIRST_ROWS])) == np.count_nonzero(counts):
        indices = indices[:_FIRST_ROWS]
    first_rows = np.full(count, len(indices))
    np.minimum.at(first_rows, indices, np.arange(len(indices)))
    used = indices[np.sort(first_rows[first_rows < len(indices)])]
    return used, counts[used]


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
