"""The search finds what measuring every pair finds, and measures few pairs to do so."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from arfftools import IB1, Dataset
from arfftools.data.search import nearest
from arfftools.data.search.distance import Queries, Scale, exact
from arfftools.data.search.repeats import repeated_rows


def all_distances(rows, queries, is_running=False):
    lows = np.fmin(queries, np.nanmin(rows, axis=0))
    highs = np.fmax(queries, np.nanmax(rows, axis=0))
    if is_running:
        lows = np.fmin.accumulate(lows)
        highs = np.fmax.accumulate(highs)
    block = Queries(slice(0, len(queries)), queries, Scale.of(lows, highs, 0))
    pairs = np.indices((len(queries), len(rows))).reshape(2, -1)
    is_nominal = np.zeros(rows.shape[1], dtype=bool)
    return exact(rows, is_nominal, block, *pairs, power=2).reshape(len(queries), -1)


def assert_finds_the_nearest(rows, queries, k, is_running, layout=np.asarray):
    distances = all_distances(rows, queries, is_running)
    expected = distances <= np.sort(distances)[:, k - 1, None]
    search = nearest.Search(layout(rows), np.full(rows.shape[1], -1), constant_below=0)
    for measure in (False, True):
        is_found = np.zeros(expected.shape, dtype=bool)
        for block in search.nearest(layout(queries), k, measure, is_running):
            pairs = block.queries, block.training_rows
            is_found[block.rows][pairs] = True
            assert not measure or (block.distances == distances[block.rows][pairs]).all()
        assert (is_found == expected).all()


@pytest.mark.parametrize("is_running", [False, True])
@pytest.mark.parametrize("gap_share", [0, 0.01])
def test_wide_rows_with_ties(is_running, gap_share):
    random = np.random.default_rng(0)
    values = random.integers(4, size=(60, 1200)) / 10
    values[40:, :20] *= 3
    values[random.random(values.shape) < gap_share] = np.nan
    values[30:40] = values[:10]
    assert_finds_the_nearest(values[:40], values[40:], 3, is_running)


def test_wide_rows_need_no_second_look(monkeypatch):
    values = np.random.default_rng(0).normal(size=(40, 10_000))
    expected = all_distances(values[:30], values[30:]).argmin(axis=1)
    monkeypatch.delattr(nearest, "exact")
    search = nearest.Search(values[:30], np.full(10_000, -1), constant_below=0)
    (block,) = search.nearest(values[30:], 1)
    assert (block.training_rows == expected).all()


@pytest.mark.parametrize("layout", [np.asarray, csr_array])
def test_the_earliest_of_equal_rows_wins(layout):
    random = np.random.default_rng(0)
    values = random.choice([0, 1, np.pi, np.nan], (300, 3))  # a gap and pi give one key
    classes = random.choice(["a", "b", "c"], len(values))
    data = Dataset.from_arrays(layout(values), classes)
    expected = classes[all_distances(values, values).argmin(axis=1)]
    assert IB1().fit(data).predict(data) == expected.tolist()


@pytest.mark.parametrize("layout", [np.asarray, csr_array])
def test_repeated_rows_are_listed(layout):
    values = np.array([[0, 1], [np.nan, 2], [0, 1], [1, 0], [np.nan, 2], [0, 1]])
    assert repeated_rows(layout(values)).tolist() == [2, 4, 5]


@pytest.mark.parametrize("is_running", [False, True])
@pytest.mark.parametrize("unit", [1, 0.1, 1e-200, 1e200])
def test_sparse_queries_stay_sparse_and_widen_the_ranges(monkeypatch, is_running, unit):
    random = np.random.default_rng(0)
    values = random.choice([-1.0, 1, 1, 2], (400, 60)) * (random.random((400, 60)) < 0.06)
    values[:100, 0] = random.integers(5, 8, 100)  # a query's zero widens this range
    values[:100, 1] = 3
    values[:100, 2:6] = 0
    values[100:] *= random.choice([1, 3, 1e6], (300, 60), p=[0.9, 0.09, 0.01])
    values *= unit
    monkeypatch.delattr(nearest, "exact")
    assert_finds_the_nearest(values[:100], values[100:], 3, is_running, csr_array)
