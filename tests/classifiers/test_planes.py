"""The solvers for large data, beside LIBSVM and live Weka."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC
from support.classifiers import load
from support.datasets import blobs

import arfftools
from arfftools.classifiers import interior_point, liblinear, pairwise
from arfftools.data.core import matrix


@pytest.mark.parametrize("cost", [1e-4, 1, 100])
@pytest.mark.parametrize("kind", ["overlapping", "separable", "labels", "sparse", "no signal"])
def test_the_objective_is_at_least_as_low_as_libsvms(kind, cost):
    random = np.random.default_rng(0)
    rows = random.normal(size=(200, 6))
    if kind in ("labels", "sparse"):
        rows = np.eye(3)[random.integers(3, size=(200, 2))].reshape(200, 6)
    noise = {"separable": 0, "no signal": 1e9}.get(kind, 1) * random.normal(size=200)
    signs, weights = np.sign(rows[:, 0] - 0.3 + noise), random.choice([0.5, 2], 200)

    def objective(plane, intercept):
        losses = np.maximum(0, 1 - signs * (rows @ plane + intercept))
        return plane @ plane / 2 + cost * weights @ losses

    given = matrix.sparse(rows) if kind == "sparse" else rows
    ours = interior_point.fit_plane(given, signs, cost * weights)
    theirs = SVC(C=cost, kernel="linear").fit(rows, signs, weights)
    assert objective(*ours[:2]) <= objective(theirs.coef_[0], theirs.intercept_[0]) * (1 + 1e-7)


@pytest.mark.parametrize("kind", [arfftools.SVM, arfftools.SMO])
@pytest.mark.parametrize("steps", [200, 1], ids=["converges", "hands over"])
def test_tall_data_gets_libsvms_answer(monkeypatch, kind, steps):
    data = blobs(300, 4)
    values, classes = data.to_arrays()
    data = arfftools.Dataset.from_arrays(values, classes + (values[:, 3] > 1))
    data = replace(data, weights=np.resize([1, 2.5], 300))
    expected = kind().fit(data)
    monkeypatch.setattr(pairwise, "_MOST_ROWS_FOR_LIBSVM", 10)
    monkeypatch.setattr(pairwise, "_FEWEST_ROWS_A_PAIR", 10)
    monkeypatch.setattr(interior_point, "_MOST_STEPS", steps)
    ours = kind().fit(data)
    assert (ours.planes_ == expected.planes_).all() == (steps == 1)
    np.testing.assert_allclose(ours.planes_, expected.planes_, atol=0.01)
    assert ours.predict(data) == expected.predict(data)
    assert ours.support_vectors_ == pytest.approx(expected.support_vectors_, abs=2)


def overlapping(count, width):
    """Rows far from the origin, of which one in five has the sign +1, and their costs."""
    random = np.random.default_rng(0)
    rows = random.random((count, width))
    signs = np.sign(rows[:, 0] + rows[:, 1] + 0.3 * random.normal(size=count) - 1.4)
    return rows + 5, signs, random.choice([0.5, 2], count)


@pytest.mark.parametrize("form", [np.asarray, matrix.sparse])
@pytest.mark.parametrize("near_part", [0.15, 0.01])
def test_the_rows_near_the_margin_give_the_plane_of_them_all(monkeypatch, form, near_part):
    rows, signs, costs = overlapping(3000, 5)
    expected = interior_point.fit_plane(rows, signs, costs)
    monkeypatch.setattr(interior_point, "_FEWEST_ROWS_TO_SAMPLE", 0)
    monkeypatch.setattr(interior_point, "_NEAR_PART", near_part)
    ours = interior_point.fit_plane(form(rows), signs, costs)
    np.testing.assert_allclose(ours.weights, expected.weights, atol=1e-4)
    assert ours.intercept == pytest.approx(expected.intercept, abs=1e-3)
    assert (ours.is_support != expected.is_support).sum() <= 2


@pytest.mark.parametrize("cost", [1e-4, 1e-2, 1])
def test_liblinears_penalty_on_the_intercept_hardly_shows(cost):
    rows, signs, costs = overlapping(2000, 30)
    exact = interior_point.fit_plane(rows, signs, cost * costs)
    ours = liblinear.fit_plane(rows, signs, cost * costs, most_passes=10_000)
    scores = [rows @ plane.weights + plane.intercept for plane in (ours, exact)]
    np.testing.assert_allclose(*scores, atol=0.1)


def test_where_liblinear_does_not_converge_the_interior_point_method_answers(monkeypatch):
    rows, signs, costs = overlapping(400, 5)
    monkeypatch.setattr(pairwise, "_MOST_ROWS_FOR_LIBSVM", 10)
    monkeypatch.setattr(pairwise, "_FEW_COLUMNS", 0)
    data = arfftools.Dataset.from_arrays(rows, np.where(signs > 0, "a", "b"))
    model = arfftools.SMO(cost=1e4, scaling="none").fit(data)
    exact = interior_point.fit_plane(rows, signs, np.full(len(costs), 1e4))
    np.testing.assert_allclose(model.planes_[0], exact.weights, atol=1e-3)


def test_liblinear_agrees_with_weka_on_99_rows_in_100(monkeypatch, outputs_of_both):
    monkeypatch.setattr(pairwise, "_MOST_ROWS_FOR_LIBSVM", 10)
    monkeypatch.setattr(pairwise, "_MOST_INTERIOR_COLUMNS", 0)
    texts = arfftools.Vectorize(tfidf=True, max_words=2000).fit_transform(load("ReutersGrain-test"))
    for data in [texts, *map(load, ["credit-g", "segment-challenge", "vote"])]:
        ours, theirs = outputs_of_both("smo", "functions.SMO", data)
        assert (ours.argmax(axis=1) == theirs.argmax(axis=1)).mean() >= 0.99
