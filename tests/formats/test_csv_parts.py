"""A CSV reads the same however it is cut into parts, and whichever parser gets them."""

import csv
import io
import random
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.places import IONOSPHERE

import arfftools
from arfftools import DataError, read_csv
from arfftools.formats import first_pass
from arfftools.formats.arff import _scanner
from arfftools.formats.csv import text as csv_text
from arfftools.formats.csv.unquoted import UnquotedReader

TEXTS = st.text('ab ,"\n\ré', max_size=5).map(lambda text: f"t{text}")
NUMBERS = st.floats(allow_nan=False) | st.integers(-99, 99) | st.none()


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(csv_text, "CHUNK_BYTES", 500)


@settings(max_examples=80)
@given(
    st.lists(st.tuples(NUMBERS, TEXTS, TEXTS), min_size=1, max_size=12),
    st.integers(1, 80),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "\r\n", ",,\r\n"]),
)
def test_what_the_csv_module_writes_is_read_back(rows, part_bytes, quoting, blank):
    file = io.StringIO()
    for row in [("x", "s", "u"), *rows]:
        csv.writer(file, quoting=quoting).writerow(row)
        file.write(blank)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "t.csv")
        path.write_bytes(file.getvalue().encode())
        with mock.patch.object(csv_text, "CHUNK_BYTES", part_bytes):
            data = read_csv(path, delimiter=",", header=True, string="s,u")
    assert data.to_rows() == [[x, *(t.replace("\r\n", "\n") for t in ts)] for x, *ts in rows]


@pytest.mark.parametrize("comma", [False, True])
def test_numbers_read_as_python_reads_them(saved, comma):
    random = np.random.default_rng(0)
    numbers = random.normal(size=2000) * 10.0 ** random.integers(-300, 300, size=2000)
    words = [*map(repr, numbers.tolist()), "+1", "1.", ".5", "-0", "0e0", "1E5", "inf", " 2 "]
    text = "x;c\n" + "".join(f"{word};a\n" for word in words)
    path = saved(text.replace(".", ",") if comma else text, "t.csv")
    assert read_csv(path, decimal_comma=comma).column("x") == list(map(float, words))


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("lost,a", "'lost' is not a number"),
        ("0x10,a", "'0x10' is not a number"),
        ("007,a", "would not survive"),
        ("12345678901234567891,a", "would not survive"),
        ("1", "1 cell for 2"),
        ("1,a,b", "3 cells for 2"),
        ('1,"a"b', "quotes are unbalanced"),
        ('1,"a', "quotes are unbalanced"),
        ("x,c", "header is repeated"),
    ],
)
def test_a_late_fault_has_its_line(saved, row, cause):
    text = "x,c\r\n" + '1.5,"two\r\nlines"\r\n\r\n' * 300 + row + "\r\n2,b\r\n" * 100
    with pytest.raises(DataError, match=f"line 902: .*{cause}"):
        read_csv(saved(text, "t.csv"))


@pytest.mark.usefixtures("small_parts")
def test_types_are_not_decided_by_the_first_rows(saved):
    text = "late,empty,c\n" + "1.50,,a\n" * 300 + "low,2.5,b\n" * 400
    data = read_csv(saved(text, "t.csv"))
    assert [a.labels for a in data.schema.attributes] == [("1.50", "low"), (), ("a", "b")]
    assert data.to_rows()[::699] == [["1.50", None, "a"], ["low", 2.5, "b"]]


@pytest.mark.usefixtures("small_parts")
def test_more_texts_than_are_kept_get_the_same_types(saved, monkeypatch):
    monkeypatch.setattr(first_pass, "_SAMPLE_BYTES", 0)
    text = "name,town\n" + "".join(f"n{row},t{row % 300}\n" for row in range(900))
    name, town = read_csv(saved(text, "t.csv")).schema.attributes
    assert name.kind == "string"
    assert town.labels == tuple(f"t{number}" for number in range(300))
    with pytest.raises(DataError, match="line 902: column 'x': 'lost'"):
        read_csv(saved("x\n" + "".join(f"{row}.5\n" for row in range(900)) + "lost\n", "t.csv"))


def test_a_csv_from_a_pipe_can_be_read_twice(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("x,c\n1,a\n2,b\n"))
    stream = arfftools.read_stream("-", format="csv")
    assert stream.collect().to_rows() == stream.collect().to_rows() == [[1, "a"], [2, "b"]]


def test_only_the_format_in_hand_is_imported(saved):
    code = (
        "import sys, arfftools.formats.io as io;"
        "loaded = lambda: sorted({'pyarrow', 'pandas', 'sklearn'} & sys.modules.keys());"
        "io.write(io.read(sys.argv[1]), sys.argv[2]); print(loaded());"
        "io.read(sys.argv[2]); print(loaded())"
    )
    command = [sys.executable, "-c", code, IONOSPHERE, saved("", "out.csv")]
    assert subprocess.check_output(command, text=True).split() == ["[]", "['pyarrow']"]


def outcome(path, options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            data = read_csv(path, **options)
        except DataError as error:
            return str(error)
    return data.schema, data.to_rows(), [str(warning.message) for warning in caught]


ODD_CELLS = [
    *("", "?", "NA", "-", "nan", "inf", "+1", "1.", ".5", "-0", "007", "-007", "0x1", "1d", "1e"),
    *("1e999", "9007199254740993", "0.12345678901234567890123", "$5", "5%", "a", "Total", "é"),
    *(" 1", "1 2", "a\x01", "'a'", '"1"', "{1}", "a\\", "1,2", "-999.0", "\n", "\r\n\r\n"),
]


@pytest.mark.skipif(not _scanner.COMPILED, reason="the scanner is used only if it is compiled")
def test_the_arff_scanner_and_arrow_agree(saved):
    scans, scan = [], UnquotedReader.scan

    def counted_scan(reader, text):
        scans.append(scan(reader, text))
        return scans[-1]

    for seed, cell in enumerate(ODD_CELLS * 6):
        chance = random.Random(seed)
        rows = [
            [str(chance.randint(-9, 99) / 4) for _ in range(19)] + ["ab"[r % 2]] for r in range(4)
        ]
        rows[chance.choice([0, 1, 3])][chance.choice([0, 5, 19])] = cell
        lines = map(",".join, [[f"x{column}" for column in range(20)], *rows])
        path = saved(chance.choice(["\n", "\r\n", "\r"]).join(lines), "t.csv")
        options = chance.choice([{}, {"missing": ["-999"]}, {"numeric": "1,6"}, {"string": "1"}])
        with mock.patch.object(UnquotedReader, "scan", counted_scan):
            scanned = outcome(path, options)
        with mock.patch.object(UnquotedReader, "scan", return_value=None):
            assert scanned == outcome(path, options), (seed, cell)
    assert 0 < scans.count(None) < len(scans) / 2
