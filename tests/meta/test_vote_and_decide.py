"""vote and decide, and how steps that hold steps are saved."""

import numpy as np
import pytest
from support import weka as real_weka
from support.datasets import blobs
from support.places import IONOSPHERE

import arfftools
from arfftools import DataError, DataWarning, OptionError, Pipeline, Stream

VOTE = "standardize | rp --dim 3 --seed {1..4} | ib1 | vote"


@pytest.fixture(scope="module")
def parts():
    return arfftools.split(arfftools.read(IONOSPHERE))


def test_a_vote_is_the_mean_of_its_recipes(parts):
    train, test = parts
    voters = [
        Pipeline.parse(f"standardize | rp --dim 3 --seed {seed} | ib1") for seed in range(1, 5)
    ]
    expected = np.mean([voter.fit(train).predict_proba(test) for voter in voters], axis=0)
    assert np.array_equal(Pipeline.parse(VOTE).fit(train).predict_proba(test), expected)


def test_a_vote_of_amounts():
    data = arfftools.read(IONOSPHERE, class_attribute="a15")
    each = [Pipeline.parse(name).fit(data).predict(data) for name in ("linear", "ibk:3")]
    found = Pipeline.parse("{linear,ibk:3} | vote").fit(data).predict(data)
    assert found == pytest.approx(np.mean(each, axis=0))


def test_bagging_draws_other_rows_for_each_voter_and_keeps_the_baseline(parts):
    bagged = "sample --replace --seed {1..10} | j48 | vote"
    together = arfftools.evaluate(parts[0], recipes=[bagged, "j48"], folds=3)
    assert len(np.unique(together.results[0].probabilities)) > 20
    assert together.baseline.mae == arfftools.evaluate(parts[0], "j48", folds=3).baseline.mae


@pytest.mark.parametrize(
    "recipe",
    [
        VOTE,
        f"{VOTE} | decide --threshold b=0.2",
        "pca --dim {2,5} | nb | choose | decide --error-costs b=4",
        "{rp --dim 3 --seed {1..3},pca} | j48 | vote --over seed",
        "relabel --map b=bad | {nb,j48} | vote",
    ],
)
def test_a_saved_model_predicts_the_same_whole_or_in_blocks(parts, recipe, tmp_path):
    train, test = parts
    model = Pipeline.parse(recipe).fit(train)
    model.save(tmp_path / "m.model")
    saved, expected = arfftools.load_model(tmp_path / "m.model"), model.predict_proba(test)
    assert np.array_equal(saved.predict_proba(test), expected)
    blocks = Stream(test.schema, (test.take(slice(n, n + 25)) for n in range(0, len(test), 25)))
    streamed = saved.steps[-1].streamed_outputs(saved.transform(blocks))
    assert np.concatenate(list(streamed)) == pytest.approx(expected)
    scores = (arfftools.evaluate(test, model=own).results[0] for own in (model, saved))
    assert len({result.percent_correct for result in scores}) == 1
    refitted = Pipeline.parse(str(saved)).fit(train)
    assert np.array_equal(refitted.predict_proba(test), expected)


def test_a_step_that_holds_steps_has_their_traits():
    traits = Pipeline.parse("append x.arff | {ib1,linear} | vote").traits
    assert (traits.files, traits.holds_training_rows) == (("x.arff",) * 2, True)
    assert not traits.predicts_labels
    assert not traits.predicts_amounts


@pytest.mark.parametrize(
    ("source", "base", "ours", "costs", "matrix"),
    [
        ("diabetes", "bayes.NaiveBayes", "nb", "tested_positive=5", "[0 1; 5 0]"),
        ("credit-g", "trees.J48", "j48", "bad=5,good:bad=2", "[0 2; 5 0]"),
        ("iris", "trees.J48", "j48", "Iris-virginica:Iris-versicolor=50", "[0 1 1; 1 0 1; 1 50 0]"),
    ],
)
def test_decide_is_wekas_cost_sensitive_classifier(weka, source, base, ours, costs, matrix):
    path, table = real_weka.example(source), weka.java("weka.classifiers.CostMatrix")
    model = weka.make("classifiers.meta.CostSensitiveClassifier")
    model.setClassifier(weka.make(f"classifiers.{base}"))
    model.setCostMatrix(table.parseMatlab(matrix))
    model.setMinimizeExpectedCost(True)
    data = weka.load(path)
    folds = weka.java("weka.classifiers.Evaluation")(data, table.parseMatlab(matrix))
    folds.crossValidateModel(model, data, 5, weka.java("java.util.Random")(1))
    recipe = f"{ours} | decide --error-costs {costs}"
    (result,) = arfftools.evaluate(arfftools.read(path), recipes=recipe, folds=5).results
    assert result.probabilities.tolist() == [list(p.distribution()) for p in folds.predictions()]
    assert result.cost == folds.totalCost()


def test_a_threshold(parts):
    train, test = parts
    chances = Pipeline.parse("ibk:9").fit(train).predict_proba(test)[:, 0]
    label = train.schema.class_attribute.labels[0]
    found = Pipeline.parse(f"ibk:9 | decide --threshold {label}=0.2").fit(train).predict(test)
    assert [own == label for own in found] == (chances >= 0.2).tolist()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--error-costs bb=5", "the class has no label 'bb'; did you mean 'b'"),
        ("--error-costs b:x=5", "the class has no label 'x'"),
        ("--error-costs b=-1", "a number from 0 up"),
        ("--error-costs 5", "LABEL=COST"),
        ("--threshold b=2", "from 0 to 1"),
    ],
)
def test_bad_options_of_decide(parts, options, cause):
    with pytest.raises(OptionError, match=cause):
        Pipeline.parse(f"nb | decide {options}").fit(parts[0])


def test_decide_needs_probabilities_of_labels():
    data = blobs(30, 2)
    label = data.schema.class_attribute.labels[0]
    with pytest.warns(DataWarning, match="ib1 gives no real probabilities"):
        Pipeline.parse(f"ib1 | decide --error-costs {label}=3").fit(data)
    with pytest.raises(DataError, match="continuous"):
        Pipeline.parse("ibk:3 | decide --error-costs a=3").fit(data.with_class("first"))
