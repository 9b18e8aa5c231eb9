"""The iterative eigensolver, against LAPACK, and the choice of it by cost."""

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

from arfftools import PCA, Dataset
from arfftools.filters.projections import decomposition, lanczos

ORDER = 500
SPECTRA = {
    "steep": 0.8 ** np.arange(ORDER),
    "flat": np.linspace(2, 1, ORDER),
    "an outlier": np.append(1e6, np.linspace(2, 1, ORDER - 1)),
    "more copies than a block": np.concatenate([[5] * 20, np.linspace(4, 1, ORDER - 20)]),
    "tiny": 1e-200 * np.linspace(2, 1, ORDER),
    "huge": 1e200 * np.linspace(2, 1, ORDER),
    "all equal": np.ones(ORDER),
    "rank 3": np.pad([3.0, 2, 1], (0, ORDER - 3)),
    "zero": np.zeros(ORDER),
}


@pytest.mark.parametrize("is_diagonal", [False, True])
@pytest.mark.parametrize("name", SPECTRA)
def test_the_largest_eigenvalues_are_exact(name, is_diagonal):
    spectrum = SPECTRA[name]
    turn, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(ORDER, ORDER)))
    table = np.diag(spectrum) if is_diagonal else turn * spectrum @ turn.T
    values, vectors = lanczos.largest(lambda block: block @ table, ORDER, 25)
    rounding = 1e-13 * spectrum[0]
    assert_allclose(values, spectrum[:25], rtol=1e-11, atol=rounding)
    assert_allclose(vectors.T @ vectors, np.eye(25), atol=1e-12)
    assert_allclose(table @ vectors, vectors * values, atol=10 * rounding)


@pytest.mark.parametrize("is_compiled", [True, False])
def test_the_sparse_product_is_right_in_parts(monkeypatch, is_compiled):
    if not is_compiled:
        monkeypatch.setattr(lanczos._squared, "COMPILED", False)
    monkeypatch.setattr(lanczos, "_LEAST_PARTED_CELLS", 1)
    random = np.random.default_rng(0)
    rows = random.normal(size=(50, 30)) * (random.random((50, 30)) < 0.05)
    vectors = random.normal(size=(lanczos.BLOCK, 30))
    product = lanczos.squared(scipy.sparse.csr_array(rows))
    assert_allclose(product(vectors), vectors @ rows.T @ rows, atol=1e-13)


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("shape", [(900, 1100), (1100, 900)])
def test_a_few_components_of_sparse_rows_are_found_by_iteration(monkeypatch, shape, center):
    counts = np.random.default_rng(0).poisson(0.02, shape)
    data = Dataset.from_arrays(scipy.sparse.csr_array(counts))
    direct = PCA(3, center=center, solver="covariance").fit(data)
    monkeypatch.setattr(decomposition.eigen, "of_products", None)
    chosen = PCA(3, center=center).fit(data)
    assert_allclose(chosen.eigenvalues_, direct.eigenvalues_, rtol=1e-11)
    assert_allclose(chosen.components_, direct.components_, atol=1e-9)


def test_many_components_and_small_data_are_solved_directly():
    assert not decomposition.iteration_is_cheaper(2340, 2903, 170_000, 600)
    assert not decomposition.iteration_is_cheaper(351, 34, 351 * 34, 2)
