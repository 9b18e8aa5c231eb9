"""Matrices from NumPy, SciPy and MATLAB."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support.places import IONOSPHERE, WALKS

import arfftools
from arfftools import DataError, DataWarning
from arfftools.formats.io import read_new_rows

X = np.array([[0.2, 0], [0, 3], [4, 0]])
SPARSE = scipy.sparse.csr_array(X)


def save_npz(path, **arrays):
    np.savez_compressed(path, **arrays)


def save_mat(path, **arrays):
    scipy.io.savemat(path, arrays, do_compression=True)


@pytest.fixture(params=[("t.npz", save_npz), ("t.mat", save_mat)], ids=["npz", "mat"])
def archive(request, tmp_path):
    name, save = request.param

    def saved(**arrays):
        save(tmp_path / name, **arrays)
        return tmp_path / name

    return saved


@pytest.mark.parametrize(
    ("name", "save", "is_sparse"),
    [
        ("t.npy", lambda path: np.save(path, np.asfortranarray(X, np.float32)), False),
        ("t.npz", lambda path: np.savez(path, X), False),
        ("t.npz", lambda path: scipy.sparse.save_npz(path, SPARSE.tocoo()), True),
        ("t.mtx", lambda path: scipy.io.mmwrite(path, SPARSE), True),
        ("t.mtx", lambda path: scipy.io.mmwrite(path, X), False),
        ("t.mat", lambda path: save_mat(path, counts=SPARSE, k=3), True),
    ],
)
def test_a_lone_matrix_is_all_predictors(tmp_path, name, save, is_sparse):
    save(tmp_path / name)
    data = arfftools.read(tmp_path / name)
    assert (data.to_rows(), data.is_sparse) == (X.tolist(), is_sparse)
    assert (data.schema.names, data.schema.class_index) == (("x1", "x2"), None)
    assert arfftools.read(tmp_path / name, class_attribute="last").schema.class_name == "x2"


@pytest.mark.parametrize(
    ("classes", "expected"),
    [([1, 0, 1], [1, 0, 1]), ([[1], [0], [1]], [1, 0, 1]), (["no", "yes", "no"],) * 2],
)
@pytest.mark.parametrize("name", ["y", "Y"])
def test_y_is_the_class(archive, name, classes, expected):
    data = arfftools.read(archive(X=X, **{name: np.array(classes)}))
    assert data.column(data.schema.class_name) == expected
    assert data.to_arrays()[0].tolist() == X.tolist()


def test_a_matrix_of_classes_is_several_labels(archive):
    data = arfftools.read(archive(X=X, Y=np.eye(3)))
    assert data.to_arrays()[0].tolist() == X.tolist()
    assert data.column("y2") == [0, 1, 0]


def test_an_array_that_may_be_the_class_is_not_dropped_in_silence(archive):
    with pytest.warns(DataWarning, match="left out: 'gnd'"):
        assert arfftools.read(archive(fea=X, gnd=np.ones(3))).to_rows() == X.tolist()


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"train": X, "test": X}, r"several candidate matrices \('train', 'test'\)"),
        ({"X": X.astype(object)}, "'X' holds objects"),
        ({"X": X, "y": np.array(["a", 1, "b"], object)}, "'y' holds objects"),
        ({"X": X, "y": np.ones(2)}, "the class has the shape"),
        ({"X": np.ones((2, 2, 2))}, "3 dimensions"),
        ({"X": X * 1j}, "complex"),
        ({"X": np.full((2, 2), 2**60 + 1)}, "last digits"),
        ({"y": np.ones(3)}, "no matrix"),
    ],
)
def test_what_cannot_be_read_is_named(archive, arrays, cause):
    with pytest.raises(DataError, match=cause):
        arfftools.read(archive(**arrays))


def test_matlabs_newer_format_is_named(saved):
    header = b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM"
    with pytest.raises(DataError, match="save it with -v7"):
        arfftools.read(saved(header + bytes(500), "t.mat"))


def test_the_memory_limit_holds_before_anything_is_unpacked(tmp_path, saved, monkeypatch):
    ones = np.ones((400, 400))
    np.save(tmp_path / "t.npy", ones)
    save_npz(tmp_path / "t.npz", X=ones)
    scipy.sparse.save_npz(tmp_path / "sparse.npz", scipy.sparse.csr_array(ones))
    save_mat(tmp_path / "t.mat", X=scipy.sparse.csc_array(ones))
    saved("%%MatrixMarket matrix array real general\n99999 99999\n1\n", "t.mtx")
    monkeypatch.setenv("ARFFTOOLS_MEMORY_GB", "0.001")
    for loader in ("numpy.lib.format.read_array", "scipy.io.loadmat", "scipy.io.mmread"):
        monkeypatch.delattr(loader)
    for name in ("t.npy", "t.npz", "sparse.npz", "t.mat", "t.mtx"):
        with pytest.raises(DataError, match="ARFFTOOLS_MEMORY_GB"):
            arfftools.read_stream(tmp_path / name)


@pytest.mark.parametrize("name", ["t.npy", "t.npz", "t.mtx", "t.mat"])
@pytest.mark.parametrize("contents", ["", "a,b\n1,2\n" * 30])
def test_another_file_under_such_a_name_gets_our_error(saved, name, contents):
    with pytest.raises(DataError, match="damaged, or not"):
        arfftools.read(saved(contents, name))


def test_damage_on_which_scipy_crashes_is_refused(tmp_path, saved):
    scipy.io.savemat(tmp_path / "t.mat", {"X": X})
    contents = bytearray((tmp_path / "t.mat").read_bytes())
    assert arfftools.read(tmp_path / "t.mat").to_rows() == X.tolist()
    contents[-X.nbytes - 8] = 127  # the type of the numbers
    with pytest.raises(DataError, match="no known type"):
        arfftools.read(saved(bytes(contents), "t.mat"))
    with pytest.raises(DataError, match="NUL"):
        arfftools.read(saved("%%MatrixMarket matrix array real general\n1 1\n1\0\n", "t.mtx"))


def test_a_sparse_index_out_of_range_is_refused(tmp_path):
    parts = {"data": [1.0], "indices": [10**6], "indptr": [0, 1, 1]}
    save_npz(tmp_path / "t.npz", format=b"csc", shape=(2, 2), **parts)
    with pytest.raises(DataError, match="damaged"):
        arfftools.read(tmp_path / "t.npz")


def test_npz_is_written_as_numpy_and_scipy_read_it(saved):
    data = arfftools.read(IONOSPHERE)
    values = data.to_arrays()[0]
    with np.load(saved(data, "t.npz")) as arrays:
        assert arrays["X"].tolist() == values.tolist()
        assert arrays["y"].tolist() == data.column(data.schema.class_name)
    path = saved(data.to_sparse(), "t.npz")
    assert scipy.sparse.load_npz(path).toarray().tolist() == values.tolist()
    back = arfftools.read(path)
    assert (back.to_rows(), back.schema.names[:-1]) == (data.to_rows(), data.schema.names[:-1])
    with pytest.raises(DataError, match=r"holds only numbers.*vectorize"):
        saved(arfftools.read(WALKS), "t.npz")


def test_new_rows_stand_for_the_trained_predictors_in_order(saved, archive):
    header = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {1,0}\n@data\n"
    trained = arfftools.read(saved(header)).schema
    new = read_new_rows(archive(X=X, y=np.array([0.0, 1, 1])), trained).collect()
    assert (new.schema.names, new.column("c")) == (("a", "b", "c"), ["0", "1", "1"])
    with pytest.raises(DataError, match="3 columns without names"):
        read_new_rows(archive(X=np.eye(3)), trained)


def test_a_matrix_under_another_name_is_not_taken_for_a_table(tmp_path):
    scipy.io.mmwrite(tmp_path / "t.mtx", SPARSE)
    assert arfftools.read((tmp_path / "t.mtx").rename(tmp_path / "t.txt")).to_rows() == X.tolist()
    np.save(tmp_path / "t.npy", X)
    with pytest.raises(DataError, match="--from npy"):
        arfftools.read((tmp_path / "t.npy").rename(tmp_path / "t"))
