"""The column of strings."""

import pickle

import numpy as np
import pyarrow
import pytest

from arfftools import Attribute, Dataset, Schema
from arfftools.data.core.strings import Strings

CELLS = ["walk", None, "", "naïve 😀", "walk", "a text of over sixteen bytes", "\0", ""]


@pytest.mark.parametrize("cells", [CELLS, [], [None], [""], ["half \ud83d"]])
def test_cells_come_back_as_they_went_in(cells):
    column = Strings.of(cells)
    assert column.tolist() == list(column) == [column[row] for row in range(len(cells))] == cells
    assert np.asarray(column).tolist() == pickle.loads(pickle.dumps(column)).tolist() == cells


@pytest.mark.parametrize("rows", [slice(2, 6), slice(None, None, -2), [5, 0, 0, 1], [], [3]])
def test_taken_rows_pack_join_and_go_through_arrow(rows):
    expected = np.array(CELLS, object)[rows].tolist()
    taken = Strings.of(CELLS)[rows]
    assert taken.packed().tolist() == taken.to_arrow().to_pylist() == expected
    assert Strings.from_arrow(taken.to_arrow()).tolist() == expected
    joined = Strings.concatenate([taken, Strings.of(CELLS), taken])
    assert joined.tolist() == expected + CELLS + expected


def test_arrow_shares_the_text_both_ways():
    array = pyarrow.array(CELLS)[1:]
    column = Strings.from_arrow(array)
    assert column.tolist() == CELLS[1:]
    assert column.to_arrow().buffers()[2].address == array.buffers()[2].address + len("walk")
    assert Strings.from_arrow(pyarrow.chunked_array([CELLS, CELLS])).tolist() == 2 * CELLS


def test_a_text_in_many_rows_is_held_once():
    repeated = Strings.of(["x" * 10_000])[np.zeros(1000, int)]
    assert Strings.concatenate([repeated, repeated]).nbytes < 100_000


def test_hashes_differ_where_the_cells_do():
    cells = [None, *("\0" * length for length in range(20)), *map("{:09}".format, range(2000))]
    assert len(set(Strings.of(2 * cells).hashes().tolist())) == len(cells)


def test_every_byte_of_a_cell_counts_in_its_hash():
    changed = ["a" * before + "b" + "a" * after for before in range(18) for after in range(18)]
    hashes = Strings.of(changed).hashes()
    assert len(set(hashes.tolist())) == len(changed)
    assert Strings.of(changed[::-1]).hashes().tolist() == hashes[::-1].tolist()


def test_codes_number_values_as_they_first_appear():
    schema = Schema("r", (Attribute("text", "string"), Attribute("number")))
    data = Dataset.from_rows(schema, zip(CELLS, [5, 0.0, None, -0.0, 2, 5, None, 1], strict=True))
    assert data.codes("text").tolist() == [0, -1, 1, 2, 0, 3, 4, 1]
    assert data.codes("number").tolist() == [0, 1, -1, 1, 2, 0, -1, 3]
    assert data.take([]).codes("number").tolist() == []
    assert (data.objects["text"] == "walk").tolist() == [cell == "walk" for cell in CELLS]


def test_cells_of_every_length_are_told_apart_by_any_byte():
    same = [b"a" * length for length in range(26)]
    changed = [
        cell[:at] + byte + cell[at + 1 :]
        for cell in same
        for at in range(len(cell))
        for byte in (b"\0", b"b")
    ]
    cells = [*same, *changed]
    codes, first_rows, counts = Strings.from_bytes([*cells, *cells[::-1]]).counted_codes()
    assert codes.tolist() == [*range(len(cells)), *reversed(range(len(cells)))]
    assert first_rows.tolist() == list(range(len(cells)))
    assert set(counts.tolist()) == {2}
