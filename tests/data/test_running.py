import numpy as np
import pytest
from support import weka as real
from support.datasets import blobs

import arfftools
from arfftools import Dataset
from arfftools.formats.arff.reader import open_arff


@pytest.mark.parametrize(
    ("step", "twin"),
    [(arfftools.Standardize, "Standardize"), (arfftools.Impute, "ReplaceMissingValues")],
)
def test_values_are_wekas_to_the_last_digit(weka, saved, step, twin):
    data, random = blobs(300, 5), np.random.default_rng(0)
    values = data.values.copy()
    values[:, :5][random.random((300, 5)) < 0.1] = np.nan
    path = saved(Dataset(data.schema, values, random.choice([0.5, 1, 2.5], 300)))
    ours = step().fit_transform(open_arff(path, block_bytes=2000)).collect()
    theirs = weka.filter(f"attribute.{twin}", "", weka.load(path))
    np.testing.assert_array_equal(ours.values, real.values(theirs))
