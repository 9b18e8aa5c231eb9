"""Logistic regression beside live Weka's."""

import numpy as np
import pytest
from support.classifiers import TABLES, assert_same_but_for_last_digits, load

from arfftools.classifiers import logistic


@pytest.mark.parametrize("source", sorted(set(TABLES) - {"soybean"}))  # which takes Weka 10 s
def test_logistic_with_a_ridge_of_one(outputs_of_both, source):
    pair = outputs_of_both("logistic --ridge 1", "functions.Logistic -R 1", load(source))
    np.testing.assert_allclose(*pair, atol=1e-4)


@pytest.mark.parametrize("source", ["diabetes", "credit-g", "breast-cancer"])
def test_logistic_where_the_classes_overlap(outputs_of_both, source):
    ours, theirs = outputs_of_both("logistic", "functions.Logistic", load(source))
    assert (ours.argmax(axis=1) == theirs.argmax(axis=1)).all()


@pytest.mark.parametrize(
    ("recipe", "scheme", "source"),
    [
        ("logistic", "functions.Logistic", "diabetes"),
        ("logistic --ridge 1", "functions.Logistic -R 1", "iris"),
        ("logistic --ridge 1", "functions.Logistic -R 1", "labor"),
    ],
)
def test_the_text_is_wekas_but_for_last_digits(fit_both, recipe, scheme, source):
    ours, theirs = fit_both(recipe, scheme, load(source))
    assert_same_but_for_last_digits(str(ours), theirs.toString(), 2e-4)


@pytest.mark.parametrize("source", ["credit-g", "glass", "iris", "vote"])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_the_way_of_large_data_reaches_the_same_optimum(monkeypatch, source, is_sparse):
    data = load(source).to_sparse() if is_sparse else load(source)
    expected = logistic.Logistic(ridge=1).fit(data).predict_proba(data)
    monkeypatch.setattr(logistic, "_MUCH_WORK", 0)
    monkeypatch.setattr(logistic, "_PLAIN_STEPS", 2)
    ours = logistic.Logistic(ridge=1).fit(data).predict_proba(data)
    np.testing.assert_allclose(ours, expected, atol=1e-4)
