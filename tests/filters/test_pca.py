import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn import decomposition
from sklearn import decomposition as scikit
from support import weka as real
from support.datasets import assert_close, awkward, blobs
from support.filters import mixed
from support.places import IONOSPHERE

import arfftools
from arfftools import PCA, DataWarning, OptionError
from arfftools.filters.projections import decomposition as routes
from arfftools.filters.projections.pca import variance_and_loadings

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


@pytest.mark.parametrize("variance", [0.95, "0.95", 1, "most", "101%"])
def test_an_unclear_share_is_refused(variance):
    with pytest.raises(OptionError, match="--variance"):
        PCA(variance=variance).fit(blobs(5, 2))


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


def test_loadings_are_those_in_wekas_names(cli, weka):
    path = real.example("diabetes")
    theirs = weka.filter("attribute.PrincipalComponents", "-M 3", weka.load(path))
    ours = cli.json("variance", path, "--dims", 3, "--loadings")["loadings"]
    assert [component["dim"] for component in ours] == [1, 2, 3]
    for index, component in enumerate(ours):
        terms = re.findall(r"([\d.]+) *([a-z]+)", theirs.attribute(index).name())
        found = {a["name"]: abs(a["loading"]) for a in component["attributes"]}
        assert found == pytest.approx({name: float(size) for size, name in terms}, abs=5e-4)
    assert "PC2   age=0.621  preg=0.594" in cli.ok("variance", path, "--loadings").stdout


def test_loadings_take_one_reading_of_the_rows():
    data = blobs(40, 4)
    once = arfftools.Stream(data.schema, [data])
    _, loadings = variance_and_loadings(once, [2], covariance=False, center=True, loadings=True)
    found = [[a["name"] for a in component["attributes"]] for component in loadings]
    assert found == [row["attributes"] for row in arfftools.PCA(2).fit(data).describe()]


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("zeros", [3, 12_000])
def test_columns_of_zeros_change_nothing(mode, zeros):
    values = blobs(30, 8, density=0.5).values[:, :-1]
    padded = arfftools.Dataset.from_arrays(np.hstack([np.zeros((30, zeros)), values])).to_sparse()
    expected = PCA(3, **mode).fit_transform(arfftools.Dataset.from_arrays(values))
    assert_close(PCA(3, **mode).fit_transform(padded), expected)
