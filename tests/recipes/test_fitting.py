"""The one routine that fits and tests: what it shares, and the traits that outer layers ask for."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from support.datasets import blobs
from support.places import IONOSPHERE

import arfftools
from arfftools import PCA, Attribute, Dataset, Pipeline, Schema, Select, StudySettings
from arfftools.recipes.table import CLASSIFIERS, step_class


@pytest.fixture(scope="module")
def radar():
    return arfftools.read(IONOSPHERE)


def count_fits(monkeypatch, step):
    fits, learn = [], step._learn
    monkeypatch.setattr(step, "_learn", lambda self, rows: fits.append(self) or learn(self, rows))
    return fits


def test_recipes_that_begin_alike_share_that_fit(radar, monkeypatch):
    recipes = ["select --dim 8 | j48", "nb", "select --dim 8 | pca | nb", "select --dim 8 | oner"]
    fits = count_fits(monkeypatch, Select)
    arfftools.evaluate(radar, recipes=recipes, folds=3)
    assert len(fits) == 3
    arfftools.compare({"radar": radar}, recipes, folds=3, repeats=1, jobs=1)
    assert len(fits) == 6
    settings = StudySettings(dims=[2, 4], classifiers=["nb"], repeats=1, recipe="select --dim 8")
    arfftools.run_study(radar, settings, jobs=1)
    assert len(fits) == 8  # and one to see the recipe's width


def test_smaller_dimensions_come_from_the_largest_fit(radar, monkeypatch):
    fits = count_fits(monkeypatch, PCA)
    arfftools.evaluate(radar, recipes=[f"pca --dim {dim} | nb" for dim in (3, 9, 5)])
    assert [step.dim for step in fits] == [9]


def test_sharing_changes_no_prediction(radar):
    starts = [
        "pca --dim 3",
        "pca --dim 9",
        "pca",
        "select --dim 2",
        "select --dim 6",
        "dct --dim 4",
    ]
    starts += [
        "balance | select --dim 2",
        "balance | select --dim 7",
        "kpca --dim 2",
        "kpca --dim 4",
    ]
    recipes = [f"{start} | {end}" for end in ("ibk:3", "nb", "ibk:1") for start in starts]
    for together in arfftools.evaluate(radar, recipes=recipes).results:
        (alone,) = arfftools.evaluate(radar, recipes=together.recipe).results
        assert together.probabilities == pytest.approx(alone.probabilities, abs=1e-7)


def test_a_scikit_learn_splitter_gives_the_folds(radar):
    folds = KFold(4, shuffle=True, random_state=0)
    evaluation = arfftools.evaluate(radar, GaussianNB(), folds=folds)
    expected = cross_val_predict(GaussianNB(), radar.values[:, :-1], radar.values[:, -1], cv=folds)
    assert evaluation.folds == 4
    assert evaluation.results[0].predicted.tolist() == expected[evaluation.rows].tolist()


@pytest.mark.parametrize("option", ["", "--attributes last", "--attributes y"])
def test_nominal_makes_the_same_class_however_it_is_named(option):
    rows = [[row % 30 + row / 100, row % 30] for row in range(90)]  # too many to pass for labels
    data = Dataset.from_rows(Schema("r", [Attribute("x"), Attribute("y")]), rows)
    evaluation = arfftools.evaluate(data, recipes=f"nominal {option} | j48", folds=3)
    expected = arfftools.evaluate(arfftools.Nominal().fit_transform(data), "j48", folds=3)
    assert evaluation.results[0].predicted.tolist() == expected.results[0].predicted.tolist()


@pytest.mark.parametrize(
    "name", [name for name in CLASSIFIERS if step_class(name)().traits.is_shift_invariant]
)
def test_a_classifier_that_ignores_shifts_or_all_predictors_does(name):
    model, data = step_class(name)(), blobs(60, 4)
    values = data.values.copy()
    values[:, :-1] = np.round(values[:, :-1] * 64) / 64  # so that a shift is exact
    moved = values.copy()
    moved[:, :-1] = 0 if model.traits.is_baseline else moved[:, :-1] + 16
    tables = [replace(data, values=own) for own in (values, moved)]
    first, second = (model.fit(table).predict_proba(table) for table in tables)
    assert first == pytest.approx(second)


@pytest.mark.parametrize(
    "recipe",
    [
        "standardize",
        "normalize",
        "pca",
        "pca --covariance",
        "kpca --dim 2",
        "dct --dim 2",
        "rp --dim 2",
        "rp --dim 2 --standardize",
    ],
)
def test_only_a_step_that_scales_ignores_a_columns_unit(recipe):
    data, step = blobs(60, 4), Pipeline.parse(recipe)
    stretched = replace(data, values=data.values * [8, *[1] * (data.values.shape[1] - 1)])
    first, second = (step.fit_transform(table).values for table in (data, stretched))
    is_same = first.shape == second.shape and np.allclose(first, second)
    assert is_same == (step.traits.scaling != "raw")
