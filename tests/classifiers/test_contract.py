"""What every classifier in the table of steps declares and must do."""

import json
import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse
from support.classifiers import (
    RECIPES,
    built,
    fitted,
    suited,
)
from support.datasets import awkward, blobs
from support.places import NOTES, RECORDED, WALKS

import arfftools
from arfftools import (
    J48,
    Attribute,
    DataError,
    Dataset,
    IBk,
    OptionError,
    Schema,
)
from arfftools.data.core import matrix
from arfftools.data.core.schema import numbered_attributes


@pytest.fixture(params=RECIPES)
def model(request):
    return built(request.param)


def overlapping(rows=120, amounts=False):
    """Positive numbers, and a class that depends on them, with noise."""
    random = np.random.default_rng(0)
    values = random.random((rows, 3)) * 10
    signal = values[:, 0] - values[:, 1] + random.normal(size=rows) * 2
    if amounts:
        return Dataset.from_arrays(np.column_stack([values, signal])).with_class("last")
    return Dataset.from_arrays(values, np.where(signal > 0.5, "a", "b"))


@pytest.mark.parametrize("amounts", [False, True])
def test_it_predicts_the_kinds_of_class_that_it_declares(model, amounts):
    data, traits = overlapping(amounts=amounts), model.traits
    if traits.predicts_amounts if amounts else traits.predicts_labels:
        assert {type(p) for p in model.fit(data).predict(data)} == {float if amounts else str}
    else:
        with pytest.raises(DataError, match="is continuous" if amounts else "has labels"):
            model.fit(data)


def test_it_uses_the_class(model):
    data = suited(model, overlapping())
    other = replace(data, values=data.values.copy())
    other.values[:40, -1] = 0
    before = fitted(model, data).outputs(data)
    assert model.traits.uses_class
    assert model.traits.learns_from_rows
    assert (before != fitted(model, other).outputs(data)).any()


def test_it_gives_probabilities_if_it_says_so(model):
    train, test = arfftools.split(suited(model, overlapping()))
    outputs = fitted(model, train).outputs(test)
    # IBk keeps a little for the labels that no neighbour has.
    is_graded = bool(model.labels_) and (outputs.max(axis=1) < 0.9).any()
    assert model.traits.gives_probabilities == is_graded


def test_it_is_random_if_it_says_so(model):
    data = suited(model, overlapping())
    again = replace(model, seed=2) if hasattr(model, "seed") else replace(model)
    first, second = (fitted(each, data).outputs(data) for each in (model, again))
    assert model.traits.is_random == (first != second).any()


def test_it_holds_training_rows_if_it_says_so(model):
    data = suited(model, overlapping())
    tables = [
        matrix.dense(value)
        for value in fitted(model, data).records()[0].learned.values()
        if np.ndim(value) == 2 and np.shape(value)[1] == 3
    ]
    holds = any((table[:, None] == data.values[:, :3]).all(axis=2).any() for table in tables)
    assert model.traits.holds_training_rows == holds


def test_shifts_and_predictors_matter_as_it_says(model):
    train, test = arfftools.split(suited(model, overlapping()))
    outputs, traits = fitted(model, train).outputs(test), model.traits
    assert traits.is_baseline == (outputs == outputs[0]).all()
    if traits.is_shift_invariant:
        train, test = (replace(d, values=d.values + np.array([64, 8, 0, 0])) for d in (train, test))
        np.testing.assert_allclose(fitted(model, train).outputs(test), outputs)


def test_it_reads_text_if_it_says_so(model):
    data = suited(model, overlapping())
    attributes = (Attribute("note", "string"), *data.schema.attributes)
    rows = [[str(row[-1]), *row] for row in data.to_rows()]
    noted = Dataset.from_rows(Schema("noted", attributes), rows)
    without = fitted(model, data).outputs(data)
    assert model.traits.takes_text == (fitted(model, noted).outputs(noted) != without).any()


def test_it_describes_itself_in_plain_values_also_once_saved(model, tmp_path):
    data = overlapping()
    data.values[:, 1] = data.values[:, 1].round()
    data.values[::7, :2] = np.nan
    data = suited(model, arfftools.Nominal("x2").fit_transform(data))
    table = fitted(model, data).describe()
    assert len({tuple(row) for row in table}) == 1
    assert {type(v) for row in table for v in row.values()} <= {str, int, float, type(None)}
    assert json.loads(json.dumps(table, allow_nan=False)) == table
    model.save(tmp_path / "m")
    loaded = arfftools.load_model(tmp_path / "m").steps[-1]
    assert (loaded.describe(), str(loaded)) == (table, str(model))


def test_its_docstring_lists_what_it_learns(model):
    listed = type(model).__doc__.partition("Attributes:")[2]
    assert [name for name in model._learned if name not in listed] == []


@pytest.mark.parametrize("name", ["linear", "logistic", "smo", "svm"])
def test_the_weights_of_a_linear_model_give_its_predictions(name):
    data = overlapping(amounts=name == "linear")
    model = built(name).fit(data)
    columns = {"(intercept)": 1, **dict(zip(data.schema.names, data.values.T, strict=True))}
    rows = [row for row in model.describe() if row["class"] != "b"]
    sums = sum(row["weight"] * columns[row["attribute"]] for row in rows)
    expected = (
        sums if name == "linear" else 1 / (1 + np.exp(-sums)) if name == "logistic" else sums > 0
    )
    np.testing.assert_allclose(model.outputs(data)[:, 0], expected)


def test_what_the_simple_learners_say():
    schema = Schema(
        "r", (Attribute.nominal("x", "uv"), Attribute("n"), Attribute.nominal("c", "ab"))
    )
    data = Dataset(schema, np.array([[0.0, 1, 0], [0, 3, 0], [1, 2, 1]]), np.ones(3))

    def said(name):
        return [tuple(row.values()) for row in built(name).fit(data).describe()]

    assert said("zeror") == [("a", 0.6), ("b", 0.4)]
    assert said("oner")[:2] == [("x", "u", "a"), ("x", "v", "b")]
    assert said("ibk:2") == [("a", 2), ("b", 1)]
    assert {("x", "P(u)", "a", 0.75), ("n", "mean", "a", 2), ("n", "deviation", "a", 1)} < set(
        said("nb")
    )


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


@pytest.mark.parametrize("recipe", ["nb", "svm", "logistic", "smo"])
def test_values_too_small_to_divide_by_get_a_message(recipe):
    values, classes = blobs(20, 2).to_arrays()
    with pytest.raises(DataError, match="scale them up"):
        arfftools.Pipeline.parse(recipe).fit(Dataset.from_arrays(values * 1e-320, classes))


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
        arfftools.evaluate(arfftools.read(WALKS), "j48,nb", time="none")
    assert "j48 leaves out what it cannot use: 'remark'" in caplog.text
    assert "nb leaves out what it cannot use: 'day', 'remark'" in caplog.text


def test_each_kind_of_class_is_refused_by_the_other_kind_of_model():
    with pytest.raises(DataError, match="has labels"):
        arfftools.LinearRegression().fit(blobs(9, 2))
    with pytest.raises(DataError, match="continuous, and j48 predicts labels"):
        arfftools.J48().fit(Dataset.from_arrays([[1, 0.5], [2, 1.5]]).with_class("last"))


def test_it_ignores_weights_if_it_says_so(model):
    train, test = arfftools.split(suited(model, overlapping()))
    weighted = replace(train, weights=np.resize([1e-3, 9, 2], len(train)))
    is_same = (fitted(model, train).outputs(test) == fitted(model, weighted).outputs(test)).all()
    assert model.traits.ignores_weights == is_same


def test_weights_that_are_shares_count_as_rows(model):
    data = suited(model, overlapping())
    shares = replace(data, weights=np.full(len(data), 1 / len(data)))
    expected = fitted(model, data).outputs(data)
    np.testing.assert_array_equal(fitted(model, shares).outputs(data), expected)


def test_it_gives_margins_if_it_says_so(model):
    data = suited(model, overlapping())
    margins = fitted(model, data).margins(data)
    assert model.traits.gives_margins == (margins is not None)
    if margins is not None:
        assert (margins.argmax(axis=1) == model.outputs(data).argmax(axis=1)).all()
        with pytest.raises(OptionError, match=f"{model.name} --probabilities"):
            model.predict_proba(data)


def test_it_pickles_once_fitted(model):
    data = suited(model, overlapping())
    outputs = fitted(model, data).outputs(data)
    for protocol in (2, pickle.HIGHEST_PROTOCOL):
        assert (pickle.loads(pickle.dumps(model, protocol)).outputs(data) == outputs).all()


@pytest.mark.parametrize("seed", range(2))
def test_a_saved_models_prediction_for_a_row_does_not_depend_on_the_others(model, seed, tmp_path):
    random = np.random.default_rng(seed)
    train = suited(model, overlapping(40))
    values = train.values[:12].copy()
    values[:, :3] *= random.choice([0.01, 1, 1, 2.5, np.nan], size=(12, 3))
    test = replace(train.take(slice(12)), values=values)
    fitted(model, train).save(tmp_path / "m")
    saved = arfftools.load_model(tmp_path / "m").model
    alone = np.vstack([saved.outputs(test.take([row])) for row in range(len(test))])
    for order in (np.arange(len(test)), random.permutation(len(test))):
        np.testing.assert_allclose(saved.outputs(test.take(order)), alone[order], atol=1e-9)


def test_a_key_predicts_nothing_unless_it_is_asked_for():
    data = Dataset.from_arrays(
        np.column_stack([np.arange(40), np.zeros(40)]), np.repeat(["a", "b"], 20), names=["id", "x"]
    )
    assert J48().fit(data).leaves_ == 1
    assert J48().fit(data.with_ids("none")).leaves_ == 2


def word_counts(width, rows=60):
    """Sparse rows that use few of their columns. The last 20 use some that the others do not."""
    random = np.random.default_rng(0)
    classes = np.arange(rows) % 3
    words = random.integers(30, size=(rows, 5))
    words[:, 0] = 30 + classes
    words[-20:, 1] = random.integers(33, 40, size=20)
    places = (np.arange(rows).repeat(5), words.ravel() * (width // 40))
    counts = scipy.sparse.csr_array((random.integers(1, 4, rows * 5), places), (rows, width))
    target = {width: Attribute.nominal("class", "abc")}
    schema = Schema("words", numbered_attributes("x", range(1, width + 2), target))
    return Dataset(schema, matrix.stack([counts, classes[:, None]], axis=1), np.ones(rows))


@pytest.mark.parametrize("model", sorted(set(RECIPES) - {"linear"}), indirect=True)
def test_width_changes_no_result(model, tmp_path):
    data = word_counts(10_000)
    named = Schema(
        "words", (*(Attribute(f"{n} w") for n in range(10_000)), data.schema.attributes[-1])
    )
    assert data.schema.is_wide
    assert not named.is_wide
    outputs = []
    for rows in (data, replace(data, schema=named)):
        model.fit(rows.take(slice(40))).save(tmp_path / "m")
        outputs.append(arfftools.load_model(tmp_path / "m").model.outputs(rows.take(slice(40, 60))))
    np.testing.assert_allclose(*outputs, atol=1e-4 if model.name == "logistic" else 1e-9)


def test_it_costs_by_the_columns_in_use_or_names_prune(model):
    data = suited(model, word_counts(40_000_000))
    train = data.take(slice(40))
    if model.name == "forest" or "rbf" in model.recipe_text():
        with pytest.raises(DataError, match="prune --min 1"):
            fitted(model, train)
        return
    tracemalloc.start()
    try:
        outputs = fitted(model, train).outputs(data)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert np.isfinite(outputs).all()
    assert peak < 160e6  # one float for each column would take 320 MB


@pytest.mark.parametrize(
    "path", sorted(RECORDED.glob("models-[12]/*.model")), ids=lambda path: "/".join(path.parts[-2:])
)
def test_an_old_model_reads_the_same_once_saved_again(path, tmp_path):
    old = arfftools.load_model(path)
    old.save(tmp_path / "again.model")
    again = arfftools.load_model(tmp_path / "again.model")
    assert str(again.model) == str(old.model)
    assert again.describe() == old.describe()


def test_rows_in_another_unit_are_refused_unless_they_are_allowed():
    data = overlapping()
    far = replace(data, values=data.values * [1000, 1, 1, 1])
    tree = J48().fit(data)
    with pytest.raises(DataError, match=r"'x1'.*far outside.*--allow far"):
        tree.predict(far)
    assert len(tree.predict(far, allow="far")) == len(far)
