"""ZeroR, OneR, multinomial Bayes, the regressions and SMO beside live Weka."""

from dataclasses import replace

import numpy as np
import pytest
from support import weka as real
from support.datasets import awkward, blobs, rare_labels, with_amounts

import arfftools
from arfftools import Attribute, DataError, Dataset, Schema

TABLES = ["breast-cancer", "credit-g", "diabetes", "glass", "iris", "labor", "soybean", "vote"]


def load(source, weighted=None):
    if isinstance(source, int):
        return awkward(source, weighted)
    return arfftools.read(real.example(source))


@pytest.fixture
def both(weka, saved):
    """Our outputs and Weka's, for the test rows of a split."""

    def outputs(recipe, name, options, data):
        train, test = arfftools.split(data)
        if np.isnan(train.to_dense().values[:, -1]).all():
            train = data
        model = arfftools.Pipeline.parse(recipe).fit(
            train, regression=not data.schema.class_attribute.labels
        )
        ours = (
            model.predict_proba(test) if model.labels_ else np.array(model.predict(test))[:, None]
        )
        theirs = weka.fit(name, options, weka.load(saved(train)))
        return ours, real.probabilities(theirs, weka.load(saved(test)))

    return outputs


@pytest.mark.parametrize("source", [*TABLES, *range(25)])
def test_zeror_and_oner(both, source):
    np.testing.assert_allclose(*both("zeror", "rules.ZeroR", "", load(source)), atol=1e-12)
    data = load(source, weighted=False)
    np.testing.assert_array_equal(*both("oner", "rules.OneR", "", data))
    np.testing.assert_array_equal(*both("oner --min-bucket 2", "rules.OneR", "-B 2", data))


@pytest.mark.parametrize("source", ["ReutersCorn-test", "iris", "diabetes"])
def test_multinomial_bayes(both, source):
    data = load(source)
    data = arfftools.Vectorize(max_words=500).fit_transform(data) if data.objects else data
    data = replace(data, weights=np.resize([1, 2.5, 0.5], len(data)))
    np.testing.assert_allclose(*both("nbm", "bayes.NaiveBayesMultinomial", "", data), atol=1e-9)


def test_multinomial_bayes_refuses_negative_counts():
    with pytest.raises(DataError, match="'x1' has a negative value"):
        arfftools.NaiveBayesMultinomial().fit(blobs(9, 2))


@pytest.mark.parametrize("source", sorted(set(TABLES) - {"soybean"}))  # which takes Weka 10 s
def test_logistic_with_a_ridge_of_one(both, source):
    pair = both("logistic --ridge 1", "functions.Logistic", "-R 1", load(source))
    np.testing.assert_allclose(*pair, atol=1e-4)


@pytest.mark.parametrize("source", ["diabetes", "credit-g", "breast-cancer"])
def test_logistic_where_the_classes_overlap(both, source):
    ours, theirs = both("logistic", "functions.Logistic", "", load(source))
    assert (ours.argmax(axis=1) == theirs.argmax(axis=1)).all()


@pytest.mark.parametrize("source", ["cpu", "cpu.with.vendor", *range(20)])
def test_a_continuous_class(both, source):
    data = with_amounts(load(source), source) if isinstance(source, int) else load(source)
    np.testing.assert_allclose(*both("zeror", "rules.ZeroR", "", data), atol=1e-9)
    np.testing.assert_allclose(*both("ibk:3", "lazy.IBk", "-K 3", data), atol=1e-9)
    np.testing.assert_allclose(*both("linear", "functions.LinearRegression", "", data), atol=1e-5)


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
def test_linear_past_the_size_where_it_rounds_as_weka(both, rows, columns):
    data = with_amounts(blobs(rows, columns), 0)
    data = replace(data, weights=np.resize([1, 2.5, 0.5], rows))
    np.testing.assert_allclose(*both("linear", "functions.LinearRegression", "", data), atol=1e-8)


def test_the_formula_for_cpu():
    formula = str(arfftools.LinearRegression().fit(load("cpu")))
    assert formula.split()[-1] == "-56.075"
    assert "CHMAX" in formula
    assert "CHMIN" not in formula


def test_each_kind_of_class_is_refused_by_the_other_kind_of_model():
    with pytest.raises(DataError, match="has labels"):
        arfftools.LinearRegression().fit(blobs(9, 2))
    with pytest.raises(DataError, match="continuous, and j48 predicts labels"):
        arfftools.J48().fit(Dataset.from_arrays([[1, 0.5], [2, 1.5]]).with_class("last"))
