import numpy as np
import pytest
from support.datasets import assert_close, blobs
from support.places import IONOSPHERE

import arfftools
from arfftools import DataWarning, RandomProjection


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


def test_scored_runs_name_a_dominant_column_under_their_table(cli, spam, saved):
    line = ("rp", saved(spam), "--dim", "2", "--runs", "1", "--classifier", "nb")
    done = cli.ok(*line)
    assert "will dominate; try --standardize." in " ".join(done.stdout.split())
    assert "dominate" not in done.stderr
    assert "dominate" in cli.ok(*line, "--json").stderr
    assert "dominate" in cli.ok(*line, "--no-evaluate").stderr
    assert "dominate" not in cli.ok(*line, "--standardize").stdout
