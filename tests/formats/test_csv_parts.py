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
from support.damage import uncompiled
from support.places import IONOSPHERE

import arfftools
from arfftools import DataError, DataWarning, read_csv
from arfftools.data.core import text_counts
from arfftools.formats.csv import _splitter, chunks, splitting
from arfftools.formats.csv.dialect import Dialect, text_lines

TEXTS = st.text('ab ,"\n\ré', max_size=5).map(lambda text: f"t{text}")
NUMBERS = st.floats(allow_nan=False) | st.integers(-99, 99) | st.none()


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 500)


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
        with mock.patch.object(chunks, "CHUNK_BYTES", part_bytes):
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
        ("-12345678901234567891,a", "would not survive"),
        ("12E4567,a", "would not survive"),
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
    monkeypatch.setattr(text_counts, "_SAMPLE_BYTES", 0)
    text = "name,town\n" + "".join(f"n{row},t{row % 300}\n" for row in range(900))
    name, town = read_csv(saved(text, "t.csv")).schema.attributes
    assert name.kind == "string"
    assert town.labels == tuple(f"t{number}" for number in range(300))
    with pytest.raises(DataError, match="line 902: column 'x': 'lost'"):
        read_csv(saved("x\n" + "".join(f"{row}.5\n" for row in range(900)) + "lost\n", "t.csv"))


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("rows", range(60, 76, 3))
def test_a_footer_is_found_wherever_the_parts_are_cut(saved, rows):
    body = "".join(f"s{row},{row},a\n" for row in range(rows))
    footer = f"Total,{sum(range(rows))},\n" + "* a note\n" * 3 + ",,\n" * 400
    path = saved(f"shop,x,c\n{body}{footer}", "t.csv")
    with pytest.warns(DataWarning, match=f"line {rows + 2}: this is a row of totals"):
        assert read_csv(path).column("x") == list(range(rows))
    assert read_csv(path, skip_footer=54).column("x") == list(range(rows - 50))


@pytest.mark.usefixtures("small_parts")
def test_late_cells_decide_how_dates_are_read(saved, monkeypatch):
    monkeypatch.setattr(text_counts, "_SAMPLE_BYTES", 0)
    clocks = [f"{hour:02}:{minute:02}:00" for hour in range(4) for minute in range(60)]
    rows = [f"01/02/1970 {clock},1970-01-01 {clock}\n" for clock in clocks]
    text = "day,iso\n" + "".join(rows) + "01/13/1970 00:00:00,1970-01-01 01:00:00.25+01:00\n"
    written = arfftools.read(saved(read_csv(saved(text, "t.csv"))))
    assert written.to_rows()[-1] == [12 * 86_400_000, 250]


@pytest.mark.usefixtures("small_parts")
def test_single_quotes_that_come_late_are_not_kept_in_silence(saved):
    path = saved("x,c\n" + "1,a\n" * 300 + "2,'b c'\n", "t.csv")
    with pytest.raises(DataError, match=r"line 302: .*single quotes.*--quote"):
        read_csv(path)
    assert read_csv(path, quote="'").column("c")[-1] == "b c"


def test_a_csv_from_a_pipe_can_be_read_twice(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("x,c\n1,a\n2,b\n"))
    stream = arfftools.read_stream("-", format="csv")
    assert stream.collect().to_rows() == stream.collect().to_rows() == [[1, "a"], [2, "b"]]


def test_only_the_format_in_hand_is_imported(saved):
    code = (
        "import sys, arfftools.formats.io as io;"
        "loaded = lambda: sorted({'pyarrow', 'pandas', 'sklearn'} & sys.modules.keys());"
        "io.write(io.read(sys.argv[1]), sys.argv[2]); print(loaded());"
        "io.read(sys.argv[2]); io.read(sys.argv[3]); print(loaded());"
        "io.read(sys.argv[4]); print(loaded())"
    )
    small, words = saved("x,c\n1,a\n,b\n", "s.csv"), saved("x,c\n" + "1,a\n" * 9000, "w.csv")
    command = [sys.executable, "-c", code, IONOSPHERE, saved("", "numbers.csv"), small, words]
    assert subprocess.check_output(command, text=True).split() == ["[]", "[]", "[]"]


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
    *('""', '"a""b"', '"1""', '"1,2"', '"a\nb"', '" 1"', '"1 "', ' "1"', '"007"', "00.5", "0e1"),
    *(
        "1 ",
        " ",
        "\t",
        "1e15",
        "-1e15",
        "1e-400",
        "1_0",
        "\N{FULLWIDTH DIGIT ONE}",
        "€5",
        "(5)",
        "1,5",
        "1.200",
        "a\0",
    ),
]
OPTIONS = [
    *({}, {}, {"missing": ["-999"]}, {"numeric": "1,6"}, {"string": "1"}, {"quote": "none"}),
    *({"thousands": ","}, {"keep_na": True}, {"nominal": "6"}, {"id_attributes": "1"}),
]


def odd_table(chance, cell):
    """Mostly numbers, with this cell, a few other odd ones, and perhaps an odd row."""
    rows = [[str(chance.randint(-9, 99) / 4) for _ in range(19)] + ["ab"[r % 2]] for r in range(5)]
    if chance.random() < 0.2:
        rows = [[f'"{plain}"' for plain in row] for row in rows]
    for odd in [cell, *chance.choices(ODD_CELLS, k=chance.choice([0, 0, 2]))]:
        rows[chance.choice([0, 1, 4])][chance.choice([0, 5, 19])] = odd
    if chance.random() < 0.2:
        rest = [chance.choice(["", " ", "\t", "\N{NO-BREAK SPACE}"])] * 19
        rows.insert(chance.choice([2, 5]), [chance.choice([rest[0], "Source: us", "1"]), *rest])
    lines = map(chance.choice(",,,\t").join, [[f"x{column}" for column in range(20)], *rows])
    return chance.choice(["\n", "\r\n", "\r"]).join(lines)


def test_the_splitter_and_python_agree(saved):
    """Python gets all of the work if no text is regular, and no number is plain."""
    split, split_text = [], splitting.CellSplitter.split_text
    no_numbers = uncompiled(_splitter)
    no_numbers.Splitter._plain_number = lambda self, at: -1

    def counted_split(*arguments):
        split.append(split_text(*arguments))
        return split[-1]

    for seed, cell in enumerate(ODD_CELLS * 2):
        chance = random.Random(seed)
        path, options = saved(odd_table(chance, cell), "t.csv"), chance.choice(OPTIONS)
        with (
            mock.patch.object(chunks, "find_last_row_end", return_value=None),
            mock.patch.object(splitting, "_splitter", no_numbers),
        ):
            by_python = outcome(path, options)
        with mock.patch.object(splitting.CellSplitter, "split_text", counted_split):
            assert outcome(path, options) == by_python, (seed, cell)
    assert 0 < sum(cells is None for cells in split) < len(split) / 2


@pytest.mark.parametrize("module", [_splitter, uncompiled(_splitter)], ids=["built", "plain"])
def test_any_text_is_split_as_the_csv_module_does_or_not_at_all(monkeypatch, module):
    """As plain Python, the splitter also shows that it stays in bounds."""
    monkeypatch.setattr(splitting, "_splitter", module)
    texts = splitting.CellSplitter(np.array([False, False]), [])
    mixed = splitting.CellSplitter(np.array([False, True]), ["0", "1"], finds_points=True)
    chance = random.Random(0)
    taken = 0
    for _ in range(3000):
        text = bytes(chance.choices(b'01.e-+,,,""" \n\r', k=chance.randint(1, 11)))
        mixed.split_text(text, Dialect())
        rows, open_line, bad_line = Dialect().split(text_lines(text), 1)
        cut = splitting.find_last_row_end(text, Dialect())
        assert (cut is None) == bool(bad_line), text
        assert cut is None or (cut[0] < len(text)) == bool(open_line), text
        if cells := texts.split_text(text, Dialect()):
            assert (open_line, bad_line) == (None, None), text
            assert cells.texts.tolist() == [row.cells[c] for c in (0, 1) for row in rows], text
            taken += bool(rows)
    assert taken > 100


@pytest.mark.usefixtures("small_parts")
def test_a_repeated_header_is_found_however_it_is_quoted(saved):
    text = "x,c\n" + "1,a\n" * 300 + '"x", c\n' + "2,b\n" * 300
    with pytest.raises(DataError, match="line 302: the header is repeated"):
        read_csv(saved(text, "t.csv"))


@pytest.mark.usefixtures("small_parts")
def test_runs_of_spaces_part_cells_but_make_no_empty_one(saved):
    text = "x  c\n" + " 1.5 \t a \n" * 200 + '2 "b c"\n'
    assert read_csv(saved(text, "t.csv"), delimiter="space").to_rows()[-2:] == [
        [1.5, "a"],
        [2, "b c"],
    ]
    with pytest.raises(DataError, match="line 203: the row has 1 cell for 2"):
        read_csv(saved(text + "3 \n" + "4 a\n" * 200, "t.csv"), delimiter="space")


def test_a_word_above_times_is_refused_by_its_line(saved):
    with pytest.raises(DataError, match="line 2: column 't': 'late' is no time"):
        read_csv(saved("t,x\nlate,1\n08:30,2\n09:15,3\n", "t.csv"))


def test_serial_numbers_under_the_name_day_draw_a_warning(saved):
    with pytest.warns(DataWarning, match="'day'.*count of days") as caught:
        read_csv(saved("day,steps_per_day,c\n44255,44000,a\n44256,45000,b\n", "t.csv"))
    assert len(caught) == 1
