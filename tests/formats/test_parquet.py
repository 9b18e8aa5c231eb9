import datetime
import decimal

import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.datasets import assert_same
from support.places import IONOSPHERE, NOTES, WALKS, needs_posix

import arfftools
from arfftools import Attribute, DataError, Dataset, DataWarning, Schema
from arfftools.support import limits

SCHEMA = Schema(
    "pots",
    (
        Attribute("name", "string", mark="id"),
        Attribute("x.y"),
        Attribute("day", "date", date_format="dd/MM/yyyy"),
        Attribute.nominal("never", ["b", "a"]),
        Attribute.nominal("size", ["small", "", "unused", "large"]),
    ),
    comments=(" from the kiln",),
)
ROWS = [["a", 0.1, -86_400_000, None, "large"], [None] * 5, ["", 0, 0, None, ""]]


@pytest.fixture
def parquet(tmp_path):
    def save(columns, **options):
        pq.write_table(pa.table(columns), tmp_path / "t.parquet", **options)
        return tmp_path / "t.parquet"

    return save


@pytest.mark.parametrize("rows", [ROWS, []])
@pytest.mark.parametrize("name", ["t.parquet", "t.parquet.gz"])
def test_types_labels_and_gaps_survive(saved, rows, name):
    data = Dataset.from_rows(SCHEMA, rows)
    back = arfftools.read(saved(data.to_sparse(), name))
    assert (back.schema, back.schema.comments) == (SCHEMA, SCHEMA.comments)
    assert back.schema.attributes[0].mark == "id"
    assert back.to_rows() == rows


@pytest.mark.parametrize("path", [IONOSPHERE, NOTES])
def test_there_and_back(saved, path):
    assert_same(arfftools.read(saved(arfftools.read(path), "t.parquet")), arfftools.read(path))


def test_others_see_the_types(saved):
    path = saved(Dataset.from_rows(SCHEMA, ROWS), "t.parquet")
    frame = pandas.read_parquet(path)
    assert list(frame["size"].cat.categories) == ["small", "", "unused", "large"]
    assert frame["day"][0] == pandas.Timestamp("1969-12-31")
    assert pq.read_table(path)["x.y"].null_count == 1
    with pytest.warns(DataWarning, match="row weights"):
        saved(arfftools.read(WALKS), "t.parquet")


def test_the_types_of_others_are_kept(parquet):
    noon = datetime.datetime(1970, 1, 1, 12, tzinfo=datetime.timezone(datetime.timedelta(hours=2)))
    columns = {
        "int": [1, None, 3],
        "long": [2**60 + 1, None, 1],
        "half": pa.array([0.5, None, 1], pa.float32()),
        "price": [decimal.Decimal("0.07"), None, decimal.Decimal("1.10")],
        "moment": [noon, None, noon],
        "day": [datetime.date(1970, 1, 2), None, None],
        "time": [datetime.time(9), None, datetime.time(9)],
        "span": [datetime.timedelta(minutes=1), None, None],
        "none": [None] * 3,
        "flag": [True, None, False],
        "code": ["007", None, "007"],
        "note": ["it cracked in the kiln", None, "the glaze ran a little"],
        "size": pa.DictionaryArray.from_arrays([2, None, 1], ["s", "m", "l"]),
    }
    with pytest.warns(DataWarning, match="'long'.*last digits"):
        data = arfftools.read(parquet(columns, row_group_size=2))
    first, gaps, _ = data.to_rows()
    assert first[:8] == [1, str(2**60 + 1), 0.5, 0.07, 36_000_000, 86_400_000, "09:00:00", 60]
    assert first[8:] == [None, "True", "007", "it cracked in the kiln", "l"]
    assert gaps == [None] * len(columns)
    *_, flag, code, note, size = data.schema.attributes
    assert (flag.labels, code.labels, size.labels) == (("False", "True"), ("007",), ("s", "m", "l"))
    assert note.kind == "string"


def test_a_frames_index_is_an_id_and_never_the_class(tmp_path):
    frame = pandas.DataFrame({"x": [1, 2], "c": pandas.Categorical([10, 9])}, index=[7, 3])
    frame.iloc[[0, 1, 0]].to_parquet(tmp_path / "t.parquet")
    schema = arfftools.read(tmp_path / "t.parquet").schema
    assert schema.attributes[-1].mark == "id"
    assert schema.class_attribute == Attribute.nominal("c", ["9", "10"])


def test_a_header_that_no_longer_fits_gives_way(saved):
    path = saved(Dataset.from_rows(SCHEMA, ROWS), "t.parquet")
    table = pq.read_table(path).select(["size", "day"])
    table = table.set_column(0, "size", [["huge", "small", None]]).set_column(1, "day", [[1, 2, 3]])
    pq.write_table(table, path)
    assert arfftools.read(path).to_rows() == [["huge", 1], ["small", 2], [None, 3]]


def test_what_cannot_be_read_is_named(parquet, saved, monkeypatch):
    with pytest.raises(DataError, match="'x' is nested"):
        arfftools.read(parquet({"x": [[1]]}))
    whole = parquet({"x": list(range(1000))}).read_bytes()
    for contents in (b"", whole[:-9], whole[:4] + bytes(30) + whole[34:]):
        with pytest.raises(DataError, match=r"bad\.parquet: this is not sound Parquet"):
            arfftools.read(saved(contents, "bad.parquet"))
    with pytest.raises(DataError, match="--from parquet"):
        arfftools.read(saved(whole, "table"))
    monkeypatch.setenv("ARFFTOOLS_MEMORY_GB", "0.000001")
    with pytest.raises(DataError, match="unpacking a row group"):
        arfftools.read_stream(saved(whole, "t.parquet"))
    monkeypatch.setattr(limits, "MAX_PARQUET_CELLS", 999)
    with pytest.raises(DataError, match="past the limit of 999 cells"):
        arfftools.read_stream(saved(whole, "t.parquet"))


@needs_posix
def test_it_goes_down_a_pipe(cli):
    done = cli.shell(f"arfftools convert {NOTES} --to parquet | arfftools convert --from parquet")
    assert done.stdout == cli.ok("convert", NOTES).stdout
