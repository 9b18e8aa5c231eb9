import numpy as np
import pytest
from support import weka as real
from support.datasets import plain_rows

import arfftools
from arfftools import (
    Attribute,
    DataError,
    Dataset,
    DataWarning,
    Nominal,
    Schema,
)


def test_nominal_keeps_close_values_apart_and_sparse_zeros_right():
    data = Dataset.from_arrays([[0], [-2.5], [1e-7], [2e-7], [10], [-0.0]]).to_sparse()
    result = arfftools.Nominal("1").fit_transform(data)
    assert result.column("x1") == ["0", "-2.5", "0.0000001", "0.0000002", "10", "0"]


def towns(*names):
    schema = Schema("r", (Attribute("town", "string"), Attribute("class", "string")))
    return Dataset.from_rows(schema, [[name, "yes"] for name in names])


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


def test_choosing_only_an_id_is_refused(cli, saved):
    cli.ok("convert", saved("who,x,y\n1,5,a\n2,6,b\n", "p.csv"), "--id", "who", "-o", "marked.arff")
    command = ("nominal", "marked.arff", "--attributes", "who")
    assert "--id none" in cli.fails(*command, status=2)
    assert "@attribute who {1,2}" in cli.ok(*command, "--id", "none").stdout
