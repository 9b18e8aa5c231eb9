"""The columns of pandas frames. pandas is no dependency: whoever has a frame has it already."""

import datetime
from decimal import Decimal
from typing import Any

import numpy as np

from arfftools.data.core import conversions
from arfftools.data.core.iso_patterns import iso_pattern_with, names_a_zone
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.strings import Strings
from arfftools.data.core.texts import is_free_text
from arfftools.support.errors import DataError, quoted

# A column as a Dataset holds it, or else as a list of the cells that `Dataset.from_rows` takes.
Cells = Floats | Strings | list[Any]

_EPOCH_DAY = datetime.date(1970, 1, 1).toordinal()


def label_text(cell: Any) -> str:
    """Write a cell as a label. 1.0 and 1 give the same one."""
    return str(cell).removesuffix(".0") if isinstance(cell, float | np.floating) else str(cell)


def seconds(span: datetime.time | datetime.timedelta) -> float:
    """Give a duration, or the time since midnight, in seconds."""
    if isinstance(span, datetime.time):
        clock = span.replace(tzinfo=None)
        span = datetime.datetime.combine(datetime.date.min, clock) - datetime.datetime.min
    return span.total_seconds()


def from_series(name: str, series: Any) -> tuple[Attribute, Cells]:
    """Make an attribute for a frame's column, and give its cells."""
    import pandas

    if series.dtype == "category" or series.dtype.kind == "b":
        return _categories(name, series.astype("category"))
    if series.dtype.kind == "f":
        stored = getattr(series.dtype, "subtype", None)  # or a sparse column would be widened
        floats = series.to_numpy(stored, na_value=np.nan)
        return Attribute(name), conversions.as_doubles(floats)
    if series.dtype.kind in "iu":
        numbers = series.to_numpy(float, na_value=np.nan)
        if not (np.abs(numbers) >= conversions.LARGEST_EXACT_WHOLE).any():
            return Attribute(name), numbers
    if series.dtype.kind == "M":
        moments = pandas.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy()
        first_known = series.dropna().head(1).tolist()
        pattern = _timestamp_pattern(any(map(_has_zone, first_known)))
        return _dates(name, conversions.epoch_milliseconds(moments), pattern)
    if isinstance(series.dtype, pandas.StringDtype):
        import pyarrow

        return _texts(name, Strings.from_arrow(pyarrow.array(series)))
    return _from_objects(name, series)


def to_frame_column(attribute: Attribute, cells: Floats | Strings) -> Any:
    """Make a frame's column of an attribute and its cells, as a Dataset holds them."""
    import pandas

    if attribute.kind == "relational":
        raise DataError(f"a frame cannot hold the relational attribute {quoted(attribute.name)}")
    if isinstance(cells, Strings):
        return cells.to_arrow().to_pandas()  # in pandas' own type for text
    if attribute.kind == "nominal":
        codes = conversions.label_indices(cells, len(attribute.labels))
        return pandas.Series(pandas.Categorical.from_codes(codes, attribute.labels))
    if attribute.kind == "date":
        moments = pandas.Series(conversions.to_gregorian(cells, attribute.name))
        return moments.dt.tz_localize("UTC") if names_a_zone(attribute.date_format) else moments
    return pandas.Series(cells, copy=True)


def _from_objects(name: str, series: Any) -> tuple[Attribute, Cells]:
    """Read a column by the types of its cells."""
    cells = series.astype(object).to_numpy(object, na_value=None).tolist()
    types = set(map(type, cells)) - {type(None)}
    if series.dtype.kind in "iu" or (Decimal in types and types <= {Decimal, int, float}):
        return _exact_numbers(name, cells)
    if series.dtype.kind == "m" or _are_all(types, datetime.time, datetime.timedelta):
        return Attribute(name), [None if cell is None else seconds(cell) for cell in cells]
    if types == {datetime.date}:
        days = np.array([np.nan if day is None else day.toordinal() for day in cells])
        moments = (days - _EPOCH_DAY) * float(conversions.DAY_MS)
        return _dates(name, moments, iso_pattern_with(has_time=False))
    if _are_all(types, datetime.date):
        pattern = _timestamp_pattern(any(map(_has_zone, cells)))
        in_utc = np.array(list(map(_in_utc, cells)), "datetime64[ms]")
        return _dates(name, conversions.epoch_milliseconds(in_utc), pattern)
    if _are_all(types, str):
        return _texts(name, Strings.of(cells))
    distinct = series.astype("category").cat.categories.tolist()
    return Attribute.nominal(name, map(label_text, distinct)), cells


def _categories(name: str, series: Any) -> tuple[Attribute, Cells]:
    categories = series.cat.categories
    is_float = categories.dtype.kind == "f"  # as NumPy's floats, which print their shortest
    labels = map(label_text, categories.to_numpy() if is_float else categories)
    codes = series.cat.codes.to_numpy()
    return Attribute.nominal(name, labels), np.where(codes < 0, np.nan, codes)


def _texts(name: str, texts: Strings) -> tuple[Attribute, Cells]:
    """Take free text as strings, and any other as labels in sorted order."""
    codes, first_rows = texts.codes()
    if is_free_text(texts[first_rows], len(texts)):
        return Attribute(name, "string"), texts
    labels = texts[first_rows].tolist()
    order = sorted(range(len(labels)), key=labels.__getitem__)
    ranks = np.append(np.argsort(order), np.nan)  # the last is for the code -1
    return Attribute.nominal(name, (labels[code] for code in order)), ranks[codes]


def _are_all(types: set[type], *bases: type) -> bool:
    return bool(types) and all(issubclass(cell_type, bases) for cell_type in types)


def _exact_numbers(name: str, cells: list[Any]) -> tuple[Attribute, list[Any]]:
    """Take integers or Decimals as numbers, or as strings if any is too long for a number."""
    for cell in filter(None, cells):
        if conversions.LARGEST_EXACT_WHOLE < abs(cell) < np.inf:
            conversions.warn_of_long_number(name, cell)
            return Attribute(name, "string"), [None if c is None else str(c) for c in cells]
    return Attribute(name), cells


def _timestamp_pattern(has_zone: bool) -> str:
    return iso_pattern_with(has_time=True, has_fraction=True, has_zone=has_zone)


def _has_zone(cell: Any) -> bool:
    return getattr(cell, "tzinfo", None) is not None


def _in_utc(cell: Any) -> Any:
    return cell.astimezone(datetime.UTC).replace(tzinfo=None) if _has_zone(cell) else cell


def _dates(name: str, moments: Floats, pattern: str) -> tuple[Attribute, Cells]:
    attribute = Attribute(name, "date", date_format=pattern)
    return attribute, conversions.to_java_calendar(moments, name)
