"""Whatever ARFF can hold survives write then read, at any block size."""

import datetime
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import weka as real
from support.datasets import assert_same, plain_rows

import arfftools
from arfftools import Attribute, Dataset, Schema
from arfftools.formats.arff.reader import open_arff

AWKWARD = "ab1 ,'\"\\%{}?@\t\n\r\0\x1au07é\u2028\ufeff\xa0😀"
TEXTS = st.text(AWKWARD, max_size=6) | st.text(st.characters(codec="utf-8"), max_size=4)
NUMBERS = st.floats(allow_nan=False) | st.integers(-9, 9).map(float)
WEIGHTS = st.just(1.0) | st.floats(allow_nan=False, allow_infinity=False)
SECONDS = st.integers(-62_000_000_000, 250_000_000_000).map(lambda seconds: seconds * 1000.0)
PATTERNS = ["yyyy-MM-dd'T'HH:mm:ss", "EEE, d MMM yy h:mm:ss.SSS a Z", "yyyyMMddHHmmssXXX"]


@st.composite
def attribute_lists(draw, depth):
    attributes = []
    for name in draw(st.lists(TEXTS, min_size=1, max_size=4, unique=True)):
        kind = draw(
            st.sampled_from(["numeric", "nominal", "string", "date", *["relational"] * depth])
        )
        details = {"weight": draw(st.sampled_from([1.0, 1.0, 0.5]))}
        if kind == "nominal":
            details["labels"] = tuple(draw(st.lists(TEXTS, max_size=4, unique=True)))
        elif kind == "date":
            details["date_format"] = draw(st.sampled_from(PATTERNS))
        elif kind == "relational":
            details = {"attributes": draw(attribute_lists(depth - 1))}
        attributes.append(Attribute(name, kind, **details))
    return tuple(attributes)


def cells(attribute):
    if attribute.kind == "relational":
        return st.none() | datasets_of(Schema(attribute.name, attribute.attributes, None))
    labels = st.sampled_from(attribute.labels) if attribute.labels else st.none()
    known = {"numeric": NUMBERS, "nominal": labels, "string": TEXTS, "date": SECONDS}
    return known[attribute.kind] | st.none()


@st.composite
def datasets_of(draw, schema):
    rows = draw(st.lists(st.tuples(*map(cells, schema.attributes)), max_size=4))
    data = Dataset.from_rows(schema, rows, [draw(WEIGHTS) for _ in rows])
    return data.to_sparse() if draw(st.booleans()) else data


DATASETS = st.builds(Schema, TEXTS, attribute_lists(2)).flatmap(datasets_of)


@pytest.mark.filterwarnings("error")
@given(DATASETS, st.integers(1, 300), st.sampled_from([b"\n", b"\r\n", b"\r"]))
def test_any_data_set_survives(data, block_bytes, line_end):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.arff")
        arfftools.write(data, path)
        path.write_bytes(path.read_bytes().replace(b"\n", line_end))
        back = open_arff(path, block_bytes=block_bytes).collect()
    assert_same(back, data)
    assert back.schema.relation == data.schema.relation
    assert back.is_sparse == (data.is_sparse and len(data) > 0)


@settings(max_examples=100)
@given(data=st.builds(Schema, TEXTS, attribute_lists(0)).flatmap(datasets_of))
def test_weka_reads_what_we_write(weka, tmp_path, data):
    arfftools.write(data, tmp_path / "data.arff")
    assert real.rows(weka.load(tmp_path / "data.arff")) == plain_rows(data)


@pytest.mark.parametrize("spelling", ["{!r}", "{:.18e}", "{:.6f}", "{:.25g}", "{:.16G}"])
def test_numbers_read_as_python_reads_them(saved, spelling):
    random = np.random.default_rng(0)
    any_bits = random.integers(0x7FF0 << 48, size=4000).view(float)
    everyday = random.normal(size=12_000) * 10.0 ** random.integers(-30, 30, size=12_000)
    words = [spelling.format(number) for number in [*any_bits.tolist(), *everyday.tolist()]]
    # Exactly halfway between two doubles, and one digit to either side. As bare whole numbers,
    # they would be refused as codes.
    halfway = [2**power + 2 ** (power - 53) for power in range(53, 64)]
    words += [f"{number + off}e0" for number in halfway for off in (-1, 0, 1)]
    words += [f"{2**52 + 7}.{tenths}" for tenths in (4, 5, 6)]
    data = arfftools.read(saved("@relation r\n@attribute x numeric\n@data\n" + "\n".join(words)))
    assert data.column("x") == list(map(float, words))


def test_comments_survive(saved):
    text = "% top\n@relation r\n%% inside\n@attribute w numeric % cm\n@data\n1\n"
    again = saved(arfftools.read(saved(text)), "again.arff")
    assert again.read_text().startswith("% top\n%% inside\n% w: cm\n@relation r\n")
    assert saved(arfftools.read(again), "third.arff").read_text() == again.read_text()


def test_decimals_round(tmp_path):
    data = Dataset.from_arrays([[1.23456, -0.0001, 1e300, np.inf, np.nan, 3]])
    arfftools.write(data, tmp_path / "out.arff", decimals=2)
    assert arfftools.read(tmp_path / "out.arff").to_rows() == [[1.23, 0, 1e300, np.inf, None, 3]]


def date_file(pattern, text):
    return f'@relation r\n@attribute d date "{pattern}"\n@data\n"{text}"\n'


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("yyyy-MM-dd XXX", "2021-03-04 +05:30"),
        ("dd.MM.yy", "04.03.1901"),
        ("EEE MMM dd HH:mm:ss zzz yyyy", "Thu Mar 04 05:06:07 PST 2021"),
        ("yyyy-DDD", "2020-366"),
        ("yyyy-MM-dd", "1500-02-29"),
        ("yyyy-MM-dd", "1582-10-04"),
        ("yyyy-MM-dd HH:mm:ss.SSS", "1969-12-31 23:59:59.999"),
        ("HH:mm", "7:05"),
        ("HH:mm a", "22:00 PM"),
        ("kk hh a", "24 12 AM"),
        ("yyyy-MM-dd HH X", "2021-03-04 10 +05"),
        ("yyyy-MM-dd X", "2021-03-04 +14"),
        ("yyyy-MM-dd XXX", "2021-03-04 -12:45"),
        ("h 'o''clock' a", "12 o'clock AM"),
        ("yyyy-MM-dd kk:mm", "2021-03-04 24:30"),
        ("MMMM yyyy", "sep 1999"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSZ", "1969-12-31T23:59:59.999-0130"),
    ],
)
def test_dates_read_as_in_weka_and_survive(weka, saved, pattern, text):
    path = saved(date_file(pattern, text))
    data = arfftools.read(path)
    assert data.to_rows() == real.rows(weka.load(path))
    assert real.rows(weka.load(saved(data, "again.arff"))) == data.to_rows()


def test_dates_are_utc_whatever_the_machines_zone(cli, saved, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    cli.ok("convert", saved(date_file("yyyy-MM-dd HH Z", "2021-03-04 05 +0200")), "-o", "out.arff")
    moment = datetime.datetime(2021, 3, 4, 3, tzinfo=datetime.UTC).timestamp() * 1000
    assert arfftools.read(cli.folder / "out.arff").to_rows() == [[moment]]


@pytest.mark.parametrize(
    ("pattern", "text", "cause"),
    [
        ("yyyy-MM-dd", "2021-13-01", "13 is out of range"),
        ("yyyy-MM-dd HH:mm:ss", "2021-01-01 24:00:00", "24 is out of range"),
        ("yyyy-MM-dd", "1582-10-10", "skipped"),
        ("yyyy-MM-DD", "2021-03-04", "day of the year"),
        ("YYYY-MM-dd", "2021-03-04", "the year is yyyy"),
        ("EEE yyyy-MM-dd", "Mon 2021-03-04", "day of the week"),
        ("HH z", "10 XYZ", "zone XYZ"),
    ],
)
def test_bad_dates(saved, pattern, text, cause):
    with pytest.raises(arfftools.DataError, match=cause):
        arfftools.read(saved(date_file(pattern, text)))


@pytest.mark.parametrize(
    ("pattern", "text"),
    [("HH:mm a", "10:00 PM"), ("a kk", "PM 24"), ("HH hh", "22 09"), ("HH XXXX", "10 Z")],
)
def test_dates_that_java_refuses_are_refused(weka, saved, pattern, text):
    path = saved(date_file(pattern, text))
    with pytest.raises(Exception, match=r"unparseable date|invalid ISO 8601"):
        weka.load(path)
    with pytest.raises(arfftools.DataError, match=r"24-hour clock|three Xs"):
        arfftools.read(path)


def test_a_single_x_holds_no_minutes(saved):
    with pytest.raises(arfftools.DataError, match="runs on past"):
        arfftools.read(saved(date_file("HH X", "10 +05:30")))
    schema = arfftools.read(saved(date_file("HH X", "10 +05"))).schema
    with pytest.raises(arfftools.DataError, match="cannot hold"):
        saved(Dataset.from_rows(schema, [[30 * 60_000]]))
