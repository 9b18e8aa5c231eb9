"""A nominal costs a projection one cell a row, however many labels it has."""

import tracemalloc

import numpy as np
import pytest
from support.datasets import assert_close

import arfftools
from arfftools import Attribute, DataError, Dataset, Schema
from arfftools.data.statistics import features
from arfftools.filters.projections import spectrum


def labelled(rows, labels, gaps=0.0):
    random = np.random.default_rng(0)
    codes = np.where(random.random(rows) < gaps, np.nan, np.arange(rows) % labels)
    many = Attribute.nominal("who", map(str, range(labels)))
    schema = Schema("r", (Attribute("x"), many, Attribute.nominal("class", "ab")))
    values = np.column_stack([random.normal(size=rows) / 4, codes, np.arange(rows) % 2])
    return Dataset(schema, values, np.ones(rows))


@pytest.mark.parametrize("recipe", ["rp", "rp --standardize", "pca", "pca --no-center", "kpca"])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_the_sparse_route_gives_the_same(monkeypatch, recipe, is_sparse):
    data, step = labelled(60, 7, gaps=0.2), arfftools.Pipeline.parse(f"{recipe} --dim 2")
    data.values[5, 0], data.weights[::3] = np.nan, 2.5
    expected = step.fit_transform(data)
    monkeypatch.setattr(features, "_MANY_LABELS", 3)
    monkeypatch.setattr(spectrum, "_HELD_WIDTH", 3)
    assert_close(step.fit_transform(data.to_sparse() if is_sparse else data), expected)


@pytest.mark.parametrize("recipe", ["rp", "rp --standardize", "pca"])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_memory_does_not_follow_rows_times_labels(recipe, is_sparse):
    data = labelled(400, 50_000, gaps=0.5)  # 160 MB if dense
    data, step = (
        data.to_sparse() if is_sparse else data,
        arfftools.Pipeline.parse(f"{recipe} --dim 2"),
    )
    tracemalloc.start()
    try:
        assert len(list(step.fit_transform(arfftools.Stream(data.schema, [data])))) == 1
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("recipe", ["kpca --dim 2", "svm"])
def test_what_must_spread_the_labels_is_refused_first(recipe):
    with pytest.raises(DataError, match="would need"):
        arfftools.Pipeline.parse(recipe).fit(labelled(1000, 200_000, gaps=0.5).to_sparse())


@pytest.mark.parametrize("step", [arfftools.RandomProjection(2), arfftools.PCA(2)], ids=str)
@pytest.mark.parametrize(("labels", "is_key"), [(60, True), (30, False)])
def test_a_label_for_each_row_is_an_id_and_is_not_mixed_in(step, labels, is_key):
    assert ("who" in step.fit_transform(labelled(60, labels)).schema.names) == is_key
