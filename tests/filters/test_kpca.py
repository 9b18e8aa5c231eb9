from dataclasses import replace

import numpy as np
import pytest
from sklearn import decomposition, preprocessing
from support.datasets import blobs
from support.places import IONOSPHERE

import arfftools


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear", "cosine"])
def test_kpca_is_scikit_learns_also_on_new_rows(kernel):
    train, new = blobs(50, 6), blobs(9, 6, seed=1)
    scaler = preprocessing.StandardScaler().fit(train.to_arrays()[0])
    scaled = [scaler.transform(d.to_arrays()[0]) * np.sqrt(49 / 50) for d in (train, new)]
    theirs = decomposition.KernelPCA(3, kernel=kernel).fit(scaled[0]).transform(scaled[1])
    ours = arfftools.KernelPCA(3, kernel).fit(train).transform(new).to_arrays()[0]
    np.testing.assert_allclose(ours, theirs, atol=1e-8)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dim", [5, 10, 40])
def test_kpca_finds_components_whose_eigenvalues_are_equal(dim):
    points = arfftools.KernelPCA(dim, gamma=1000).fit_transform(arfftools.read(IONOSPHERE))
    points = points.to_arrays()[0]
    # The kernel is the identity, but for one row that comes twice.
    np.testing.assert_allclose(points.T @ points, np.diag([1.994] + [1] * (dim - 1)), atol=1e-3)


def test_a_weight_counts_as_repeated_rows():
    data = blobs(20, 4)
    repeats = np.arange(20) % 4
    weighted = arfftools.KernelPCA(3).fit(replace(data, weights=repeats.astype(float)))
    repeated = arfftools.KernelPCA(3).fit(data.take(np.arange(20).repeat(repeats)))
    np.testing.assert_allclose(weighted.eigenvalues_, repeated.eigenvalues_)
    ours, expected = (np.abs(fitted.transform(data).values) for fitted in (weighted, repeated))
    np.testing.assert_allclose(ours, expected, atol=1e-9)
