"""The hashed projection, against its definition and across files of different widths."""

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from support.filters import mixed

import arfftools
from arfftools import DataError, Dataset, RandomProjection, estimators
from arfftools.data.statistics.features import Features
from arfftools.filters.projections import rp


def mixed_bits(bits):
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def reference(width, dim, seed=42):
    """Saved filters hold only the seed, so this definition can never change."""
    axes, blocks = np.zeros((width, dim)), min(8, dim)
    for column, block in np.ndindex(width, blocks):
        draw = (8 * column + block + 1) * 0x9E3779B97F4A7C15
        bits = mixed_bits((mixed_bits(seed % 2**64) + draw) % 2**64)
        start, end = block * dim // blocks, (block + 1) * dim // blocks
        axes[column, start + ((bits >> 32) * (end - start) >> 32)] = 1 - 2 * (bits & 1)
    return axes / blocks**0.5


@pytest.mark.parametrize(("dim", "seed"), [(1, 42), (5, -3), (8, 0), (21, 42)])
def test_the_matrix_is_as_defined(dim, seed):
    identity = Dataset.from_arrays(np.eye(30))
    for data in (identity, identity.to_sparse()):
        found = RandomProjection(dim, "hashed", seed).fit_transform(data).values
        assert_allclose(found, reference(30, dim, seed))
    unscaled = estimators.RandomProjection(dim, "hashed", seed, sqrt_dim=False)
    assert_allclose(unscaled.fit_transform(np.eye(30)), found * dim**0.5)


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("shift", [0, 1e9])
def test_nominals_gaps_and_scaling_are_as_for_the_other_matrices(standardize, shift):
    data = mixed()
    data = Dataset(
        data.schema, data.values + shift * (np.arange(8) == 1), data.weights, data.objects
    )
    other = RandomProjection(3, standardize=standardize).fit(data)
    features = (Features(data.schema).filled(data, other.centre_) - other.centre_) / other.scale_
    for rows in (data, data.to_sparse()):
        found = RandomProjection(12, "hashed", standardize=standardize).fit_transform(rows)
        expected = features @ reference(features.shape[1], 12)
        assert_allclose(found.values[:, 2:-1], expected, rtol=1e-9, atol=1e-6)


def test_distances_are_kept():
    rows = scipy.sparse.random_array((60, 2_000_000), density=5e-5, rng=1, format="csr")
    (found,) = arfftools.jl_distortion(Dataset.from_arrays(rows), [500], matrix="hashed")
    assert found.median < 1.2 * 0.6745 * (2 / 500) ** 0.5  # a Gaussian matrix's, and a fifth


ROWS = "1 1:2 3:1\n0 2:5 7:1\n1 1:1 2:1\n"


@pytest.mark.parametrize("trained", [9, 2_000_000])
@pytest.mark.parametrize("width", [7, 10_500, 3_000_000])
def test_files_of_any_width_project_alike(trained, width, saved, tmp_path):
    train = arfftools.read(saved(f"{ROWS}0 {trained}:4\n", "train.svm"))
    new = arfftools.read(saved(f"{ROWS}0 {width}:4\n", "new.svm"))
    RandomProjection(9, "hashed").fit(train).save(tmp_path / "f")
    applied = arfftools.load_filter(tmp_path / "f").transform(new)
    direct = RandomProjection(9, "hashed").fit_transform(new)
    assert applied.to_rows() == direct.to_rows()
    assert applied.schema.fingerprint == direct.schema.fingerprint
    assert_allclose(direct.values[0, :-1], [2, 0, 1] @ reference(3, 9))
    assert_allclose(np.linalg.norm(direct.values[3, :-1]), 4)


@pytest.mark.parametrize("last", ["2:1", "2500000:1"])
def test_a_standardised_filter_takes_other_widths(last, saved):
    fitted = RandomProjection(9, "hashed", standardize=True)
    train = fitted.fit_transform(arfftools.read(saved(f"{ROWS}0 1500000:4\n", "train.svm")))
    new = fitted.transform(arfftools.read(saved(f"1 1:2 3:1\n0 {last}\n", "new.svm")))
    assert_allclose(new.values[0], train.values[0])
    assert_allclose(train.values[:, :-1].mean(axis=0), 0, atol=1e-12)
    assert [row["attribute"] for row in fitted.describe()] == ["x1", "x2", "x3", "x7", "x1500000"]


def test_a_dense_table_that_lacks_a_column_is_still_refused():
    fitted = RandomProjection(2, "hashed").fit(Dataset.from_arrays(np.eye(4)))
    with pytest.raises(DataError, match="'x4' of the training data is absent"):
        fitted.transform(Dataset.from_arrays(np.eye(3)))


def test_a_model_takes_a_wider_file(cli, saved):
    """Column 5 is in no training row, and only it tells the new rows apart."""
    saved("".join(f"{n % 2} 1:{n % 2 * 9} 2:{n % 7}\n" for n in range(20)), "train.svm")
    saved("0 1:4 2:1 5:30\n0 1:4 2:1 5:-30\n", "new.svm")
    recipe = "rp --dim 1 --matrix hashed | knn:1"
    cli.ok("train", "train.svm", "--recipe", recipe, "-o", "m")
    done = cli.ok("predict", "new.svm", "--model", "m")
    assert "made no use" not in done.stderr
    assert sorted(line.split(",")[2] for line in done.stdout.splitlines()[1:]) == ["0", "1"]


def test_a_large_matrix_gets_advice(monkeypatch, caplog):
    data = Dataset.from_arrays(np.eye(40))
    monkeypatch.setattr(rp, "_LARGE_MATRIX_BYTES", 8 * 40 * 2)
    with caplog.at_level("INFO", "arfftools"):
        RandomProjection(2).fit(data)
        assert "hashed" not in caplog.text
        RandomProjection(3).fit(data)
    assert "--matrix hashed" in caplog.text
    monkeypatch.setenv("ARFFTOOLS_MEMORY_GB", "1e-7")
    with pytest.raises(DataError, match="or use --matrix hashed"):
        RandomProjection(3).fit(data)
