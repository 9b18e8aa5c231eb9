import pytest
from support.datasets import blobs

import arfftools
from arfftools import Dataset, OptionError


def test_an_id_rides_through_a_pipe_and_predicts_nothing(cli, saved):
    data = blobs(20, 4)
    first = cli.ok("standardize", saved(data), "--id", "x1").stdout
    result = arfftools.read(saved(cli.ok("pca", "--dim", 2, stdin=first).stdout))
    assert result.schema.names == ("x1", "PC1", "PC2", "class")
    assert result.column("x1") == data.column("x1")
    assert [a.mark for a in result.schema.attributes] == ["id", None, None, None]


@pytest.mark.parametrize("name", ['a "b", c', "line\nbreak", "né", "\\"])
def test_any_name_keeps_its_mark(saved, name):
    data = Dataset.from_arrays([[1, 2]], ["a"], names=[name, "x"]).with_ids([name])
    schema = arfftools.read(saved(data)).schema
    assert (schema.attributes[0].mark, schema.comments) == ("id", ())


def test_an_id_at_the_end_is_not_the_class(saved):
    data = arfftools.read(saved(blobs(3, 2)), id_attributes="last")
    assert data.schema.class_index == arfftools.read(saved(data)).schema.class_index == 1
    with pytest.raises(OptionError, match="the class and an id"):
        blobs(3, 2).with_class("x1").with_ids("x1")
