import numpy as np
import pytest
from support import weka as real_weka
from support.filters import mixed, run
from support.twins import SOURCES, filtered, source_data

from arfftools import Attribute, Dataset, OptionError, Relabel, Schema


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("relabel --merge-rare 2 --map a=b", "one at a time"),
        ("relabel --map a=b --into c", "needs --merge-rare"),
        ("relabel --merge-rare 2 --attributes class", "besides the class"),
    ],
)
def test_refusals(recipe, cause):
    with pytest.raises(OptionError, match=cause):
        run(recipe, mixed())


@pytest.mark.parametrize("least", [1, 6])
@pytest.mark.parametrize("source", SOURCES)
def test_rare_labels_merge_as_in_weka(weka, saved, source, least):
    data, name = source_data(source), "unsupervised.attribute.MergeInfrequentNominalValues"
    theirs = filtered(weka, name, f"-N {least} -R first-last", saved(data.to_dense()))
    ours = run(f"relabel --merge-rare {least}", data)
    assert ours.to_rows() == real_weka.rows(theirs)
    np.testing.assert_array_equal(ours.to_dense().values, real_weka.values(theirs))


def test_relabel_merges_swaps_and_keeps_sparse_rows_right():
    schema = Schema("r", (Attribute.nominal("c", ["E:a", "B", "E:b", "x*"]),))
    data = Dataset.from_rows(schema, [["E:a"], ["B"], ["E:b"], [None], ["x*"]]).to_sparse()
    result = Relabel({"E:*": "B", "B": "E", "x*": "y"}).fit_transform(data)
    assert result.column("c") == ["B", "E", "B", None, "y"]
    assert result.schema.attributes[0].labels == ("B", "E", "y")
    with pytest.raises(OptionError, match="no label matches 'F"):
        Relabel({"F*": "B"}).fit(data)
