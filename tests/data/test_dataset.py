import io

import arff
import numpy as np
import pandas
import pytest
import scipy.sparse
from support.datasets import assert_same, awkward
from support.places import IONOSPHERE, NOTES, WALKS

import arfftools
from arfftools import Attribute, DataError, Dataset, OptionError, Schema
from arfftools.data.core.selection import select
from arfftools.data.statistics.moments import Moments


@pytest.mark.parametrize("convert", [np.array, scipy.sparse.csr_matrix, scipy.sparse.coo_array])
def test_arrays_go_there_and_back(convert):
    table = np.array([[0, 1.5], [2, 0], [0, 0]])
    data = Dataset.from_arrays(convert(table), [10, 2, None], names=["a", "b"])
    assert data.to_rows() == [[0, 1.5, "10"], [2, 0, "2"], [0, 0, None]]
    values, classes = data.to_dense().to_arrays()
    assert data.is_sparse == (convert is not np.array)
    assert (values == table).all()
    np.testing.assert_equal(classes, [1, 0, np.nan])


@pytest.mark.parametrize("path", [IONOSPHERE, NOTES])
def test_liac_dictionaries_go_there_and_back(path):
    data = arfftools.read(path)
    assert_same(Dataset.from_liac(arff.load(io.StringIO(arff.dumps(data.to_liac())))), data)


def test_frames_go_there_and_back():
    data = arfftools.read(WALKS)
    with pytest.raises(arfftools.DataError, match="row weights"):
        data.to_pandas()
    frame = data.to_pandas(allow="lost-weights")
    assert str(frame["day"][0]) == "2024-03-02 00:00:00"
    back = Dataset.from_pandas(frame)
    assert back.to_rows() == data.to_rows()
    assert back.schema.attributes[2:] == data.schema.attributes[2:]
    with pytest.raises(OptionError, match="from_pandas"):
        arfftools.evaluate(frame)


@pytest.mark.parametrize("convert", [np.array, scipy.sparse.csc_array])
def test_any_kind_of_table_is_taken_as_floats_by_row(saved, convert):
    schema = Schema("r", (Attribute("x"), Attribute("y")), None)
    data = Dataset(schema, convert([[1, 2], [0, 5]]), [1, 1])
    assert arfftools.read(saved(data)).to_rows() == [[1, 2], [0, 5]]
    assert arfftools.Standardize().fit_transform(data).values[0, 0] == pytest.approx(0.5**0.5)


def test_the_gaps_of_pandas_are_missing_in_arrays():
    frame = pandas.DataFrame({"a": [1, None], "b": [None, 2.5]}).convert_dtypes()
    classes = pandas.Series(["x", None], dtype="string")
    for values in (frame, frame.to_numpy(), frame.to_numpy().tolist()):
        assert Dataset.from_arrays(values, classes).to_rows() == [[1, None, "x"], [None, 2.5, None]]
    with pytest.raises(DataError, match="matrix of numbers"):
        Dataset.from_arrays([["one"]])


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_dates_of_any_century_go_through_frames(zone):
    days = np.array(["1600-01-01", "NaT", "9999-12-31"], dtype="datetime64[s]")
    data = Dataset.from_pandas(pandas.DataFrame({"day": pandas.Series(days).dt.tz_localize(zone)}))
    assert data.column("day") == [-11_676_096_000_000, None, 253_402_214_400_000]
    np.testing.assert_array_equal(data.to_pandas()["day"].to_numpy("datetime64[s]"), days)


def test_free_text_in_a_frame_is_strings_as_in_csv(tmp_path):
    notes = ["it cracked in the kiln", "the glaze ran a little", None]
    frame = pandas.DataFrame({"note": notes, "clay": ["red", "white", "red"]})
    frame.to_csv(tmp_path / "pots.csv", index=False)
    assert_same(Dataset.from_pandas(frame), arfftools.read_csv(tmp_path / "pots.csv"))
    assert Dataset.from_pandas(frame).schema.attributes[0].kind == "string"
    assert Dataset.from_pandas(frame.astype("category")).schema.attributes[0].kind == "nominal"


def test_what_liac_cannot_hold_is_refused():
    with pytest.raises(DataError, match="no date attributes"):
        arfftools.read(WALKS).to_liac()


def test_rows_that_do_not_fit_are_refused():
    schema = Schema("r", (Attribute("x"), Attribute.nominal("c", "ab")))
    for rows, cause in [([[1]], "2 values"), ([["one", "a"]], "'x'"), ([[1, "z"]], "'c'")]:
        with pytest.raises(DataError, match=cause):
            Dataset.from_rows(schema, rows)


NAMES = Schema("r", tuple(map(Attribute, ["a", "b,c", "1", "last", "2-3", "2024"])))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("a", [0]),
        ("b,c", [1]),
        ("first, 3-4,last", [0, 2, 3, 5]),
        ("'last',\"b,c\"", [1, 3]),
        ("01,'1'", [0, 2]),
        ("2024", [5]),
        (["1", "last"], [2, 3]),
    ],
)
def test_selections(text, columns):
    assert select(NAMES, text) == columns


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1", "both"),
        ("2-3", "both"),
        ("7", "6 attributes"),
        ("0", "no attribute"),
        ("aa", "'a'"),
        ("", "empty"),
    ],
)
def test_bad_selections(text, cause):
    with pytest.raises(OptionError, match=cause):
        select(NAMES, text)


@pytest.mark.parametrize("seed", range(20))
def test_moments_do_not_depend_on_blocks_or_sparsity(seed):
    data = awkward(seed)
    whole = Moments(data.values.shape[1]).add(data.values, data.weights)
    parts = Moments(data.values.shape[1])
    for start in range(0, len(data), 7):
        block = data.to_sparse().take(slice(start, start + 7))
        parts.add(block.values, block.weights)
    for figure in ("mean", "variance", "low", "high"):
        np.testing.assert_allclose(getattr(parts, figure), getattr(whole, figure), atol=1e-9)
