"""Reading many of a CSV's cells at once gives what reading each alone does."""

import math
import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from arfftools import DataError, read_csv
from arfftools.data.core import text_counts
from arfftools.data.core.strings import Strings
from arfftools.formats.csv import chunks, times
from arfftools.formats.csv.cells import CellParser
from arfftools.formats.csv.labels import LabelReader
from arfftools.formats.csv.word_counts import WordCounts, Words

PIECES = [
    *("", " ", "\t", "\xa0", "\u2003", "\u3000", "'", "=", "?", "-", "−", ".", "9", "0"),
    *("NA", "n/a", "null", "None", "#REF!", "x", "e", "\u0301", "é", "東", "あ", "True", "TRUE"),
]


def awkward_cells(count):
    chance = random.Random(1)
    return ["".join(chance.choices(PIECES, k=chance.randint(0, 3))) for _ in range(count)]


@pytest.mark.parametrize("missing", [(), ("x東", "lost"), ("-9", "0")])
@pytest.mark.parametrize("among_numbers", [False, True])
def test_missing_cells(missing, among_numbers):
    parser = CellParser(missing=missing)
    cells = awkward_cells(5000)
    expected = [parser.is_missing(cell, among_numbers) for cell in cells]
    assert parser.are_missing(Strings.of(cells), among_numbers).tolist() == expected


def test_the_labels_of_cells():
    parser = CellParser()
    cells = awkward_cells(5000)
    known = [cell for cell in cells if not parser.is_missing(cell, among_numbers=False)]
    assert parser.labels(Strings.of(cells)).tolist() == [*dict.fromkeys(map(parser.label, known))]


def test_cells_find_their_labels():
    cells = awkward_cells(5000)
    reader = LabelReader(CellParser(), tuple(dict.fromkeys(cells[:1500])))
    assert_array_equal(reader.read_column(Strings.of(cells)), list(map(reader.read, cells)))


def test_times():
    chance = random.Random(2)
    parts = ["0", "7", "07", "23", "59", "60", "120", "", "5.5"]
    cells = [":".join(chance.choices(parts, k=chance.randint(2, 3))) for _ in range(2000)]
    at_once = times.parse_clock_column(Strings.of(cells))
    is_read = ~np.isnan(at_once)
    assert is_read.sum() > 200
    assert at_once[is_read].tolist() == [times.seconds(cell) for cell in np.array(cells)[is_read]]


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("${:,.2f}", {"thousands": ","}),
        ("({:.3f})", {}),
        ("−{:.1f} %", {}),
        ("{:.0f} m2", {}),
        ("{:09.2f}", {}),
        ("{:,.9f}", {"thousands": ","}),
        ("€{:.2e}", {}),
        ("${:.0f}", {"missing": "$3"}),
    ],
)
def test_formatted_numbers(saved, form, options):
    chance = random.Random(3)
    cells = [form.format(10 ** chance.uniform(-1, 8)) for _ in range(600)]
    path = saved("x,c\n" + "".join(f'"{cell}",a\n' for cell in cells), "t.csv")
    parser = CellParser(thousands=options.get("thousands"), drops_measures=True)
    expected = [
        None if cell == options.get("missing") else parser.number(cell, drop_unit=True)
        for cell in cells
    ]
    assert read_csv(path, numeric="x", **options).column("x") == expected
    assert math.isfinite(sum(filter(None, expected)))


def test_units_of_one_shape_each_are_still_told_apart(saved):
    path = saved("x,c\n" + "$1.50,a\n€2.50,b\n" * 10, "t.csv")
    with pytest.raises(DataError, match="column 'x'"):
        read_csv(path, numeric="x")


def test_runs_of_spaces_and_tabs_are_one_delimiter(saved):
    path = saved("x y c\n" + " 1  2.5\ta \r\n3\t \t-4 b\r\n  \r\n" * 3, "t.csv")
    assert read_csv(path, delimiter="space").to_rows() == [[1, 2.5, "a"], [3, -4, "b"]] * 3
    with pytest.raises(DataError, match=r"line 3: .*2 cells for 3"):
        read_csv(saved("x y c\n1 2 a\n1 2 \n3 4 b\n", "t.csv"), delimiter="space")


def test_many_labels_and_strings_over_many_blocks(saved, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 900)
    chance = random.Random(4)
    rows = [
        [f"note {row}", f"z{chance.randrange(400)}", f"k{row}", chance.choice("ab"), f"u{row}"]
        for row in range(3000)
    ]
    text = "s,zip,key,few,t\n" + "".join(",".join(row) + "\n" for row in rows)
    data = read_csv(saved(text, "t.csv"), id_attributes="key", class_attribute="few")
    assert data.to_rows() == rows
    assert data.schema.attributes[1].labels == tuple(dict.fromkeys(row[1] for row in rows))


@pytest.mark.parametrize("sample_bytes", [3000, 20_000, 45_000])
def test_blocks_that_wait_give_the_samples_of_those_counted_at_once(monkeypatch, sample_bytes):
    monkeypatch.setattr(text_counts, "_SAMPLE_BYTES", sample_bytes)
    waiting = WordCounts(2)
    at_once = text_counts.TextCounter()
    for block in range(40):
        texts = Strings.of([f"w{block}-{row}" for row in range(20)])
        ones = np.ones(21, np.intp)
        at_once.add(texts, ones[:20])
        waiting.add(Words(Strings.of([*texts, "label"]), ones, np.array([0, 20, 21])))
    waiting.flush()
    many, few = waiting.counters
    assert many.is_sample
    assert many.counted()[0].tolist() == at_once.counted()[0].tolist()
    assert few.counted()[1].tolist() == [40]
