"""A Dataset as an Arrow stream, to and from pyarrow, polars and DuckDB."""

import datetime
import subprocess
import sys

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from support.datasets import assert_same
from support.places import IONOSPHERE, WALKS

import arfftools
from arfftools import Attribute, DataError, Dataset, OptionError, Schema

DAY_MS = 86_400_000
SCHEMA = Schema(
    "data",
    (
        Attribute("note", "string"),
        Attribute("day", "date", date_format="dd/MM/yyyy"),
        Attribute("x"),
        Attribute.nominal("size", ["small", "unused", "large"]),
    ),
    3,
)
ROWS = [["é", DAY_MS, 1.5, "large"], [None, None, None, None], ["é", -DAY_MS, -2, "small"]]
DATA = Dataset.from_rows(SCHEMA, ROWS)


def test_a_dataset_comes_back_whole():
    assert_same(Dataset.from_arrow(DATA), DATA)
    assert_same(Dataset.from_arrow(DATA.take([])), DATA.take([]))
    assert Dataset.from_arrow(DATA.to_sparse()).to_rows() == ROWS


def test_roles_and_provenance_are_in_the_metadata():
    data = arfftools.read(IONOSPHERE, id_attributes="1", class_attribute="3")
    data = arfftools.Standardize().fit_transform(data)
    back = Dataset.from_arrow(pa.table(data)).schema
    assert back.header_comments() == data.schema.header_comments()
    assert (back.role(0), back.role(2)) == ("id", "class")
    fewer = Dataset.from_arrow(pa.table(data).select([3, 4])).schema
    assert [step.name for step in fewer.provenance.history] == ["standardize"]
    assert fewer.class_index == 1


def test_polars_takes_and_gives_a_dataset():
    polars = pytest.importorskip("polars", reason="it comes with the benchmark extra")
    frame = polars.DataFrame(DATA)
    assert frame.row(0) == ("é", datetime.datetime(1970, 1, 2), 1.5, "large")
    assert Dataset.from_arrow(frame).to_rows() == ROWS
    sizes = polars.Series(["b", None, "a"], dtype=polars.Enum(["c", "b", "a"]))
    data = Dataset.from_arrow(polars.DataFrame({"n": [1, None, 3], "size": sizes})[1:])
    assert data.schema.class_attribute.labels == ("c", "b", "a")
    assert data.to_rows() == [[None, None], [3, "a"]]


def test_duckdb_queries_a_dataset_and_its_weights_stay_with_their_rows():
    walks = arfftools.read(WALKS)
    back = Dataset.from_arrow(duckdb.sql('from walks order by "arfftools.weight"'))
    assert back.weights.tolist() == sorted(walks.weights) != [1] * len(walks)
    assert back.schema.names == walks.schema.names
    query = "select 'id' || n as id, n % 3 = 0 as third, n::decimal(9, 2) from range(5000) t(n)"
    data = Dataset.from_arrow(duckdb.sql(query))
    assert [a.kind for a in data.schema.attributes] == ["string", "nominal", "numeric"]
    assert data.to_rows()[-2] == ["id4998", "True", 4998]


def test_batches_may_be_slices_with_dictionaries_of_their_own():
    first = pa.table({"n": pa.array([9, 1, None], pa.uint8()), "c": ["z", "b", None]})
    second = pa.table({"n": pa.array([255], pa.uint8()), "c": ["a"]})
    parts = [part.set_column(1, "c", part["c"].dictionary_encode()) for part in (first, second)]
    data = Dataset.from_arrow(pa.concat_tables(parts).slice(1))
    assert data.to_rows() == [[1, "b"], [None, None], [255, "a"]]


def test_what_cannot_be_held_is_refused():
    with pytest.raises(OptionError, match="__arrow_c_stream__, not ndarray"):
        Dataset.from_arrow(np.ones((2, 2)))
    with pytest.raises(DataError, match="'x' is nested"):
        Dataset.from_arrow(pa.table({"x": [[1]]}))
    with pytest.raises(DataError, match="'x'"):
        Dataset.from_arrow(pa.table([[1], ["a"]], names=["x", "x"]))
    with pytest.raises(DataError, match="no columns"):
        Dataset.from_arrow(pa.table({}))


def test_parquet_is_written_and_read_without_loading_pandas(saved):
    code = (
        "import sys, arfftools; arfftools.write(arfftools.read(sys.argv[1]), sys.argv[2]);"
        "arfftools.read(sys.argv[2]); print('pandas' in sys.modules)"
    )
    command = [sys.executable, "-c", code, saved(DATA), saved(b"", "t.parquet")]
    assert subprocess.check_output(command, text=True).strip() == "False"


def test_texts_are_read_without_loading_arrows_compute_module(tmp_path):
    path = tmp_path / "walks.parquet"
    arfftools.write(arfftools.read(WALKS), path)
    script = "import sys, arfftools; arfftools.read(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert "pyarrow" in modules
    assert "pyarrow.compute" not in modules
