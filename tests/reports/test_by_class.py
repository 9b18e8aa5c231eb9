import numpy as np
import pytest
from support.datasets import awkward, blobs
from support.filters import mixed
from support.places import IONOSPHERE, NOTES, WALKS

import arfftools
from arfftools import Dataset
from arfftools.reports.plots import by_class, canvas


def test_a_map_of_two_components(cli):
    reduced = cli.ok("pca", IONOSPHERE, "--dim", 2).stdout
    cli.ok("plot", "-o", "map.svg", stdin=reduced)
    assert all(
        f">{text}<" in (cli.folder / "map.svg").read_text("utf-8") for text in ("PC1", "PC2", "g")
    )
    assert "needs two attributes" in cli.fails("plot", NOTES, "-o", "map.png")


def test_each_class_has_its_own_points():
    data = arfftools.Relabel({"a": "_a$"}).fit_transform(blobs(40, 3))
    (axes,) = by_class.scatter(data, up="x1").axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("x2", "x1")
    assert [text.get_text() for text in axes.get_legend().texts] == ["_a$", "b"]
    expected = data.values[data.values[:, -1] == 1][:, [1, 0]]
    np.testing.assert_array_equal(axes.collections[1].get_offsets(), expected)


def test_histograms_stack_all_the_weight(cli):
    data = mixed()
    panels = by_class.histograms(data).axes
    assert [axes.get_title("left") for axes in panels] == [
        "day",
        "x",
        "hue",
        "y",
        "count",
        "zero",
        "class",
    ]
    assert panels[5].patches[-1].get_data().values.sum() == data.weights.sum()
    assert "attribute" in cli.ok("info", WALKS, "--plot", "h.png").stdout
    assert (cli.folder / "h.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "data",
    [
        awkward(3),
        blobs(9, 2).take(slice(0)),
        blobs(30, 3).with_class("x3"),
        Dataset.from_arrays([[np.inf, 1e308], [np.nan, -1e308], [2.5, 1e20]]),
        Dataset.from_arrays(np.eye(30)[:, :2], range(30)).to_sparse(),
    ],
    ids=["awkward", "empty", "continuous", "extreme", "many classes"],
)
def test_awkward_data_is_drawn(data):
    for figure in (by_class.histograms(data), by_class.scatter(data, "1", "2")):
        assert b"<svg" in canvas.render(figure, "svg")
