"""ZeroR beside live Weka's."""

import numpy as np
import pytest
from support.classifiers import EXAMPLES, TABLES, load
from support.datasets import with_amounts


@pytest.mark.parametrize("source", [*TABLES, *range(25)])
def test_labels(outputs_of_both, source):
    np.testing.assert_allclose(*outputs_of_both("zeror", "rules.ZeroR", load(source)), atol=1e-12)


@pytest.mark.parametrize("source", ["cpu", "cpu.with.vendor", *range(20)])
def test_a_continuous_class(outputs_of_both, source):
    data = with_amounts(load(source), source) if isinstance(source, int) else load(source)
    np.testing.assert_allclose(*outputs_of_both("zeror", "rules.ZeroR", data), atol=1e-9)


def test_the_text_is_wekas(assert_wekas_text):
    assert_wekas_text("zeror", "rules.ZeroR", [*EXAMPLES[:3], *range(1, 10), "cpu"])
