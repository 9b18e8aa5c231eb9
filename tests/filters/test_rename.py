import pytest
from support.filters import mixed

import arfftools
from arfftools import OptionError, Rename


def test_names_swap_and_roles_stay():
    data = mixed().with_ids("hue")
    result = Rename(
        {"x": "y", "y": "x", "text": "words", "3": "target", "hue": "key"}
    ).fit_transform(data)
    assert result.schema.names == ("day", "y", "target", "key", "words", "x", "count", "zero")
    assert result.to_rows() == data.to_rows()
    assert result.schema.class_attribute.name == "target"
    assert result.schema.attributes[3].mark == "id"


def test_a_renamed_id_keeps_values_that_training_lacks():
    data = mixed().with_ids("hue")
    new = arfftools.Relabel({"red": "teal"}, "hue").fit_transform(data)
    assert Rename({"hue": "key"}).fit(data).transform(new).column("key") == new.column("hue")


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ({"hu": "a"}, "did you mean 'hue'"),
        ({"x": "y"}, "two attributes would be named 'y'"),
        ({"1-2": "a"}, "names several"),
        ({"x": "a", "2": "b"}, "renames 'x' twice"),
        ({"x": ""}, "cannot be empty"),
    ],
)
def test_a_bad_rule_says_why(mapping, cause):
    with pytest.raises(OptionError, match=cause):
        Rename(mapping).fit(mixed())
