from collections import Counter

import numpy as np
import pytest
from support import weka as real
from support.datasets import awkward
from support.places import SPAM, WALKS

import arfftools
from arfftools import Dataset
from arfftools.data.core import matrix
from arfftools.data.statistics import distinct
from arfftools.reports.info import info_text
from arfftools.support import limits


def has_negative_zero(values, column):
    """Weka 3.9.7 counts it apart from 0."""
    cells = matrix.column(values, column)
    return np.signbit(cells[cells == 0]).any()


@pytest.mark.parametrize("source", ["labor", "supermarket", *range(12)])
def test_statistics_are_those_of_wekas_preprocess_tab(weka, saved, source):
    data = awkward(source) if isinstance(source, int) else arfftools.read(real.example(source))
    data = data.take(slice(300))
    theirs, dense = weka.load(saved(data)), arfftools.describe(data)["attributes"]
    for described in (dense, arfftools.describe(data.to_sparse())["attributes"]):
        for index, ours in enumerate(described):
            stats = theirs.attributeStats(index)
            if ours["type"] != "relational" and not has_negative_zero(data.values, index):
                assert (ours["distinct"], ours["unique"]) == (
                    stats.distinctCount,
                    stats.uniqueCount,
                )
            if ours["type"] == "nominal":
                assert list(ours["counts"].values()) == list(stats.nominalCounts)
                continue
            numbers = stats.numericStats
            expected = np.array([numbers.min, numbers.max, numbers.mean, numbers.stdDev])
            found = np.array([ours[key] for key in ("min", "max", "mean", "sd")], dtype=float)
            np.testing.assert_allclose(
                found, np.where(np.isinf(expected), np.nan, expected), atol=1e-9
            )


@pytest.mark.parametrize("seed", range(6))
def test_distinct_counts_do_not_depend_on_the_blocks(monkeypatch, seed):
    monkeypatch.setattr(distinct, "_VALUES_A_MERGE", 10)
    dense = Dataset.concatenate([awkward(seed), awkward(seed).take(slice(0, None, 3))])
    for data in (dense, dense.to_sparse()):
        counter = distinct.DistinctCounter(data.schema)
        for row in range(len(data)):
            counter.add(data.take([row]))
        expected = {}
        for column, attribute in enumerate(data.schema.attributes):
            if attribute.kind in ("numeric", "date", "string"):
                uses = Counter(c for c in data.column(attribute.name) if c is not None)
                expected[column] = (len(uses), list(uses.values()).count(1))
        assert counter.counts() == expected


def test_past_the_limit_the_most_varied_columns_are_not_counted(monkeypatch):
    monkeypatch.setattr(limits, "MAX_DISTINCT_VALUES", 50)
    data = Dataset.from_arrays(np.arange(100)[:, None] % [100, 30, 7] + 0.5)
    assert [a["distinct"] for a in arfftools.describe(data)["attributes"]] == [None, 30, 7]
    assert "too many different values" in info_text(arfftools.describe(data, "1"), in_full=True)


def test_too_long_a_list_of_attributes_is_refused(monkeypatch):
    data = Dataset.from_arrays(np.eye(3))
    monkeypatch.setattr(limits, "MAX_ATTRIBUTES", 2)
    with pytest.raises(arfftools.OptionError, match="up to 2, not 3"):
        arfftools.describe(data, "first-last")


def test_hidden_labels_are_in_the_full_view(cli):
    credit = real.example("credit-g")
    assert "label counts are hidden" in cli.ok("info", credit).stdout
    assert "hidden" not in cli.ok("info", SPAM).stdout
    text = " ".join(cli.ok("info", credit, "--attributes", "purpose,5").stdout.split())
    assert "4 purpose (nominal) missing 0 (0%), distinct 10, unique 0 (0%) 234 new car" in text
    assert "0 vacation" in text
    assert text.endswith("921, unique 847 (85%) min 250, max 18424, mean 3271.258, sd 2822.737")


def test_what_has_no_finite_value_is_null(cli, saved):
    data = Dataset.from_arrays([[np.inf, np.nan], [1, np.nan]])
    first, second = cli.json("info", saved(data))["attributes"]
    assert [first[key] for key in ("min", "max", "mean", "sd")] == [1, None, None, None]
    assert (second["min"], second["mean"], second["role"]) == (None, None, "class")


@pytest.mark.parametrize(
    ("path", "line"), [(SPAM, "numeric 0 1 15841 283.289 606.348"), (WALKS, "sky nominal")]
)
def test_the_listing_fits(cli, path, line):
    text = cli.ok("info", path).stdout
    assert line in " ".join(text.split())
    assert max(map(len, text.splitlines())) <= 80
