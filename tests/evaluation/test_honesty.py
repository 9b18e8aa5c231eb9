"""On labels that are noise, scores, intervals and p-values say so. And the new metrics."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support.datasets import patients
from support.places import IONOSPHERE, words_of

import arfftools
from arfftools import OptionError, StudySettings
from arfftools.scoring.uncertainty import wilson_interval


def noise(seed, grouped):
    """Independent rows, or patients with six rows each. Any classifier's true score is 50%."""
    if grouped:
        return patients(seed, count=40), {"group": "patient"}
    return patients(seed, count=80, visits=1).with_ids("patient"), {}


@pytest.mark.parametrize("grouped", [False, True])
def test_a_choice_among_12_recipes_averages_chance_and_their_best_does_not(grouped):
    recipes, chosen, best = "{pca,select} --dim {1,3} | ibk:{1,3,7}", [], []
    each = list(arfftools.Pipeline.parse(recipes).steps[0].recipes)
    for seed in range(20):
        data, options = noise(seed, grouped)
        everything = [f"{recipes} | choose --folds 2", *each]
        first, *others = arfftools.evaluate(data, recipes=everything, **options).results
        chosen.append(first.percent_correct)
        best.append(max(result.percent_correct for result in others))
    assert len(each) == 12
    assert stats.ttest_1samp(chosen, 50).pvalue > 0.01
    assert stats.ttest_1samp(best, 50, alternative="greater").pvalue < 0.01


@pytest.mark.parametrize("grouped", [False, True])
def test_the_interval_covers_the_true_score(grouped):
    runs = 100
    tables = (noise(seed, grouped) for seed in range(runs))
    results = [arfftools.evaluate(d, "ib1", split="25%", **own).results[0] for d, own in tables]
    covered = sum(low <= 50 <= high for low, high in (result.interval for result in results))
    assert stats.binomtest(covered, runs, 0.95).pvalue > 0.01


@pytest.mark.parametrize("grouped", [False, True])
def test_p_values_are_about_uniform(grouped):
    p_values = []
    for seed in range(40):
        data, options = noise(seed, grouped)
        evaluation = arfftools.evaluate(data, "nb", shuffles=9, metric="auc", **options)
        p_values.append(round(evaluation.results[0].p_value * 10))
    assert stats.chisquare(np.bincount((np.array(p_values) - 1) // 2, minlength=5)).pvalue > 0.01


def test_a_real_signal_gets_the_smallest_p_value_and_wilsons_interval():
    (result,) = arfftools.evaluate(arfftools.read(IONOSPHERE), "nb", shuffles=19).results
    assert result.p_value == 1 / 20
    expected = stats.binomtest(result.correct, 116).proportion_ci(method="wilson")
    assert result.interval == pytest.approx((100 * expected.low, 100 * expected.high))
    assert wilson_interval(1, 5)[1] == 1


def test_one_class_and_costs():
    data = arfftools.read(IONOSPHERE)
    (plain,) = arfftools.evaluate(data, "nb").results
    evaluation = arfftools.evaluate(data, "nb", positive="b", error_costs="b=5")
    (result,), bad = evaluation.results, evaluation.labels.index("b")
    for name in ("precision", "recall", "f_measure", "auc", "prc", "mcc"):
        assert getattr(result, name) == getattr(plain.per_class[bad], name)
    assert result.cost == 5 * plain.confusion[bad][1 - bad] + plain.confusion[1 - bad][bad]
    assert plain.recall == pytest.approx(plain.percent_correct / 100)
    options = {"split": "67%", "repeats": 1, "jobs": 1}
    recall = arfftools.compare({"r": data}, "nb", metric="recall", positive="b", **options)
    cost = arfftools.compare({"r": data}, "nb", error_costs="b=5", **options)
    assert (recall.cells[0].mean, cost.cells[0].mean) == (result.recall, result.cost)
    settings = {"dims": [2], "classifiers": ["nb"], "repeats": 1, "standardize": False}
    settings = StudySettings(**settings, methods=["rp"], error_costs="b=5")
    study = arfftools.run_study(data, settings, jobs=1)
    assert (study.settings.metric, study.summary[0].score) == ("cost", result.cost)
    with pytest.raises(OptionError, match="--positive needs a --metric that each class has"):
        arfftools.compare({"r": data}, "nb", positive="b")
    with pytest.raises(OptionError, match="--metric cost needs --error-costs"):
        arfftools.compare({"r": data}, "nb", metric="cost")


def test_the_table_and_each_probability(cli):
    outputs = ["--table", "t.csv", "--predictions", "p.csv", "--probabilities"]
    report = cli.json("evaluate", IONOSPHERE, "--classifier", "nb", "--repeats", 2, *outputs)
    with open(cli.folder / "t.csv") as table, open(cli.folder / "p.csv") as predictions:
        (line,), rows = csv.DictReader(table), list(csv.DictReader(predictions))
    assert line["percent"] == f"{report['results'][0]['percent_correct']:.2f}"
    assert [row["repeat"] for row in rows] == ["1"] * 116 + ["2"] * 116
    assert all(row["probability"] == row[f"p_{row['predicted']}"] for row in rows)


@pytest.mark.parametrize(
    ("command", "count"),
    [
        (["compare", "--recipe", "remove --attributes 1,2 | nb", "--recipe", "ibk:{1,3}"], 2),
        (["study", "--dims", "2,3", "--methods", "rp-lsi,rp-vote,pca", "--classifier", "nb"], 6),
    ],
)
def test_the_best_of_several_comes_with_the_command_that_scores_the_choice(
    cli, saved, command, count
):
    data = saved(patients(0, count=20, visits=2))
    options = ["--group", "patient", "--metric", "kappa", "--repeats", 1, "--folds", 2, "--jobs", 1]
    text = cli.ok(*command, data, *options).stdout
    assert f"is the best of {count} " in " ".join(text.split())
    advised = words_of(text[text.index("arfftools evaluate") :].splitlines()[0])
    assert advised[-1].endswith("| choose --metric kappa")
    report = cli.json(*advised[1:])
    assert (report["group"], len(report["results"][0]["chosen"])) == ("patient", 2)
    if command[0] == "study":
        assert "is the best of 6" in (cli.folder / "data-study" / "report.html").read_text()


def test_rp_vote_in_a_study_is_the_recipe_that_it_stands_for():
    data = arfftools.read(IONOSPHERE)
    settings = StudySettings(dims=[3], methods=["rp-vote"], classifiers=["j48"], repeats=4)
    study = arfftools.run_study(data, settings, jobs=1)
    trial = next(own for own in study.trials if own.dim and own.repeat == 2)
    recipe = "rp --dim 3 --standardize --seed {67..91} | j48 | vote"
    (result,) = arfftools.evaluate(data, recipes=recipe, seed=2).results
    assert (trial.seed, trial.columns, trial.correct) == (67, 3, result.correct)
    assert study.best.recipe.endswith("| j48 | vote --over seed")


def test_with_costs_the_guess_to_beat_is_the_cheapest_label():
    data, recipes = arfftools.read(IONOSPHERE), ["zeror", "zeror | decide --error-costs b=5"]
    evaluation = arfftools.evaluate(data, recipes=recipes)
    majority, cheapest = (result.cost for result in evaluation.results)
    assert evaluation.baseline.cost == cheapest < majority
    settings = StudySettings(dims=[2], classifiers=recipes[1:], repeats=1, methods=["pca"])
    study = arfftools.run_study(data, replace(settings, error_costs="b=5"), jobs=1)
    assert study.baseline == study.summary[0].score == cheapest
