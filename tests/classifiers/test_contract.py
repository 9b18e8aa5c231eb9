"""What every classifier in the table of steps declares, checked against what it does."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support.classifiers import RECIPES, built, fitted, suited

import arfftools
from arfftools import Attribute, DataError, Dataset, Schema
from arfftools.data.core import matrix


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


def test_the_top_words_of_a_class_are_not_those_common_in_all():
    counts = np.array([[50.0, 9, 0], [50, 0, 9]])
    data = Dataset.from_arrays(counts, ["farm", "bank"], names=["the", "corn", "loan"])
    table = arfftools.NaiveBayesMultinomial().fit(data).describe()
    assert {row["class"]: row["attribute"] for row in table[::3]} == {
        "farm": "corn",
        "bank": "loan",
    }
    assert table[0]["probability"] == pytest.approx(10 / 62)
