"""Naive Bayes beside live Weka's."""

import re
from dataclasses import replace

import numpy as np
import pytest
from support import weka as real
from support.classifiers import EXAMPLES, assert_same_bits, assert_same_winners, load

import arfftools
from arfftools import NaiveBayes


def test_the_probabilities_are_wekas(weka, parts):
    train, test, train_path, test_path = parts
    theirs = weka.fit("bayes.NaiveBayes", "", weka.load(train_path))
    expected = real.probabilities(theirs, weka.load(test_path))
    ours = NaiveBayes().fit(train).predict_proba(test)
    np.testing.assert_allclose(ours, expected, atol=1e-6)
    assert_same_winners(ours, expected)


def test_kernel_estimates_are_wekas(outputs_of_both):
    for source in [*EXAMPLES[:3], *range(1, 10)]:
        pair = outputs_of_both("nb --kernel-density", "bayes.NaiveBayes -K", load(source))
        np.testing.assert_allclose(*pair, atol=1e-6)


def test_the_text_is_wekas(assert_wekas_text):
    sources = [*EXAMPLES[:3], *range(1, 10)]
    assert_wekas_text("nb", "bayes.NaiveBayes", sources)
    assert_wekas_text("nb --kernel-density", "bayes.NaiveBayes -K", sources)


@pytest.mark.parametrize("example", ["contact-lenses", "breast-cancer"])
def test_nominal_attributes_to_the_last_bit(weka, example):
    path = real.example(example)
    assert_same_bits(weka, path, "bayes.NaiveBayes", "", NaiveBayes(), arfftools.read(path))


def test_naive_bayes_honours_attribute_weights(weka, saved):
    text = real.example("weather.numeric").read_text()
    path = saved(re.sub(r"(@attribute (humidity|outlook) .*)", r"\1 {0.3}", text))
    data = arfftools.read(path)
    assert data.schema.attributes[0].weight == 0.3
    expected = real.probabilities(
        weka.fit("bayes.NaiveBayes", "", weka.load(path)), weka.load(path)
    )
    np.testing.assert_allclose(NaiveBayes().fit(data).predict_proba(data), expected, atol=1e-9)


def test_naive_bayes_with_fractional_weights(weka, tmp_path):
    data = arfftools.read(real.example("contact-lenses"))
    data = replace(data, weights=np.random.default_rng(0).uniform(0.3, 2, len(data)))
    arfftools.write(data, path := tmp_path / "weights.arff")
    assert_same_bits(weka, path, "bayes.NaiveBayes", "", model := NaiveBayes(), data)
    assert (
        str(model).split() == weka.fit("bayes.NaiveBayes", "", weka.load(path)).toString().split()
    )


def test_naive_bayes_does_not_underflow_on_many_nominals(weka, tmp_path):
    values = np.random.default_rng(0).integers(3, size=(12, 1200)).astype(float)
    attributes = (arfftools.Attribute.nominal(f"a{n}", list("xyz")) for n in range(1200))
    data = arfftools.Dataset(arfftools.Schema("wide", tuple(attributes)), values, np.ones(12))
    arfftools.write(data, path := tmp_path / "wide.arff")
    assert_same_bits(weka, path, "bayes.NaiveBayes", "", NaiveBayes(), data)
