from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC
from support.datasets import awkward, blobs
from support.places import NOTES, WALKS

import arfftools
from arfftools import IB1, J48, KNN, SVM, DataError, Dataset, IBk, NaiveBayes
from arfftools.classifiers.j48 import _grow


@pytest.fixture(params=[J48, IB1, IBk, KNN, NaiveBayes, SVM])
def model(request):
    return request.param()


def test_one_row_or_one_class(model):
    for rows in (1, 6):
        data = Dataset.from_arrays(np.arange(2.0 * rows).reshape(-1, 2), ["only"] * rows)
        assert model.fit(data).predict(data) == ["only"] * rows


def test_an_all_missing_column_does_no_harm(model):
    values = np.column_stack([np.full(12, np.nan), np.repeat([0.0, 1.0], 6)])
    data = Dataset.from_arrays(values, np.repeat(["a", "b"], 6))
    assert model.fit(data).predict(data) == data.column("class")


def test_what_cannot_be_learned_from_gets_a_message(model):
    data = blobs(8, 2)
    for bad, cause in [
        (data.take(slice(0)), "no training row"),
        (arfftools.read(NOTES), "vectorize"),
        (data.with_class("1"), "continuous"),
        (data.with_class(None), "--class"),
        (replace(data, weights=-data.weights), "negative weight"),
    ]:
        with pytest.raises(DataError, match=cause):
            model.fit(bad)


def test_infinity_is_a_value_for_j48_and_a_message_for_the_rest(model):
    data = Dataset.from_arrays(np.repeat([-np.inf, np.inf], 4)[:, None], np.repeat(["a", "b"], 4))
    if isinstance(model, J48):
        assert model.fit(data).predict(data) == data.column("class")
        assert "x1 <= -Infinity: a (4.0)" in str(model)
    else:
        with pytest.raises(DataError, match="'x1' holds infinity"):
            model.fit(data)


@pytest.mark.parametrize("seed", range(12))
def test_sparse_and_dense_predict_alike(model, seed):
    train, test = arfftools.split(awkward(seed))
    expected = model.fit(train).predict_proba(test)
    for first, second in [
        (train.to_sparse(), test),
        (train, test.to_sparse()),
        (train.to_sparse(), test.to_sparse()),
    ]:
        np.testing.assert_allclose(model.fit(first).predict_proba(second), expected, atol=1e-9)


def test_what_is_left_out_is_said(caplog):
    with caplog.at_level("INFO", "arfftools"):
        arfftools.evaluate(arfftools.read(WALKS), "j48,nb")
    assert "j48 leaves out what it cannot use: 'remark'" in caplog.text
    assert "nb leaves out what it cannot use: 'day', 'remark'" in caplog.text


@pytest.mark.skipif(not _grow.COMPILED, reason="takes many minutes uncompiled")
def test_a_tree_thousands_of_levels_deep():
    position = np.arange(2500 * 30)
    data = Dataset.from_arrays(position[:, None], position // 30 % 2)
    tree = J48().fit(data)
    assert tree.leaves_ == 2500
    assert "|   " * 2400 in str(tree)
    assert tree.predict(data.take(slice(None, None, 31))) == data.column("class")[::31]


@pytest.mark.parametrize("columns", [5, 60])
def test_svm_is_libsvm_with_the_papers_cost(columns):
    train, test = arfftools.split(blobs(200, columns))
    values, classes = train.to_arrays()
    theirs = SVC(kernel="linear", C=1 / np.linalg.norm(values, axis=1).mean() ** 2).fit(
        values, classes
    )
    ours = SVM().fit(train)
    assert ours.support_vectors_ == len(theirs.support_)
    assert (ours.predict_proba(test).argmax(axis=1) == theirs.predict(test.to_arrays()[0])).all()
