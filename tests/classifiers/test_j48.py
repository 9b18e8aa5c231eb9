"""J48: Weka's trees on Debian's examples and awkward random data, to the last bit."""

import pickle
import random
import re
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from support import weka as real
from support.classifiers import ALL_EXAMPLES, SEEDS, assert_same_bits
from support.datasets import awkward, mostly_zeros

import arfftools
from arfftools import IB1, J48, Dataset, RandomForest
from arfftools.classifiers.j48 import _grow
from arfftools.classifiers.j48.fitting import TrainingRows, fit_tree
from arfftools.support.weka_mode import weka_mode

_WEIGHTS = re.compile(r"(?<=[(/])\d+\.\d+(?=[/)])")
TREES = {
    "": J48(),
    "-U -A": J48(unpruned=True, laplace=True),
    "-B": J48(binary_splits=True),
    "-C 0.05 -M 1": J48(0.05, 1),
}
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


def assert_same_tree(ours, theirs):
    """A weight of exactly x.xx5 prints as the order of summing leaves it; all else is exact."""
    assert _WEIGHTS.sub("#", ours) == _WEIGHTS.sub("#", theirs)
    figures = [np.array(_WEIGHTS.findall(text), float) for text in (ours, theirs)]
    np.testing.assert_allclose(*figures, rtol=0, atol=0.01001)


def assert_same_j48(weka, parts, model, options):
    train, test, train_path, test_path = parts
    theirs = weka.fit("trees.J48", options, weka.load(train_path))
    assert_same_tree(str(model.fit(train)), theirs.toString())
    expected = real.probabilities(theirs, weka.load(test_path))
    np.testing.assert_allclose(model.predict_proba(test), expected, atol=1e-9)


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
    [*(e for e in ALL_EXAMPLES if not re.match("Reuters|segment|super", e)), *SEEDS[::2]],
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


def test_a_name_with_a_line_break_stays_on_its_line():
    data = Dataset.from_arrays(np.arange(8.0)[:, None], [0] * 4 + [1] * 4, names=["a\nb"])
    assert "a\\nb <= 3: 0 (4.0)" in str(J48().fit(data))


@pytest.mark.skipif(not _grow.COMPILED, reason="takes many minutes uncompiled")
def test_a_tree_thousands_of_levels_deep():
    position = np.arange(2500 * 30)
    data = Dataset.from_arrays(position[:, None], position // 30 % 2).with_ids("none")
    tree = J48().fit(data)
    assert tree.leaves_ == 2500
    assert "|   " * 2400 in str(tree)
    assert tree.predict(data.take(slice(None, None, 31))) == data.column("class")[::31]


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


def one_column(kind, rows, seed):
    """Values of about unit size, and a class that a cut through them gives."""
    random = np.random.default_rng(seed)
    column = {
        "normal": random.normal(size=rows),
        "skewed": random.lognormal(size=rows),
        "counts": random.poisson(2, rows) * 1.0,
        "flags": random.integers(2, size=rows) * 1.0,
        "negative": -random.poisson(1, rows) * 1.0,
    }[kind]
    return column, np.where(column > column.mean(), "high", "low")


@pytest.mark.parametrize("kind", ["normal", "skewed", "counts", "flags", "negative"])
@pytest.mark.parametrize("make", [J48, IB1])
def test_a_columns_unit_does_not_decide_whether_it_is_used(make, kind):
    for seed, rows in enumerate([40, 200, 3000] if make is J48 else [40, 200]):
        column, classes = one_column(kind, rows, seed)
        for unit, origin in [
            *((10.0**-power, 0) for power in (2, 3, 4, 5, 6, 7, 12, 200)),
            (1e-8, 1),
        ]:
            values = np.column_stack([np.ones(rows), origin + unit * column])
            data = Dataset.from_arrays(values, classes)
            for form in (data, data.to_sparse()):
                accuracy = np.mean(make().fit(form).predict(form) == classes)
                assert accuracy >= 0.97, (rows, unit)


def test_a_rescaled_cut_is_printed_in_full_also_once_saved(tmp_path):
    data = Dataset.from_arrays(np.repeat([[2e-9], [7e-9]], 4, axis=0), np.repeat(["a", "b"], 4))
    J48().fit(data).save(tmp_path / "m")
    assert "x1 <= 2.0E-9: a (4.0)" in str(arfftools.load_model(tmp_path / "m").model)
    with weka_mode():
        assert J48().fit(data).leaves_ == 1


def test_neither_rounding_nor_one_close_pair_rescales_a_column():
    rounded = np.repeat([0.3, 0.1 + 0.2], 6)
    close_pair = np.array([*range(6), 5.000001, *range(7, 12)])
    data = Dataset.from_arrays(np.column_stack([rounded, close_pair]), np.repeat(["a", "b"], 6))
    assert J48().fit(data).rescaled_.tolist() == []


@pytest.mark.parametrize(
    ("source", "recipe"),
    [
        (Path(__file__).parents[2] / "sample_arff" / "spam.arff", "nominal | normalize"),
        ("segment-challenge", "normalize"),
        ("segment-challenge", "pca --dim 50"),
    ],
    ids=["a long tail", "close values", "components past the rank"],
)
def test_ordinary_data_with_close_values_gets_wekas_tree(fit_both, source, recipe):
    data = arfftools.read(source if isinstance(source, Path) else real.example(source))
    filtered = arfftools.Pipeline.parse(recipe).fit_transform(data)
    ours, theirs = fit_both("j48", "trees.J48", filtered)
    assert ours.rescaled_.tolist() == []
    assert str(ours) == theirs.toString()


def test_components_that_are_all_tiny_are_rescaled():
    column, classes = one_column("normal", 200, 0)
    data = Dataset.from_arrays(1e-9 * np.column_stack([column, column]), classes)
    model = arfftools.Pipeline.parse("rp --dim 1 | j48").fit(data)
    assert np.mean(model.predict(data) == classes) >= 0.97


def test_one_outlier_does_not_hide_a_tiny_column():
    column, classes = one_column("normal", 200, 0)
    data = Dataset.from_arrays(np.append(1e-9 * column[1:], 50)[:, None], np.roll(classes, -1))
    assert np.mean(J48().fit(data).predict(data) == np.roll(classes, -1)) >= 0.97
