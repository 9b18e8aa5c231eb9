from support import weka as real
from support.filters import mixed

import arfftools


def test_the_listed_come_first_and_the_class_stays_the_class():
    data = mixed()
    result = arfftools.Reorder("y,text,3-4,y").fit_transform(data)
    assert result.schema.names == ("y", "text", "class", "hue", "day", "x", "count", "zero")
    assert result.schema.class_attribute.name == "class"
    assert all(result.column(name) == data.column(name) for name in data.schema.names)


def test_it_is_wekas_reorder(weka, saved):
    theirs = weka.filter("attribute.Reorder", "-R last,5-7,1-4", weka.load(saved(mixed())))
    assert arfftools.Reorder("last,5-7").fit_transform(mixed()).to_rows() == real.rows(theirs)
