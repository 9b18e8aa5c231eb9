"""Shortcuts that must change no answer."""

import numpy as np
import pytest
from support.classifiers import built
from support.datasets import awkward

import arfftools
from arfftools.data.search.nearest import Search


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
            alone = built(recipe.format(k)).fit(train).outputs(test)
            np.testing.assert_array_equal(outputs, alone)


def test_several_ks_are_scored_by_one_search(monkeypatch):
    asked, nearest = [], Search.nearest

    def counted(search, queries, k, *rest):
        asked.append(k)
        return nearest(search, queries, k, *rest)

    monkeypatch.setattr(Search, "nearest", counted)
    assert len(arfftools.evaluate(awkward(2), "ibk:1,ibk:3,ibk:5").results) == 3
    assert asked == [5]
