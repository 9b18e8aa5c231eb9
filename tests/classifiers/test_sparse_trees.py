"""J48 on data that is mostly zeros: the tree of the dense data, in the room of the non-zeros."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from support.datasets import awkward, mostly_zeros

from arfftools import J48, Dataset, RandomForest
from arfftools.classifiers.j48.fitting import TrainingRows, fit_tree

_UNCOMPILED = """
import importlib.machinery as machinery, os, pickle, sys
import numpy, scipy.sparse, arfftools.classifiers as package
sources = (machinery.SourceFileLoader, [".py"])
for name in ("j48", "forest", "trees"):
    folder = os.path.join(package.__path__[0], name)
    sys.path_importer_cache[folder] = machinery.FileFinder(folder, sources)
from arfftools.classifiers.forest import _grow as forest
from arfftools.classifiers.j48 import _grow as j48
assert not forest.COMPILED and not j48.COMPILED
jobs = pickle.load(sys.stdin.buffer)
results = [(str(model.fit(data)), model.predict_proba(data).tolist()) for model, data in jobs]
pickle.dump(results, sys.stdout.buffer)
"""


@pytest.mark.parametrize("seed", range(24))
def test_zeros_are_values_like_any_other(seed):
    """Adding 100 to the numbers leaves no zero to skip, and must only move the thresholds."""
    data = mostly_zeros(seed)
    labels = np.where(np.arange(12) % 4, -1, 3)
    values, classes = data.values[:, :-1], data.values[:, -1].astype(int)
    shifted = values + np.where(labels < 0, 100, 0)
    expected = fit_tree(TrainingRows(shifted, classes, data.weights, shifted), labels, 3, J48())
    nodes = expected.nodes()
    cuts = [n for n in nodes if expected.children(n) and labels[expected.attributes[n]] < 0]
    for given in (values, scipy.sparse.csr_array(values)):
        tree = fit_tree(TrainingRows(given, classes, data.weights, given), labels, 3, J48())
        assert tree.nodes() == nodes
        assert (tree.attributes[nodes] == expected.attributes[nodes]).all()
        assert (tree.thresholds[cuts] + 100 == expected.thresholds[cuts]).all()
        np.testing.assert_allclose(tree.counts[nodes], expected.counts[nodes], atol=1e-9)
        np.testing.assert_allclose(tree.probabilities(given), expected.probabilities(shifted))


@pytest.mark.parametrize("seed", range(12))
def test_sparse_rows_give_wekas_tree(weka, saved, seed):
    data = mostly_zeros(seed)
    theirs = weka.fit("trees.J48", "", weka.load(saved(data, "zeros.arff"))).toString()
    ours = str(J48().fit(data.to_sparse()))
    # Weights are left out: one of exactly x.xx5 prints as the order of summing leaves it.
    assert [line.split("(")[0] for line in ours.splitlines()] == [
        line.split("(")[0] for line in theirs.splitlines()
    ]


def test_stored_zeros_and_unordered_columns_change_nothing():
    values = np.array([[0, 1], [0, 2], [0, 3], [5, 1], [6, 2], [7, 3.0]])
    odd = scipy.sparse.csr_array((values[:, ::-1].ravel(), [1, 0] * 6, range(0, 13, 2)))
    classes = np.repeat([0, 1], 3)
    tree = fit_tree(TrainingRows(odd, classes, np.ones(6), odd), np.full(2, -1), 2, J48())
    assert (tree.attributes[0], tree.thresholds[0]) == (0, 0)
    assert tree.probabilities(odd).argmax(axis=1).tolist() == classes.tolist()
    assert odd.nnz == 12


def test_wide_text_is_never_made_dense():
    random = np.random.default_rng(0)
    rows, width, each = 2000, 30_000, 33
    classes = random.integers(2, size=rows)
    words = random.integers(100, width, size=(rows, each))
    words[:, 0] = random.integers(10, size=rows) + 10 * classes  # one word gives the class away
    places = (np.arange(rows).repeat(each), words.ravel())
    counts = scipy.sparse.csr_array((np.ones(rows * each), places), shape=(rows, width))
    tracemalloc.start()
    try:
        tree = fit_tree(
            TrainingRows(counts, classes, np.ones(rows), counts), np.full(width, -1), 2, J48()
        )
        predicted = tree.probabilities(counts).argmax(axis=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (predicted == classes).all()
    assert peak < 8e6  # dense, it is 480 MB


def test_the_loops_give_the_same_trees_uncompiled():
    """As plain Python, every index is checked too."""
    sets = [make(seed) for make in (mostly_zeros, awkward) for seed in range(12)]
    sets += [data.to_sparse() for data in sets]
    others = [J48(binary_splits=True, raising=False), RandomForest(1)]
    jobs = [(J48(), data) for data in sets] + [(m, data) for m in others for data in sets[::3]]
    done = subprocess.run(
        [sys.executable, "-c", _UNCOMPILED],
        input=pickle.dumps(jobs),
        stdout=subprocess.PIPE,
        check=True,
    )
    for (model, data), (text, probabilities) in zip(jobs, pickle.loads(done.stdout), strict=True):
        assert text == str(model.fit(data))
        assert probabilities == model.predict_proba(data).tolist()


def test_the_description_lists_the_tested_attributes_from_the_root_down():
    values = np.array([[x, y, 7.0] for x in range(9) for y in range(2)] * 3)
    classes = np.where((values[:, 1] == 1) & (values[:, 0] // 3 != 1), "yes", "no")
    data = Dataset.from_arrays(values, classes)
    x, y = data.schema.names[:2]
    assert J48().fit(data).describe() == [
        {"attribute": y, "splits": 1, "min_depth": 0},
        {"attribute": x, "splits": 2, "min_depth": 1},
    ]
