import numpy as np
import pytest
from scipy.fft import dct
from support.datasets import assert_close, blobs

from arfftools import DCT, Dataset, DataWarning


@pytest.mark.parametrize(("width", "dim"), [(1, 1), (7, 7), (300, 20)])
def test_the_coefficients_are_scipys(width, dim):
    data = blobs(20, width, density=0.5)
    expected = dct(data.values[:, :-1], norm="ortho")[:, :dim]
    for rows in (data, data.to_sparse()):
        np.testing.assert_allclose(DCT(dim).fit_transform(rows).values[:, :-1], expected, atol=1e-9)


def test_a_gap_gets_its_columns_training_mean():
    data = Dataset.from_arrays([[1, 10, 2, 5], [0, 30, 1, 1], [1, np.nan, 2, 4]])
    fitted = DCT(3).fit(data)
    expected = dct([1, 20, 2, 4], norm="ortho")[:3]
    np.testing.assert_allclose(fitted.transform(data.take([2])).values[0], expected)


def test_two_fits_give_files_that_pair():
    first, second = (DCT(2).fit_transform(blobs(9, 4, seed)) for seed in (1, 2))
    assert first.schema.fingerprint is not None
    assert first.schema.fingerprint == second.schema.fingerprint


def test_too_many_dimensions_get_a_warning():
    with pytest.warns(DataWarning, match="only 3 coefficients"):
        assert len(DCT(9).fit_transform(blobs(5, 3)).schema.names) == 4


def test_one_fit_serves_every_smaller_dimension():
    data = blobs(10, 9)
    smaller = DCT(8).fit(data).with_size(3)
    assert_close(smaller.transform(data), DCT(3).fit_transform(data))
