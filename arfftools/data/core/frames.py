"""The columns of pandas frames. pandas is no dependency: whoever has a frame has it already."""

import datetime
from decimal import Decimal
from typing import Any

import numpy as np

from arfftools.data.core import conversions
from arfftools.data.core.iso_patterns import iso_pattern_with, names_a_zone
from arfftools.data.core.schema import Attribute
from arfftools.data.core.texts import is_free_text
from arfftools.support.errors import DataError, quoted


def label_text(cell: Any) -> str:
    """Write a cell as a label. 1.0 and 1 give the same one."""
    return str(cell).removesuffix(".0") if isinstance(cell, float | np.floating) else str(cell)


def seconds(span: datetime.time | datetime.timedelta) -> float:
    """Give a duration, or the time since midnight, in seconds."""
    if isinstance(span, datetime.time):
        clock = span.replace(tzinfo=None)
        span = datetime.datetime.combine(datetime.date.min, clock) - datetime.datetime.min
    return span.total_seconds()


def from_series(name: str, series: Any) -> tuple[Attribute, list[Any]]:
    """Make an attribute for a frame's column, and its cells as `Dataset.from_rows` takes them."""
    import pandas

    if series.dtype == "category":
        categories = series.cat.categories
        is_float = categories.dtype.kind == "f"  # as NumPy's floats, which print their shortest
        labels = list(map(label_text, categories.to_numpy() if is_float else categories))
        cells = [None if code < 0 else labels[code] for code in series.cat.codes.tolist()]
        return Attribute.nominal(name, labels), cells
    if series.dtype.kind == "f":
        stored = getattr(series.dtype, "subtype", None)  # or a sparse column would be widened
        floats = series.to_numpy(stored, na_value=np.nan)
        return Attribute(name), conversions.as_doubles(floats).tolist()
    if series.dtype.kind == "M":
        moments = pandas.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy()
        first_known = series.dropna().head(1).tolist()
        return _dates(name, moments, _timestamp_pattern(any(map(_has_zone, first_known))))
    cells = series.astype(object).to_numpy(object, na_value=None).tolist()
    types = set(map(type, cells)) - {type(None)}
    if series.dtype.kind in "iu" or (Decimal in types and types <= {Decimal, int, float}):
        return _exact_numbers(name, cells)
    if series.dtype.kind == "m" or _are_all(types, datetime.time, datetime.timedelta):
        return Attribute(name), [None if cell is None else seconds(cell) for cell in cells]
    if _are_all(types, datetime.date):
        if types == {datetime.date}:
            pattern = iso_pattern_with(has_time=False)
        else:
            pattern = _timestamp_pattern(any(map(_has_zone, cells)))
        return _dates(name, np.array(list(map(_in_utc, cells)), "datetime64[ms]"), pattern)
    distinct = series.astype("category").cat.categories.tolist()
    if _are_all(types, str) and is_free_text(distinct, len(series)):
        return Attribute(name, "string"), cells
    return Attribute.nominal(name, map(label_text, distinct)), cells


def to_series(attribute: Attribute, cells: list[Any]) -> Any:
    """Make a frame's column of an attribute and its cells, as `Dataset.column` gives them."""
    import pandas

    if attribute.kind == "relational":
        raise DataError(f"a frame cannot hold the relational attribute {quoted(attribute.name)}")
    if attribute.kind == "nominal":
        return pandas.Series(pandas.Categorical(cells, attribute.labels))
    if attribute.kind == "date":
        moments = pandas.Series(conversions.to_gregorian(np.array(cells, float), attribute.name))
        return moments.dt.tz_localize("UTC") if names_a_zone(attribute.date_format) else moments
    return pandas.Series(cells, dtype=object if attribute.kind == "string" else float)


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


def _dates(name: str, moments: Any, pattern: str) -> tuple[Attribute, list[Any]]:
    cells = conversions.to_java_calendar(conversions.epoch_milliseconds(moments), name)
    return Attribute(name, "date", date_format=pattern), cells.tolist()
