from collections import Counter

import numpy as np
import pytest
from support import weka as real_weka
from support.datasets import assert_close
from support.filters import run
from support.twins import SOURCES, assert_as_weka, filtered, source_data

import arfftools
from arfftools import (
    Attribute,
    Balance,
    DataError,
    Dataset,
    DataWarning,
    OptionError,
    Schema,
)
from arfftools.filters.rows import smote


def class_sizes(data):
    return Counter(cell for cell in data.column(data.schema.names[-1]) if cell is not None)


@pytest.mark.parametrize("source", SOURCES)
def test_sampled_rows_are_wekas(weka, saved, source):
    data = source_data(source, labelled=True)
    path, sizes = saved(data), class_sizes(data)
    theirs = filtered(weka, "supervised.instance.SpreadSubsample", "-M 1 -S 3", path)
    assert_as_weka(Balance("undersample", 3).fit_transform(data), theirs)
    percent = 100 * len(sizes) * (max(sizes.values()) + 0.5) / len(data)
    theirs = filtered(weka, "supervised.instance.Resample", f"-B 1 -Z {percent}", path)
    assert_as_weka(Balance("oversample").fit_transform(data), theirs)


@pytest.mark.parametrize("source", [*SOURCES, "cpu"])
def test_weights_are_wekas_but_keep_their_total(weka, saved, source):
    data = source_data(source, labelled=True)
    theirs = real_weka.weights(filtered(weka, "supervised.instance.ClassBalancer", "", saved(data)))
    expected = np.array(theirs) * data.weights.sum() / sum(theirs)
    np.testing.assert_allclose(Balance().fit_transform(data).weights, expected)


@pytest.mark.parametrize("source", SOURCES)
def test_smote_adds_rows_within_each_class_up_to_the_largest(source):
    data = source_data(source)
    result = Balance("smote").fit_transform(data)
    assert set(class_sizes(result).values()) == {max(class_sizes(data).values())}
    assert result.is_sparse == data.is_sparse
    assert_close(result.take(slice(len(data))), data, tolerance=0)
    old, new = data.to_dense().values, result.to_dense().values[len(data) :]
    for label in set(new[:, -1]):
        own, made = old[old[:, -1] == label], new[new[:, -1] == label]
        assert not ((made < np.fmin.reduce(own)) | (made > np.fmax.reduce(own))).any()


def test_a_new_row_lies_between_a_row_and_one_of_its_five_nearest():
    points = np.random.default_rng(0).normal(size=(120, 3)) * [1, 5, 25] + 1e6
    data = Dataset.from_arrays(points, ["few"] * 30 + ["many"] * 90)
    new, few = Balance("smote").fit_transform(data).values[120:, :3], points[:30]
    apart = np.linalg.norm(few[:, None] - few, axis=2)
    assert len(np.unique(new, axis=0)) == 60
    for index, row in enumerate(new):
        base, reach = index % 30, np.linalg.norm(few - row, axis=1)
        near = apart[base].argsort()[1:6]
        assert np.isclose(reach[base] + reach[near], apart[base, near], rtol=1e-7).any()


def test_labels_go_by_the_neighbours_vote_and_ids_by_nothing():
    attributes = [Attribute("id"), Attribute("x"), Attribute.nominal("hue", "rgb")]
    schema = Schema("votes", [*attributes, Attribute.nominal("class", "ab")])
    few = [[0, x, hue, "a"] for x, hue in enumerate("rggggg")]
    few += [[1e6, 100 + x, "b", "a"] for x in range(6)]
    data = Dataset.from_rows(schema, few + [[0, 50, "r", "b"]] * 24).with_ids("id")
    new = Balance("smote").fit_transform(data).take(slice(36, None))
    assert new.column("hue") == ["g"] * 6 + ["b"] * 6
    assert set(new.column("id")) == {None}


def test_whole_numbers_are_labels_and_the_header_stays():
    data = Dataset.from_arrays([[1, 0], [2, 0], [3, 0], [4, 7], [5, np.nan]]).with_class("last")
    with pytest.warns(DataWarning, match="one row has no neighbour"):
        result = Balance("smote").fit_transform(data)
    assert (result.schema, result.column("x2")) == (data.schema, [0, 0, 0, 7, None, 7, 7])
    assert Balance().fit_transform(data).weights == pytest.approx([2 / 3] * 3 + [2, 1])
    with pytest.raises(DataError, match="continuous"):
        Balance("smote").fit_transform(source_data("cpu"))


def test_copies_made_before_a_split_are_refused():
    data = Balance("oversample").fit_transform(source_data("labor"))
    with pytest.raises(arfftools.DataError, match="copies in training"):
        arfftools.evaluate(data, "nb")


@pytest.mark.parametrize("source", SOURCES)
def test_options_give_wekas_rows(weka, saved, source):
    data = source_data(source, labelled=True)
    path = saved(data)
    for recipe, name, options in [
        (
            "balance --method undersample --ratio 1.5",
            "supervised.instance.SpreadSubsample",
            "-M 1.5",
        ),
        (
            "balance --method undersample --ratio inf --max-rows 4",
            "supervised.instance.SpreadSubsample",
            "-X 4",
        ),
    ]:
        assert_as_weka(run(recipe, data), filtered(weka, name, options, path))


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("balance --method smote --percent 1e308", "past the limit"),
        ("balance --ratio 2", "needs --method undersample"),
        ("balance --method undersample --ratio 0.5", "at least 1"),
        ("balance --method smote --label setosa", "did you mean 'Iris-setosa'"),
    ],
)
def test_refusals(recipe, cause):
    with pytest.raises(OptionError, match=cause):
        run(recipe, source_data("iris"))


@pytest.mark.parametrize("source", [*SOURCES, "contact-lenses", "weather.numeric"])
def test_smote_by_percent_is_wekas(old_weka, saved, source):
    data = run("impute", source_data(source, labelled=True))
    labels, classes = data.schema.class_attribute.labels, data.column(data.schema.names[-1])
    largest, fewest = max(labels, key=classes.count), min(map(classes.count, set(classes)))
    cases = []  # Weka fails unless a class has more rows than it takes neighbours
    if classes.count(largest) > 5:
        cases += [(f"--label {largest!r} --percent 50", f"-C {labels.index(largest) + 1} -P 50")]
    if fewest > 3:
        cases += [(f"--percent {p} --neighbours 3", f"-P {p} -K 3") for p in (101, 270)]
    if not cases:
        pytest.skip("too few rows for Weka")
    for ours, options in cases:
        theirs = filtered(old_weka, "supervised.instance.SMOTE", options, saved(data.to_dense()))
        assert_as_weka(run(f"balance --method smote {ours}", data), theirs)


def test_smote_brings_one_class_up_to_the_largest():
    data = Dataset.from_arrays(np.arange(12.0)[:, None] ** 2, list("aabbbccccccc"))
    new = run("balance --method smote --label b --neighbours 1", data).take(slice(12, None))
    assert new.column("class") == ["b"] * 4
    assert 4 <= new.values[1, 0] <= 9  # the nearest to 9 is 4


def test_a_percentage_that_makes_no_row():
    with pytest.warns(arfftools.DataWarning, match="of 50 rows is no new row"):
        assert len(run("balance --method smote --percent 1.5", source_data("iris"))) == 150


def test_smote_gives_the_same_rows_when_many_labels_are_kept_sparse(monkeypatch):
    random = np.random.default_rng(0)
    attributes = (
        Attribute.nominal("zip", map(str, range(300))),
        Attribute("x"),
        Attribute.nominal("class", ["few", "many"]),
    )
    values = [random.integers(300, size=900), random.normal(size=900), np.arange(900) >= 300]
    data = Dataset(Schema("t", attributes), np.column_stack(values), np.ones(900))
    by_sparse = Balance("smote").fit_transform(data)
    monkeypatch.setattr(smote, "_MOST_DENSE_LABELS", 1000)
    assert_close(by_sparse, Balance("smote").fit_transform(data), tolerance=0)
