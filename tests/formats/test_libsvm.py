"""Reading and writing libsvm."""

import re

import pytest
from sklearn.datasets import load_svmlight_file
from support.places import WALKS

import arfftools
from arfftools import DataError, Dataset, DataWarning
from arfftools.data.matching.alignment import align
from arfftools.formats.io import read_new_rows
from arfftools.support.weka_mode import weka_mode


def test_libsvm_is_read_sparse_from_either_first_index(saved):
    data = arfftools.read(saved("# pots\r\n+1 1:0.5 3:2 # big\r\n\r\n-1\r\n", "t.svm"))
    assert data.is_sparse
    assert data.schema.names == ("x1", "x2", "x3", "class")
    assert data.to_rows() == [[0.5, 0, 2, 1], [0, 0, 0, -1]]
    assert arfftools.read(saved("1 0:4 1:5\n", "t.svm")).to_rows() == [[4, 5, 1]]


@pytest.mark.parametrize(
    "row",
    [
        *(
            "1 2:1 1:1 2:3",
            "1 1:12E4567",
            "1 1:1234567890123456789",
            "1 2:1 2:1",
            "yes 1:1",
            "1 1",
            "1 1:x",
            "1 1:",
            "1 -1:1",
            "1 1:1:1",
        ),
        *("1 1:?", "1 1:1e", "1 1: 2", "1:1 2:1", "1 100000001:1", "1 4294967297:1", "1 1:1 qid:2"),
    ],
)
def test_a_bad_libsvm_row_has_its_line(saved, row):
    with pytest.raises(DataError, match=re.escape(f"t.svm: line 6: '{row}'")):
        arfftools.read(saved("1 1:1\n" * 5 + f"{row}\n1 1:1\n", "t.svm"))


def test_libsvm_numbers_are_read_as_scikit_learn_reads_them(saved):
    words = ["+1", "-.5", "1E3", "1.", "0.30000000000000004", "1e-320", "inf", "1" * 30 + ".5", "0"]
    path = saved("".join(f" {w}\t+{n}:{w}  12:{n}#\n" for n, w in enumerate(words)), "t.svm")
    found, (values, classes) = arfftools.read(path).to_arrays(), load_svmlight_file(str(path))
    assert found[0].toarray().tolist() == values.toarray().tolist()
    assert found[1].tolist() == classes.tolist()


def test_libsvm_comes_in_blocks_though_the_last_row_is_the_widest(saved, cli):
    text = f"1 2:1 # {'-' * 1000}\n" * 2500 + "0 0:3 5:4"
    blocks = list(arfftools.read_stream(saved(text, "t.svm")))
    assert len(blocks) > 2
    assert blocks[0].take([0]).to_rows() == [[0, 0, 1, 0, 0, 0, 1]]
    piped = cli.ok("convert", "--from", "libsvm", "--to", "csv", stdin=text)
    assert piped.stdout.endswith("0,0,1,0,0,0,1\n3,0,0,0,0,4,0\n")


def test_libsvm_is_written_exactly_and_read_back_under_its_header(saved):
    data = Dataset.from_arrays([[0.1 + 0.2, 0, 0], [0, 0, 0]], ["yes", "no"], names=list("abc"))
    path = saved(data, "t.libsvm")
    assert path.read_text() == "1 1:0.30000000000000004\n0\n"
    assert load_svmlight_file(str(path))[1].tolist() == [1, 0]
    back = align(read_new_rows(path, data.schema).collect(), data.schema)
    assert back.to_rows() == data.to_rows()
    assert saved(Dataset.from_arrays([[1], [2]], [-1, 1]), "t.svm").read_text() == "-1 1:1\n1 1:2\n"


def test_what_libsvm_cannot_hold_is_refused(saved):
    with pytest.raises(DataError, match="impute"):
        saved(Dataset.from_arrays([[None]], ["a"]), "t.svm")
    with pytest.raises(DataError, match="holds only numbers"):
        saved(arfftools.read(WALKS), "t.svm")


def test_the_order_of_pairs_changes_nothing(saved):
    data = arfftools.read(saved("1 3:1 1:2\n0\n0 2:5 0:7 1:4\n", "t.svm"))
    assert data.to_rows() == [[0, 2, 0, 1, 1], [0, 0, 0, 0, 0], [7, 4, 5, 0, 0]]


def test_a_qid_is_an_id_and_is_written_back(saved):
    text = "1 qid:3 1:5\n2 2:1\n0 qid:4 1:1 2:2\n"
    data = arfftools.read(saved(text, "t.svm"))
    assert data.to_rows() == [[5, 0, 3, 1], [0, 1, None, 2], [1, 2, 4, 0]]
    assert data.schema.role(2) == "id"
    assert saved(arfftools.read(saved(data)), "back.svm").read_text() == text
    with weka_mode(), pytest.warns(DataWarning, match="qid"):
        assert arfftools.read(saved(text, "t.svm")).schema.names == ("x1", "x2", "class")


def test_rows_may_have_several_labels_or_none(saved):
    data = arfftools.read(saved("1 1:1\n1,4 1:2\n 1:3\n", "t.svm"))
    assert data.schema.predicted_labels == ["y1", "y4"]
    assert data.to_rows() == [[1, "1", "0"], [2, "1", "1"], [3, "0", "0"]]


def test_an_index_may_be_as_large_as_kdd2012s(saved):
    assert arfftools.read_stream(saved("1 54686452:1\n", "t.svm")).schema.names[-2] == "x54686452"


def test_class_codes_do_not_depend_on_the_order_of_the_rows(saved):
    for rows in ("1,cat\n2,dog\n", "2,dog\n1,cat\n"):
        data = arfftools.read(saved(f"x,class\n{rows}", "t.csv"))
        path = saved(data, "t.svm")
        assert sorted(path.read_text().splitlines()) == ["0 1:1", "1 1:2"]
        assert read_new_rows(path, data.schema).collect().to_rows() == data.to_rows()


def new_rows(saved, training, new):
    trained = arfftools.read(saved(training, "train.svm")).schema
    return align(read_new_rows(saved(new, "new.svm"), trained).collect(), trained).to_rows()


@pytest.mark.parametrize(
    ("training", "new", "expected"),
    [
        ("1 1:1 3:1", "1 0:7 1:8 2:9", [[7, 8, 9, 1]]),
        ("1 1:1 3:1", "1 0:7\n0 3:9\n0", [[0, 0, 0, 1], [0, 0, 9, 0], [0, 0, 0, 0]]),
        ("1 0:1 2:1", "1 1:8", [[0, 8, 0, 1]]),
    ],
)
def test_a_second_files_columns_are_found_from_either_first_index(saved, training, new, expected):
    assert new_rows(saved, training, new) == expected


def test_a_second_file_that_may_be_one_column_off_is_refused(saved):
    from_0 = "1 0:7\n0 1:8\n"
    with pytest.raises(DataError, match="add 0:0 to a row of the training file; if not, renumber"):
        new_rows(saved, "1 1:1 2:1", from_0)
    assert new_rows(saved, "1 0:0 1:1 2:1", from_0) == [[7, 0, 0, 1], [0, 8, 0, 0]]
    renumbered = saved(arfftools.read(saved(from_0, "t.svm")), "from-1.svm").read_text()
    assert new_rows(saved, "1 1:1 2:1", renumbered) == [[7, 0, 1], [0, 8, 0]]
    with pytest.raises(DataError, match="the training file uses index 0 and this file does not"):
        new_rows(saved, "1 0:1 1:1", renumbered)
