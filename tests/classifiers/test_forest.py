"""The random forest: Weka's probabilities to the last bit, and what it saves."""

import math
import os
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from support import weka as real
from support.datasets import awkward, blobs, mostly_zeros
from support.places import RECORDED, SPAM
from support.weka_judge import IDENTICAL, verdict

import arfftools
from arfftools import Attribute, DataError, Dataset, RandomForest, Schema
from arfftools.classifiers.forest import _grow, bags, fitting
from arfftools.support.weka_mode import weka_mode

SEEDS = range(int(os.environ.get("ARFFTOOLS_RANDOM_SETS", "60")) // 3)
EXAMPLES = ["breast-cancer", "cpu.with.vendor", "glass", "iris", "labor", "soybean", "vote"]
OTHER_OPTIONS = (
    RandomForest(
        5, -7, max_features=2, min_leaf=2.5, max_depth=4, bag_percent=70, min_variance=0.05
    ),
    "-I 5 -S -7 -K 2 -M 2.5 -depth 4 -P 70 -V 0.05",
)


def with_class_as_number(data, seed):
    """The class as a number: whole for every third seed."""
    random, values = np.random.default_rng(seed), data.values.copy()
    noise = random.normal(size=len(data)) * 10.0 ** random.integers(4)
    values[:, -1] = 3 * values[:, -1] + (noise if seed % 3 else np.rint(noise))
    return Dataset(
        Schema("r", (*data.schema.attributes[:-1], Attribute("y"))), values, data.weights
    )


def outputs(model, data):
    return model.predict_proba(data) if model.labels_ else np.array(model.predict(data))[:, None]


def assert_as_weka(weka, path, model=None, options="-I 5", class_index=None):
    data, rows = arfftools.read(path), weka.load(path)
    if class_index is not None:
        data = data.with_class(str(class_index + 1))
        rows.setClassIndex(class_index)
    is_regression = data.schema.class_attribute.kind != "nominal"
    model = (model or RandomForest(5)).fit(data, regression=is_regression)
    theirs = weka.fit("trees.RandomForest", options, rows)
    expected = real.probabilities(theirs, rows)
    # Weka leaves some probabilities at -1e-17.
    assert (outputs(model, data) == (expected if is_regression else expected.clip(0))).all()
    assert str(model) == theirs.toString()


@pytest.mark.parametrize("name", EXAMPLES)
def test_wekas_examples(weka, name):
    assert_as_weka(weka, real.example(name))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make", [awkward, mostly_zeros])
def test_against_weka_on_random_labels_and_amounts(weka, saved, make, seed):
    for data in (make(seed), with_class_as_number(make(seed), seed)):
        path = saved(data.to_sparse() if seed % 4 == 1 else data)
        assert_as_weka(weka, path, *(OTHER_OPTIONS if seed % 5 == 2 else ()))


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("class_index", [0, 3])
def test_each_kind_of_cell_seeds_a_tree_as_in_weka(weka, saved, is_sparse, class_index):
    """A tree's seed is a hash of one row's text."""
    labels = ["a b", "é😀", "?", "it's", "", "50%", "no\xa0break", "t\tab", "{", "\x01", "\x1e"]
    numbers = [0, -1e-9, 5e-7, -5e-7, 0.0078125, 1e17, 123456789012.123456, 1 / 3, 1e-5, math.nan]
    numbers += [] if is_sparse else [-0.0]
    random, rows = np.random.default_rng(1), 60
    columns = [
        random.integers(len(labels), size=rows),
        random.choice(numbers, rows),
        random.choice([0, 6e4, 1.7e12 + 4e4, -864e5, math.nan], rows),
        random.integers(2, size=rows),
    ]
    attributes = (
        Attribute.nominal("label", labels),
        Attribute("x"),
        Attribute("day", "date", date_format="yyyy-MM-dd HH:mm"),
        Attribute.nominal("class", "ab"),
    )
    data = Dataset(Schema("cells", attributes), np.column_stack(columns), np.ones(rows))
    path = saved(data.to_sparse() if is_sparse else data)
    assert_as_weka(weka, path, RandomForest(40), "-I 40", class_index)


@pytest.mark.parametrize("extremes", [[math.inf], [-math.inf], [math.inf, math.nan]])
def test_infinity_is_split_as_in_weka(weka, saved, extremes):
    data, random = blobs(80, 3), np.random.default_rng(0)
    values = data.values.copy()
    chosen = random.random((80, 3)) < 0.2
    values[:, :3][chosen] = random.choice(extremes, chosen.sum())
    assert_as_weka(weka, saved(replace(data, values=values)))


def test_folds_through_the_command_are_wekas(cli, weka):
    path = real.example("credit-g")
    ours = cli.json("evaluate", path, "--folds", 3, "--recipe", "forest --trees 8 --max-depth 6")
    theirs = weka.cross_validate("trees.RandomForest", "-I 8 -depth 6", weka.load(path), 3, 1)
    assert ours["results"][0]["correct"] == theirs.correct()


def test_the_logarithm_is_correctly_rounded():
    limits = fitting.GrowthLimits(1, 0, 1, 0)
    one_row = (np.ones((1, 1)), np.zeros(1, int), np.empty(0), np.array([-1]))
    grower = _grow.TreeGrower(fitting.ForestProblem(*one_row, 1, limits))
    random = np.random.default_rng(0)
    near_one = 1 + random.normal(size=2000) * 10.0 ** random.integers(-10, -1, 2000)
    for x in [*(30 * random.random(6000)), *near_one, 1.0, 5e-324, 1e308]:
        assert grower.log(x) == float(Decimal(x).ln())


def test_the_number_of_threads_changes_no_byte(monkeypatch, tmp_path):
    for threads in (1, 3):
        monkeypatch.setattr(fitting, "cores", lambda threads=threads: threads)
        RandomForest(25).fit(mostly_zeros(2)).save(tmp_path / f"{threads}.model")
    assert (tmp_path / "1.model").read_bytes() == (tmp_path / "3.model").read_bytes()


def test_any_two_numbers_are_parted():
    for low, high in [(1.7e9, 1.7e9 + 1), (1e-300, 2e-300), (1, 1 + 2**-52), (1e308, 1.7e308)]:
        data = Dataset.from_arrays(
            np.repeat([[low], [high]], 10, axis=0), np.repeat(["a", "b"], 10)
        )
        assert RandomForest(3).fit(data).predict(data) == data.column("class")


def test_a_saved_forest_grows_with_its_leaves_and_not_its_classes(tmp_path):
    values = np.random.default_rng(0).normal(size=(900, 4))
    data = Dataset.from_arrays(values, [f"c{row % 300}" for row in range(900)])
    model = RandomForest(3).fit(data)
    model.save(path := tmp_path / "forest.model")
    assert path.stat().st_size < 80 * (model.features_ < 0).sum()
    assert (arfftools.load_model(path).predict_proba(data) == model.predict_proba(data)).all()


def test_a_forest_of_the_first_format_can_be_described_and_saved_again(tmp_path):
    old = arfftools.load_model(RECORDED / "models-1" / "forest.model")
    data = arfftools.read(RECORDED / "models-1" / "input.arff")
    old.save(tmp_path / "again.model")
    again = arfftools.load_model(tmp_path / "again.model")
    assert (again.predict_proba(data) == old.predict_proba(data)).all()
    forest = again.steps[-1]
    assert sum(row["splits"] for row in forest.describe()) == (forest.features_ >= 0).sum()


def test_the_description_counts_each_attributes_splits():
    values = np.column_stack([np.zeros(20), np.arange(20.0) ** 2])
    data = Dataset.from_arrays(values, np.repeat(["a", "b"], 10))
    expected = [{"attribute": data.schema.names[1], "splits": 7, "mean_depth": 0.0}]
    assert RandomForest(7).fit(data).describe() == expected


def test_a_bag_without_a_class_is_left_out():
    """Weka fails on it."""
    schema = Schema("few", (Attribute("x"), Attribute.nominal("class", "ab")))
    data = Dataset.from_rows(schema, [[0, "b"], *([row, None] for row in range(9))])
    model = RandomForest(20).fit(data)
    assert 0 < len(model.roots_) < 20
    assert model.predict_proba(data).tolist() == [[0, 1]] * 10
    with pytest.raises(DataError, match="--bag-percent 5 of 10 rows is no row"):
        RandomForest(bag_percent=5).fit(data)


def test_a_forest_that_would_fill_the_memory_is_refused_early(monkeypatch):
    monkeypatch.setenv("ARFFTOOLS_MEMORY_GB", "0.05")
    with pytest.raises(DataError, match="a forest of 100,000 such trees would need"):
        RandomForest(100_000).fit(blobs(500, 4))


def test_too_many_trees_are_refused_in_one_line(cli):
    line = cli.fails("evaluate", SPAM, "--recipe", "forest --trees 100000000", status=2)
    assert "--trees 100000000 is past the limit of 100,000" in line


def test_a_forests_negative_probabilities_show_only_on_wekas_command_line(weka, tmp_path):
    path = real.example("labor")
    options = f"-I 1 -S 3 -t {path} -T {path} -p 0 -distribution"
    assert verdict(f"$WEKA weka.classifiers.trees.RandomForest {options}", tmp_path) == IDENTICAL
    data = arfftools.read(path)
    assert arfftools.RandomForest(1, seed=3).fit(data).predict_proba(data).min() == 0


@pytest.mark.parametrize(
    ("unit", "origin"), [(1e-3, 0), (1e-5, 0), (1e-200, 0), (1, 2e9), (1, 5e6), (1e-6, -40)]
)
def test_a_small_or_far_off_class_is_predicted_as_well_as_any(unit, origin):
    x = np.random.default_rng(0).normal(size=100)
    columns = np.column_stack([x, np.where(np.arange(100) % 9, -x, np.nan), origin + unit * x])
    schema = Schema("r", (Attribute("x"), Attribute("gaps"), Attribute("y")))
    data = Dataset(schema, columns, np.ones(100))
    predicted = np.array(RandomForest(10).fit(data).predict(data))
    assert np.sqrt(np.mean(((predicted - origin) / unit - x) ** 2)) < 0.15


def test_in_wekas_mode_a_small_class_stays_unsplit():
    x = np.random.default_rng(0).normal(size=30)
    data = Dataset.from_arrays(np.column_stack([x, x * 1e-6])).with_class("last")
    with weka_mode():
        assert RandomForest(2).fit(data).describe() == []


def test_a_row_of_numbers_is_written_as_each_is_on_its_own():
    random = np.random.default_rng(0)
    any_size = random.normal(size=2000) * 10.0 ** random.integers(-8, 18, 2000)
    near_halves = (random.integers(-(10**9), 10**9, 500) + 0.5) / 1e6
    special = [0, -0.0, 1 / 128, -5e-7, 1e-5, 999999999.9999999, np.nan, np.inf]
    cells = np.concatenate([any_size, near_halves, special])
    data = Dataset.from_arrays(cells[None], ["a"])
    text = bags.Bags(data, np.arange(1), np.arange(len(cells)), 1, 1, 1)._text(0)
    number = data.schema.attributes[0]
    assert text.split(",") == [bags._word(number, cell) for cell in cells.tolist()]
