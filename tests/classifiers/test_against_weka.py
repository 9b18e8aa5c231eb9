"""Trees and predictions beside live Weka's, on Debian's examples and awkward random data."""

import os
import random
import re
from dataclasses import replace

import numpy as np
import pytest
from support import weka as real
from support.datasets import awkward

import arfftools
from arfftools import IB1, J48, KNN, IBk, NaiveBayes

SEEDS = range(int(os.environ.get("ARFFTOOLS_RANDOM_SETS", "60")))
EXAMPLES = [
    *("breast-cancer", "contact-lenses", "credit-g", "diabetes", "glass", "ionosphere", "iris"),
    *("iris.2D", "labor", "segment-challenge", "segment-test", "soybean", "supermarket"),
    *("unbalanced", "vote", "weather.nominal", "weather.numeric"),
    *("ReutersCorn-train", "ReutersCorn-test", "ReutersGrain-train", "ReutersGrain-test"),
]
_WIDE, _TEST_ROWS_IF_WIDE = 200, 60
_WEIGHTS = re.compile(r"(?<=[(/])\d+\.\d+(?=[/)])")


@pytest.fixture(scope="module", params=[*EXAMPLES, *SEEDS])
def parts(request, tmp_path_factory):
    """The training and test rows, each as a Dataset and as a dense file."""
    if isinstance(request.param, int):
        data = awkward(request.param)
    else:
        data = arfftools.read(real.example(request.param))
        if data.objects:
            data = arfftools.Vectorize(max_words=300).fit_transform(data)
    # Weka's IBk needs dense rows to widen its ranges; ours gets the sparse ones where they are.
    pair = arfftools.split(data.take(slice(1600)))
    if np.isnan(pair[0].to_dense().values[:, -1]).all():
        pair = (data, data)
    folder = tmp_path_factory.mktemp("parts")
    paths = (folder / "train.arff", folder / "test.arff")
    for part, path in zip(pair, paths, strict=True):
        arfftools.write(part.to_dense(), path)
    return *pair, *paths


@pytest.fixture
def neighbour_parts(parts, saved):
    """With fewer test rows of wide data, since Weka compares each with every training cell."""
    train, test, train_path, _ = parts
    if len(test.schema.attributes) < _WIDE:
        return parts
    test = test.take(slice(_TEST_ROWS_IF_WIDE))
    return train, test, train_path, saved(test.to_dense())


def assert_same_tree(ours, theirs):
    """A weight of exactly x.xx5 prints as the order of summing leaves it; all else is exact."""
    assert _WEIGHTS.sub("#", ours) == _WEIGHTS.sub("#", theirs)
    figures = [np.array(_WEIGHTS.findall(text), float) for text in (ours, theirs)]
    np.testing.assert_allclose(*figures, rtol=0, atol=0.01001)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (J48(), ""),
        (J48(unpruned=True), "-U"),
        (J48(0.05, 1), "-C 0.05 -M 1"),
        (J48(0.5, 7), "-C 0.5 -M 7"),
    ],
    ids=["default", "unpruned", "C05-M1", "C5-M7"],
)
def test_j48(weka, parts, model, options):
    assert_same_j48(weka, parts, model, options)


_FEWER = pytest.mark.parametrize(
    "parts",
    [*(e for e in EXAMPLES if not re.match("Reuters|segment|super", e)), *SEEDS[::2]],
    indirect=True,
)


@_FEWER
def test_j48s_other_options(weka, parts, request):
    """Each data set gets three of them, picked by its name."""
    others = [
        (J48(binary_splits=True), "-B"),
        (J48(raising=False, laplace=True), "-S -A"),
        (J48(collapse=False), "-O"),
        (J48(mdl=False), "-J"),
        (J48(min_leaf=1, unpruned=True, binary_splits=True, collapse=False), "-M 1 -U -B -O"),
    ]
    for model, options in random.Random(request.node.name).sample(others, 3):
        assert_same_j48(weka, parts, model, options)


@_FEWER
def test_j48s_reduced_error_pruning(old_weka, parts, saved):
    """Weka 3.9.7 fails on -R. 3.6.14 rounds midpoints otherwise, so these are made exact."""
    pair = [replace(part, values=np.rint(part.values * 64) / 64 + 0.0) for part in parts[:2]]
    parts = (*pair, *(saved(part, f"{index}.arff") for index, part in enumerate(pair)))
    if np.isfinite(parts[0].values[:, -1]).sum() < 4:
        with pytest.raises(arfftools.DataError, match="--pruning-folds 4 needs as many rows"):
            J48(reduced_error=True, pruning_folds=4).fit(parts[0])
        return
    assert_same_j48(old_weka, parts, J48(reduced_error=True), "-R")
    model = J48(binary_splits=True, reduced_error=True, pruning_folds=4, pruning_seed=7)
    assert_same_j48(old_weka, parts, model, "-B -R -N 4 -Q 7")


@pytest.mark.parametrize(
    ("recipe", "options"),
    [
        ("j48 --reduced-error --unpruned", "-R -U"),
        ("j48 --reduced-error --confidence 0.1", "-R -C 0.1"),
        ("j48 --unpruned --no-raising", "-U -S"),
        ("j48 --pruning-folds 4", "-N 4"),
    ],
)
def test_j48_refuses_the_options_that_weka_refuses(weka, recipe, options):
    with pytest.raises(Exception, match=r"(?i)prun|folds"):
        weka.fit("trees.J48", options, weka.load(real.example("iris")))
    with pytest.raises(arfftools.OptionError, match=recipe.split()[1]):
        arfftools.evaluate(awkward(0), recipe)


def assert_same_j48(weka, parts, model, options):
    train, test, train_path, test_path = parts
    theirs = weka.fit("trees.J48", options, weka.load(train_path))
    assert_same_tree(str(model.fit(train)), theirs.toString())
    expected = real.probabilities(theirs, weka.load(test_path))
    np.testing.assert_allclose(model.predict_proba(test), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("model", "name", "options"),
    [
        (IBk(1), "lazy.IBk", "-K 1"),
        (IBk(4), "lazy.IBk", "-K 4"),
        (NaiveBayes(), "bayes.NaiveBayes", ""),
    ],
    ids=["ibk1", "ibk4", "nb"],
)
def test_probabilities(weka, parts, neighbour_parts, model, name, options):
    train, test, train_path, test_path = neighbour_parts if isinstance(model, IBk) else parts
    theirs = weka.fit(name, options, weka.load(train_path))
    expected = real.probabilities(theirs, weka.load(test_path))
    ours = model.fit(train).predict_proba(test)
    np.testing.assert_allclose(ours, expected, atol=1e-6)
    assert_same_winners(ours, expected)


def assert_same_winners(ours, theirs):
    """They may differ only where rounding decides a tie."""
    differ = ours.argmax(axis=1) != theirs.argmax(axis=1)
    runner_up = theirs[differ, ours.argmax(axis=1)[differ]]
    np.testing.assert_allclose(runner_up, theirs[differ].max(axis=1, initial=0), atol=1e-12)


def test_ib1(old_weka, neighbour_parts):
    train, test, train_path, test_path = neighbour_parts
    theirs = old_weka.fit("lazy.IB1", "", old_weka.load(train_path))
    expected = real.probabilities(theirs, old_weka.load(test_path))
    assert (IB1().fit(train).predict_proba(test) == expected).all()


@pytest.mark.parametrize("name", ["iris", "diabetes", "credit-g"])
def test_knn_is_ibk_without_scaling(weka, saved, name):
    train, test = arfftools.split(arfftools.read(real.example(name)))
    theirs = weka.make("classifiers.lazy.IBk", "-K 5")
    theirs.getNearestNeighbourSearchAlgorithm().getDistanceFunction().setDontNormalize(True)
    theirs.buildClassifier(weka.load(saved(train, "train.arff")))
    expected = real.probabilities(theirs, weka.load(saved(test, "test.arff")))
    np.testing.assert_allclose(KNN(5).fit(train).predict_proba(test), expected, atol=1e-9)


def test_naive_bayes_honours_attribute_weights(weka, saved):
    text = real.example("weather.numeric").read_text()
    path = saved(re.sub(r"(@attribute (humidity|outlook) .*)", r"\1 {0.3}", text))
    data = arfftools.read(path)
    assert data.schema.attributes[0].weight == 0.3
    expected = real.probabilities(
        weka.fit("bayes.NaiveBayes", "", weka.load(path)), weka.load(path)
    )
    np.testing.assert_allclose(NaiveBayes().fit(data).predict_proba(data), expected, atol=1e-9)
