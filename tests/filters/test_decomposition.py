"""Small components beside a huge column, and the solver for large matrices."""

import numpy as np
import pytest
from support.datasets import blobs

import arfftools
from arfftools import PCA, Dataset
from arfftools.filters.projections import eigen


def table(values):
    return Dataset.from_arrays(values, np.arange(len(values)) % 2)


def lopsided(rows, scale):
    """Six related columns, the third of them huge, and the variances of their components.

    As it grows, the small components become those of what it does not explain in the others.
    """
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, 6)) @ random.normal(size=(6, 6))
    values -= values.mean(axis=0)
    huge, others = values[:, 2].copy(), np.delete(values, 2, axis=1)
    unexplained = others - np.outer(huge, huge @ others / (huge @ huge))
    small = np.linalg.svd(unexplained, compute_uv=False)[: rows - 2] ** 2
    values[:, 2] *= scale
    return values, np.append(huge @ huge * scale**2, small) / (rows - 1)


@pytest.mark.parametrize("scale", [1e6, 1e9, 1e14, 1e40, 1e140])
@pytest.mark.parametrize("solver", ["covariance", "gram", "iterative"])
@pytest.mark.parametrize("rows", [5, 200])
def test_a_huge_column_leaves_the_small_components(rows, solver, scale):
    values, variances = lopsided(rows, scale)
    count = min(len(variances), 4)
    pca = PCA(count, covariance=True, solver=solver)
    scores = pca.fit_transform(table(values)).values[:, :-1]
    np.testing.assert_allclose(pca.eigenvalues_, variances[:count], rtol=1e-8)
    unit_scores = scores / np.sqrt(variances[:count])
    np.testing.assert_allclose(np.cov(unit_scores.T), np.eye(count), atol=1e-8)


def test_the_rank_is_still_true():
    values, variances = lopsided(200, 1e10)
    data = table(np.column_stack([values, values[:, 0] + values[:, 1], np.ones(200)]))
    assert len(arfftools.retained_variance(data, covariance=True)) == len(variances)
    with pytest.warns(arfftools.DataWarning, match="rank 6"):
        PCA(7, covariance=True).fit(data)


def test_columns_on_many_scales():
    variances = 10.0 ** np.arange(40, -41, -8)
    noise = np.random.default_rng(0).normal(size=(50, len(variances)))
    unrelated = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(49 * variances)
    pca = PCA(len(variances), covariance=True).fit(table(unrelated[:, ::-1]))
    np.testing.assert_allclose(pca.eigenvalues_, variances, rtol=1e-9)


@pytest.mark.parametrize("shape", [(40, 90), (90, 40)])
def test_solving_in_stages_changes_nothing(monkeypatch, shape):
    data = blobs(*shape)
    expected = PCA(12).fit(data)
    monkeypatch.setattr(eigen, "_STAGED_ORDER", 2)
    staged = PCA(12).fit(data)
    np.testing.assert_allclose(staged.eigenvalues_, expected.eigenvalues_, rtol=1e-12)
    np.testing.assert_allclose(staged.components_, expected.components_, atol=1e-11)
