"""The columns of pandas frames. pandas is no dependency: whoever has a frame has it already."""

from typing import Any

import numpy as np

from arfftools.data.schema import Attribute
from arfftools.data.texts import is_free_text
from arfftools.support.errors import DataError, quoted

_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss.SSS"


def label_text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def from_series(name: str, series: Any) -> tuple[Attribute, list[Any]]:
    """An attribute for a frame's column, and its cells as `Dataset.from_rows` takes them."""
    import pandas

    if series.dtype.kind == "M":
        # Never through nanoseconds, which reach only from 1677 to 2262.
        moments = pandas.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy()
        attribute = Attribute(name, "date", date_format=_DATE_FORMAT)
        series = pandas.Series(moments.astype("datetime64[ms]").astype(np.int64), dtype=float)
        series = series.mask(np.isnat(moments))
    elif series.dtype.kind in "iuf":
        attribute = Attribute(name)
    else:
        categories = series.astype("category").cat.categories.tolist()
        is_text = series.dtype != "category" and all(isinstance(c, str) for c in categories)
        if is_text and is_free_text(categories, len(series)):
            attribute = Attribute(name, "string")
        else:
            attribute = Attribute.nominal(name, map(label_text, categories))
    cells = series.to_numpy(object, na_value=None).tolist()
    return attribute, cells


def to_series(attribute: Attribute, cells: list[Any]) -> Any:
    import pandas

    if attribute.kind == "relational":
        raise DataError(f"a frame cannot hold the relational attribute {quoted(attribute.name)}")
    if attribute.kind == "nominal":
        return pandas.Series(pandas.Categorical(cells, attribute.labels))
    if attribute.kind == "date":
        moments = [None if cell is None else int(cell) for cell in cells]
        return pandas.Series(np.array(moments, dtype="datetime64[ms]"))
    return pandas.Series(cells, dtype=object if attribute.kind == "string" else float)
