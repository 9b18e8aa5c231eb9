import pytest
from support.datasets import assert_same

import arfftools
from arfftools import DataError, Flatten

HEADER = """@relation motions
@attribute s relational
@attribute t1 numeric
@attribute t2 numeric
@attribute t3 numeric
@end s
@attribute kind {up,down}
@data
"""
EQUAL = HEADER + "'1,2,3\\n4,?,6',up\n?,down\n"
PADDED = HEADER + "'1,2,3\\n4,5,6',up\n'7,8,?\\n9,0,?',down\n"
RAGGED = HEADER + "'1,2,3\\n4,5,6',up\n'7,8,9',down\n"


def test_channels_follow_one_another(saved, tmp_path):
    data = arfftools.read(saved(EQUAL))
    fitted = Flatten()
    result = fitted.fit_transform(data)
    assert result.schema.names == ("s_1_1", "s_1_2", "s_1_3", "s_2_1", "s_2_2", "s_2_3", "kind")
    assert result.to_rows() == [[1, 2, 3, 4, None, 6, "up"], [*[None] * 6, "down"]]
    fitted.save(tmp_path / "f")
    assert_same(arfftools.load_filter(tmp_path / "f").transform(data), result)


def test_a_pipe_keeps_its_first_rows(cli):
    assert (
        cli.ok("flatten", "--to", "csv", stdin=EQUAL).stdout.splitlines()[1].startswith("1,2,3,4")
    )


@pytest.mark.parametrize(
    ("text", "length", "rows"),
    [
        (PADDED, 2, [[1, 2, 4, 5], [7, 8, 9, 0]]),
        (PADDED, 4, [[1, 2, 3, None, 4, 5, 6, None], [7, 8, None, None, 9, 0, None, None]]),
        (RAGGED, 1, [[1, 2, 3], [7, 8, 9]]),
        (RAGGED, 2, [[1, 4, 2, 5, 3, 6], [7, None, 8, None, 9, None]]),
    ],
)
def test_unequal_lengths_are_refused_unless_cut_or_padded(saved, text, length, rows):
    data = arfftools.read(saved(text))
    with pytest.raises(DataError, match="unequal lengths; --length"):
        Flatten().fit_transform(data)
    assert [row[:-1] for row in Flatten(length).fit_transform(data).to_rows()] == rows


def test_new_series_need_the_same_channels(saved):
    fitted = Flatten(3).fit(arfftools.read(saved(EQUAL)))
    with pytest.raises(DataError, match="has 1 channel, and those of the training data have 2"):
        fitted.transform(arfftools.read(saved(RAGGED)))


def test_a_projection_of_series_names_flatten(saved):
    data = arfftools.read(saved(EQUAL))
    with pytest.raises(DataError, match="`arfftools flatten`"):
        arfftools.RandomProjection(2).fit(data)
    assert arfftools.Pipeline("flatten | rp --dim 2").fit_transform(data).values.shape == (2, 3)
