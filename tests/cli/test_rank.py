import re

import pytest
from support.places import IONOSPHERE
from support.twins import SOURCES, source_data

import arfftools


@pytest.mark.parametrize(
    ("by", "score"), [("infogain", 1.418003), ("gainratio", 0.733996), ("correlation", 0.615126)]
)
def test_known_scores_on_iris(by, score):
    assert dict(arfftools.rank(source_data("iris"), by))["petallength"] == pytest.approx(
        score, 1e-6
    )


def test_text_json_and_plot_give_selects_order(cli):
    names = arfftools.Select("chi2", 3).fit(arfftools.read(IONOSPHERE)).output_schema_.names[:-1]
    command = ["rank", IONOSPHERE, "--by", "chi2", "--top", 3]
    assert tuple(entry["name"] for entry in cli.json(*command)["attributes"]) == names
    lines = cli.ok(*command, "--plot", "best.svg").stdout.splitlines()
    assert tuple(line.split()[1] for line in lines[1:]) == names
    assert all(f">{name}<" in (cli.folder / "best.svg").read_text() for name in names)
    assert "--by takes" in cli.fails("rank", IONOSPHERE, "--by", "cfs", status=2)


@pytest.mark.parametrize("source", SOURCES)
def test_cross_validated_merit_is_wekas(weka, saved, source):
    data = source_data(source, weighted=False, labelled=True)
    selection = weka.java("weka.attributeSelection.AttributeSelection")
    report = selection.SelectAttributes(
        weka.make("attributeSelection.GainRatioAttributeEval"),
        ["-s", "weka.attributeSelection.Ranker", "-i", str(saved(data)), "-x", "4", "-n", "3"],
    )
    theirs = re.findall(r"(\S+) +\+- *(\S+) +(\S+) +\+- *(\S+) +\d+ (.*)", report)
    ours = arfftools.cross_validate_rank(data, "gainratio", folds=4, seed=3)
    assert [merit.name for merit in ours] == [line[-1] for line in theirs]
    for merit, line in zip(ours, theirs, strict=True):
        for value, printed, decimals in zip(merit[1:], line[:4], (3, 3, 1, 2), strict=True):
            assert value == pytest.approx(float(printed), abs=0.5001 * 10**-decimals)


def test_folds_in_text_json_and_plot(cli):
    merits = arfftools.cross_validate_rank(arfftools.read(IONOSPHERE), top=3, folds=3, seed=2)
    command = ["rank", IONOSPHERE, "--top", 3, "--folds", 3, "--seed", 2]
    assert cli.json(*command)["attributes"] == [merit._asdict() for merit in merits]
    lines = cli.ok(*command, "--plot", "best.svg").stdout.splitlines()
    assert [line.split()[0] for line in lines[1:]] == [merit.name for merit in merits]
    assert "--seed needs --folds" in cli.fails("rank", IONOSPHERE, "--seed", 2, status=2)
