import logging

import numpy as np
import pytest
from support import weka as real_weka
from support.filters import run
from support.twins import SOURCES, assert_as_weka, filtered, source_data

from arfftools import Attribute, DataError, Dataset, OptionError, Rows, Schema, Stream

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
    assert_as_weka(Rows(test, keep_missing=True).fit_transform(data), theirs)


@pytest.mark.parametrize("rows", [*range(3, 12), 214])
def test_outliers_are_wekas_where_the_quartiles_differ(weka, saved, rows):
    data = run("remove --attributes Ba,Fe", source_data("glass").take(slice(rows)))
    theirs = filtered(weka, "unsupervised.attribute.InterquartileRange", "-E-as-O", saved(data))
    expected = data.take(real_weka.values(theirs)[:, -2] == 0)
    assert Rows(no_outliers=True).fit_transform(data).to_rows() == expected.to_rows()


def test_a_column_with_equal_quartiles_marks_no_outliers():
    values = np.column_stack([np.arange(20) == 3, np.append(np.arange(19), 1000)])
    kept = Rows(no_outliers=True).fit_transform(Dataset.from_arrays(values))
    assert kept.column("x2") == list(range(19))


def test_outliers_may_not_be_most_rows():
    data = Dataset.from_arrays(np.arange(20.0)[:, None] + 1000 * np.eye(20))
    with pytest.raises(DataError, match=r"20 of 20 rows would be outliers.*--attributes"):
        Rows(no_outliers=True).fit_transform(data)
    assert len(Rows(no_outliers=True, attributes="1-2").fit_transform(data)) == 18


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


@pytest.mark.parametrize(
    ("recipe", "names"),
    [
        ("rows --where age>17", "Bo"),
        ("rows --where age!=18", "Ann"),
        ("rows --where age>17 --invert", "Ann Cy"),
        ("rows --where age>17 --keep-missing", "Bo Cy"),
        ("rows --where age>17 --keep-missing --complete", "Bo"),
    ],
)
def test_a_missing_value_fails_a_test(recipe, names):
    for data in (PEOPLE, PEOPLE.to_sparse()):
        assert run(recipe, data).column("name") == names.split()


@pytest.mark.parametrize(
    ("option", "kept"),
    [
        ("--where who=9", [1]),
        ("--where who!=9", [2]),
        ("--where who>9", [2]),
        ("--if who>9", [2]),
        ("--where day<2020-02-01", [1, 3]),
    ],
)
def test_an_id_is_compared_as_text_and_ordered_as_what_it_spells(option, kept):
    schema = Schema("ids", [Attribute("who", "string"), Attribute("day", "string"), Attribute("x")])
    rows = [["9", "2020-01-31", 1], ["10", "2020-02-01", 2], [None, "2019-12-01", 3]]
    data = Dataset.from_rows(schema, rows).with_ids("who,day")
    assert run(f"rows {option}", data).column("x") == kept


def test_text_counts_for_distinct_and_ids_do_not():
    schema = Schema("twins", [Attribute("name", "string"), Attribute("x"), Attribute("y")])
    data = Dataset.from_rows(schema, [["a", 0.0, None], ["b", -0.0, None], ["a", 0.0, -np.nan]])
    assert Rows(distinct=True).fit_transform(data).column("name") == ["a", "b"]
    assert Rows(distinct=True).fit_transform(data.with_ids("name")).column("name") == ["a"]


@pytest.mark.parametrize("source", SOURCES)
def test_options_give_wekas_rows(weka, saved, source):
    data = source_data(source, labelled=True)
    path = saved(data)
    for recipe, name, options in [
        ("rows --first 25%", "unsupervised.instance.RemovePercentage", "-P 25 -V"),
        ("rows --first 70% --invert", "unsupervised.instance.RemovePercentage", "-P 70"),
        ("rows --range 3,first,last", "unsupervised.instance.RemoveRange", "-R 3,first,last -V"),
        ("rows --range 1,3-last --invert", "unsupervised.instance.RemoveRange", "-R 1,3-last"),
    ]:
        assert_as_weka(run(recipe, data), filtered(weka, name, options, path))


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("rows --range 0-3", "rows from 1"),
        ("rows --range 5-3", "rising"),
        ("rows --first 0.5", "a share such as"),
        ("rows --first 101%", "more than all"),
        ("rows --invert", "say what to keep"),
        ("rows --complete --attributes 1", "needs --no-outliers"),
    ],
)
def test_refusals(recipe, cause):
    with pytest.raises(OptionError, match=cause):
        run(recipe, source_data("iris"))


@pytest.mark.parametrize(
    ("step", "kept"),
    [
        (Rows(range="2-5,8,20-30"), [2, 3, 4, 5, 8]),
        (Rows(range="last"), [10]),
        (Rows(first="45%"), [1, 2, 3, 4, 5]),
        (Rows("x1>2", first=7, invert=True), [1, 2, 8, 9, 10]),
    ],
)
def test_positions_run_on_through_the_blocks_of_a_pipe(step, kept):
    data = Dataset.from_arrays(np.arange(1, 11)[:, None])
    pipe = Stream(data.schema, (data.take(slice(start, start + 3)) for start in range(0, 10, 3)))
    assert step.fit_transform(pipe).collect().column("x1") == kept


def test_outliers_by_column(caplog):
    values = np.tile(np.arange(20.0)[:, None], 3)
    values[[0, 1, 2], [0, 1, 1]] = 1000
    data = Dataset.from_arrays(values)
    with caplog.at_level(logging.INFO, "arfftools"):
        assert run("rows --no-outliers --invert", data).column("x3") == [0, 1, 2]
    assert "3 of 20 rows as outliers (2 by 'x2', 1 by 'x1')" in caplog.text
    assert run("rows --no-outliers --attributes x2-x3", data).column("x3")[:2] == [0, 3]
