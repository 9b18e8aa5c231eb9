"""The further options of the row filters, beside Weka's where it has them."""

import logging

import numpy as np
import pytest
from support.twins import SOURCES, assert_as_weka, filtered, source_data

import arfftools
from arfftools import Dataset, OptionError, Rows, Stream


def run(recipe, data):
    return arfftools.Pipeline(recipe).fit_transform(data)


@pytest.mark.filterwarnings("ignore:--size", "ignore:--bias")
@pytest.mark.parametrize("source", SOURCES)
def test_rows_are_wekas(weka, saved, source):
    data = source_data(source, labelled=True)
    path = saved(data)
    for recipe, name, options in [
        ("rows --first 25%", "unsupervised.instance.RemovePercentage", "-P 25 -V"),
        ("rows --first 70% --invert", "unsupervised.instance.RemovePercentage", "-P 70"),
        ("rows --range 3,first,last", "unsupervised.instance.RemoveRange", "-R 3,first,last -V"),
        ("rows --range 1,3-last --invert", "unsupervised.instance.RemoveRange", "-R 1,3-last"),
        (
            "sample --size 30% --seed 0 --invert",
            "unsupervised.instance.Resample",
            "-S 0 -Z 30 -no-replacement -V",
        ),
        ("sample --size 150% --replace --bias 1", "supervised.instance.Resample", "-B 1 -Z 150"),
        (
            "sample --size 80% --bias 0.3",
            "supervised.instance.Resample",
            "-B 0.3 -Z 80 -no-replacement",
        ),
        (
            "sample --size 70% --bias 1 --invert",
            "supervised.instance.Resample",
            "-B 1 -Z 70 -no-replacement -V",
        ),
        (
            "balance --method undersample --ratio 1.5",
            "supervised.instance.SpreadSubsample",
            "-M 1.5",
        ),
        (
            "balance --method undersample --ratio inf --max-rows 4",
            "supervised.instance.SpreadSubsample",
            "-X 4",
        ),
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
        ("sample --bias 50", "from 0 to 1"),
        ("balance --method smote --percent 1e308", "past the limit"),
        ("balance --ratio 2", "needs --method undersample"),
        ("balance --method undersample --ratio 0.5", "at least 1"),
        ("balance --method smote --label setosa", "did you mean 'Iris-setosa'"),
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


def test_a_biased_number_of_rows_and_the_rows_out_of_the_bag():
    data = Dataset.from_arrays(np.arange(40)[:, None], ["a"] * 30 + ["b"] * 10)
    assert run("sample --size 20 --bias 1", data).column("class") == ["a"] * 10 + ["b"] * 10
    with pytest.warns(arfftools.DataWarning, match="5 rows more than the small classes have"):
        assert len(run("sample --size 30 --bias 1", data)) == 25
    bag, rest = (run(f"sample --replace {flag}", data).column("x1") for flag in ("", "--invert"))
    assert rest == sorted(set(range(40)) - set(bag))


@pytest.mark.parametrize("source", [*SOURCES, "contact-lenses", "weather.numeric"])
def test_smote_by_percent_is_wekas(old_weka, saved, source):
    data = run("impute", source_data(source, labelled=True))
    labels, classes = data.schema.class_attribute.labels, data.column(data.schema.names[-1])
    largest, fewest = max(labels, key=classes.count), min(map(classes.count, set(classes)))
    cases = []  # Weka fails unless a class has more rows than it takes neighbours
    if classes.count(largest) > 5:
        cases += [(f"--label {largest!r} --percent 50", f"-C {labels.index(largest) + 1} -P 50")]
    if fewest > 3:
        cases += [(f"--percent {p} --neighbours 3", f"-P {p} -K 3") for p in (101, 270)]
    if not cases:
        pytest.skip("too few rows for Weka")
    for ours, options in cases:
        theirs = filtered(old_weka, "supervised.instance.SMOTE", options, saved(data.to_dense()))
        assert_as_weka(run(f"balance --method smote {ours}", data), theirs)


def test_smote_brings_one_class_up_to_the_largest():
    data = Dataset.from_arrays(np.arange(12.0)[:, None] ** 2, list("aabbbccccccc"))
    new = run("balance --method smote --label b --neighbours 1", data).take(slice(12, None))
    assert new.column("class") == ["b"] * 4
    assert 4 <= new.values[1, 0] <= 9  # the nearest to 9 is 4


def test_a_percentage_that_makes_no_row():
    with pytest.warns(arfftools.DataWarning, match="of 50 rows is no new row"):
        assert len(run("balance --method smote --percent 1.5", source_data("iris"))) == 150
