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
