"""ARFF of which Weka's reading loses something: it is read right, or refused with a cure."""

import gzip

import pytest
from support import weka as real

import arfftools
from arfftools import DataError, DataWarning
from arfftools.support import limits
from arfftools.support.weka_mode import weka_mode

PLACES = "@relation r\n@attribute n numeric\n@attribute a string\n@attribute b string\n@data\n"


def one_column(kind, *rows):
    return f"@relation r\n@attribute v {kind}\n@attribute c {{a}}\n@data\n" + "".join(
        f"{row},a\n" for row in rows
    )


@pytest.mark.parametrize(
    "row", ["1,,New York", "1,New York,", ",1,New York", "1,,New York,,", "1,New York,,{2}"]
)
def test_an_empty_field_does_not_shift_the_next_cell(saved, row):
    with pytest.raises(DataError, match=r"line 6: an empty field.*missing value as \?.*quotes"):
        arfftools.read(saved(PLACES + row))
    assert arfftools.read(saved(PLACES + "1,?,'New York'")).to_rows() == [[1, None, "New York"]]


@pytest.mark.parametrize("row", ["1,,x,y", "1 x y,", "1 x y,{2}", "1,x,y,,", "1,,'x',y % a, b"])
def test_spare_commas_that_can_mean_nothing_else_pass_in_silence(saved, row):
    assert arfftools.read(saved(PLACES + row)).to_rows() == [[1, "x", "y"]]


def test_a_string_that_a_sparse_row_leaves_out_is_missing(saved):
    data = arfftools.read(saved(PLACES + "{0 1,1 first,2 ''}\n{0 2}\n3,x,?\n"))
    assert data.to_rows() == [[1, "first", ""], [2, None, None], [3, "x", None]]
    assert arfftools.read(saved(data)).to_rows() == data.to_rows()
    assert str(data.values.toarray()[1].tolist()) == "[2.0, nan, nan]"


def test_a_unicode_escape_is_its_character(saved):
    text = one_column(r"{'caf\u00e9','\ud83d\ude00','\\u0041'}", "café", r"'\uD83D\uDE00'")
    data = arfftools.read(saved(text))
    assert data.schema.attributes[0].labels == ("café", "😀", r"\u0041")
    assert data.column("v") == ["café", "😀"]
    with pytest.raises(DataError, match=r"line 5: .*half a character"):
        arfftools.read(saved(one_column("string", r"'\ud83d'")))


def test_a_quote_left_open_is_refused(saved):
    with pytest.raises(DataError, match="line 6: a quote is never closed"):
        arfftools.read(saved(PLACES + "1,x,'two\n2,y,lines'\n"))
    assert arfftools.read(saved(PLACES + r"1,x,'two\nlines'")).column("b") == ["two\nlines"]
    with pytest.raises(DataError, match="line 2: a quote is never closed"):
        arfftools.read(saved(one_column("date 'yyyy", "2020")))


def test_a_time_after_the_pattern_is_refused_with_the_pattern_that_fits(saved):
    with pytest.raises(DataError, match=r"line 5: .*runs on past") as refusal:
        arfftools.read(saved(one_column("date yyyy-MM-dd", "1970-01-01T00:00:07")))
    advised = str(refusal.value).rpartition(": ")[2]
    assert arfftools.read(saved(one_column(advised, "1970-01-01T00:00:07"))).column("v") == [7000]
    midnight = one_column("date yyyy-MM-dd", "1970-01-01T00:00:00.0")
    assert arfftools.read(saved(midnight)).column("v") == [0]


def test_mm_for_the_month_is_mended_for_weka_too(weka, saved):
    data = arfftools.read(saved(one_column("date yyyy-mm-dd", "1970-02-01")))
    assert data.column("v") == [31 * 86_400_000]
    assert real.rows(weka.load(saved(data, "again.arff"))) == data.to_rows()


def test_a_fraction_that_java_may_have_written_is_refused(saved):
    with pytest.raises(DataError, match="pad it with zeros to three digits"):
        arfftools.read(saved(one_column("date ss.S", "01.5")))
    in_full = one_column("date ss.SSS", "01.5", "01.50", "01.500", "01.500999")
    assert arfftools.read(saved(in_full)).column("v") == [1005, 1050, 1500, 1500]
    padded = one_column("date ss.S", "01.005", "01.0")
    assert arfftools.read(saved(padded)).column("v") == [1005, 1000]


def test_text_after_a_type_is_kept_as_a_comment(saved):
    assert arfftools.read(saved(one_column("numeric in cm", "1"))).schema.comments == (" v: in cm",)


@pytest.mark.parametrize(
    "code", ["9007199254740993", "-1234567890123456789", "'1234567890123456790.0'", "12E4567"]
)
def test_a_code_that_is_no_number_keeps_its_digits_or_is_refused(saved, code):
    path = saved(one_column("numeric", "007", code))
    with pytest.raises(DataError, match=r"line 6: .*declare 'v' as string or pass --id v"):
        arfftools.read(path)
    expected = ["007", code.strip("'")]
    assert arfftools.read(path, id_attributes="v").column("v") == expected
    assert arfftools.read(saved(one_column("string", "007", code))).column("v") == expected


def test_large_amounts_as_programs_write_them_are_numbers(saved):
    texts = [str(2**53), str(2**70), "1" + "0" * 23, "123456789012345680000", "1.5e18", "Infinity"]
    assert arfftools.read(saved(one_column("real", *texts))).column("v") == list(map(float, texts))


@pytest.mark.parametrize(
    "text",
    [
        PLACES + "1,,New York",
        PLACES + "1,x,y\n{0 2}",
        PLACES + r"1,x,'caf\u00e9'",
        PLACES + "1,x,'open",
        one_column("date yyyy-MM-dd", "2021-03-04T05:06:07"),
        one_column("date yyyy-mm-dd", "2021-07-04"),
        one_column("numeric cm", "1234567890123456789", "12E4567"),
    ],
)
def test_weka_mode_keeps_wekas_reading_and_warns(weka, saved, text):
    path = saved(text + "\n")
    with weka_mode(), pytest.warns(DataWarning):
        assert arfftools.read(path).to_rows() == real.rows(weka.load(path))


@pytest.mark.parametrize(
    ("pattern", "text"), [("ss.SSS", "21.5"), ("hh:mm", "12:30"), ("M/d/yyyy", "6/20/19")]
)
def test_weka_mode_keeps_javas_dates(weka, saved, pattern, text):
    path = saved(one_column(f"date {pattern}", text))
    with weka_mode():
        assert arfftools.read(path).to_rows() == real.rows(weka.load(path))


@pytest.mark.parametrize("line", ["% a comment\n", "  %\r", "\n"])
def test_comment_lines_count_against_the_headers_limit(saved, monkeypatch, line):
    monkeypatch.setattr(limits, "MAX_HEADER_LINES", 100)
    assert len(arfftools.read(saved(line * 90 + one_column("real", "1")))) == 1
    with pytest.raises(DataError, match="past the limit of 100 lines"):
        arfftools.read(saved(line * 101 + one_column("real", "1")))


def test_comments_count_against_the_headers_size(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_HEADER_BYTES", 1000)
    text = "%" * 2000 + "\n" + one_column("real", "1")
    with pytest.raises(DataError, match="with its comments, is past the limit"):
        arfftools.read(saved(gzip.compress(text.encode()), "t.arff.gz"))
