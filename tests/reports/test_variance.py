import numpy as np
import pytest
from support.datasets import blobs

import arfftools
from arfftools.reports.plots.dimensions import variance_plot


def test_shares_and_loadings_are_those_of_the_correlation_matrix(cli, saved):
    data = blobs(50, 8)
    eigenvalues, vectors = np.linalg.eigh(np.corrcoef(data.values[:, :8].T))
    report = cli.json("variance", saved(data), "--all-loadings")
    shares = [component["percent"] for component in report["components"]]
    assert shares == pytest.approx(100 * eigenvalues[::-1] / 8)
    loadings = [[entry["loading"] for entry in pc["attributes"]] for pc in report["loadings"]]
    assert np.abs(loadings) == pytest.approx(np.abs(vectors.T[::-1]))

    lines = cli.ok("variance", saved(data), "--all-loadings", "--dims", "1,2").stdout.splitlines()
    assert lines[2].split()[2:] == [f"{shares[1]:.2f}", f"{shares[0] + shares[1]:.2f}"]
    assert lines[-1].split() == ["x8", f"{loadings[0][7]:.3f}", f"{loadings[1][7]:.3f}"]


def test_the_plot_has_the_scree_and_the_running_total():
    components = arfftools.retained_variance(blobs(50, 4))
    scree, retained = variance_plot(components, "blobs").axes
    assert np.cumsum(scree.lines[0].get_ydata()) == pytest.approx(retained.lines[0].get_ydata())
