"""Numbered columns without an object each, against the same columns in a tuple."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

import arfftools
from arfftools import Attribute, DataError, Schema
from arfftools.data.core import matrix, schema
from arfftools.data.core.schema import FEWEST_NUMBERED, KINDS, numbered_attributes
from arfftools.formats.arff.reader import open_arff
from arfftools.formats.arff.writer import header_text
from arfftools.support import limits


@pytest.fixture
def always_numbered(monkeypatch):
    monkeypatch.setattr(schema, "FEWEST_NUMBERED", 1)


def random_header(random):
    numbers = range(3, 33) if random.random() < 0.5 else random.permutation(90)[:30]
    odd = [Attribute.nominal("hue", "ab"), Attribute("key", mark="id"), Attribute("t", "string")]
    places = random.permutation([0, 1, 14, 28, 29])[: random.integers(4)].tolist()
    attributes = numbered_attributes("x", numbers, dict(zip(places, odd, strict=False)))
    return Schema("r", attributes, [None, 0, 7, -1][random.integers(4)])


@pytest.mark.parametrize("seed", range(40))
def test_a_numbered_header_acts_as_the_plain_one(seed, always_numbered):
    random = np.random.default_rng(seed)
    lazy = random_header(random)
    plain = replace(lazy, attributes=tuple(lazy.attributes))
    assert lazy.numbered
    assert not plain.numbered
    assert (lazy, hash(lazy), pickle.loads(pickle.dumps(lazy))) == (plain, hash(plain), plain)
    assert (lazy.names, lazy.positions) == (plain.names, plain.positions)
    for part in (-1, 5, slice(None, -1), slice(25, 2, -3), slice(None, None, -1), slice(9, 2)):
        assert lazy.attributes[part] == plain.attributes[part]
    for name in ("x3", "x32", "x03", "x", "hue", "x-1", "x٣", 3):
        assert lazy.positions.get(name) == plain.positions.get(name)
    for kinds in (KINDS, ["numeric"], ["nominal"], ["numeric", "nominal"]):
        assert lazy.columns(*kinds).tolist() == plain.columns(*kinds).tolist()
        assert list(lazy.predictor_span(*kinds)) == plain.predictors(*kinds).tolist()
    kept = random.permutation(30)[:12]
    assert lazy.only_columns(kept) == plain.only_columns(kept)
    assert header_text(lazy) == header_text(plain)
    other = random_header(random)
    assert (lazy.attributes == other.attributes) == (plain.attributes == tuple(other.attributes))


def test_a_name_cannot_come_twice(always_numbered):
    for numbers, others in [(range(5), {0: Attribute("x3")}), (np.array([1, 3, 3]), {})]:
        with pytest.raises(DataError, match="'x3' is used twice"):
            Schema("r", numbered_attributes("x", numbers, others))


def test_python_gets_real_tuples_up_to_a_million_columns(saved):
    header = arfftools.read(saved(f"1 {FEWEST_NUMBERED + 5}:1\n", "t.svm")).schema
    assert [type(part) for part in (header.attributes, header.positions)] == [tuple, dict]
    assert json.dumps(header.names).endswith('"class"]')
    header = arfftools.read(saved("1 50000000:1\n", "t.svm")).schema
    assert (header.names[-2:], header.positions["x777"]) == (("x50000000", "class"), 776)


def declared(names):
    lines = (f"@attribute {n} {'{a,b}' if n == 'hue' else 'numeric'}\r\n" for n in names)
    return f"@relation r\n{''.join(lines)}@data\n"


def run(prefix, *span):
    return [f"{prefix}{number}" for number in range(*span)]


@pytest.mark.parametrize(
    "names",
    [
        run("x", 0, 200),
        ["hue", *run("w_", 1, 99), "x5", "w_007", *run("w_", 300, 900, 7), "w_100", "end"],
        [*run("x", 100, 200), *run("x", 0, 100), *run("y", 0, 60)],
    ],
)
def test_runs_of_declarations_are_read_at_once(names, saved, always_numbered):
    header = open_arff(saved(declared(names)), block_bytes=2000).schema
    assert list(header.names) == names
    assert len(header.numbered.others) <= len(names) - 50


@pytest.mark.parametrize(
    "names", [[*run("x", 1, 99), "x7"], ["x98", *run("x", 1, 99)], [*run("x", 1, 99), "a", "x98"]]
)
def test_a_repeated_declaration_has_its_line(names, saved):
    with pytest.raises(DataError, match=f"line {len(names) + 1}: .*'{names[-1]}' is used twice"):
        arfftools.read(saved(declared(names)))


def test_a_wide_header_of_words_is_read_in_runs(saved):
    names = [f"{number}z" for number in range(FEWEST_NUMBERED + 500)]
    names[-99] = "hue"
    assert list(arfftools.read(saved(declared(names))).schema.names) == names
    for name in (names[5], names[-2]):
        with pytest.raises(DataError, match=f"line {len(names) + 2}: .*'{name}' is used twice"):
            arfftools.read(saved(declared([*names, name])))


def test_a_run_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARFF_ATTRIBUTES", 70)
    with pytest.raises(DataError, match="past the limit of 70"):
        arfftools.read(saved(declared(run("x", 1, 99))))


@pytest.mark.parametrize("columns", [[], [900_000, 3, 3, 70], [3, 70, 500_000], range(60, 80)])
def test_columns_are_taken_from_a_mostly_empty_matrix(columns):
    wide = matrix.sparse(([1.0, 2, 3, 4], ([0, 0, 2, 2], [3, 70, 3, 900_000])), (3, 10**6))
    assert matrix.take_columns(wide, columns).toarray().tolist() == (
        wide[:, list(columns)].toarray().tolist()
    )
    changed = matrix.replace_columns(wide, [3], np.array([[0.0], [7], [8]]))
    assert changed[:, [3, 70]].toarray().tolist() == [[0, 2], [7, 0], [8, 0]]
