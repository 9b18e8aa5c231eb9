"""The columns of pandas frames. pandas is no dependency: whoever has a frame has it already."""

from typing import Any

from arfftools.data.schema import Attribute
from arfftools.support.errors import DataError, quoted

_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss.SSS"


def label_text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def from_series(name: str, series: Any) -> tuple[Attribute, list[Any]]:
    """An attribute for a frame's column, and its cells as `Dataset.from_rows` takes them."""
    import pandas

    if series.dtype.kind == "M":
        since = pandas.to_datetime(series, utc=True) - pandas.Timestamp(0, tz="UTC")
        attribute = Attribute(name, "date", date_format=_DATE_FORMAT)
        series = since // pandas.Timedelta(milliseconds=1)
    elif series.dtype.kind in "iuf":
        attribute = Attribute(name)
    else:
        attribute = Attribute.nominal(
            name, map(label_text, series.astype("category").cat.categories)
        )
    cells = series.to_numpy(object, na_value=None).tolist()
    return attribute, cells


def to_series(attribute: Attribute, cells: list[Any]) -> Any:
    import pandas

    if attribute.kind == "relational":
        raise DataError(f"a frame cannot hold the relational attribute {quoted(attribute.name)}")
    if attribute.kind == "nominal":
        return pandas.Series(pandas.Categorical(cells, attribute.labels))
    series = pandas.Series(cells, dtype=object if attribute.kind == "string" else float)
    return pandas.to_datetime(series, unit="ms") if attribute.kind == "date" else series
