import numpy as np
import pytest
from support import weka as real
from support.datasets import awkward
from support.places import SPAM, WALKS

import arfftools
from arfftools import Dataset


@pytest.mark.parametrize("source", ["labor", "supermarket", *range(12)])
def test_statistics_are_those_of_wekas_preprocess_tab(weka, saved, source):
    data = awkward(source) if isinstance(source, int) else arfftools.read(real.example(source))
    data = data.take(slice(300))
    theirs, dense = weka.load(saved(data)), arfftools.describe(data)["attributes"]
    for described in (dense, arfftools.describe(data.to_sparse())["attributes"]):
        for index, ours in enumerate(described):
            stats = theirs.attributeStats(index)
            if ours["type"] == "nominal":
                assert list(ours["counts"].values()) == list(stats.nominalCounts)
                continue
            numbers = stats.numericStats
            expected = np.array([numbers.min, numbers.max, numbers.mean, numbers.stdDev])
            found = np.array([ours[key] for key in ("min", "max", "mean", "sd")], dtype=float)
            np.testing.assert_allclose(
                found, np.where(np.isinf(expected), np.nan, expected), atol=1e-9
            )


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
