import pytest
from support.twins import SOURCES, assert_as_weka, filtered, source_data

from arfftools import Attribute, Dataset, OneHot, Schema


@pytest.mark.parametrize("source", SOURCES)
def test_names_and_values_are_wekas(weka, saved, source):
    data = source_data(source)
    for step, options in ((OneHot(), ""), (OneHot(all_labels=True), "-A")):
        ours = step.fit_transform(data)
        theirs = filtered(weka, "unsupervised.attribute.NominalToBinary", options, saved(data))
        assert_as_weka(ours, theirs)
        assert ours.is_sparse == data.is_sparse


def test_names_that_clash_are_told_apart():
    attributes = [Attribute.nominal("a", ["x", "b=c"]), Attribute.nominal("a=b", "xc")]
    data = Dataset.from_rows(Schema("clash", [*attributes, Attribute("a=b=c")]), [["b=c", "x", 7]])
    result = OneHot().fit_transform(data)
    assert result.schema.names == ("a=b=c_", "a=b=c__", "a=b=c")
    assert result.to_rows() == [[1, 0, 7]]
