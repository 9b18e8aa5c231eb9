import tracemalloc

import pytest
from support.datasets import assert_same, blobs
from support.filters import mixed
from support.places import WALKS

import arfftools
from arfftools import DataError, Shuffle
from arfftools.data.core.dataset import size_in_bytes
from arfftools.data.provenance.facts import Leak
from arfftools.filters.rows import shuffle, spill
from arfftools.formats.arff.reader import open_arff


@pytest.mark.parametrize("kind", ["dense", "sparse", "relational"])
def test_the_way_through_a_file_gives_the_same_order(monkeypatch, saved, kind):
    path = saved(mixed().to_sparse() if kind == "sparse" else mixed())
    path = WALKS if kind == "relational" else path
    expected = Shuffle(5).fit_transform(arfftools.read(path))
    monkeypatch.setattr(spill, "BATCH_BYTES", size_in_bytes(expected) // 10)
    monkeypatch.setattr(shuffle, "_ROWS_AT_ONCE", 7)
    stream = Shuffle(5).fit_transform(open_arff(path, block_bytes=100))
    assert len(list(stream)) > 3
    assert_same(stream.collect(), expected)


def test_a_large_file_is_not_held(monkeypatch, saved):
    data = blobs(20_000, 40)
    path = saved(data)
    monkeypatch.setattr(spill, "BATCH_BYTES", 2**18)
    tracemalloc.start()
    try:
        stream = Shuffle().fit_transform(open_arff(path, block_bytes=2**13))
        assert sum(map(len, stream)) == len(data)
        assert tracemalloc.get_traced_memory()[1] < data.values.nbytes * 0.75
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("rows", [29, 31])
def test_a_file_that_changes_between_readings_is_refused(monkeypatch, saved, rows):
    monkeypatch.setattr(spill, "BATCH_BYTES", 200)
    stream = Shuffle().fit_transform(open_arff(saved(blobs(30, 2)), block_bytes=100))
    saved(blobs(rows, 2))
    with pytest.raises(DataError, match="changed while"):
        stream.collect()


def run(recipe, data):
    return arfftools.Pipeline(recipe).fit_transform(data) if recipe else data


@pytest.mark.parametrize(
    ("before_fit", "before_apply"),
    [("", "shuffle"), ("shuffle", "")],
)
def test_shuffled_training_rows_are_still_known(tmp_path, saved, before_fit, before_apply):
    data = blobs(60, 4)
    arfftools.Pipeline("standardize | select").fit(run(before_fit, data)).save(tmp_path / "f")
    step = arfftools.load_filter(tmp_path / "f")
    again = step.transform(arfftools.read(saved(run(before_apply, data))))
    with pytest.raises(arfftools.DataError, match="select, which saw the class"):
        arfftools.evaluate(again, ["nb"])
    other = step.transform(run(before_apply, data.take(slice(1, None))))
    assert {entry.leak for entry in other.schema.provenance.history} <= {Leak.NOTHING}


def test_two_parts_of_shuffled_rows_are_not_the_same_rows():
    shuffled = run("shuffle", blobs(60, 4))
    cut = shuffled.to_rows().index(blobs(60, 4).to_rows()[0])  # the hardest place to cut
    train, test = shuffled.take(slice(cut)), shuffled.take(slice(cut, None))
    result = arfftools.Select().fit(train).transform(test)
    assert {entry.leak for entry in result.schema.provenance.history} == {Leak.NOTHING}


@pytest.mark.parametrize("recipe", ["shuffle", "shuffle | impute"])
def test_a_saved_recipe_keeps_the_order_of_new_rows(cli, saved, recipe):
    data = blobs(30, 2)
    cli.ok("run", saved(data), "--recipe", recipe, "--save", "f")
    cli.ok("apply", saved(data), "--filter", "f", "-o", "out.arff")
    assert_same(arfftools.read(cli.folder / "out.arff"), data)
