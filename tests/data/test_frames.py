import datetime
from decimal import Decimal

import numpy as np
import pandas
import pytest

from arfftools import Dataset, DataWarning
from arfftools.data.core.conversions import to_gregorian, to_java_calendar
from arfftools.formats.dates import date_format

NOON = datetime.datetime(1970, 1, 1, 12, tzinfo=datetime.timezone(datetime.timedelta(hours=2)))


@pytest.mark.parametrize(
    ("cell", "dtype", "kind", "expected"),
    [
        (Decimal("0.07"), object, "numeric", 0.07),
        (0.2, "float32", "numeric", 0.2),
        (0.2, "Float32", "numeric", 0.2),
        (0.2, "float32[pyarrow]", "numeric", 0.2),
        (0.2, "Sparse[float32]", "numeric", 0.2),
        (7, "Int64", "numeric", 7),
        (datetime.timedelta(minutes=1.5), object, "numeric", 90),
        (datetime.timedelta(minutes=1.5), "timedelta64[s]", "numeric", 90),
        (datetime.timedelta(minutes=1.5), "duration[ms][pyarrow]", "numeric", 90),
        (datetime.time(9, 30), object, "numeric", 34_200),
        (datetime.time(9, 30), "time64[us][pyarrow]", "numeric", 34_200),
        (datetime.date(1970, 1, 2), object, "date", 86_400_000),
        (datetime.date(1970, 1, 2), "date32[pyarrow]", "date", 86_400_000),
        (NOON, object, "date", 36_000_000),
        (NOON, "datetime64[s, Asia/Tokyo]", "date", 36_000_000),
        (NOON, "timestamp[s, tz=Asia/Tokyo][pyarrow]", "date", 36_000_000),
        (True, "boolean", "nominal", "True"),
    ],
)
def test_a_column_keeps_its_meaning(cell, dtype, kind, expected):
    data = Dataset.from_pandas(pandas.DataFrame({"x": pandas.Series([cell, None], dtype=dtype)}))
    assert (data.schema.attributes[0].kind, data.column("x")) == (kind, [expected, None])


def test_categories_of_short_floats_are_their_shortest_decimals():
    sizes = pandas.Series([0.2, None, 1], dtype="float32").astype("category")
    assert Dataset.from_pandas(pandas.DataFrame({"x": sizes})).column("x") == ["0.2", None, "1"]


@pytest.mark.parametrize("number", [int, Decimal])
def test_long_numbers_keep_every_digit(number):
    frame = pandas.DataFrame({"id": [number(2**60), number(2**60 + 1)]})
    with pytest.warns(DataWarning, match="read as strings"):
        assert Dataset.from_pandas(frame).column("id") == [str(2**60), str(2**60 + 1)]


def test_old_dates_keep_their_day():
    centuries = np.array([f"{year:04}-02-10" for year in range(100, 1700, 100)], "datetime64[D]")
    days = (centuries[:, None] + np.arange(40).astype("timedelta64[D]")).ravel()
    moments = to_java_calendar(days.astype("datetime64[ms]").astype(float), "day")
    assert list(map(date_format("yyyy-MM-dd").format, moments)) == days.astype(str).tolist()
    np.testing.assert_array_equal(to_gregorian(moments, "day"), days)
    data = Dataset.from_pandas(pandas.DataFrame({"day": days}))
    assert data.column("day") == moments.tolist()
    np.testing.assert_array_equal(data.to_pandas()["day"].to_numpy(), days)


def test_a_frame_keeps_the_order_and_kinds_of_columns_and_shares_no_numbers():
    columns = {
        "note": ["one two three four", None, "é b c d"],
        "x": [1.5, 0, None],
        "c": pandas.Categorical(["b", None, "b"], ["b", "a"]),
        "y": [0.0, 2, 3],
    }
    data = Dataset.from_pandas(pandas.DataFrame(columns))
    for held in (data, data.to_sparse()):
        pandas.testing.assert_frame_equal(held.to_pandas(), pandas.DataFrame(columns))
    numbers = Dataset.from_arrays([[1.0, 2.0]])
    frame = numbers.to_pandas()
    frame.iloc[0, 0] = 9
    assert numbers.to_rows() == [[1, 2]]
