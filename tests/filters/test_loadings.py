import re

import pytest
from support import weka as real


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
