"""Date patterns as people type them, ISO 8601, and time zones."""

import datetime

import pandas
import pyarrow.parquet as pq
import pytest

import arfftools
from arfftools import DataError, Dataset
from arfftools.formats.dates import date_format
from arfftools.formats.iso_dates import iso_pattern, parse_iso, widest_iso_pattern


def moment(text):
    given = datetime.datetime.fromisoformat(text)
    return round(1000 * given.replace(tzinfo=given.tzinfo or datetime.UTC).timestamp())


@pytest.mark.parametrize(
    ("typed", "meant", "text", "expected"),
    [
        ("yyyy-mm-dd", "yyyy-MM-dd", "2020-07-04", "2020-07-04"),
        ("dd-mmm-yy", "dd-MMM-yy", "04-Jul-20", "2020-07-04"),
        ("mm/dd/yyyy hh:mm", "MM/dd/yyyy HH:mm", "07/04/2020 12:30", "2020-07-04 12:30"),
        (
            "d MMM yyyy HH:MM:ss",
            "d MMM yyyy HH:mm:ss",
            "3 May 2022 16:11:05",
            "2022-05-03 16:11:05",
        ),
        (
            "yyyy-mm-dd HH:MM:SS",
            "yyyy-MM-dd HH:mm:ss",
            "2022-05-03 16:11:05",
            "2022-05-03 16:11:05",
        ),
        ("yyyymmddHHMMSS", "yyyyMMddHHmmss", "20220503161105", "2022-05-03 16:11:05"),
        ("HH.MM dd.MM.yyyy", "HH.mm dd.MM.yyyy", "16.11 03.05.2022", "2022-05-03 16:11"),
        ("MM:ss", "mm:ss", "11:05", "1970-01-01 00:11:05"),
    ],
)
def test_a_slip_in_a_pattern_is_mended(typed, meant, text, expected):
    assert date_format(typed).pattern == meant
    assert date_format(typed).parse(text) == (moment(expected), "")
    assert date_format(typed, as_weka=True).pattern == typed


@pytest.mark.parametrize(
    "pattern",
    ["HH MM/dd/yyyy", "yyyy-MM-dd mm:ss", "HH:mm dd.MM.yy", "hh:mm a", "mm:ss.SS", "'mm' yyyy-DDD"],
)
def test_a_sound_pattern_is_left_alone(pattern):
    assert date_format(pattern).pattern == pattern


@pytest.mark.parametrize("pattern", ["ss.S", "ss.SSS", "ss.SSSSSS"])
@pytest.mark.parametrize(("text", "expected"), [("1.5", 1500), ("1.05", 1050), ("1.250999", 1250)])
def test_digits_after_the_point_are_a_fraction_of_a_second(pattern, text, expected):
    assert date_format(pattern).parse(text) == (expected, "")
    written = date_format(pattern).format(expected)
    assert date_format(pattern, as_weka=True).parse(written) == (expected, "")


def test_a_short_year_needs_yy():
    with pytest.raises(DataError, match=r"'6/20/19' has a short year.* yy"):
        date_format("M/d/yyyy").parse("6/20/19")
    for text in ("6/20/19", "6/20/2019"):
        assert date_format("M/d/yy").parse(text)[0] == moment("2019-06-20")
    old = date_format("M/d/yyyy").parse("6/20/0019")
    assert date_format("M/d/yyyy", as_weka=True).parse("6/20/19") == old


def test_a_field_that_stands_twice_must_agree():
    with pytest.raises(DataError, match="M twice"):
        date_format("MMM yyyy-MM-dd").parse("May 2022-06-01")


@pytest.mark.parametrize(
    ("text", "pattern", "written"),
    [
        ("2021-03-04", "yyyy-MM-dd", "2021-03-04"),
        ("2021-03-04 05:06", "yyyy-MM-dd HH:mm:ss", "2021-03-04 05:06:00"),
        ("2021-03-04T05:06:07.250000", "yyyy-MM-dd'T'HH:mm:ss.SSS", "2021-03-04T05:06:07.250"),
        ("2021-03-04T05:06:07Z", "yyyy-MM-dd'T'HH:mm:ssXXX", "2021-03-04T05:06:07Z"),
        ("2021-03-04 01:06:07.5+02", "yyyy-MM-dd HH:mm:ss.SSSXXX", "2021-03-03 23:06:07.500Z"),
        ("2021-03-04T05:06:07-0330", "yyyy-MM-dd'T'HH:mm:ssXXX", "2021-03-04T08:36:07Z"),
    ],
)
def test_iso_dates_need_no_pattern(text, pattern, written):
    assert parse_iso(text) == moment(text)
    assert iso_pattern(text) == pattern
    assert date_format(pattern).format(moment(text)) == written


def test_what_is_no_iso_date():
    assert [parse_iso(text) for text in ("202103", "4/3/2021", "2021-0304", "")] == [None] * 4
    assert [iso_pattern(text) for text in ("20210304", "2021-03", "2021-03-04 0017")] == [None] * 3
    assert parse_iso("20210304") == moment("2021-03-04")
    assert parse_iso("1500-02-29") == date_format("yyyy-MM-dd").parse("1500-02-29")[0]
    for text in ("2021-02-30", "2021-03-04T24:00", "0000-01-01"):
        with pytest.raises(DataError, match="impossible"):
            parse_iso(text)


def test_one_pattern_holds_a_column_of_mixed_iso_dates():
    texts = ["2021-03-04", "2021-03-04 05:06:07.5", "2021-03-04 05:06:07Z"]
    assert widest_iso_pattern(map(iso_pattern, texts)) == "yyyy-MM-dd HH:mm:ss.SSSXXX"


def test_a_timestamp_that_came_with_a_zone_keeps_one(saved, tmp_path):
    in_berlins_gap = pandas.Timestamp("2021-03-28 02:30", tz="UTC")
    local = pandas.Series([in_berlins_gap.tz_convert("Asia/Tokyo")])
    frame = pandas.DataFrame({"at": local, "plain": [in_berlins_gap.tz_localize(None)]})
    frame.to_parquet(tmp_path / "t.parquet")
    as_objects = Dataset.from_pandas(frame.astype(object))
    for data in (arfftools.read(tmp_path / "t.parquet"), Dataset.from_pandas(frame), as_objects):
        row = saved(data).read_text().splitlines()[-1].replace(".000", "")
        assert row == "2021-03-28T02:30:00Z,2021-03-28T02:30:00"
        assert data.to_pandas().iloc[0].tolist() == [in_berlins_gap, frame["plain"][0]]
        types = pq.read_schema(saved(data, "back.parquet")).types
        assert [kind.tz for kind in types] == ["UTC", None]
