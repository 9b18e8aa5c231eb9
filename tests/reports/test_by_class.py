import numpy as np
import pytest
from support import weka as real
from support.datasets import awkward, blobs
from support.filters import mixed
from support.places import IONOSPHERE, NOTES, WALKS

import arfftools
from arfftools import Attribute, Dataset, Schema
from arfftools.reports.plots import canvas
from arfftools.reports.plots.histograms import histograms
from arfftools.reports.plots.scatter import scatter, scatter_matrix


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_a_map_of_two_components(cli):
    reduced = cli.ok("pca", IONOSPHERE, "--dim", 2).stdout
    cli.ok("plot", "-o", "map.svg", stdin=reduced)
    assert all(
        f">{text}<" in (cli.folder / "map.svg").read_text("utf-8") for text in ("PC1", "PC2", "g")
    )
    assert "needs two attributes" in cli.fails("plot", NOTES, "-o", "map.png")


def test_each_class_has_its_own_points():
    data = arfftools.Relabel({"a": "_a$"}).fit_transform(blobs(40, 3))
    figure = scatter(data, up="x1")
    (axes,), (legend,) = figure.axes, figure.legends
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("x2", "x1")
    assert texts([legend.get_title(), *legend.texts]) == ["class", "_a$", "b"]
    expected = data.values[data.values[:, -1] == 1][:, [1, 0]]
    np.testing.assert_array_equal(axes.collections[1].get_offsets(), expected)


def test_histograms_stack_all_the_weight(cli):
    data = mixed()
    panels = histograms(data).axes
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
        Dataset.from_rows(
            Schema("r", (Attribute("d", "date"), Attribute.nominal("n", []), Attribute("y"))),
            [[-1e15, None, None], [1e12, None, None]],
        ),
        Dataset.from_arrays(np.eye(30)[:, :2], range(30)).to_sparse(),
    ],
    ids=["awkward", "empty", "continuous", "extreme", "gaps", "many classes"],
)
def test_awkward_data_is_drawn(data):
    for figure in (histograms(data), scatter(data, "1", "2"), scatter_matrix(data, "1,2")):
        assert b"<svg" in canvas.render(figure, "svg")


@pytest.mark.parametrize("example", ["breast-cancer", "glass"])
def test_each_bar_stands_apart_beside_its_own_label(example):
    data = arfftools.read(real.example(example))
    figure = histograms(data)
    figure.draw_without_rendering()
    for axes, attribute in zip(figure.axes, arfftools.describe(data)["attributes"], strict=True):
        if attribute["labels"]:
            labels = axes.get_yticklabels()
            lengths = dict.fromkeys(texts(labels), 0)
            for bar in axes.patches:
                assert bar.get_height() < 1
                lengths[texts(labels)[round(bar.get_center()[1])]] += bar.get_width()
            assert lengths == attribute["counts"]
            boxes = [label.get_window_extent() for label in labels]
            assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_long_labels_stay_distinct():
    labels = [f"{'x' * 30}{middle}{'x' * 30}" for middle in "ab"]
    figure = histograms(Dataset.from_arrays([[1], [2]], labels))
    assert len(set(texts(figure.axes[1].get_yticklabels()))) == 2
    assert len(set(texts(figure.legends[0].texts))) == 2


@pytest.mark.parametrize(
    ("values", "has_scale"), [(range(10), False), (range(11), True), ([0.5, 1], True)]
)
def test_a_numeric_class_gets_a_colour_scale_unless_it_is_a_few_codes(values, has_scale):
    amounts = np.repeat(values, 20)
    figure = scatter(Dataset.from_arrays(np.column_stack([amounts] * 3)).with_class("x3"))
    assert [axes.get_ylabel() for axes in figure.axes[1:]] == ["x3"] * has_scale
    assert len(figure.legends) == (not has_scale)
    if has_scale:
        np.testing.assert_array_equal(figure.axes[0].collections[-1].get_array(), amounts)


def test_twenty_classes_have_a_colour_each_and_the_rest_share_one():
    (legend,) = scatter(Dataset.from_arrays(np.eye(23)[:, :2], range(23))).legends
    assert len({str(key.get_color()) for key in legend.legend_handles}) == 21
    assert texts(legend.texts)[-1] == "(3 more)"


def test_a_matrix_has_every_pair_on_shared_scales():
    data = blobs(40, 3)
    panels = np.reshape(scatter_matrix(data, "x3,x1").axes, (2, 2))
    assert [axes.get_xlabel() for axes in panels[1]] == ["x3", "x1"]
    second_class = data.values[data.values[:, -1] == 1]
    np.testing.assert_array_equal(
        panels[1, 0].collections[1].get_offsets(), second_class[:, [2, 0]]
    )
    assert panels[0, 0].get_xlim() == panels[1, 0].get_xlim() == panels[0, 1].get_ylim()


def test_the_matrix_has_a_limit(cli):
    line = ("plot", IONOSPHERE, "-o", "pairs.svg")
    assert "up to 10 attributes" in cli.fails(*line, "--matrix", "--attributes", "1-11", status=2)
    assert "not --x" in cli.fails(*line, "--matrix", "--x", "3", status=2)
    assert "needs --matrix" in cli.fails(*line, "--attributes", "3,4", status=2)


def test_clusters_are_shown(cli, saved):
    clustered = cli.ok("cluster", saved(blobs(40, 2)), "--clusters", 3).stdout
    cli.ok("plot", "--class", "cluster", "--matrix", "-o", "map.svg", stdin=clustered)
    picture = (cli.folder / "map.svg").read_text("utf-8")
    assert all(f">cluster{number}<" in picture for number in ("", 1, 2, 3))
