"""What a study advises, and in what words."""

import math
import shlex
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support.datasets import blobs
from support.places import IONOSPHERE

import arfftools
from arfftools import Attribute, DataError, Dataset, DataWarning, Schema, StudySettings, run_study
from arfftools.study.answers import Adviser
from arfftools.study.summary import Baseline, summarize

SMALL = StudySettings(dims=(2, 5), methods=("rp",), classifiers=("j48",), runs=2, repeats=3)


def with_losses(losses, **options):
    """A study of ionosphere in which each dimension loses these points on the splits."""
    data = arfftools.read(IONOSPHERE)
    study = run_study(data, replace(SMALL, repeats=len(losses[2]), **options), jobs=1)

    def percent(trial):
        lost = losses[trial.dim][trial.repeat - 1] + trial.run - 1.5 if trial.dim else 0
        return 90 + trial.repeat - lost

    trials = [trial._replace(percent_correct=percent(trial), kappa=0.8) for trial in study.trials]
    guess = Baseline(data, study.plan)
    adviser = Adviser(trials, summarize(trials, study.plan, guess), study.plan, guess)
    return replace(study, answers=adviser.answers(), best=adviser.best())


@pytest.mark.parametrize(
    ("losses", "verdict", "dim", "confirmed_dim", "best"),
    [
        ({2: [5, 6, 7], 5: [0.1, 0.2, 0.3]}, "confirmed", 5, 5, 5),
        ({2: [-2, 0, 3], 5: [0.1, 0.2, 0.3]}, "likely", 2, 5, 2),
        ({2: [5, 6, 7], 5: [2, 3, 4]}, "none", None, None, 5),
        ({2: [28, 28, 28], 5: [28, 27, 26]}, "none", None, None, None),
        ({2: [5], 5: [0]}, "too-few-splits", 5, None, None),
    ],
)
def test_the_answer(losses, verdict, dim, confirmed_dim, best):
    study, splits = with_losses(losses), len(losses[2])
    (answer,) = study.answers
    assert (answer.verdict, answer.dim, answer.confirmed_dim) == (verdict, dim, confirmed_dim)
    assert (study.best and study.best.dim) == best
    if splits > 1:
        sample = losses[answer.loss.dim]
        error = math.sqrt((1 / splits + 116 / 235) * np.var(sample, ddof=1))
        assert answer.loss[2:] == pytest.approx(
            stats.t.interval(0.95, splits - 1, np.mean(sample), error)
        )


def test_no_figure_is_a_negative_zero():
    text = str(with_losses({2: [-0.001, -0.001, -0.002], 5: [1, 1, 1]}))
    assert "loses 0.00 (95% interval 0.00 to 0.00)" in text


@pytest.mark.parametrize("metric", ["percent", "macro-f", "rmse", "correlation"])
@pytest.mark.parametrize("seed", range(2))
def test_noise_gets_no_recommendation(metric, seed):
    random = np.random.default_rng(seed)
    data = Dataset.from_arrays(random.normal(size=(120, 20)), random.choice(["a", "b"], 120))
    data = data.with_class("x1" if metric in ("rmse", "correlation") else "class")
    settings = StudySettings(dims=(2, 5, 10), methods=("pca", "dct"), repeats=5, metric=metric)
    study = run_study(data, settings, jobs=1)
    assert study.best is None
    assert {answer.dim for answer in study.answers} == {None}
    assert "no reduction clearly beats" in str(study)


def test_each_method_is_set_against_data_that_is_scaled_alike():
    """With every component kept, plain distances are those of the data as it was scaled."""
    data = blobs(150, 4)
    data = replace(data, values=data.values * [1, 1, 1, 1000, 1])
    settings = replace(SMALL, dims=[9], methods=["pca", "lsi"], classifiers=["knn:1"])
    with pytest.warns(DataWarning, match="fewer than 9 dimensions: pca 4, lsi 4"):
        study = run_study(data, settings, jobs=1)
    means = {row.method: row.mean for row in study.summary}
    assert means["full"] > means["full-raw"] + 10
    assert [answer.loss[:2] for answer in study.answers] == [(4, 0), (4, 0)]
    assert study.best[:4] == ("pca", 4, "knn:1", "pca --dim 4 | knn:1")
    guesses = [arfftools.evaluate(data, "nb", seed=seed).baseline_percent for seed in (1, 2, 3)]
    assert study.baseline == study.summary[0].baseline == pytest.approx(np.mean(guesses))


def test_a_lower_error_is_the_better_one():
    values = np.random.default_rng(0).normal(size=(90, 5)) * [9, 7, 5, 1, 1]
    values[:, -1] = values[:, 2] + values[:, -1] / 10
    data = Dataset.from_arrays(values).with_class("last")
    settings = replace(SMALL, dims=[1, 3], methods=["lsi"], metric="rmse", classifiers=["linear"])
    study = run_study(data, settings, jobs=1)
    assert study.best.dim == 3
    assert study.summary[0].mean is None  # there is no percent correct


@pytest.fixture
def mail():
    """One word of forty gives a rare class away."""
    random = np.random.default_rng(0)
    rows = []
    for number in range(200):
        words = [f"word{n}" for n in random.integers(40, size=8)]
        is_rare = number % 10 == 0
        rows.append(
            [number, " ".join([*words, "grain"] if is_rare else words), "yes" if is_rare else "no"]
        )
    attributes = [
        Attribute("key"),
        Attribute("text", "string"),
        Attribute.nominal("c", ["no", "yes"]),
    ]
    return Dataset.from_rows(Schema("mail", attributes), rows)


def test_text_is_not_left_out_and_a_rare_class_gets_a_note(mail, caplog):
    caplog.set_level("INFO", "arfftools")
    with pytest.raises(DataError, match=r"--recipe .vectorize --tfidf."):
        run_study(mail, SMALL)
    run_study(mail.with_ids("key"), replace(SMALL, recipe="vectorize", repeats=1), jobs=1)
    assert "'yes' has only 10.0% of the rows" in caplog.text


def test_the_last_line_trains_the_best_recipe(cli, saved, mail):
    saved(mail, "my mail.arff")
    arguments = ["study", "my mail.arff", "--id", "key", "--recipe", "vectorize", "--dims", "1,3"]
    arguments += ["--methods", "rp,chi2", "--classifier", "j48 --confidence 0.3", "--jobs", 1]
    text = cli.ok(*arguments, "--metric", "macro-f", "--repeats", 4).stdout
    recipe = "vectorize | select --by chi2 --dim 1 | j48 --confidence 0.3"
    command = ["train", "my mail.arff", "--id", "key", "-o", "my mail.model", "--recipe", recipe]
    assert shlex.split(text.splitlines()[-1]) == ["arfftools", *command]
    assert "Use chi-squared at 1 dimension" in text
    assert "majority guess" in text.partition("\n\nThe smallest")[0]
    assert (cli.folder / "my mail-study" / "accuracy-j48-confidence-0.3.pdf").exists()
    cli.ok(*command)


def test_percent_correct_stands_in_for_the_f_measure_that_the_guess_lacks():
    """Weighting the classes finds the rare one, but gets more rows wrong than the guess."""
    random = np.random.default_rng(0)
    is_rare = random.random(1500) < 0.15
    data = Dataset.from_arrays(random.normal(size=(1500, 3)) + is_rare[:, None] / 2, is_rare)
    settings = replace(SMALL, dims=[1], methods=["pca"], classifiers=["nb"], recipe="balance")
    assert run_study(data, replace(settings, metric="f"), jobs=1).best is None
    assert run_study(data, replace(settings, metric="mcc", repeats=5), jobs=1).best


def test_the_recommendation_is_within_the_tolerance_if_any_is():
    # Against their own unreduced data, nb loses 3 points at either size, and j48 nothing at 5.
    scores = {"nb": {None: 96, 2: 93, 5: 93}, "j48": {None: 90, 2: 80, 5: 90}}
    data = arfftools.read(IONOSPHERE)
    study = run_study(data, replace(SMALL, classifiers=("nb", "j48"), runs=1), jobs=1)
    trials = [
        t._replace(percent_correct=scores[t.classifier][t.dim], kappa=0.8) for t in study.trials
    ]
    baseline = Baseline(data, study.plan)
    summary = summarize(trials, study.plan, baseline)
    best = Adviser(trials, summary, study.plan, baseline).best()
    assert (best.classifier, best.dim) == ("j48", 5)
    assert "and clearly beats the majority guess:" in " ".join(str(study).split())
