"""The corpus of files as people save them, in ARFFTOOLS_TEST_DATA."""

import csv
import json
import warnings

import pytest
from support import weka as real
from support.datasets import plain_rows
from support.places import extra_files

import arfftools
from arfftools.support.weka_mode import weka_mode

# A phrase that the message must have, for each broken file.
CAUSES = {
    "short-row": "2 values for 3 attributes",
    "one-extra-value": "decimal comma",
    "empty-field": "empty field",
    "undeclared-label": "'satin' is not declared",
    "text-in-numeric-column": "'deep' is not a number",
    "unquoted-space-in-string": "space needs quotes",
    "sparse-index-out-of-range": "index 3 is out of range",
    "sparse-index-unordered": "ascending",
    "sparse-unclosed-brace": "no closing brace",
    "missing-data-line": "rows need @data",
    "missing-relation-line": "expected @relation",
    "truncated-in-row": "ends inside the row",
    "truncated-in-header": "ends before @data",
    "unclosed-quote": "never closed",
    "csv-renamed-arff": "arfftools convert",
    "empty-file": "empty",
    "unknown-attribute-type": "unknown type",
    "labels-without-braces": "need braces",
    "misspelt-attribute-keyword": "'@atribute' is no keyword",
    "unquoted-space-in-name": "space needs quotes",
    "duplicate-attribute-name": "used twice",
    "duplicate-label": "'matt' twice",
    "impossible-date": "impossible",
    "relational-short-inner-row": "inner row 2",
    "stray-word-after-last-value": "4 values for 3 attributes",
}


# Where the corpus holds a reading of Weka's that loses something: our last cell, or our refusal.
LAST_CELLS = {
    "sparse-omitted-string": None,
    "string-backslash-u-is-not-unicode": "café",
}
REFUSALS = {
    "date-text-after-pattern-ignored": "line 5: .*runs on past",
    "unclosed-quote-in-last-field": "line 5: a quote is never closed",
}


def assert_declared(attributes, expected):
    assert [a.name for a in attributes] == [e["name"] for e in expected]
    for attribute, entry in zip(attributes, expected, strict=True):
        assert attribute.kind == entry["type"]
        assert list(attribute.labels) == entry.get("labels", [])
        assert attribute.weight == entry.get("weight", 1)
        assert attribute.date_format == entry.get("format", attribute.date_format)
        assert_declared(attribute.attributes, entry.get("attributes", []))


def read_case(path):
    case = json.loads(path.with_suffix(".json").read_text("utf-8"))
    with warnings.catch_warnings(record=True, action="always") as caught, weka_mode():
        data = arfftools.read(path, encoding=case.get("encoding", "utf-8"))
    return case, data, [str(warning.message) for warning in caught]


@pytest.mark.parametrize("path", extra_files("arff-cases/good/*.arff"))
def test_good_files_read_as_in_weka(path):
    case, data, messages = read_case(path)
    assert data.schema.relation == case["relation"]
    assert_declared(data.schema.attributes, case["attributes"])
    assert plain_rows(data) == case["rows"]
    assert data.weights.tolist() == case.get("weights", [1] * len(data))
    assert bool(messages) == case.get("warns", False)
    assert all(": line " in message for message in messages)
    if "encoding" in case:
        with pytest.raises(arfftools.DataError, match="--encoding"):
            arfftools.read(path)


@pytest.mark.parametrize("path", extra_files("arff-cases/good/*.arff"))
def test_our_own_reading_is_wekas_unless_that_loses_something(path):
    case = json.loads(path.with_suffix(".json").read_text("utf-8"))
    if path.stem in REFUSALS:
        with pytest.raises(arfftools.DataError, match=REFUSALS[path.stem]):
            arfftools.read(path)
        return
    if path.stem in LAST_CELLS:
        case["rows"][-1][-1] = LAST_CELLS[path.stem]
    with warnings.catch_warnings(action="error"):
        data = arfftools.read(path, encoding=case.get("encoding", "utf-8"))
    assert plain_rows(data) == case["rows"]


@pytest.mark.parametrize("path", extra_files("arff-cases/good/*.arff"))
def test_weka_reads_our_rewrite(weka, saved, path):
    case, data, _ = read_case(path)
    theirs = weka.load(saved(data))
    assert real.rows(theirs) == case["rows"]
    assert real.weights(theirs) == data.weights.tolist()


@pytest.mark.parametrize("path", extra_files("arff-cases/bad/*.arff"))
def test_bad_files_are_refused_with_line_and_cause(path):
    with open(path.parent / "expected.tsv", newline="") as file:
        lines = {row["file"]: int(row["line"]) for row in csv.DictReader(file, delimiter="\t")}
    with pytest.raises(arfftools.DataError) as refusal:
        arfftools.read(path)
    assert refusal.value.line == lines[path.name]
    assert CAUSES[path.stem] in str(refusal.value)
    assert arfftools.check(path)[0].line == lines[path.name]
