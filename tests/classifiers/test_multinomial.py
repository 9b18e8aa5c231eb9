"""Multinomial naive Bayes beside live Weka's."""

from dataclasses import replace

import numpy as np
import pytest
from support.classifiers import load
from support.datasets import blobs

import arfftools
from arfftools import DataError, Dataset


@pytest.mark.parametrize("source", ["ReutersCorn-test", "iris", "diabetes"])
def test_multinomial_bayes(outputs_of_both, source):
    data = load(source)
    data = arfftools.Vectorize(max_words=500).fit_transform(data) if data.objects else data
    data = replace(data, weights=np.resize([1, 2.5, 0.5], len(data)))
    np.testing.assert_allclose(
        *outputs_of_both("nbm", "bayes.NaiveBayesMultinomial", data), atol=1e-9
    )


def test_multinomial_bayes_refuses_negative_counts():
    with pytest.raises(DataError, match="'x1' has a negative value"):
        arfftools.NaiveBayesMultinomial().fit(blobs(9, 2))


def test_the_top_words_of_a_class_are_not_those_common_in_all():
    counts = np.array([[50.0, 9, 0], [50, 0, 9]])
    data = Dataset.from_arrays(counts, ["farm", "bank"], names=["the", "corn", "loan"])
    table = arfftools.NaiveBayesMultinomial().fit(data).describe()
    assert {row["class"]: row["attribute"] for row in table[::3]} == {
        "farm": "corn",
        "bank": "loan",
    }
    assert table[0]["probability"] == pytest.approx(10 / 62)


def test_the_text_is_wekas(assert_wekas_text):
    assert_wekas_text("nbm", "bayes.NaiveBayesMultinomial", ["iris", "diabetes"])
