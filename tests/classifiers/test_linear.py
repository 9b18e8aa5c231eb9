"""Linear regression beside live Weka's."""

from dataclasses import replace

import numpy as np
import pytest
from support import weka as real
from support.classifiers import (
    built,
    load,
)
from support.datasets import blobs, rare_labels, with_amounts

import arfftools
from arfftools import (
    Attribute,
    DataError,
    Dataset,
    OptionError,
    Schema,
)


@pytest.mark.parametrize("source", ["cpu", "cpu.with.vendor", *range(20)])
def test_the_predictions_are_wekas(outputs_of_both, source):
    data = with_amounts(load(source), source) if isinstance(source, int) else load(source)
    pair = outputs_of_both("linear", "functions.LinearRegression", data)
    np.testing.assert_allclose(*pair, atol=1e-5)


def test_the_statistics_are_wekas(assert_wekas_text):
    scheme = "functions.LinearRegression -additional-stats"
    assert_wekas_text("linear --statistics", scheme, ["cpu", "cpu.with.vendor"])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("", ""),
        ("--selection none", "-S 1"),
        ("--selection greedy", "-S 2"),
        ("--keep-collinear --ridge 2", "-C -R 2"),
    ],
)
def test_linears_options(fit_both, ours, theirs):
    for data in [load("cpu"), *(rare_labels(seed)[0] for seed in range(20))]:
        model, expected = fit_both(f"linear {ours}", f"functions.LinearRegression {theirs}", data)
        assert str(model) == expected.toString()


def test_linear_where_labels_are_rare_or_unseen(weka, saved):
    for seed in range(150):
        train, test = rare_labels(seed)
        theirs = weka.fit("functions.LinearRegression", "", weka.load(saved(train)))
        expected = real.probabilities(theirs, weka.load(saved(test)))[:, 0]
        ours = arfftools.LinearRegression().fit(train).predict(test)
        np.testing.assert_allclose(ours, expected, atol=1e-9, err_msg=f"seed {seed}")


def test_linear_gives_an_unseen_label_what_weka_gives_it():
    schema = Schema("r", (Attribute.nominal("x", "abc"), Attribute("y")))
    data = Dataset(schema, np.array([[1.0, 5], [1, 3], [0, 1], [0, 1], [2, np.nan]]), np.ones(5))
    assert arfftools.LinearRegression().fit(data).predict(data) == pytest.approx([4, 4, 1, 1, 4])


@pytest.mark.parametrize(("rows", "columns"), [(300, 80), (8000, 6)])
def test_linear_past_the_size_where_it_rounds_as_weka(outputs_of_both, rows, columns):
    data = with_amounts(blobs(rows, columns), 0)
    data = replace(data, weights=np.resize([1, 2.5, 0.5], rows))
    np.testing.assert_allclose(
        *outputs_of_both("linear", "functions.LinearRegression", data), atol=1e-8
    )


def test_the_formula_for_cpu():
    formula = str(arfftools.LinearRegression().fit(load("cpu")))
    assert formula.split()[-1] == "-56.075"
    assert "CHMAX" in formula
    assert "CHMIN" not in formula


@pytest.mark.parametrize("rows", [60, 6000])
@pytest.mark.parametrize("scales", [(1e-200, 1, 1), (1e200, 1, 1), (1, 1, 1e-200), (1, 1, 1e200)])
def test_linear_at_any_scale(rows, scales):
    values = np.random.default_rng(0).normal(size=(rows, 3))
    values[:, 2] += 3 * values[:, 0]
    plain, scaled = (Dataset.from_arrays(values * f).with_class("last") for f in (1, scales))
    expected = np.array(arfftools.LinearRegression().fit(plain).predict(plain)) * scales[2]
    predicted = arfftools.LinearRegression().fit(scaled, regression=True).predict(scaled)
    np.testing.assert_allclose(predicted, expected, rtol=1e-9)


def test_statistics_refuse_weights():
    data = with_amounts(blobs(10, 2), 0)
    with pytest.raises(DataError, match="without weights"):
        built("linear --statistics").fit(replace(data, weights=np.full(10, 2.0)))


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [("linear --ridge -1", "0 or more"), ("linear --selection greedy", "limit of 200")],
)
def test_options_that_cannot_work_get_a_message(recipe, cause):
    with pytest.raises((OptionError, DataError), match=cause):
        built(recipe).fit(with_amounts(blobs(10, 300), 0))
