"""What is read or written a column at a time equals what the way for one cell gives."""

import random

import numpy as np
import pytest
from support.damage import uncompiled

import arfftools
from arfftools import Attribute, DataError, Dataset, Schema
from arfftools.data.core import _hashing, _strings, strings
from arfftools.data.core.strings import Strings
from arfftools.filters.rows import seen
from arfftools.formats import _dates, _formatter, date_columns, row_formatter
from arfftools.formats.arff.tokens import quote
from arfftools.formats.csv.writer import _quoting
from arfftools.formats.dates import date_format
from arfftools.formats.iso_dates import parse_iso, parse_iso_column

PIECES = [*"ab1 ,'\"\\%{}?=+-@\t\n\r\0\x1c\x85\xa0\u2003\u3000é한😀", "\\u0041", "\\101"]
PATTERNS = [
    "yyyy-MM-dd'T'HH:mm:ss",
    "yyyyMMddHHmmssSSS",
    "yMd",
    "M/d/yy h:mm a",
    "EEE MMM dd HH:mm:ss zzz yyyy",
    "EEEE, d MMMM yyyy",
    "yyyy-MM-dd HH:mm:ss.SSSXXX",
    "dd.MM.yyyy HH:mm:ss.S Z",
    "HH:mm",
    "yyyy-DDD",
]


@pytest.fixture(autouse=True, params=["as installed", "uncompiled"])
def _loops(request, monkeypatch):
    if request.param == "uncompiled":
        for user, loops in [
            (strings, _strings),
            (strings, _hashing),
            (seen, _hashing),
            (date_columns, _dates),
            (row_formatter, _formatter),
        ]:
            monkeypatch.setattr(user, loops.__name__.rpartition(".")[2], uncompiled(loops))


def awkward_texts(count):
    chance = random.Random(1)
    return ["".join(chance.choices(PIECES, k=chance.randint(0, 4))) for _ in range(count)]


def slipped(texts):
    """Give each text with one character changed, dropped or added."""
    chance = random.Random(2)
    for text in texts:
        at = chance.randrange(len(text))
        yield text[:at] + chance.choice([*"01239 :", ""]) + text[at + chance.randint(0, 1) :]


def moments(count):
    return np.random.default_rng(3).integers(-14 * 10**12, 5 * 10**12, count).tolist()


@pytest.mark.parametrize("in_arff", [False, True])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_dates_of_a_pattern(pattern, in_arff):
    dates = date_format(pattern, in_arff=in_arff)
    texts = [dates._format_at(moment, 0) for moment in moments(100)]
    texts += slipped(texts * 2)
    held = []
    parsed = dates.parse_column(Strings.of(texts))
    for text, moment in zip(texts, parsed.tolist(), strict=True):
        try:
            expected = dates.parse(text)
            held.append((expected[0], dates.format(expected[0])))
        except DataError:
            assert np.isnan(moment) or dates.parse(text) == (moment, "")
        else:
            assert np.isnan(moment) or expected == (moment, "")
    assert np.isfinite(parsed).any() or pattern in ("yMd", "yyyy-DDD")
    written = dates.format_column(np.array([np.nan, *(moment for moment, _ in held)]))
    assert written.tolist() == [None, *(text for _, text in held)]


def test_a_moment_that_the_pattern_cannot_hold_is_refused():
    with pytest.raises(DataError, match="cannot hold 1000 ms"):
        date_format("yyyy-MM-dd").format_column(np.array([0.0, 1000.0]))


@pytest.mark.parametrize("pattern", ["yyyy-MM-dd", "yyyyMMdd'T'HHmm", PATTERNS[6]])
def test_iso_dates(pattern):
    texts = [date_format(pattern)._format_at(moment % 10**12, 90) for moment in moments(100)]
    texts += slipped(texts * 2)
    parsed = parse_iso_column(Strings.of(texts))
    assert np.isfinite(parsed[:100]).all()
    for text, moment in zip(texts, parsed.tolist(), strict=True):
        assert np.isnan(moment) or parse_iso(text) == moment


def table_of(texts):
    attributes = (Attribute("s", "string"), Attribute("x"), Attribute("t", "string"))
    rows = zip(texts, range(len(texts)), reversed(texts), strict=True)
    return Dataset.from_rows(Schema("r", attributes), rows)


def test_arff_strings_are_quoted_and_read_back(tmp_path):
    data = table_of([None, *awkward_texts(1000)])
    arfftools.write(data, tmp_path / "t.arff")
    lines = (tmp_path / "t.arff").read_bytes().decode().partition("@data\n")[2].split("\n")
    cells = [["?" if text is None else quote(text) for text in data.column(name)] for name in "st"]
    assert lines[:-1] == [f"{s},{x},{t}" for x, (s, t) in enumerate(zip(*cells, strict=True))]
    arfftools.write(data.to_sparse(), tmp_path / "sparse.arff")
    for name in ("t.arff", "sparse.arff"):
        assert arfftools.read(tmp_path / name).to_rows() == data.to_rows()


@pytest.mark.parametrize("raw_text", [False, True])
def test_csv_strings_are_quoted(tmp_path, raw_text):
    data = table_of(awkward_texts(1000))
    arfftools.write(data, tmp_path / "t.csv", raw_text=raw_text)
    rule = _quoting(",", raw_text)
    lines = [f"{rule.quote(s)},{x:.0f},{rule.quote(t)}\n" for s, x, t in data.to_rows()]
    assert (tmp_path / "t.csv").read_bytes().decode() == "s,x,t\n" + "".join(lines)
    assert rule.quote_all(data.column("s")) == list(map(rule.quote, data.column("s")))


def test_many_awkward_labels_read_back(tmp_path):
    labels = sorted(set(awkward_texts(1500)))
    schema = Schema("r", (Attribute.nominal("c", labels),))
    arfftools.write(Dataset.from_rows(schema, zip(reversed(labels))), tmp_path / "t.arff")
    assert arfftools.read(tmp_path / "t.arff").column("c") == labels[::-1]


def test_relational_cells_keep_their_own_rows(tmp_path):
    header = "@relation r\n@attribute b relational\n@attribute x numeric\n@end b\n@data\n"
    (tmp_path / "t.arff").write_text(header + "'1\\n\\n2,{3}'\n''\n?\n'% no row\\n4'\n")
    bags = arfftools.read(tmp_path / "t.arff").column("b")
    assert [None if bag is None else bag.column("x") for bag in bags] == [[1, 2], [], None, [4]]
    assert bags[0].weights.tolist() == [1, 3]


def test_equal_rows_are_found_across_blocks_dense_or_sparse():
    chance = random.Random(4)
    choices = (["a", "", None], [0, -0.0, 1, None, *range(30)], ["a", "", None])
    rows = [tuple(map(chance.choice, choices)) for _ in range(600)]
    data = Dataset.from_rows(table_of([]).schema, rows)
    rows_seen = seen.SeenRows()
    is_new = []
    for start in range(0, len(rows), 50):
        block = data.take(slice(start, start + 50))
        is_new += rows_seen.add(block.to_sparse() if start % 100 else block, []).tolist()
    assert is_new == [rows.index(row) == place for place, row in enumerate(rows)]


def test_equal_texts_of_different_groups_get_different_codes():
    codes, first_rows = Strings.of(["a", "a", None, "a"]).codes(np.array([1, 3]))
    assert codes.tolist() == [0, 1, -1, 1]
    assert first_rows.tolist() == [0, 1]
