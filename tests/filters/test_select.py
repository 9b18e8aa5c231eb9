from dataclasses import replace

import numpy as np
import pytest
from support.datasets import assert_same, blobs
from support.filters import mixed, run
from support.twins import SOURCES, assert_as_weka, filtered, names, source_data

import arfftools
from arfftools import Attribute, DataError, Dataset, DataWarning, OptionError, Select
from arfftools.filters.selection import correlations, tables
from arfftools.filters.selection.rank import candidates
from arfftools.support.allow import allowing

EVALUATORS = {"infogain": "InfoGain", "gainratio": "GainRatio", "correlation": "Correlation"}


def wekas_scores(weka, evaluator, path):
    data, scorer = weka.load(path), weka.make(f"attributeSelection.{evaluator}AttributeEval")
    scorer.buildEvaluator(data)
    return np.array([scorer.evaluateAttribute(c) for c in range(data.numAttributes() - 1)])


def wekas_choice(weka, path, options=""):
    return filtered(weka, "supervised.attribute.AttributeSelection", options, path)


def with_amounts(data):
    """The class becomes continuous."""
    values = data.to_dense().values.copy()
    values[:, -1] += np.random.default_rng(0).normal(size=len(data)).round(3)
    schema = data.schema.with_attributes({data.schema.class_index: Attribute("amount")})
    return replace(data, schema=schema, values=values)


@pytest.mark.parametrize("by", EVALUATORS)
@pytest.mark.parametrize("source", SOURCES)
def test_scores_and_ties_are_wekas(weka, saved, source, by):
    is_correlation = by == "correlation"
    data = source_data(source, None if is_correlation else False, labelled=not is_correlation)
    step, path = Select(by).fit(data), saved(data)
    expected = wekas_scores(weka, EVALUATORS[by], path)
    np.testing.assert_allclose(step.scores_, expected[step.columns_], atol=1e-9)
    evaluator = f"weka.attributeSelection.{EVALUATORS[by]}AttributeEval"
    theirs = wekas_choice(weka, path, f"-E {evaluator} -S weka.attributeSelection.Ranker")
    assert_as_weka(step.transform(data), theirs)


def with_little_to_learn(seed):
    """So few rows, and so many gaps, that several attributes have no gain at all."""
    random = np.random.default_rng(seed)
    attributes = [Attribute.nominal(f"a{index}", ["p", "q"]) for index in range(13)]
    cells = random.choice(["p", "q"], (random.integers(5, 12), 13)).astype(object)
    cells[:, :12][random.random((len(cells), 12)) < random.random(12)] = None
    return Dataset.from_rows(arfftools.Schema("few", attributes, class_index=12), cells.tolist())


def test_attributes_with_no_gain_are_in_wekas_order(weka, saved):
    options = "-E weka.attributeSelection.InfoGainAttributeEval -S weka.attributeSelection.Ranker"
    for data in map(with_little_to_learn, range(40)):
        theirs = names(wekas_choice(weka, saved(data), options))
        assert Select().fit(data).output_schema_.names == theirs


@pytest.mark.parametrize("by", ["infogain", "gainratio", "chi2"])
def test_fractional_weights_leave_no_gain_at_exactly_zero(by):
    for data in map(with_little_to_learn, range(20)):
        scores = Select(by).fit(replace(data, weights=np.full(len(data), 0.7))).scores_
        assert ((scores == 0) | (scores > 1e-9)).all()


@pytest.mark.parametrize("source", SOURCES)
def test_chi_squared_is_wekas(old_weka, saved, source):
    data = source_data(source, labelled=True)
    step, expected = Select("chi2").fit(data), wekas_scores(old_weka, "ChiSquared", saved(data))
    np.testing.assert_allclose(step.scores_, expected[step.columns_], atol=1e-7)


@pytest.mark.parametrize("source", SOURCES)
def test_cfs_finds_wekas_subset(weka, saved, source):
    labelled = source_data(source, weighted=False)
    for data in (labelled, with_amounts(labelled)):
        assert Select("cfs").fit(data).output_schema_.names == names(
            wekas_choice(weka, saved(data))
        )


def test_a_negative_correlation_counts_as_much_as_a_positive_one(weka, saved):
    data = source_data("cpu.with.vendor")
    step, expected = Select("correlation").fit(data), wekas_scores(weka, "Correlation", saved(data))
    assert expected.min() < 0
    np.testing.assert_allclose(step.scores_, np.abs(expected[step.columns_]))


def test_known_scores_on_ionosphere():
    def percent(data, recipe):
        return round(arfftools.evaluate(data, [recipe], folds=10).results[0].percent_correct, 2)

    data = source_data("ionosphere")
    assert [percent(data, "nb"), percent(data, "select --by cfs | nb")] == [82.62, 88.60]
    selected = Select("cfs").fit_transform(data)
    with pytest.raises(arfftools.DataError, match="saw the class of the test rows"):
        percent(selected, "nb")
    with allowing("leak"):
        assert percent(selected, "nb") == 92.02


@pytest.mark.parametrize("by", ["infogain", "gainratio", "chi2", "cfs"])
def test_weights_count_as_repeats(by):
    data, repeats = blobs(90, 6), np.arange(90) % 3 + 1
    weighted = Select(by).fit(replace(data, weights=repeats))
    repeated = Select(by).fit(data.take(np.arange(90).repeat(repeats)))
    assert weighted.scores_.max() > 0
    np.testing.assert_allclose(weighted.scores_, repeated.scores_)


def test_ids_and_text_ride_through():
    step = Select("correlation", 1).fit(mixed().with_ids("count"))
    assert step.output_schema_.names[:2] == ("text", "count")
    assert len(step.output_schema_.names) == 4


def test_sparse_rows_are_written_in_rank_order(saved):
    result = Select("correlation").fit_transform(blobs(60, 9, density=0.4).to_sparse())
    assert result.is_sparse
    assert_same(arfftools.read(saved(result)), result)


def test_one_fit_serves_every_smaller_dimension():
    data = blobs(80, 9)
    smaller = Select(dim=8).fit(data).with_size(3)
    assert str(smaller) == "select --dim 3"
    assert_same(smaller.transform(data), Select(dim=3).fit_transform(data))


def test_refusals():
    with pytest.raises(OptionError, match="leave out --dim"):
        Select("cfs", 3).fit(mixed())
    with pytest.raises(DataError, match="continuous, and --by chi2"):
        Select("chi2").fit(source_data("cpu"))
    with pytest.raises(DataError, match="needs a class"):
        Select().fit(Dataset.from_arrays(np.eye(2)))


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_pairs_of_many_labels_are_measured_as_by_their_tables(gaps):
    random = np.random.default_rng(0)
    codes = random.integers(30, size=(60, 5)).astype(float)
    codes[:, 1:3][random.random((60, 2)) < gaps] = np.nan
    attributes = [arfftools.Attribute.nominal(f"n{n}", map(str, range(30))) for n in range(5)]
    data = arfftools.Dataset(arfftools.Schema("r", attributes), codes, random.integers(1, 4, 60))
    counted = tables.Tables(data, np.arange(4))
    for index in range(4):
        whole = counted._measured(tables.symmetric_uncertainty, counted._codes_of(index), 30)
        np.testing.assert_allclose(counted.uncertainty_with(index), whole, rtol=1e-12)


@pytest.mark.parametrize("target", ["class", "x"])
def test_correlations_by_the_values_equal_those_by_the_cells(target, monkeypatch):
    data = arfftools.Rows(complete=True).fit_transform(mixed().with_class(target)).to_sparse()

    def figures():
        found = correlations.Correlations(data, candidates(data.schema), data.weights)
        return [found.with_class(), found.deviations(), *map(found.with_predictor, range(5))]

    expected = figures()
    for limit in ("_MOST_CELLS_TO_RANK", "_MOST_CELLS_TO_PAIR", "_CELLS_A_VALUE"):
        monkeypatch.setattr(correlations, limit, 0)
    np.testing.assert_allclose(figures(), expected, rtol=1e-10)


@pytest.mark.filterwarnings("ignore:no attribute scores above")
@pytest.mark.parametrize("threshold", [0, 0.1])
@pytest.mark.parametrize("source", SOURCES)
def test_select_above_a_threshold_as_in_weka(weka, saved, source, threshold):
    data, package = source_data(source, weighted=False, labelled=True), "weka.attributeSelection"
    options = f'-E {package}.InfoGainAttributeEval -S "{package}.Ranker -T {threshold}"'
    theirs = filtered(weka, "supervised.attribute.AttributeSelection", options, saved(data))
    assert_as_weka(run(f"select --threshold {threshold}", data), theirs)


def test_a_threshold_that_nothing_passes():
    with pytest.warns(DataWarning, match="the best has 1.418"):
        assert run("select --threshold 2", source_data("iris")).schema.names == ("class",)
