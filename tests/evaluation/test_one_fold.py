import numpy as np
import pytest
from support.places import IONOSPHERE
from support.twins import SOURCES, assert_as_weka, filtered, source_data

import arfftools
from arfftools import Dataset, OptionError


@pytest.mark.parametrize("seed", [0, 7])
@pytest.mark.parametrize("source", [*SOURCES, "cpu"])
def test_a_fold_and_the_rest_are_wekas(weka, saved, source, seed):
    data = source_data(source)
    path = saved(data)
    for name, stratify in [
        ("supervised.instance.StratifiedRemoveFolds", True),
        ("unsupervised.instance.RemoveFolds", False),
    ]:
        tables = arfftools.split(
            data, seed=seed, folds=3, fold=2, stratify=stratify, shuffle=seed > 0
        )
        for ours, invert in zip(tables, ["-V", ""], strict=True):
            assert_as_weka(ours, filtered(weka, name, f"-N 3 -F 2 -S {seed} {invert}", path))


def numbered():
    rows = np.arange(24)
    return Dataset.from_arrays(np.column_stack([rows, rows // 3]), rows % 2, names=["n", "set"])


@pytest.mark.parametrize("options", [{}, {"group": "set"}, {"time": "n"}])
def test_the_folds_are_those_that_evaluate_tests(options):
    data = numbered()
    pairs = [arfftools.split(data, folds=3, fold=fold, **options) for fold in (1, 2, 3)]
    tested = [n for _, test in pairs for n in test.column("n")]
    assert tested == arfftools.evaluate(data, "zeror", folds=3, **options).rows.tolist()
    for train, test in pairs:
        assert not set(train.column("n")) & set(test.column("n"))
        assert "group" not in options or not set(train.column("set")) & set(test.column("set"))
        assert "time" not in options or max(train.column("n")) < min(test.column("n"))


def test_without_a_class_or_a_shuffle():
    data = numbered().with_class(None)
    assert arfftools.split(data, folds=12, fold=2, shuffle=False)[1].column("n") == [2, 3]
    assert arfftools.split(data, "90%", shuffle=False)[1].column("n") == [22, 23]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fold": 2}, "need --folds"),
        ({"folds": 3, "fold": 4}, "no fold 4"),
        ({"folds": 3, "share": 50}, "not both"),
        ({"time": "n", "shuffle": False}, "do not go with"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(OptionError, match=cause):
        arfftools.split(numbered(), **options)


def test_one_side_to_stdout(cli, saved):
    done = cli.ok("split", IONOSPHERE, "--folds", 10, "--fold", 3, "--test-out", "-")
    _, expected = arfftools.split(arfftools.read(IONOSPHERE), folds=10, fold=3)
    assert arfftools.read(saved(done.stdout)).to_rows() == expected.to_rows()
    assert "say where to write" in cli.fails("split", IONOSPHERE, status=2)
