import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse
from support.datasets import assert_close, blobs

import arfftools
from arfftools import PCA, Dataset, DataWarning, RandomProjection
from arfftools.formats.arff.reader import open_arff


@pytest.mark.parametrize("step", [PCA(9), arfftools.KernelPCA(9, "linear")], ids=["pca", "kpca"])
def test_a_dim_above_the_rank_gives_the_rank_and_says_so(step):
    with pytest.warns(DataWarning, match="rank 3"):
        assert len(step.fit_transform(blobs(4, 20)).schema.attributes) == 4


@pytest.mark.parametrize(
    "step", [arfftools.Standardize(), PCA(3), RandomProjection(3, standardize=True)], ids=repr
)
def test_statistics_stay_accurate_far_from_zero(saved, step):
    near = Dataset.from_arrays(np.random.default_rng(0).integers(-8, 9, (3000, 3)) / 8 * [1, 2, 4])
    near.values[:, 1] += near.values[:, 0]
    near.values[::50, 2] = np.nan
    far = open_arff(
        saved(replace(near, values=near.values + 1e9)), class_attribute=None, block_bytes=999
    )
    assert_close(step.fit_transform(far).collect(), step.fit_transform(near), 1e-5)


@pytest.mark.parametrize("step", [PCA(2), RandomProjection(2, standardize=True)], ids=repr)
def test_sparse_rows_far_from_zero_project_like_dense_ones(step):
    data = blobs(20, 4, density=0.5)
    data.values[:, 0] = 1.7e15 + np.arange(20)
    assert_close(step.fit(data).transform(data.to_sparse()), step.transform(data))


def test_sparse_data_never_costs_rows_times_columns(saved, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # each reading thread reserves 40 MB, untouched
    rows, columns = 4000, 20_000  # 640 MB if dense
    values = scipy.sparse.random_array(
        (rows, columns), density=0.001, random_state=np.random.default_rng(0), format="csr"
    )
    path = saved(Dataset.from_arrays(values, np.arange(rows) % 3))
    tracemalloc.start()
    try:
        data = arfftools.read(path)
        for step in [
            arfftools.Prune(1),
            arfftools.Relabel({"0": "1"}),
            arfftools.Remove("first"),
            arfftools.Shuffle(),
            arfftools.Nominal("2"),
        ]:
            data = step.fit_transform(data)
            assert data.is_sparse
        RandomProjection(20, standardize=True).fit_transform(data)
        PCA(2).fit_transform(data)
        arfftools.evaluate(data, "ib1,ibk:3,knn:3", split=99)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < rows * columns * 8 / 8
