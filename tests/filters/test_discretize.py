import numpy as np
import pytest
from support import weka as real_weka
from support.datasets import assert_same
from support.filters import run
from support.twins import SOURCES, assert_as_weka, filtered, source_data

import arfftools
from arfftools import DataError, Dataset, Discretize, OptionError


@pytest.mark.parametrize("source", SOURCES)
def test_cuts_and_labels_are_wekas(weka, saved, source):
    data = source_data(source, labelled=True)
    for step, name, options in [
        (Discretize(), "unsupervised", ""),
        (Discretize("frequency"), "unsupervised", "-F"),
        (Discretize("frequency", 3), "unsupervised", "-F -B 3"),
        (Discretize("mdl"), "supervised", ""),
    ]:
        ours = step.fit_transform(data)
        theirs = filtered(weka, f"{name}.attribute.Discretize", options, saved(data))
        assert_as_weka(ours, theirs)
        assert ours.is_sparse == data.is_sparse
        for column in step.columns_.tolist():
            labels = theirs.attribute(column)
            expected = tuple(labels.value(n).strip("'") for n in range(labels.numValues()))
            assert ours.schema.attributes[column].labels == expected


@pytest.mark.parametrize(
    ("method", "bins", "percent"),
    [
        ("width", 10, 86.61),
        ("frequency", 10, 89.46),
        ("width", 40, 87.75),
        ("frequency", 40, 87.18),
    ],
)
def test_known_scores_on_ionosphere(method, bins, percent):
    data = Discretize(method, bins).fit_transform(source_data("ionosphere"))
    (result,) = arfftools.evaluate(data, "j48", folds=10).results
    assert round(result.percent_correct, 2) == percent


def column(*cells):
    return Dataset.from_arrays(np.array(cells, float)[:, None])


def test_equal_frequency_keeps_equal_values_together():
    assert Discretize("frequency", 3).fit(column(1, 1, 1, 1, 2, 3, 4, 5, 6)).cuts_.tolist() == [
        1.5,
        4.5,
    ]


def test_new_values_fall_in_the_outer_bins():
    step, new = Discretize(bins=2).fit(column(-4, 2)), column(-np.inf, -1, 0, np.inf, np.nan)
    for rows in (new, new.to_sparse()):
        assert step.transform(rows).column("x1") == [*["(-inf--1]"] * 2, *["(-1-inf)"] * 2, None]


def test_close_cuts_get_labels_that_differ():
    labels = Discretize(bins=4).fit(column(0, 4e-8)).output_schema_.attributes[0].labels
    assert labels[:2] == ("(-inf-0.00000001]", "(0.00000001-0.00000002]")


def test_mdl_takes_whole_numbers_as_labels_and_ignores_rows_without_one():
    table = [[x, x // 10] for x in range(20)]
    data = Dataset.from_arrays(table + [[30, np.nan]] * 20).with_class("last")
    result = Discretize("mdl").fit_transform(data)
    assert result.schema.attributes[0].labels == ("(-inf-9.5]", "(9.5-inf)")
    assert result.schema.class_attribute.kind == "numeric"


def test_ids_change_only_when_named():
    data = Dataset.from_arrays(np.eye(3)).with_ids("x1")
    assert Discretize().fit_transform(data).column("x1") == data.column("x1")
    assert Discretize(attributes="x1").fit_transform(data).schema.attributes[0].labels
    labels_only = source_data("vote")
    assert_same(Discretize().fit_transform(labels_only), labels_only)


def test_refusals():
    with pytest.raises(OptionError, match="leave out --bins"):
        Discretize("mdl", 3).fit(column(1))
    with pytest.raises(OptionError, match="names no numeric"):
        Discretize(attributes="last").fit(source_data("cpu"))
    with pytest.raises(DataError, match="continuous"):
        Discretize("mdl").fit(source_data("cpu"))
    with pytest.raises(DataError, match="'x1' holds infinity"):
        Discretize("frequency").fit(column(1, np.inf))


@pytest.mark.parametrize("source", SOURCES)
def test_bin_numbers_are_wekas(weka, saved, source):
    data = source_data(source)
    theirs = filtered(weka, "unsupervised.attribute.Discretize", "-Y -B 4", saved(data.to_dense()))
    unquoted = [[cell and cell.strip("'") for cell in row] for row in real_weka.rows(theirs)]
    assert run("discretize --bins 4 --labels numbers", data).to_rows() == unquoted


def test_a_dates_bins_as_dates(saved):
    header = "@relation r\n@attribute day date yyyy-MM-dd\n@attribute c {a}\n@data\n"
    data = arfftools.read(saved(header + "2020-01-01,a\n2020-01-03,a\n2020-01-04,a\n2020-01-09,a"))
    first, second = "(-inf to 2020-01-03]", "(2020-01-03 to 2020-01-06]"
    binned = run("discretize --bins 3 --labels dates", data)
    assert binned.column("day") == [first, first, second, "(2020-01-06 to inf)"]
    finer = run("discretize --bins 16 --labels dates", data)
    assert finer.column("day")[0] == "(-inf to 2020-01-01T12:00:00.000]"
