"""Scaling gives the same result in any units that a float can hold."""

from dataclasses import replace

import numpy as np
import pytest
from support.datasets import assert_close, blobs
from support.filters import run

import arfftools
from arfftools import DataError, Dataset
from arfftools.formats.arff.reader import open_arff

pytestmark = pytest.mark.filterwarnings("error")
RECIPES = ["standardize", "normalize", "rp --dim 2 --standardize", "pca --dim 2", "kpca --dim 2"]


def in_units(data, *units):
    return replace(data, values=data.values * [*units, 1])


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("units", [(1e200, 1, 1), (1e-200, 1, 1), (1e-160, 1e300, 1e-300)])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_units_change_nothing(saved, recipe, units, is_sparse):
    data, step = blobs(40, 3, density=0.7), arfftools.Pipeline.parse(recipe)
    data.values[:8, 0], data.values[20, 0] = 0, np.nan  # the first blocks give no sign of the size
    extreme = in_units(data, *units)
    path = saved(extreme.to_sparse() if is_sparse else extreme)
    result = step.fit_transform(open_arff(path, block_bytes=200)).collect()
    assert_close(result, step.fit_transform(data))


@pytest.mark.parametrize(
    ("recipe", "unit", "cause"),
    [
        ("pca --covariance", 1e-200, "so small"),
        ("pca --covariance", 1e200, "so large"),
        ("pca", 1e-320, "so small"),
        ("rp --dim 2 --standardize", 1e-320, "so small"),
    ],
)
def test_what_no_float_can_hold_is_refused(recipe, unit, cause):
    with pytest.raises(DataError, match=cause):
        arfftools.Pipeline.parse(recipe).fit(in_units(blobs(9, 2), unit, unit))


def test_a_pipe_that_cannot_be_read_again_gets_the_fix(cli, saved):
    text = saved(in_units(blobs(9, 2), 1e-200, 1)).read_text()
    assert "arfftools standardize" in cli.fails("variance", stdin=text)


@pytest.mark.parametrize("units", [(1e-200, 1, 1), (1e200, 1e-300, 1e-200), (1e-95, 1e95, 1e-95)])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_units_do_not_change_a_correlation(units, is_sparse):
    x, noise = np.random.default_rng(0).normal(size=(2, 30))
    table = np.column_stack([x, noise, x + noise / 4])
    plain, extreme = (
        arfftools.Dataset.from_arrays(t[:, :2], t[:, 2]) for t in (table, table * units)
    )
    extreme = extreme.to_sparse() if is_sparse else extreme
    expected = [
        (name, pytest.approx(score)) for name, score in arfftools.rank(plain, "correlation")
    ]
    assert arfftools.rank(extreme, "correlation") == expected
    assert 0 in arfftools.Select("cfs").fit(extreme).columns_


@pytest.mark.parametrize("constant", [0.3, -7.7e11])
@pytest.mark.parametrize(
    "recipe",
    [
        "standardize",
        "normalize",
        "discretize",
        "pca --dim 3",
        "rp --dim 3 --standardize",
        "lda",
        "kpca --dim 3",
        "cluster --clusters 3 | remove --keep cluster",
        "cluster --method em --clusters 2 | remove --keep cluster",
    ],
)
def test_a_column_that_is_constant_but_for_rounding_is_constant(recipe, constant):
    data = blobs(60, 4)
    exact, noisy = data.values.copy(), data.values.copy()
    exact[:, 0] = constant
    noisy[:, 0] = constant + np.spacing(constant) * (np.arange(60) % 3)
    assert_close(run(recipe, replace(data, values=noisy)), run(recipe, replace(data, values=exact)))


def test_large_whole_numbers_are_no_rounding():
    data = Dataset.from_arrays([[1e15], [1e15 + 1], [1e15 + 2]])
    assert run("normalize", data).column("x1") == [0, 0.5, 1]
