"""The neighbour search beside a plain one that measures every pair."""

import numpy as np
import pytest
import scipy.sparse
from support.damage import uncompiled

from arfftools.data.search import _tree, groups, nearest, terms, tree
from arfftools.data.search.distance import Scale
from arfftools.data.search.nearest import Search


def plain_search(train, test, labels, constant_below, k, is_running=True):
    low = np.fmin.reduce(train, initial=np.inf)
    high = np.fmax.reduce(train, initial=-np.inf)
    trained = low, high
    pairs = []
    for index, query in enumerate(test):
        if not is_running:
            low, high = trained
        low, high = np.fmin(low, query), np.fmax(high, query)
        distances = np.zeros(len(train))
        for column, (cells, value) in enumerate(zip(train.T, query, strict=True)):
            if labels[column] >= 0:
                distances += cells != value
                continue
            if constant_below is not None:
                span = high[column] - low[column]
                if span > 0 and span >= constant_below:
                    cells, value = (cells - low[column]) / span, (value - low[column]) / span
                else:
                    cells, value = cells * 0, value * 0
            known = np.where(np.isnan(cells), value, cells)
            gap = np.where(np.isnan(known), 1, np.maximum(known, 1 - known))
            distances += np.where(np.isnan(cells - value), gap, cells - value) ** 2
        pairs += [[index, row] for row in np.flatnonzero(distances <= np.sort(distances)[k - 1])]
    return pairs


def fast_search(train, test, labels, constant_below, k, is_running=True):
    blocks = Search(train, np.asarray(labels), constant_below).nearest(test, k, False, is_running)
    pairs = [np.column_stack([b.queries + b.rows.start, b.training_rows]) for b in blocks]
    return np.concatenate(pairs).tolist()


def mixed(seed):
    """Ties, trends, outliers, constants, many labels, and gaps on either side or both."""
    random = np.random.default_rng(seed)
    count, asked = int(random.choice([7, 150, 2101])), 50
    size = count + asked
    kinds = {
        "smooth": (-1, lambda: random.normal(size=size) * 10.0 ** random.integers(-8, 8)),
        "tied": (-1, lambda: random.poisson(0.7, size)),
        "trend": (-1, lambda: 1e9 + np.arange(size)),
        "outliers": (-1, lambda: random.standard_cauchy(size) ** 3),
        "constant at first": (-1, lambda: np.arange(size) > count + 30),
        "two labels": (2, lambda: random.integers(2, size=size)),
        "first label unused": (6, lambda: random.integers(1, 5, size=size)),
        "many labels": (400, lambda: random.integers(400, size=size)),
    }
    chosen = [kinds[name] for name in random.choice(list(kinds), random.integers(1, 7))]
    values = np.column_stack([make() for _, make in chosen]).astype(float)
    for side in (values[:count], values[count:]):
        rates = random.choice([0, 0.1, 1], p=[0.57, 0.4, 0.03], size=len(chosen))
        side[random.random(side.shape) < rates] = np.nan
    return values[:count], values[count:], [labels for labels, _ in chosen]


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_of_columns_gives_the_plain_search(monkeypatch, seed):
    monkeypatch.setattr(nearest, "_QUERIES_A_PRODUCT", 25)
    monkeypatch.setattr(nearest, "_MOST_QUERIES", 16)
    monkeypatch.setattr(groups, "_DISTANCES_IN_CACHE", 2**12)
    monkeypatch.setattr(nearest, "_SINGLE_PAIR_COST", 8)
    if seed % 5 == 0:
        monkeypatch.setattr(terms, "_MOST_LABEL_CELLS", 0)
    train, test, labels = mixed(seed)
    options = (labels, [0, 1e-6, None][seed % 3], [1, 4][seed % 2], seed % 7 < 4)
    expected = plain_search(train, test, *options)
    assert fast_search(train, test, *options) == expected
    assert (
        fast_search(scipy.sparse.csr_array(train), scipy.sparse.csr_array(test), *options)
        == expected
    )


@pytest.mark.parametrize("scale", [1, 1e-30, 1e30])
@pytest.mark.parametrize("k", [1, 5])
@pytest.mark.parametrize("count", [900, 3000])
def test_it_is_exact_where_single_precision_is_blind(monkeypatch, scale, k, count):
    monkeypatch.setattr(nearest, "_PAIRS_WORTH_THREADS", 0)
    random = np.random.default_rng(0)
    shape = (count + 300, 4)
    points = (random.integers(2, size=shape) * 1e6 + random.integers(9, size=shape) / 64) * scale
    arguments = (points[:count], points[count:], [-1] * 4, None, k)
    assert fast_search(*arguments) == plain_search(*arguments)


def test_a_nearest_row_whose_square_overflows_is_still_found():
    train = np.array([[1.9e19], [-0.5e19], [-1.4e19]])
    assert fast_search(train, np.array([[0.89e19]]), [-1], None, 1) == [[0, 0]]


def plain_numbers(seed):
    """Columns that a tree can hold: ties, equal rows, trends, outliers and one direction."""
    random = np.random.default_rng(seed)
    count = int(random.choice([3, 40, 700]))
    size = count + 120
    shared = random.lognormal(size=size)
    kinds = [
        lambda: random.normal(size=size) * 10.0 ** random.integers(-8, 8),
        lambda: random.poisson(0.7, size),
        lambda: random.integers(9, size=size) / 10,
        lambda: 1e9 + np.arange(size),
        lambda: random.standard_cauchy(size) ** 3,
        lambda: 1e4 * shared + random.integers(3, size=size),
        lambda: np.arange(size) > count + 30,
        lambda: np.where(np.arange(size) == count + 70, -1e14, random.random(size)),
        lambda: 5 + 1e-7 * random.integers(3, size=size) * np.arange(size) / count,
    ]
    chosen = random.integers(len(kinds), size=random.integers(1, 6))
    values = np.column_stack([kinds[kind]() for kind in chosen]).astype(float)
    values[random.integers(size, size=size // 4)] = values[random.integers(count, size=size // 4)]
    test = values[count:]
    test[random.random(test.shape) < random.choice([0, 0.03])] = np.nan
    return values[:count], test


def every_pair(search, queries, k, measure, is_running):
    pairs = []
    for block in search.nearest(queries, k, measure, is_running):
        columns = [block.queries + block.rows.start, block.training_rows]
        pairs += np.column_stack([*columns, block.distances] if measure else columns).tolist()
    return pairs


@pytest.mark.parametrize("seed", range(120))
def test_a_tree_changes_no_result(monkeypatch, seed):
    train, test = plain_numbers(seed)
    random = np.random.default_rng(seed)
    power = int(random.choice([1, 2, 2]))
    options = (np.full(train.shape[1], -1), [0, 1e-6, None][seed % 3], power)
    asked = (test, int(random.choice([1, 4])), random.random() < 0.5, random.random() < 0.6)
    expected = every_pair(Search(train, *options), *asked)
    monkeypatch.setattr(nearest, "_PAIRS_WORTH_A_TREE", {power: 0})
    monkeypatch.setattr(nearest, "_QUERIES_WORTH_A_TREE", 0)
    monkeypatch.setattr(nearest, "_QUERIES_A_TREE_RUN", 35)
    monkeypatch.setattr(nearest, "_MOST_QUERIES", 4)
    monkeypatch.setattr(tree, "_MOST_CANDIDATES", 40)
    monkeypatch.setattr(tree, "_CUBE_ROW_COST", 0)
    assert every_pair(Search(train, *options), *asked) == expected


@pytest.mark.parametrize("is_compiled", [True, False])
@pytest.mark.parametrize("power", [1, 2])
def test_a_tree_finds_rows_that_single_precision_cannot_tell_apart(monkeypatch, power, is_compiled):
    random = np.random.default_rng(power)
    count = 5000 if is_compiled else 300
    centres = random.normal(size=(count // 20, 3)) * [1, 1e4, 1e-3]
    spreads = 10.0 ** random.integers(-14, 0, size=(count, 1))
    rows = random.choice(centres, count) * (1 + spreads * random.normal(size=(count, 3)))
    train, test = np.split(rows, [count * 4 // 5])
    options = (np.full(3, -1), 0, power)
    expected = every_pair(Search(train, *options), test, 3, True, False)
    monkeypatch.setattr(nearest, "_PAIRS_WORTH_A_TREE", {power: 0})
    monkeypatch.setattr(nearest, "_QUERIES_WORTH_A_TREE", 0)
    monkeypatch.setattr(tree.Tree, "is_cheaper", lambda *_: True)
    if not is_compiled:
        monkeypatch.setattr(tree, "_tree", uncompiled(_tree))
    assert every_pair(Search(train, *options), test, 3, True, False) == expected


@pytest.mark.parametrize(
    ("spreads", "is_cheaper"), [([1] * 3, True), ([1] * 20, False), ([3000] + [1] * 19, True)]
)
def test_a_tree_is_chosen_where_the_rows_spread_in_few_directions(spreads, is_cheaper):
    random = np.random.default_rng(0)
    width = len(spreads)
    turn, _ = np.linalg.qr(random.normal(size=(width, width)))
    rows = random.normal(size=(30_000, width)) * spreads @ turn
    unscaled = Scale(np.zeros(width), np.ones(width))
    assert tree.Tree(rows, unscaled, 2).is_cheaper(1) == is_cheaper


@pytest.mark.parametrize("unit", [1, 1e-200, 1e25])
@pytest.mark.parametrize("measure", [False, True])
def test_sparse_texts_get_the_neighbours_of_dense_ones(unit, measure):
    random = np.random.default_rng(0)
    counts = random.poisson(2 / np.arange(1, 301), size=(500, 300)) * random.random(300).round(1)
    counts[::50] = 0
    lengths = np.linalg.norm(counts, axis=1, keepdims=True)
    rows = unit * counts / np.where(lengths, lengths, 1)
    dense, sparse = (
        every_pair(Search(form[:400], np.full(300, -1), None), form[400:], 5, measure, False)
        for form in (rows, scipy.sparse.csr_array(rows))
    )
    assert sparse == dense


@pytest.mark.parametrize("width", [1, 20, 63, 64])
@pytest.mark.parametrize("k", [1, 3])
def test_nominals_alone_give_the_plain_search(monkeypatch, width, k):
    monkeypatch.setattr(nearest, "_SINGLE_PAIR_COST", 1)
    monkeypatch.setattr(nearest, "_MOST_TERMS_IN_CACHE", 1000)
    random = np.random.default_rng(0)
    codes = random.choice([0, 1, 2, np.nan], p=[0.3, 0.3, 0.3, 0.1], size=(403, width))
    codes[[0, -1]] = 1  # with the next line, the least and the greatest rough distance
    codes[[1, -2]] = 0
    arguments = (codes[:333], codes[333:], [3] * width, 0, k)
    assert fast_search(*arguments) == plain_search(*arguments)
