import numpy as np
import pytest
from support import weka as real
from support.datasets import awkward, plain_rows
from support.filters import mixed

import arfftools
from arfftools import Attribute, DataError, Dataset, DataWarning, Nominal, Remove, Schema


def towns(*names):
    schema = Schema("r", (Attribute("town", "string"), Attribute("class", "string")))
    return Dataset.from_rows(schema, [[name, "yes"] for name in names])


def names_of(theirs):
    return tuple(theirs.attribute(column).name() for column in range(theirs.numAttributes()))


@pytest.mark.parametrize("is_sparse", [False, True])
def test_strings_become_labels_as_in_weka(weka, saved, is_sparse):
    data = towns("York", None, "Bath", "", "York", "a 'b'", "?")
    theirs = weka.filter("attribute.StringToNominal", "-R first-last", weka.load(saved(data)))
    ours = Nominal("first-last").fit_transform(data.to_sparse() if is_sparse else data)
    np.testing.assert_array_equal(ours.to_dense().values, real.values(theirs))
    assert plain_rows(arfftools.read(saved(ours))) == real.rows(theirs)


def test_unseen_text_is_missing_but_no_class(tmp_path):
    Nominal("first-last").fit(towns("York", "Bath")).save(tmp_path / "saved.filter")
    step = arfftools.load_filter(tmp_path / "saved.filter")
    with pytest.warns(DataWarning, match="2 values taken as missing.*'Ely' in 'town'"):
        result = step.transform(towns("Bath", "Ely", None, "Ely"))
    assert result.column("town") == ["Bath", None, None, None]
    with pytest.raises(DataError, match="the class 'class' has the value 'no'"):
        step.transform(Dataset.from_rows(towns().schema, [["York", "no"]]))


def test_nominal_leaves_ids_alone():
    step = Nominal("first-last").fit(towns("York").with_ids("town"))
    assert step.transform(towns("Ely")).column("town") == ["Ely"]


@pytest.mark.parametrize("seed", range(25))
def test_useless_is_wekas(weka, saved, seed):
    data = awkward(seed)
    theirs = weka.filter("attribute.RemoveUseless", "", weka.load(saved(data)))
    ours = Remove(useless=True).fit_transform(data.to_sparse() if seed % 2 else data)
    assert ours.schema.names == names_of(theirs)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_useless_at_the_edge_of_99_percent(weka, saved, is_sparse):
    labels = [f"v{number}" for number in range(200)]
    schema = Schema("r", [Attribute.nominal(n, labels) for n in ("200", "199", "198", "gaps", "c")])
    columns = [np.arange(200.0) % count for count in (200, 199, 198, 200, 200)]
    columns[3][50:] = np.nan
    data = Dataset(schema, np.column_stack(columns), np.ones(200))
    theirs = weka.filter("attribute.RemoveUseless", "", weka.load(saved(data)))
    ours = Remove(useless=True).fit_transform(data.to_sparse() if is_sparse else data)
    assert ours.schema.names == names_of(theirs) == ("198", "c")


def test_keep_is_wekas_inverted_remove(weka):
    path = real.example("labor")
    theirs = weka.filter("attribute.Remove", "-V -R 2,5-7,last", weka.load(path))
    ours = Remove(keep="2,5-7").fit_transform(arfftools.read(path))
    assert (ours.schema.names, plain_rows(ours)) == (names_of(theirs), real.rows(theirs))


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ("--keep y,x", "x class y zero"),
        ("--keep y --attributes zero", "class y"),
        ("--keep x,count --with-missing --useless", "class zero"),
    ],
)
def test_the_class_and_ids_go_only_by_name(options, left):
    result = arfftools.Pipeline.parse(f"remove {options}").fit_transform(mixed().with_ids("zero"))
    assert result.schema.names == tuple(left.split())
