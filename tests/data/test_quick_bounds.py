"""Short cuts give what the long way does."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from arfftools import Dataset
from arfftools.data.core import matrix
from arfftools.data.guessing import groups


@pytest.mark.parametrize("columns", [slice(None), slice(2, 5), slice(0, 1), slice(0, 0)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_column_extremes(columns, order):
    random = np.random.default_rng(0)
    values = np.asarray(random.normal(size=(3001, 7)), order=order)
    values[random.random(values.shape) < 0.2] = np.nan
    values[:, 3] = np.nan
    values[-1, 2] = 99
    for extreme in (np.fmin, np.fmax):
        expected = extreme.reduce(values[:, columns])
        assert_array_equal(matrix.column_extremes(extreme, values[:, columns]), expected)


def test_counting_rules_out_only_columns_that_are_no_groups():
    random = np.random.default_rng(0)
    ruled_out = []
    for noise in np.linspace(0, 0.4, 60):
        cells = random.integers(100, size=800)
        classes = np.where(random.random(800) < noise, random.integers(3, size=800), cells % 3)
        data = Dataset.from_arrays(cells[:, None], [f"c{code}" for code in classes])
        ruled_out.append(groups._mixes_classes(cells.astype(float), classes))
        if ruled_out[-1]:
            assert groups._group_classes(data, 0, groups._MOST_VARIATION) is None
    assert 10 < sum(ruled_out) < 50
