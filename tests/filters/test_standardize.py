from dataclasses import replace

import numpy as np
import pytest
from support.datasets import blobs
from support.filters import run
from support.twins import SOURCES, assert_as_weka, filtered, source_data


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    ("recipe", "name", "options"),
    [
        ("standardize --center-only", "Center", ""),
    ],
)
def test_options_give_wekas_values(weka, saved, source, recipe, name, options):
    data = source_data(source)
    theirs = filtered(weka, f"unsupervised.attribute.{name}", options, saved(data.to_dense()))
    assert_as_weka(run(recipe, data), theirs)


def test_weights_that_sum_to_1_are_shares():
    data = replace(blobs(10, 3), weights=np.full(10, 0.1))
    np.testing.assert_allclose(run("standardize", data).values[:, :-1].std(axis=0), 1)
