"""The solver for tall data, beside LIBSVM."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC
from support.datasets import blobs

import arfftools
from arfftools.classifiers import interior_point, pairwise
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
    monkeypatch.setattr(pairwise, "_MOST_ROWS_FOR_BLAS", 10)
    monkeypatch.setattr(interior_point, "_MOST_STEPS", steps)
    ours = kind().fit(data)
    assert (ours.planes_ == expected.planes_).all() == (steps == 1)
    np.testing.assert_allclose(ours.planes_, expected.planes_, atol=0.01)
    assert ours.predict(data) == expected.predict(data)
    assert ours.support_vectors_ == pytest.approx(expected.support_vectors_, abs=2)
