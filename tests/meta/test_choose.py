"""choose tunes on the training rows alone."""

import numpy as np
import pytest
from support.datasets import blobs
from support.places import IONOSPHERE

import arfftools
from arfftools import PCA, DataError, OptionError, Pipeline
from arfftools.evaluation.training import trained
from arfftools.scoring.splits import Splitter

SET = "{pca,select} --dim {2,6} | {ibk:1,ibk:5,nb}"


@pytest.fixture(scope="module")
def radar():
    return arfftools.read(IONOSPHERE)


@pytest.mark.parametrize(
    ("options", "protocol", "field"),
    [
        ("", {"folds": 5}, "percent_correct"),
        ("--metric auc --folds 3 --seed 7", {"folds": 3, "seed": 7}, "auc"),
        ("--metric recall --positive b", {"folds": 5, "positive": "b"}, "recall"),
    ],
)
def test_it_picks_what_cross_validating_by_hand_picks(radar, options, protocol, field):
    train, test = arfftools.split(radar)
    recipes = list(map(str, Pipeline.parse(SET).steps[0].recipes))
    by_hand = [arfftools.evaluate(train, recipes=r, **protocol).results[0] for r in recipes]
    scores = [getattr(result, field) for result in by_hand]
    best = recipes[scores.index(max(scores))]
    (result,) = arfftools.evaluate(radar, recipes=f"{SET} | choose {options}").results
    assert result.chosen == [best]
    assert np.array_equal(result.probabilities, Pipeline.parse(best).fit(train).predict_proba(test))
    (choose,) = Pipeline.parse(f"{SET} | choose {options}").fit(train).steps
    assert choose.scores_ == pytest.approx(scores)


def test_amounts_are_chosen_by_the_lowest_rmse(radar):
    data = arfftools.read(IONOSPHERE, class_attribute="a15")
    errors = [r.rmse for r in arfftools.evaluate(data, "zeror,ibk:3,linear", folds=5).results]
    (choose,) = Pipeline.parse("{zeror,ibk:3,linear}").fit(data).steps
    assert (choose.scores_, choose.best_) == (errors, errors.index(min(errors)))


def test_costs_decide_after_decide(radar):
    (choose,) = Pipeline.parse("{nb,ibk:5} | decide --error-costs b=9").fit(radar).steps
    costs = arfftools.evaluate(radar, recipes=list(choose.recipes), folds=5).results
    assert (choose.metric_, choose.scores_) == ("cost", [result.cost for result in costs])
    with pytest.raises(OptionError, match="those of the recipes differ"):
        Pipeline.parse("nb | decide --error-costs b={2,9}").fit(radar)


def test_the_first_wins_a_tie():
    assert Pipeline.parse("oner --min-bucket {500,400}").fit(blobs(30, 2)).steps[0].best_ == 0


def test_a_set_of_dimensions_is_decomposed_once_a_fold(radar, monkeypatch):
    fits, learn = [], PCA._learn
    monkeypatch.setattr(PCA, "_learn", lambda self, rows: fits.append(self) or learn(self, rows))
    Pipeline.parse("pca --dim {2,4,8} | ibk:{1,3}").fit(radar)
    assert len(fits) == 5 + 1


def test_too_few_rows_to_choose_on():
    with pytest.raises(DataError, match=r"choose splits the training rows again.*choose --folds"):
        Pipeline.parse("ibk:{1,3}").fit(blobs(4, 2))


def test_train_says_what_it_chose_and_saves_that(cli, radar):
    done = cli.ok("train", IONOSPHERE, "--recipe", SET, "-o", "m.model")
    saved = arfftools.load_model(cli.folder / "m.model")
    assert "{" not in str(saved)
    assert f"chose {str(saved)!r}" in done.stderr
    assert saved.predict(radar) == Pipeline.parse(SET).fit(radar).predict(radar)


def test_the_report_counts_the_choices(cli):
    command = ["evaluate", IONOSPHERE, "--recipe", "{zeror,nb}", "--folds", 3]
    assert cli.json(*command)["results"][0]["chosen"] == ["nb"] * 3
    assert "   3 x  nb" in cli.ok(*command, "--show-model").stdout


def test_tuning_on_copied_rows_is_refused():
    random = np.random.default_rng(0)
    data = arfftools.Dataset.from_arrays(random.normal(size=(40, 3)), ["a", "b"] * 20)
    copied = arfftools.Pipeline("sample --replace").fit_transform(data)
    with pytest.raises(DataError, match="sample, which copied rows"):
        trained(copied, arfftools.Pipeline("ibk:{1,9}"), Splitter())


def test_braces_are_tuned_by_what_is_scored(radar):
    recipe = "nb | decide --threshold b={0.9,0.1}"
    (by_cost,) = arfftools.evaluate(radar, recipes=recipe, error_costs="b=20").results
    assert (by_cost.recipe, by_cost.chosen) == (recipe, ["nb | decide --threshold b=0.1"])
    (by_percent,) = arfftools.evaluate(radar, recipes=recipe).results
    assert by_percent.chosen == ["nb | decide --threshold b=0.9"]
    (result,) = arfftools.evaluate(radar, recipes=f"{recipe} | choose --error-costs b=20").results
    assert result.chosen == ["nb | decide --threshold b=0.1"]
    assert result.cost is not None
