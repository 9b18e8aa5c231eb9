import pytest
from support.places import IONOSPHERE
from support.twins import source_data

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
