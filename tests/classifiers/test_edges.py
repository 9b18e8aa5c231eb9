from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC
from support.classifiers import RECIPES, built, suited
from support.datasets import awkward, blobs
from support.places import NOTES, WALKS

import arfftools
from arfftools import J48, SVM, DataError, Dataset, IBk
from arfftools.classifiers.j48 import _grow


@pytest.fixture(params=RECIPES)
def model(request):
    return built(request.param)


def counts(rows, columns, model):
    """Data that the model takes: no value is negative."""
    data = blobs(rows, columns)
    return suited(model, replace(data, values=np.abs(data.values)))


def predicts_its_training_rows(model, data):
    data = suited(model, data)
    return model.fit(data).predict(data) == pytest.approx(data.column("class"), abs=1e-6)


def test_one_row_or_one_class(model):
    for rows in (1, 6):
        data = Dataset.from_arrays(np.arange(2.0 * rows).reshape(-1, 2), ["only"] * rows)
        assert predicts_its_training_rows(model, data)


@pytest.mark.parametrize("model", sorted(set(RECIPES) - {"zeror"}), indirect=True)
def test_an_all_missing_column_does_no_harm(model):
    values = np.column_stack([np.full(12, np.nan), np.eye(2).repeat(6, axis=0)])
    assert predicts_its_training_rows(model, Dataset.from_arrays(values, np.repeat(["a", "b"], 6)))


def test_what_cannot_be_learned_from_gets_a_message(model):
    data = counts(8, 2, model)
    for bad, cause in [
        (data.take(slice(0)), "no training row"),
        (data.with_class(None), "--class"),
        (replace(data, weights=-data.weights), "negative weight"),
    ]:
        with pytest.raises(DataError, match=cause):
            model.fit(bad)


@pytest.mark.parametrize("model", sorted(set(RECIPES) - {"zeror"}), indirect=True)
def test_text_alone_gets_advice(model):
    with pytest.raises(DataError, match="vectorize"):
        model.fit(suited(model, arfftools.read(NOTES)))


def test_a_refit_that_fails_changes_nothing(model):
    data = counts(20, 3, model)
    before = model.fit(data).outputs(data)
    with pytest.raises(DataError, match="negative weight"):
        model.fit(replace(counts(8, 5, model), weights=-np.ones(8)))
    with pytest.raises(DataError, match="no training row"):
        model.fit(counts(8, 5, model).take(slice(0)))
    np.testing.assert_array_equal(model.outputs(data), before)


def test_an_option_counts_from_the_next_fit():
    data = blobs(40, 3)
    neighbours, tree = IBk(1).fit(data), J48().fit(data)
    before = neighbours.predict_proba(data), str(tree)
    neighbours.k, tree.unpruned = 9, True
    assert (neighbours.predict_proba(data) == before[0]).all()
    assert str(tree) == before[1]
    assert (neighbours.fit(data).predict_proba(data) != before[0]).any()


def test_an_array_or_frame_is_no_dataset(model):
    data = counts(8, 2, model)
    for wrong in (data.values, data.to_pandas()):
        with pytest.raises(arfftools.OptionError, match="expected a Dataset"):
            model.fit(data).predict(wrong)


@pytest.mark.parametrize("scale", [1e-200, 1e20, 1e160, 1e200])
@pytest.mark.parametrize("recipe", ["nb", "svm", "knn:3", "ibk:3", "oner", "logistic", "smo"])
def test_the_scale_of_the_values_changes_no_prediction(recipe, scale):
    values, classes = blobs(60, 3).to_arrays()
    # To these two, the columns' units are part of the data, so all must change together.
    scales = scale if recipe in ("svm", "knn:3") else np.array([scale, 1, 1])
    plain, scaled = (Dataset.from_arrays(values * factor, classes) for factor in (1, scales))
    model = arfftools.Pipeline.parse(recipe)
    assert model.fit(scaled).predict(scaled) == model.fit(plain).predict(plain)


@pytest.mark.parametrize("rows", [60, 6000])
@pytest.mark.parametrize("scales", [(1e-200, 1, 1), (1e200, 1, 1), (1, 1, 1e-200), (1, 1, 1e200)])
def test_linear_at_any_scale(rows, scales):
    values = np.random.default_rng(0).normal(size=(rows, 3))
    values[:, 2] += 3 * values[:, 0]
    plain, scaled = (Dataset.from_arrays(values * f).with_class("last") for f in (1, scales))
    expected = np.array(arfftools.LinearRegression().fit(plain).predict(plain)) * scales[2]
    predicted = arfftools.LinearRegression().fit(scaled, regression=True).predict(scaled)
    np.testing.assert_allclose(predicted, expected, rtol=1e-9)


@pytest.mark.parametrize("recipe", ["nb", "svm", "logistic", "smo"])
def test_values_too_small_to_divide_by_get_a_message(recipe):
    values, classes = blobs(20, 2).to_arrays()
    with pytest.raises(DataError, match="scale them up"):
        arfftools.Pipeline.parse(recipe).fit(Dataset.from_arrays(values * 1e-320, classes))


def test_a_name_with_a_line_break_stays_on_its_line():
    data = Dataset.from_arrays(np.arange(8.0)[:, None], [0] * 4 + [1] * 4, names=["a\nb"])
    assert "a\\nb <= 3: 0 (4.0)" in str(J48().fit(data))


@pytest.mark.parametrize("model", sorted(set(RECIPES) - {"zeror"}), indirect=True)
def test_infinity_is_a_value_or_gets_a_message(model):
    data = Dataset.from_arrays(np.repeat([0, np.inf], 6)[:, None], np.repeat(["a", "b"], 6))
    if model._takes_infinity:
        assert predicts_its_training_rows(model, data)
    else:
        with pytest.raises(DataError, match="'x1' holds infinity"):
            model.fit(suited(model, data))


def test_a_cut_between_the_infinities():
    data = Dataset.from_arrays(np.repeat([-np.inf, np.inf], 6)[:, None], np.repeat(["a", "b"], 6))
    assert "x1 <= -Infinity: a (6.0)" in str(J48().fit(data))
    assert predicts_its_training_rows(arfftools.OneR(), data)


@pytest.mark.parametrize("seed", range(7))
def test_sparse_and_dense_predict_alike(model, seed):
    data = awkward(seed)
    if model.name == "nbm":
        data = replace(data, values=np.abs(data.values))
        data = arfftools.OneHot().fit_transform(data)
    train, test = arfftools.split(suited(model, data))
    expected = model.fit(train).outputs(test)
    # A logistic fit stops within a tolerance, so the order of its sums shows.
    is_iterated = model.name == "logistic" or getattr(model, "probabilities", False)
    for first, second in [
        (train.to_sparse(), test),
        (train, test.to_sparse()),
        (train.to_sparse(), test.to_sparse()),
    ]:
        if model.name == "forest":  # as in Weka, a sparse row's text gives a tree another seed
            expected = model.fit(first).outputs(test)
        np.testing.assert_allclose(
            model.fit(first).outputs(second),
            expected,
            atol=1e-5 if is_iterated else 1e-9,
        )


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
