"""OneR beside live Weka's."""

import numpy as np
import pytest
from support.classifiers import EXAMPLES, TABLES, load


@pytest.mark.parametrize("source", [*TABLES, *range(25)])
def test_the_labels_are_wekas(outputs_of_both, source):
    data = load(source, weighted=False)
    np.testing.assert_array_equal(*outputs_of_both("oner", "rules.OneR", data))
    np.testing.assert_array_equal(*outputs_of_both("oner --min-bucket 2", "rules.OneR -B 2", data))


def test_the_text_is_wekas(assert_wekas_text):
    assert_wekas_text("oner", "rules.OneR", [*EXAMPLES, "vote", "weather.nominal"])
    assert_wekas_text("oner --min-bucket 500", "rules.OneR -B 500", ["iris"])
