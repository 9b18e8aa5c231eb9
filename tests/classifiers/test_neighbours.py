"""IB1, IBk and KNN beside live Weka's."""

from dataclasses import replace

import numpy as np
import pytest
from support import weka as real
from support.classifiers import EXAMPLES, assert_same_bits, assert_same_winners, built, load
from support.datasets import awkward, blobs, with_amounts

import arfftools
from arfftools import IB1, KNN, DataError, Dataset, IBk, OptionError, Pipeline
from arfftools.data.search.nearest import Search
from arfftools.support.allow import allowing
from arfftools.support.weka_mode import weka_mode

_WIDE, _TEST_ROWS_IF_WIDE = 200, 60
MANHATTAN = "-A 'weka.core.neighboursearch.LinearNNSearch -A weka.core.ManhattanDistance'"


@pytest.fixture
def neighbour_parts(parts, saved):
    """With fewer test rows of wide data, since Weka compares each with every training cell."""
    train, test, train_path, _ = parts
    if len(test.schema.attributes) < _WIDE:
        return parts
    test = test.take(slice(_TEST_ROWS_IF_WIDE))
    return train, test, train_path, saved(test.to_dense())


def test_ib1(old_weka, neighbour_parts):
    train, test, train_path, test_path = neighbour_parts
    theirs = old_weka.fit("lazy.IB1", "", old_weka.load(train_path))
    expected = real.probabilities(theirs, old_weka.load(test_path))
    assert (IB1().fit(train).outputs_by_size(test, [0])[0] == expected).all()


@pytest.mark.parametrize("name", ["iris", "diabetes", "credit-g"])
def test_knn_is_ibk_without_scaling(weka, saved, name):
    train, test = arfftools.split(arfftools.read(real.example(name)))
    theirs = weka.make("classifiers.lazy.IBk", "-K 5")
    theirs.getNearestNeighbourSearchAlgorithm().getDistanceFunction().setDontNormalize(True)
    theirs.buildClassifier(weka.load(saved(train, "train.arff")))
    expected = real.probabilities(theirs, weka.load(saved(test, "test.arff")))
    np.testing.assert_allclose(KNN(5).fit(train).predict_proba(test), expected, atol=1e-9)


@pytest.mark.parametrize("k", [1, 4])
def test_ibk(weka, neighbour_parts, k):
    train, test, train_path, test_path = neighbour_parts
    theirs = weka.fit("lazy.IBk", f"-K {k}", weka.load(train_path))
    expected = real.probabilities(theirs, weka.load(test_path))
    with weka_mode():
        ours = IBk(k).fit(train).predict_proba(test)
    np.testing.assert_allclose(ours, expected, atol=1e-6)
    assert_same_winners(ours, expected)


@pytest.mark.parametrize("seed", [2, 3, 4, 9])
def test_a_row_is_predicted_as_in_a_test_file_of_its_own(weka, old_weka, saved, seed):
    train, test = arfftools.split(awkward(seed))
    test = test.take(slice(15))
    test.values[::3, test.schema.predictors("numeric")] *= 3
    train_path = saved(train, "train.arff")
    cases = [(old_weka, IB1(), "lazy.IB1", ""), (weka, IBk(3, "inverse"), "lazy.IBk", "-K 3 -I")]
    for jvm, model, name, options in cases:
        rows = jvm.load(saved(test, "test.arff"))
        expected = [
            jvm.fit(name, options, jvm.load(train_path)).distributionForInstance(row)
            for row in real.instances(rows)
        ]
        np.testing.assert_allclose(model.fit(train).predict_proba(test), expected, atol=1e-9)


def test_a_far_row_changes_the_next_only_where_one_run_fits_and_scores():
    train = Dataset.from_arrays([[0, 0], [10, 1]], ["a", "b"])
    test = Dataset.from_arrays([[25, 1], [10, 0.2]], ["b", "b"])
    assert IB1().fit(train).predict(test) == ["b", "b"]
    with allowing("far"):
        assert arfftools.evaluate(train, "ib1", test=test).results[0].correct == 1


@pytest.mark.parametrize(
    ("recipe", "options"),
    [
        ("ibk:4 --weighting inverse", "-K 4 -I"),
        ("ibk:4 --weighting similarity", "-K 4 -F"),
        ("ibk:3 --distance manhattan", f"-K 3 {MANHATTAN}"),
        ("ibk:3 --distance manhattan --weighting inverse", f"-K 3 -I {MANHATTAN}"),
        ("ibk:7 --leave-one-out", "-K 7 -X"),
    ],
)
def test_options_give_wekas_outputs(outputs_of_both, recipe, options):
    sets = [load(source) for source in [*EXAMPLES[:3], *range(1, 10), "cpu.with.vendor"]]
    for data in [*sets, with_amounts(awkward(2), 0)]:
        np.testing.assert_allclose(*outputs_of_both(recipe, f"lazy.IBk {options}", data), atol=1e-6)


@pytest.mark.parametrize("source", ["cpu", "cpu.with.vendor", *range(20)])
def test_a_continuous_class(outputs_of_both, source):
    data = with_amounts(load(source), source) if isinstance(source, int) else load(source)
    np.testing.assert_allclose(*outputs_of_both("ibk:3", "lazy.IBk -K 3", data), atol=1e-9)


@pytest.mark.parametrize("example", ["contact-lenses", "breast-cancer"])
def test_nominal_attributes_to_the_last_bit(weka, example):
    path = real.example(example)
    for options, model in [("-K 3 -F", IBk(3, "similarity")), ("-K 5 -I", IBk(5, "inverse"))]:
        assert_same_bits(weka, path, "lazy.IBk", options, model, arfftools.read(path))


def test_the_text_is_wekas(assert_wekas_text):
    sources = [*EXAMPLES[:3], *range(1, 10)]
    assert_wekas_text("ibk:3 --weighting inverse", "lazy.IBk -K 3 -I", sources)
    assert_wekas_text(
        "ibk:7 --weighting similarity --leave-one-out", "lazy.IBk -K 7 -F -X", sources
    )


def test_ib1_takes_no_notice_of_a_column_that_varies_only_by_rounding():
    train = Dataset.from_arrays([[0.3, 0], [0.1 + 0.2, 1]], ["a", "b"])
    test = Dataset.from_arrays([[0.1 + 0.2, 0.4]], ["a"])
    assert IB1().fit(train).predict(test) == ["a"]


def test_ib1_leaves_out_rows_without_weight():
    data = replace(Dataset.from_arrays([[0], [1], [5]], list("abc")), weights=np.array([1.0, 0, 2]))
    assert IB1().fit(data).predict(data) == ["a", "a", "c"]


def test_ib1_refuses_the_weights_of_balance_and_takes_the_rows_that_it_advises():
    data = Dataset.from_arrays([[0], [1], [2], [8], [9]], list("aaabb"))
    with pytest.raises(DataError, match=r"--method smote.*--allow lost-weights"):
        Pipeline.parse("balance | ib1").fit(data)
    assert len(Pipeline.parse("balance --method smote | ib1").fit(data).model.classes_) == 6
    with allowing("lost-weights"):
        assert Pipeline.parse("balance | ib1").fit(data).predict(data) == list("aaabb")


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("ibk:3 --weighting similarity --distance manhattan", "use --weighting inverse"),
        ("knn:3 --weighting similarity", "use --weighting inverse"),
    ],
)
def test_options_that_cannot_work_get_a_message(recipe, cause):
    with pytest.raises((OptionError, DataError), match=cause):
        built(recipe).fit(blobs(10, 3))


@pytest.mark.parametrize(
    "recipe",
    [
        "ibk:{}",
        "knn:{}",
        "ibk:{} --weighting inverse --distance manhattan",
        "ibk:{} --leave-one-out",
    ],
)
def test_each_k_from_one_search_is_that_of_its_own(recipe):
    for seed in range(1, 10):
        train, test = arfftools.split(awkward(seed))
        together = built(recipe.format(9)).fit(train).outputs_by_size(test, [1, 4, 9])
        for k, outputs in together.items():
            alone = built(recipe.format(k)).fit(train).outputs_by_size(test, [k])[k]
            np.testing.assert_array_equal(outputs, alone)


def test_several_ks_are_scored_by_one_search(monkeypatch):
    asked, nearest = [], Search.nearest

    def counted(search, queries, k, *rest):
        asked.append(k)
        return nearest(search, queries, k, *rest)

    monkeypatch.setattr(Search, "nearest", counted)
    assert len(arfftools.evaluate(awkward(2), "ibk:1,ibk:3,ibk:5").results) == 3
    assert asked == [5]
