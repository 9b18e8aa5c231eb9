import tracemalloc

import pytest
from support.datasets import assert_same, blobs
from support.filters import mixed
from support.places import WALKS

import arfftools
from arfftools import DataError, Shuffle
from arfftools.filters.lots import bytes_held
from arfftools.filters.rows import shuffle, spill
from arfftools.formats.arff.reader import open_arff


@pytest.mark.parametrize("kind", ["dense", "sparse", "relational"])
def test_the_way_through_a_file_gives_the_same_order(monkeypatch, saved, kind):
    path = saved(mixed().to_sparse() if kind == "sparse" else mixed())
    path = WALKS if kind == "relational" else path
    expected = Shuffle(5).fit_transform(arfftools.read(path))
    monkeypatch.setattr(spill, "LOT_BYTES", bytes_held(expected) // 5)
    monkeypatch.setattr(shuffle, "_ROWS_AT_ONCE", 7)
    stream = Shuffle(5).fit_transform(open_arff(path, block_bytes=100))
    assert len(list(stream)) > 3
    assert_same(stream.collect(), expected)


def test_a_large_file_is_not_held(monkeypatch, saved):
    data = blobs(20_000, 40)
    path = saved(data)
    monkeypatch.setattr(spill, "LOT_BYTES", 2**18)
    tracemalloc.start()
    try:
        stream = Shuffle().fit_transform(open_arff(path, block_bytes=2**13))
        assert sum(map(len, stream)) == len(data)
        assert tracemalloc.get_traced_memory()[1] < data.values.nbytes * 0.75
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("rows", [29, 31])
def test_a_file_that_changes_between_readings_is_refused(monkeypatch, saved, rows):
    monkeypatch.setattr(spill, "LOT_BYTES", 200)
    stream = Shuffle().fit_transform(open_arff(saved(blobs(30, 2)), block_bytes=100))
    saved(blobs(rows, 2))
    with pytest.raises(DataError, match="changed while"):
        stream.collect()
