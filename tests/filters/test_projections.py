import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse
from sklearn import decomposition, preprocessing
from sklearn import decomposition as scikit
from support.datasets import assert_close, awkward, blobs
from support.filters import mixed
from support.places import IONOSPHERE

import arfftools
from arfftools import PCA, Dataset, DataWarning, OptionError, RandomProjection
from arfftools.filters.projections import decomposition as routes
from arfftools.formats.arff.reader import open_arff

MODES = [{}, {"covariance": True}, {"center": False}]


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("shape", [(80, 12), (12, 80)], ids=["tall", "wide"])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_every_solver_gives_the_same(mode, shape, is_sparse):
    random = np.random.default_rng(0)
    data = blobs(*shape, density=0.4)
    data.values[random.random(data.values.shape) < 0.05] = np.nan
    data = replace(data, weights=random.choice([0.5, 1, 3], len(data)))
    expected = PCA(5, solver="covariance", **mode).fit(data)
    for solver in ("auto", "gram", "iterative"):
        step = PCA(5, solver=solver, **mode).fit(data.to_sparse() if is_sparse else data)
        assert_close(step.transform(data), expected.transform(data), 1e-7)
        assert step.retained_percent_ == pytest.approx(expected.retained_percent_)


def test_large_sparse_data_goes_by_iteration_also_for_a_share(monkeypatch):
    data = blobs(400, 300, density=0.05).to_sparse()
    expected = PCA(variance="20%").fit_transform(data)
    monkeypatch.setattr(routes, "_DIRECT_ORDER", 100)
    monkeypatch.setattr(routes, "_FIRST_GUESS", 4)
    monkeypatch.delattr(routes, "_by_gram")
    monkeypatch.delattr(routes, "_by_covariance")
    assert_close(PCA(variance="20%").fit_transform(data), expected, 1e-7)


def test_the_largest_loading_is_positive():
    components = PCA(10).fit(arfftools.read(IONOSPHERE)).components_
    assert (components.max(axis=1) == np.abs(components).max(axis=1)).all()


def test_a_weight_counts_as_repeated_rows():
    data = awkward(4, weighted=False)
    repeats = np.arange(len(data)) % 3 + 1
    weighted = PCA(2).fit(replace(data, weights=repeats.astype(float)))
    repeated = PCA(2).fit(data.take(np.repeat(np.arange(len(data)), repeats)))
    assert_close(weighted.transform(data), repeated.transform(data))


def test_no_center_is_lsi():
    data = blobs(40, 30, density=0.3)
    theirs = decomposition.TruncatedSVD(4, algorithm="arpack").fit_transform(data.to_arrays()[0])
    ours = PCA(4, center=False).fit_transform(data.to_sparse()).to_arrays()[0]
    np.testing.assert_allclose(np.abs(ours), np.abs(theirs), atol=1e-9)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear", "cosine"])
def test_kpca_is_scikit_learns_also_on_new_rows(kernel):
    train, new = blobs(50, 6), blobs(9, 6, seed=1)
    scaler = preprocessing.StandardScaler().fit(train.to_arrays()[0])
    scaled = [scaler.transform(d.to_arrays()[0]) * np.sqrt(49 / 50) for d in (train, new)]
    theirs = decomposition.KernelPCA(3, kernel=kernel).fit(scaled[0]).transform(scaled[1])
    ours = arfftools.KernelPCA(3, kernel).fit(train).transform(new).to_arrays()[0]
    np.testing.assert_allclose(ours, theirs, atol=1e-8)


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


def test_rp_standardize_is_standardize_then_rp(spam):
    expected = RandomProjection(5).fit_transform(arfftools.Standardize().fit_transform(spam))
    assert_close(RandomProjection(5, standardize=True).fit_transform(spam), expected)


@pytest.mark.filterwarnings("error")
def test_rp_warns_only_when_one_column_dominates(spam):
    RandomProjection(5).fit_transform(arfftools.read(IONOSPHERE))
    with pytest.warns(DataWarning, match="'capital_run_length_total' holds 90% .*--standardize"):
        RandomProjection(5).fit_transform(spam)


def test_rp_divides_by_the_root_of_dim():
    plain, scaled = (
        RandomProjection(9, sqrt_dim=s).fit_transform(blobs(5, 20)) for s in (False, True)
    )
    np.testing.assert_allclose(scaled.to_arrays()[0] * 3, plain.to_arrays()[0])


@pytest.mark.parametrize("variance", [0.95, "0.95", 1, "most", "101%"])
def test_an_unclear_share_is_refused(variance):
    with pytest.raises(OptionError, match="--variance"):
        PCA(variance=variance).fit(blobs(5, 2))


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


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dim", [5, 10, 40])
def test_kpca_finds_components_whose_eigenvalues_are_equal(dim):
    points = arfftools.KernelPCA(dim, gamma=1000).fit_transform(arfftools.read(IONOSPHERE))
    points = points.to_arrays()[0]
    # The kernel is the identity, but for one row that comes twice.
    np.testing.assert_allclose(points.T @ points, np.diag([1.994] + [1] * (dim - 1)), atol=1e-3)


def test_pca_of_the_covariance_warns_when_one_column_dominates(spam):
    with pytest.warns(DataWarning, match="'capital_run_length_total' holds 90% .*--covariance"):
        PCA(5, covariance=True).fit_transform(spam)


@pytest.mark.parametrize("option", ["whiten", "reconstruct"])
def test_whiten_and_reconstruct_are_scikit_learns(option):
    values = np.random.default_rng(0).normal(size=(30, 5)) * [1, 2, 3, 4, 0] + 7
    theirs = scikit.PCA(2, whiten=True).fit(values)
    found = arfftools.PCA(2, covariance=True, **{option: True})
    found = found.fit_transform(arfftools.Dataset.from_arrays(values)).values
    scores = theirs.transform(values)
    np.testing.assert_allclose(
        found, scores if option == "whiten" else theirs.inverse_transform(scores)
    )


def test_all_components_reconstruct_the_input_with_its_labels():
    data = arfftools.Impute().fit_transform(mixed())
    for rows in (data, data.to_sparse()):
        found = arfftools.PCA(variance="100%", reconstruct=True).fit_transform(rows)
        assert (found.schema, found.column("text")) == (data.schema, data.column("text"))
        np.testing.assert_allclose(found.values, data.values, atol=1e-9)
