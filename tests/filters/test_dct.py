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


def test_gaps_and_too_many_dimensions_get_warnings():
    with pytest.warns(DataWarning, match="missing values as 0"):
        result = DCT(1).fit_transform(Dataset.from_arrays([[1, np.nan, 2, 5]]))
    assert result.column("DCT1") == [4]
    with pytest.warns(DataWarning, match="only 3 coefficients"):
        assert len(DCT(9).fit_transform(blobs(5, 3)).schema.names) == 4


def test_one_fit_serves_every_smaller_dimension():
    data = blobs(10, 9)
    smaller = DCT(8).fit(data).with_size(3)
    assert_close(smaller.transform(data), DCT(3).fit_transform(data))
