"""Probabilities that are Weka's to the last bit, so that the same ones tie."""

from dataclasses import replace

import numpy as np
import pytest
from support import weka as real
from support.weka_judge import IDENTICAL, verdict

import arfftools
from arfftools import J48, IBk, NaiveBayes

TREES = {
    "": J48(),
    "-U -A": J48(unpruned=True, laplace=True),
    "-B": J48(binary_splits=True),
    "-C 0.05 -M 1": J48(0.05, 1),
}


def assert_same_bits(weka, path, name, options, model, data):
    rows = weka.load(path)
    expected = real.probabilities(weka.fit(name, options, rows), rows)
    np.testing.assert_array_equal(model.fit(data).predict_proba(data), expected)


@pytest.mark.parametrize("name", ["labor", "breast-cancer", "glass"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_j48_with_missing_values(weka, tmp_path, name, is_weighted):
    data, random = arfftools.read(real.example(name)), np.random.default_rng(0)
    data = data.take(random.permutation(len(data))[:120])
    data.values[:, :-1][random.random(data.values[:, :-1].shape) < 0.1] = np.nan
    if is_weighted:
        data = replace(data, weights=random.uniform(0.3, 2, len(data)))
    arfftools.write(data, path := tmp_path / "gaps.arff")
    for options, model in TREES.items():
        assert_same_bits(weka, path, "trees.J48", options, model, data)
    assert_same_bits(weka, path, "trees.J48", "", J48(), data.to_sparse())


def test_a_saved_j48_keeps_its_last_bits(tmp_path):
    data = arfftools.read(real.example("labor"))
    model = J48(unpruned=True).fit(data)
    model.save(tmp_path / "tree.model")
    loaded = arfftools.load_model(tmp_path / "tree.model")
    np.testing.assert_array_equal(loaded.predict_proba(data), model.predict_proba(data))


@pytest.mark.parametrize("example", ["contact-lenses", "breast-cancer"])
@pytest.mark.parametrize(
    ("name", "options", "model"),
    [
        ("bayes.NaiveBayes", "", NaiveBayes()),
        ("lazy.IBk", "-K 3 -F", IBk(3, "similarity")),
        ("lazy.IBk", "-K 5 -I", IBk(5, "inverse")),
    ],
)
def test_nominal_attributes(weka, example, name, options, model):
    path = real.example(example)
    assert_same_bits(weka, path, name, options, model, arfftools.read(path))


def test_naive_bayes_with_fractional_weights(weka, tmp_path):
    data = arfftools.read(real.example("contact-lenses"))
    data = replace(data, weights=np.random.default_rng(0).uniform(0.3, 2, len(data)))
    arfftools.write(data, path := tmp_path / "weights.arff")
    assert_same_bits(weka, path, "bayes.NaiveBayes", "", model := NaiveBayes(), data)
    assert (
        str(model).split() == weka.fit("bayes.NaiveBayes", "", weka.load(path)).toString().split()
    )


def test_a_forests_negative_probabilities_show_only_on_wekas_command_line(weka, tmp_path):
    path = real.example("labor")
    options = f"-I 1 -S 3 -t {path} -T {path} -p 0 -distribution"
    assert verdict(f"$WEKA weka.classifiers.trees.RandomForest {options}", tmp_path) == IDENTICAL
    data = arfftools.read(path)
    assert arfftools.RandomForest(1, seed=3).fit(data).predict_proba(data).min() == 0


def test_naive_bayes_does_not_underflow_on_many_nominals(weka, tmp_path):
    values = np.random.default_rng(0).integers(3, size=(12, 1200)).astype(float)
    attributes = (arfftools.Attribute.nominal(f"a{n}", list("xyz")) for n in range(1200))
    data = arfftools.Dataset(arfftools.Schema("wide", tuple(attributes)), values, np.ones(12))
    arfftools.write(data, path := tmp_path / "wide.arff")
    assert_same_bits(weka, path, "bayes.NaiveBayes", "", NaiveBayes(), data)
