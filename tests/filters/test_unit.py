from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize
from support.datasets import blobs
from support.filters import mixed

from arfftools import Dataset, Unit


@pytest.mark.parametrize("size", [1, 1e200, 1e-200])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_rows_are_scikit_learns_in_any_unit(size, is_sparse):
    data = blobs(40, 4, density=0.4)
    expected = normalize(data.values[:, :-1])
    assert not expected.any(axis=1).all()  # some rows are all zeros
    data = replace(data, values=data.values * [size, size, size, size, 1])
    result = Unit().fit_transform(data.to_sparse() if is_sparse else data)
    assert result.is_sparse == is_sparse
    assert_allclose(result.to_dense().values[:, :-1], expected)


def test_a_gap_stays_and_adds_no_length():
    data = Dataset.from_arrays([[3, np.nan, -4], [0, np.nan, 0]])
    for rows in (data, data.to_sparse()):
        assert Unit().fit_transform(rows).to_rows() == [[0.6, None, -0.8], [0, None, 0]]


def test_only_numeric_predictors_change():
    data = mixed().with_ids("count")
    result = Unit().fit_transform(data.to_sparse())
    for name in ("day", "class", "hue", "text", "count"):
        assert result.column(name) == data.column(name)
