import pytest

from arfftools import Attribute, OptionError, Schema
from arfftools.data.core.selection import select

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
