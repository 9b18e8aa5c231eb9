"""Every classifier in the table of steps, and what the tests of several of them share."""

import os
import re
from dataclasses import replace

import numpy as np

import arfftools
from arfftools import (
    Attribute,
    Pipeline,
)
from arfftools.recipes.table import CLASSIFIERS
from support import weka as real
from support.datasets import awkward

# With so small a ridge as its default, where logistic's solver stops can depend on rounding.
_OPTIONS = {"forest": " --trees 10", "logistic": " --ridge 0.1"}
# Each one, and again with the options that change its traits or what it saves.
RECIPES = [
    *(name + _OPTIONS.get(name, "") for name in CLASSIFIERS),
    "ibk:3",
    "knn:3",
    "ibk:3 --distance manhattan --weighting inverse",
    "nb --kernel-density",
    "smo --probabilities",
    "svm --probabilities",
    "smo --kernel rbf --scaling none --gamma 1 --cost 10",
]
SEEDS = range(int(os.environ.get("ARFFTOOLS_RANDOM_SETS", "60")))
ALL_EXAMPLES = [
    *("breast-cancer", "contact-lenses", "credit-g", "diabetes", "glass", "ionosphere", "iris"),
    *("iris.2D", "labor", "segment-challenge", "segment-test", "soybean", "supermarket"),
    *("unbalanced", "vote", "weather.nominal", "weather.numeric"),
    *("ReutersCorn-train", "ReutersCorn-test", "ReutersGrain-train", "ReutersGrain-test"),
]
EXAMPLES = ["weather.numeric", "iris", "labor", "glass", "breast-cancer", "diabetes"]
TABLES = ["breast-cancer", "credit-g", "diabetes", "glass", "iris", "labor", "soybean", "vote"]
_NUMBER = re.compile(r" *-?\d+(?:\.\d+)?(?:E\d+)? *(?= |$)", re.MULTILINE)


def built(recipe):
    return Pipeline.parse(recipe).steps[-1]


def suited(model, data):
    """The data as it is or, for a model that predicts no labels, with their indices as amounts."""
    if model.traits.predicts_labels:
        return data
    amount = Attribute(data.schema.class_attribute.name)
    return replace(data, schema=data.schema.with_attributes({data.schema.class_index: amount}))


def fitted(model, data):
    return model.fit(data, regression=not data.schema.class_attribute.labels)


def load(source, weighted=None):
    if isinstance(source, int):
        return awkward(source, weighted)
    return arfftools.read(real.example(source))


def assert_same_winners(ours, theirs):
    """They may differ only where rounding decides a tie."""
    differ = ours.argmax(axis=1) != theirs.argmax(axis=1)
    runner_up = theirs[differ, ours.argmax(axis=1)[differ]]
    np.testing.assert_allclose(runner_up, theirs[differ].max(axis=1, initial=0), atol=1e-12)


def assert_same_bits(weka, path, name, options, model, data):
    rows = weka.load(path)
    expected = real.probabilities(weka.fit(name, options, rows), rows)
    np.testing.assert_array_equal(model.fit(data).predict_proba(data), expected)


def assert_same_but_for_last_digits(ours, theirs, tolerance):
    theirs = re.sub(r"evaluations: .*", "evaluations: -1", theirs)
    assert _NUMBER.sub("#", ours) == _NUMBER.sub("#", theirs)
    assert list(map(len, ours.split("\n"))) == list(map(len, theirs.split("\n")))
    figures = [np.array(_NUMBER.findall(text), dtype=float) for text in (ours, theirs)]
    np.testing.assert_allclose(*figures, atol=tolerance, rtol=tolerance)
