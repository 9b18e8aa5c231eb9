"""The same rows for us and for Weka, and the comparison of what filters make of them."""

import os

import numpy as np
import pytest

import arfftools
from support import weka as real_weka
from support.datasets import awkward

TABLES = ["iris", "glass", "labor"]
SOURCES = [*TABLES, *range(int(os.environ.get("ARFFTOOLS_RANDOM_SETS", "8")))]


def source_data(source, weighted=None, labelled=False):
    """An example file by its name, or seeded data: every third is sparse."""
    if isinstance(source, str):
        return arfftools.read(real_weka.example(source))
    data = awkward(source, weighted)
    data = data.take(~np.isnan(data.values[:, -1])) if labelled else data
    return data.to_sparse() if source % 3 == 0 else data


def filtered(weka, name, options, path):
    """As Weka's command line does it, which checks only the header."""
    data, step = weka.load(path), weka.make(f"filters.{name}")
    step.setOptions(weka.java("weka.core.Utils").splitOptions(options))
    step.setInputFormat(weka.java("weka.core.Instances")(data, 0))
    return weka.java("weka.filters.Filter").useFilter(data, step)


def names(theirs):
    return tuple(theirs.attribute(index).name() for index in range(theirs.numAttributes()))


def assert_as_weka(ours, theirs):
    assert ours.schema.names == names(theirs)
    np.testing.assert_allclose(ours.to_dense().values, real_weka.values(theirs), 1e-9, 1e-12)
    assert ours.weights.tolist() == pytest.approx(real_weka.weights(theirs))
