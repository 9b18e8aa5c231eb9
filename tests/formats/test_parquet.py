import datetime
import decimal
import io
import sys

import duckdb
import numpy as np
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.datasets import assert_same
from support.places import IONOSPHERE, NOTES, WALKS, needs_posix

import arfftools
from arfftools import Attribute, DataError, Dataset, DataWarning, Schema
from arfftools.formats import output
from arfftools.formats.arff.writer import write_arff
from arfftools.formats.parquet import metadata, writer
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


def test_row_weights_survive_as_a_first_column(saved):
    data = arfftools.read(WALKS)
    path = saved(data, "t.parquet")
    assert_same(arfftools.read(path), data)
    pandas.read_parquet(path).iloc[::-1].to_parquet(path, index=False)
    assert pq.read_schema(path).names[0] == "arfftools.weight"
    assert arfftools.read(path).weights.tolist() == data.weights[::-1].tolist() != [1] * len(data)


@pytest.mark.parametrize("weights", [[1, 1, 3, 1], [3, 1, 1, 1], [1, 1, 1, 0.5]])
def test_weights_are_kept_wherever_they_first_come(saved, monkeypatch, weights):
    monkeypatch.setattr(writer, "_ROW_GROUP_BYTES", 1)
    data = Dataset.from_rows(SCHEMA, (ROWS * 4)[:4], weights)
    blocks = (data.take([row]) for row in range(4))  # as from a pipe, they come only once
    path = saved(b"", "t.parquet")
    arfftools.write(arfftools.Stream(data.schema, blocks), path)
    assert_same(arfftools.read(path), data)
    assert arfftools.read(path).weights.tolist() == weights


def test_roles_and_provenance_survive(saved):
    data = arfftools.read(IONOSPHERE, id_attributes="1", class_attribute="3")
    data = arfftools.Standardize().fit_transform(data)
    path = saved(data, "t.parquet")
    back = arfftools.read(path).schema
    assert back.header_comments() == data.schema.header_comments()
    assert (back.role(0), back.role(2)) == ("id", "class")
    pq.write_table(pq.read_table(path).select([3, 4]), path)
    assert [step.name for step in arfftools.read(path).schema.provenance.history] == ["standardize"]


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
    assert first[:8] == [1, str(2**60 + 1), 0.5, 0.07, 36_000_000, 86_400_000, 32_400, 60]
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
    monkeypatch.delenv("ARFFTOOLS_MEMORY_GB")
    monkeypatch.setattr(limits, "MAX_PARQUET_CELLS", 999)
    with pytest.raises(DataError, match="past the limit of 999 cells"):
        arfftools.read_stream(saved(whole, "t.parquet"))


@needs_posix
def test_it_goes_down_a_pipe(cli):
    done = cli.shell(f"arfftools convert {NOTES} --to parquet | arfftools convert --from parquet")
    assert done.stdout == cli.ok("convert", NOTES).stdout


def csv_lines(path, **options):
    target = path.parent / "out.csv"
    arfftools.write(arfftools.read(path, **options), target)
    return target.read_text().splitlines()[1:]


@pytest.mark.parametrize("is_int96", [False, True])
def test_a_date_keeps_its_day_both_ways(parquet, saved, is_int96):
    days = ["0001-01-01", "1500-02-28", "1500-03-01", "1582-10-04", "1582-10-15", "9999-12-31"]
    moments = np.array(days, "datetime64[ms]")
    path = parquet({"day": moments}, use_deprecated_int96_timestamps=is_int96, store_schema=False)
    assert csv_lines(path) == days
    back = saved(arfftools.read(path), "back.parquet")
    np.testing.assert_array_equal(pq.read_table(back)["day"].to_numpy(), moments)
    assert csv_lines(back) == days


def test_a_day_that_the_other_calendar_lacks_is_refused(parquet, saved):
    with pytest.raises(DataError, match=r"'day'.*October 1582"):
        arfftools.read(parquet({"day": [datetime.date(1582, 10, 10)]}))
    with pytest.raises(DataError, match="'day' has a 29 February"):
        saved(arfftools.read(saved("day\n1500-02-29\n", "t.csv")), "t.parquet")


def test_the_old_dates_that_an_earlier_release_wrote_keep_their_day(saved):
    data = arfftools.read(saved("day\n1500-03-01\n", "t.csv"))
    notes = metadata.to_metadata(data.schema)
    del notes[b"arfftools.calendar"]
    path = saved(b"", "t.parquet")
    moments = data.values[:, 0].astype("datetime64[ms]")
    pq.write_table(pa.table({"day": moments}, metadata=notes), path)
    assert csv_lines(path) == ["1500-03-01"]


def test_long_whole_decimals_stay_apart(parquet):
    accounts = ["12345678901234567891", "12345678901234567892"]
    with pytest.warns(DataWarning, match="read as strings"):
        assert csv_lines(parquet({"x": list(map(decimal.Decimal, accounts))})) == accounts
    assert csv_lines(parquet({"x": [decimal.Decimal("1.000000000000000001")]})) == ["1"]
    assert csv_lines(parquet({"x": pa.array([decimal.Decimal("1.5")], pa.decimal64(18, 2))})) == [
        "1.5"
    ]
    for statistics in (True, False):
        path = parquet({"x": [1, -(2**53) - 1]}, write_statistics=statistics, row_group_size=1)
        assert arfftools.read(path).column("x") == ["1", str(-(2**53) - 1)]


def test_an_id_comes_out_as_it_is_stored(parquet):
    ids = {"a": [decimal.Decimal("1.10")], "b": ["3E2"], "c": [2**60], "d": [datetime.time(9)]}
    path = parquet(ids | {"class": [1]})
    assert csv_lines(path, id_attributes="1-4") == [f"1.10,3E2,{2**60},09:00:00,1"]


def test_short_floats_and_fine_times(parquet):
    columns = {
        "single": pa.array([0.2, None, -np.inf], pa.float32()),
        "half": np.array([0.1, np.nan, 3], np.float16),
        "nano": pa.array([1_500_000_001, None, 0], pa.time64("ns")),
        "milli": pa.array([1500, None, 0], pa.time32("ms")),
        "span": pa.array([2**62, None, -1], pa.duration("s")),
    }
    expected = [[0.2, 0.1, 1.500000001, 1.5, 2**62], [None] * 5, [-np.inf, 3, 0, 0, -1]]
    assert arfftools.read(parquet(columns)).to_rows() == expected


@pytest.mark.parametrize("encoding", [None, "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
@pytest.mark.parametrize("kind", ["string", "large_binary", "string_view", "binary_view"])
def test_text_is_read_in_every_encoding(parquet, encoding, kind):
    cells = ["ash", None, "tin"] * 100
    options = {"use_dictionary": False, "column_encoding": encoding} if encoding else {}
    path = parquet({"glaze": pa.array(cells, getattr(pa, kind)())}, **options)
    assert arfftools.read(path).column("glaze") == cells


def test_what_duckdb_writes_is_read(tmp_path):
    path = tmp_path / "t.parquet"
    query = "select 'pot ' || range as name, (range / 10)::float as x from range(3000)"
    duckdb.sql(f"copy ({query}) to '{path}' (parquet_version v2)")
    assert "DELTA_LENGTH_BYTE_ARRAY" in pq.read_metadata(path).row_group(0).column(0).encodings
    assert arfftools.read(path).to_rows() == [[f"pot {n}", n / 10] for n in range(3000)]


def test_a_damaged_page_is_caught_by_its_checksum(saved):
    number = np.float64(1.2345)
    path = saved(Dataset.from_arrays([[0.0], [number], [9.0]]), "t.parquet")
    assert path.read_bytes().count(number.tobytes()[:6]) == 1
    path.write_bytes(path.read_bytes().replace(number.tobytes()[:6], b"sixbad"))
    with pytest.raises(DataError, match="not sound Parquet"):
        arfftools.read(path)


@pytest.mark.parametrize("notes", ["[1]", "{", '{"columns": [1], "index_columns": 2}', "null"])
def test_odd_notes_of_pandas_are_passed_over(tmp_path, notes):
    pq.write_table(pa.table({"x": [1]}, metadata={"pandas": notes}), tmp_path / "t.parquet")
    assert arfftools.read(tmp_path / "t.parquet").to_rows() == [[1]]


def test_a_folder_of_parts_is_one_table(tmp_path):
    frame = pandas.DataFrame({"x": [1, 2, 3], "c": list("aba"), "site": ["n/e", "s", None]})
    frame.to_parquet(tmp_path / "pots", partition_cols=["site"], index=False)
    (tmp_path / "pots" / "_SUCCESS").touch()
    for format in (None, "parquet"):
        rows = arfftools.read(tmp_path / "pots", format=format).to_rows()
        assert sorted(rows) == [[1, "a", "n/e"], [2, "b", "s"], [3, "a", None]]
    pq.write_table(pa.table({"y": [1]}), tmp_path / "pots" / "z.parquet")
    with pytest.raises(DataError, match=r"z\.parquet: its columns or types differ"):
        arfftools.read(tmp_path / "pots")


def test_parts_are_in_the_order_of_their_numbers(tmp_path):
    for number in range(12):
        pq.write_table(pa.table({"x": [number]}), tmp_path / f"part.{number}.parquet")
    assert arfftools.read(tmp_path).column("x") == list(range(12))


@pytest.mark.parametrize(
    ("log", "kind"),
    [("_delta_log/0.json", "Delta Lake"), ("metadata/v1.metadata.json", "Iceberg")],
)
def test_a_table_that_keeps_deleted_rows_is_refused(tmp_path, log, kind):
    table = tmp_path / "lake" / "pots"
    for folder in (table / "year=1", (table / log).parent):
        folder.mkdir(parents=True)
    (table / log).write_text("{}")
    pq.write_table(pa.table({"x": [1]}), table / "year=1" / "part-0.parquet")
    for folder in (table, table / "year=1", table.parent):
        with pytest.raises(DataError, match=f"table of {kind}.*deleted"):
            arfftools.read(folder)


def test_a_footer_that_names_another_file_does_not_open_it(tmp_path):
    footers = []
    pq.write_table(pa.table({"x": [41.5]}), tmp_path / "other.parquet", metadata_collector=footers)
    footers[0].set_file_path("other.parquet")
    footers[0].write_metadata_file(tmp_path / "t.parquet")
    with pytest.raises(DataError, match="not sound Parquet"):
        arfftools.read(tmp_path / "t.parquet")


def test_too_many_rows_to_hold_are_refused_before_any_is_read(parquet, monkeypatch):
    stream = arfftools.read_stream(parquet({"x": np.zeros(200_000)}))
    monkeypatch.setenv("ARFFTOOLS_MEMORY_GB", "0.001")
    with pytest.raises(DataError, match=r"holding the data \(200,000 x 1\)"):
        stream.collect()


def test_a_long_text_in_every_row_is_written_a_few_rows_at_a_time(parquet, monkeypatch):
    class Sink(io.BytesIO):
        def write(self, text):
            assert len(text) < 11_000
            return super().write(text)

    monkeypatch.setattr(output, "_TEXT_AT_ONCE", 10_000)
    sink = Sink()
    write_arff(arfftools.read_stream(parquet({"x": ["a" * 1000] * 500})), sink, output.Style())
    assert sink.getvalue().endswith(b"@data\n" + (b"a" * 1000 + b"\n") * 500)


def test_text_that_unpacks_past_the_memory_limit_is_refused(parquet, monkeypatch):
    options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    path = parquet({"x": ["a" * 1000] * 2000}, **options)
    monkeypatch.setenv("ARFFTOOLS_MEMORY_GB", "0.001")
    with pytest.raises(DataError, match="unpacking a row group"):
        arfftools.read_stream(path)


def test_row_groups_are_cut_by_the_size_of_their_strings_in_python():
    cells = ["plain", None, "", "é", "東京", "\N{GRINNING FACE}"]
    schema = Schema("t", (Attribute("s", "string"), Attribute("x")))
    with_strings = Dataset.from_rows(schema, [[cell, 1] for cell in cells])
    without = Dataset(Schema("t", (Attribute("s"), Attribute("x"))), np.ones((6, 2)), np.ones(6))
    added = writer._size_in_python(with_strings) - writer._size_in_python(without)
    assert added == sum(map(sys.getsizeof, with_strings.column("s")))
