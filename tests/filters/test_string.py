import pytest
from support import weka as real
from support.filters import mixed, run

import arfftools
from arfftools import OptionError, String


def test_it_is_wekas_nominal_to_string(weka, saved):
    theirs = weka.filter("attribute.NominalToString", "-C 2-4", weka.load(saved(mixed())))
    result = String("2-4").fit_transform(mixed())
    assert result.to_rows() == real.rows(theirs)
    is_string = [theirs.attribute(column).isString() for column in range(theirs.numAttributes())]
    assert [attribute.kind == "string" for attribute in result.schema.attributes] == is_string


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("data", [mixed(), mixed().with_ids("hue").to_sparse()])
def test_new_labels_are_kept(data):
    new = arfftools.Relabel({"red": "teal"}, "hue").fit_transform(data)
    result = String("hue").fit(data).transform(new)
    assert result.schema.attributes[3].kind == "string"
    assert result.schema.attributes[3].mark == data.schema.attributes[3].mark
    assert result.column("hue") == new.column("hue")


def test_choosing_only_numbers_is_refused():
    with pytest.raises(OptionError, match="`arfftools nominal` first"):
        run("string --attributes count", mixed())
    advised = run("nominal --attributes count | string --attributes count", mixed())
    assert set(advised.column("count")) == {"0", "1", "2", None}
