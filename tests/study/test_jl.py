from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.random_projection import johnson_lindenstrauss_min_dim
from support.datasets import blobs
from support.places import IONOSPHERE

import arfftools


def test_bounds():
    bounds = arfftools.jl_bounds(4601, 0.2)
    assert (
        bounds.dasgupta_gupta == johnson_lindenstrauss_min_dim(4601, eps=0.2) + 1
    )  # they round down
    assert bounds.achlioptas == 2920


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_distortion_is_that_of_rp(standardize, is_sparse):
    data = blobs(40, 30, density=0.5)
    source = arfftools.Standardize().fit_transform(data) if standardize else data
    projected = arfftools.RandomProjection(8).fit_transform(source)
    before, after = (pdist(d.to_arrays()[0], "sqeuclidean") for d in (source, projected))
    (found,) = arfftools.jl_distortion(
        data.to_sparse() if is_sparse else data, [8], standardize=standardize
    )
    assert found[1:] == pytest.approx(
        [780, *np.percentile(np.abs(after / before - 1), [50, 95, 100])]
    )


def test_the_command(cli):
    assert cli.json("jl", "--rows", 1000, "--epsilon", 0.5)["bounds"][0]["achlioptas"] == 498
    low, high = cli.json("jl", IONOSPHERE, "--dims", "2,200", "--plot", "jl.png")["distortion"]
    assert high["median"] < low["median"]
    assert (cli.folder / "jl.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("unit", [1e-200, 1e200])
@pytest.mark.parametrize("standardize", [False, True])
def test_distortion_is_the_same_in_any_units(unit, standardize):
    values = blobs(20, 5).to_arrays()[0]
    plain, extreme = (
        arfftools.jl_distortion(arfftools.Dataset.from_arrays(v), [3], standardize=standardize)[0]
        for v in (values, values * unit)
    )
    assert extreme == pytest.approx(plain)


def test_distances_that_overflow_get_one_line(cli, saved):
    path = saved(arfftools.Dataset.from_arrays([[1.7e308], [-1.7e308], [0]], list("aba")))
    assert "overflows" in cli.fails("jl", path, "--json")


def test_the_seed_is_checked_as_everywhere(cli):
    assert "--seed" in cli.fails("jl", "--rows", 100, "--seed", 2**64, status=2)


def test_a_key_is_no_part_of_the_distances():
    data = arfftools.Rename({"x1": "row_id"}).fit_transform(blobs(40, 4))
    data = replace(data, values=np.column_stack([np.arange(1, 41), data.values[:, 1:]]))
    assert arfftools.jl_distortion(data, [2]) == arfftools.jl_distortion(
        data.with_ids("row_id"), [2]
    )
