"""OneR beside live Weka's."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from support.classifiers import EXAMPLES, TABLES, load

from arfftools import Dataset, OneR


@pytest.mark.parametrize("source", [*TABLES, *range(25)])
def test_the_labels_are_wekas(outputs_of_both, source):
    data = load(source, weighted=False)
    np.testing.assert_array_equal(*outputs_of_both("oner", "rules.OneR", data))
    np.testing.assert_array_equal(*outputs_of_both("oner --min-bucket 2", "rules.OneR -B 2", data))


def test_the_text_is_wekas(assert_wekas_text):
    assert_wekas_text("oner", "rules.OneR", [*EXAMPLES, "vote", "weather.nominal"])
    assert_wekas_text("oner --min-bucket 500", "rules.OneR -B 500", ["iris"])


@pytest.mark.parametrize("seed", range(10))
def test_sparse_rows_get_the_rule_of_dense_ones(seed):
    random = np.random.default_rng(seed)
    is_stored = random.random((80, 30)) < random.random(30) ** 3
    values = is_stored * random.choice([-1, 1, 2, np.nan], is_stored.shape)
    values = np.hstack([values, values])  # the earlier of two equal rules wins
    classes = random.choice(["a", "b", "c"], len(values))
    weights = random.choice([0.7, 1, 2.1], len(values))
    dense, sparse = (
        OneR().fit(replace(Dataset.from_arrays(cells, classes), weights=weights))
        for cells in (values, csr_array(values))
    )
    assert sparse.attribute_ == dense.attribute_
    assert str(sparse) == str(dense)
