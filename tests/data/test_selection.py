import shlex

import pytest
from support.places import SAMPLES

from arfftools import Attribute, OptionError, Remove, Schema
from arfftools.data.core.selection import select, selection_text

SCHEMA = Schema("names", map(Attribute, ["a", "pay-rise", "b", "c d", "a-b", "b-a", "z"]))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("pay-rise-c d", [1, 2, 3]),
        ("first-b,z", [0, 1, 2, 6]),
        ("b-a - last", [5, 6]),
        ("a-b,z", [4, 6]),
    ],
)
def test_a_range_of_names_unless_it_is_a_name(text, columns):
    assert select(SCHEMA, text) == columns


@pytest.mark.parametrize(
    ("text", "cause"),
    [("z-b", "backwards"), ("a-b-a", "several"), ("a-4", "is named"), ("'a-z'", "is named")],
)
def test_a_doubtful_range_is_refused(text, cause):
    with pytest.raises(OptionError, match=cause):
        select(SCHEMA, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Date Egg", "Date Egg"),
        ("Length (mm)", "Length (mm)"),
        ("driver's age", "driver's age"),
        ("a-z", "a-z"),
        ("a,z", "'a,z'"),
        (" padded", "' padded'"),
        ("'tis", '"\'tis"'),
        ("-x", "'-x'"),
        ("1-2", "'1-2'"),
        ("last", "'last'"),
        ("none", "'none'"),
    ],
)
def test_a_name_is_quoted_only_if_it_would_be_misread(name, text):
    schema = Schema("names", map(Attribute, ["a", name, "z"]))
    assert selection_text([name]) == text
    assert select(schema, text) == [1]
    assert select(schema, selection_text([name, "z"])) == [1, 2]


def test_advice_quotes_a_name_with_a_space_once(cli):
    refusal = cli.fails("evaluate", SAMPLES / "penguins.csv", "--class", "Species", "-q")
    assert "--time 'Date Egg' tests" in refusal.replace('"', "'")  # as Windows quotes it


def test_a_recipe_keeps_the_text_that_stored_trials_are_keyed_by():
    assert shlex.split(str(Remove(["c d", "a"]))) == ["remove", "--attributes", "'c d',a"]
