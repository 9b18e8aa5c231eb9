import re

import pytest
from support import weka as real
from support.datasets import blobs

import arfftools
from arfftools.filters.projections.pca import variance_and_loadings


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
