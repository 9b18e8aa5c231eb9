import numpy as np
import pytest
from support import weka as real_weka
from support.twins import SOURCES, assert_as_weka, filtered, source_data

from arfftools import Attribute, Dataset, DataWarning, OptionError, Rows, Schema

PEOPLE = Dataset.from_rows(
    Schema(
        "people",
        [
            *(Attribute("name", "string"), Attribute("age"), Attribute("a=b")),
            Attribute("born", "date", date_format="dd/MM/yyyy"),
            Attribute.nominal("savings", ["<0", ">=200", "no account"]),
            Attribute.nominal("class", "012"),
        ],
    ),
    [
        ["Ann", 17, 0, 0, "<0", "0"],
        ["Bo", 18, 1, 86_400_000, ">=200", "1"],
        ["Cy", None, 1, 172_800_000, "no account", "2"],
    ],
)


@pytest.mark.parametrize("source", SOURCES)
def test_rows_are_wekas(weka, saved, source):
    data = source_data(source)
    path, first = saved(data), data.schema.attributes[0]
    theirs = filtered(
        weka, "unsupervised.instance.RemoveDuplicates", "", saved(data.to_dense(), "d")
    )
    assert_as_weka(Rows(distinct=True).fit_transform(data), theirs)
    test, options = (f"1!={first.labels[0]}", "-L 1") if first.labels else ("1>=1.5", "-S 1.5")
    theirs = filtered(weka, "unsupervised.instance.RemoveWithValues", f"-C 1 {options}", path)
    assert_as_weka(Rows(test).fit_transform(data), theirs)


@pytest.mark.parametrize("rows", [*range(3, 12), 214])
def test_outliers_are_wekas(weka, saved, rows):
    data = source_data("glass").take(slice(rows))
    theirs = filtered(weka, "unsupervised.attribute.InterquartileRange", "-E-as-O", saved(data))
    expected = data.take(real_weka.values(theirs)[:, -2] == 0)
    assert Rows(no_outliers=True).fit_transform(data).to_rows() == expected.to_rows()


@pytest.mark.parametrize(
    ("where", "names"),
    [
        (["age >= 18", "age!=?"], "Bo"),
        ("age=?", "Cy"),
        ("a=b==0", "Ann"),
        ("born>02/01/1970", "Cy"),
        ("born<=1970-01-02", "Ann Bo"),
        ("savings=<0", "Ann"),
        ("savings!=>=200", "Ann Cy"),
        ("savings='no account'", "Cy"),
        ("name!=Bo", "Ann Cy"),
        ("last>0", "Bo Cy"),
    ],
)
def test_conditions(where, names):
    for data in (PEOPLE, PEOPLE.to_sparse()):
        assert Rows(where).fit_transform(data).column("name") == names.split()


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("age", "quote it"),
        ("aeg>1", "did you mean 'age'"),
        ("age>1 or print(1)", "no such value"),
        ("age<?", "no order"),
        ("born>soon", "no such value"),
        ("savings=none", "has no label 'none'"),
        ("savings>1", "compare it with ="),
        ("name>A", "compare it with ="),
        (None, "say what to keep"),
    ],
)
def test_a_bad_condition_names_its_fault(where, cause):
    with pytest.raises(OptionError, match=cause):
        Rows(where).fit_transform(PEOPLE)


def test_a_missing_value_passes_with_a_warning_unless_rows_must_be_complete():
    with pytest.warns(DataWarning, match="kept 1 row with 'age' missing"):
        assert Rows("age>17").fit_transform(PEOPLE).column("name") == ["Bo", "Cy"]
    for data in (PEOPLE, PEOPLE.to_sparse()):
        assert Rows("age>17", complete=True).fit_transform(data).column("name") == ["Bo"]


def test_text_counts_for_distinct_and_ids_do_not():
    schema = Schema("twins", [Attribute("name", "string"), Attribute("x"), Attribute("y")])
    data = Dataset.from_rows(schema, [["a", 0.0, None], ["b", -0.0, None], ["a", 0.0, -np.nan]])
    assert Rows(distinct=True).fit_transform(data).column("name") == ["a", "b"]
    assert Rows(distinct=True).fit_transform(data.with_ids("name")).column("name") == ["a"]
