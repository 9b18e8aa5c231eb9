"""--tree: J48's tree as a picture."""

import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from support import weka as real

import arfftools
from arfftools import J48, Attribute, Dataset, Schema
from arfftools.reports.plots.tree import tree_plot


def a_leaf_for_each(labels, name="x"):
    schema = Schema("r", (Attribute.nominal(name, labels), Attribute.nominal("class", "ab")))
    codes = np.arange(len(labels)).repeat(4)
    return Dataset(schema, np.column_stack([codes, codes % 2]), np.ones(len(codes)))


@pytest.mark.parametrize("name", ["iris", "weather.nominal", "credit-g", "one leaf"])
def test_every_node_is_on_the_page_and_no_texts_overlap(name):
    data = a_leaf_for_each("a") if name == "one leaf" else arfftools.read(real.example(name))
    model = J48().fit(data)
    figure = tree_plot(model)
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in figure.axes[0].texts]
    assert len(boxes) == 2 + model.size_ + (model.size_ - 1)  # the heading, nodes and branches
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))


def test_names_stay_text(cli, saved):
    labels = ["$x^2$", "<b>&amp;", "\\frac$", "x" * 60 + "1", "x" * 60 + "2"]
    cli.ok("evaluate", saved(a_leaf_for_each(labels, "$\\alpha$")), "--tree", "tree.svg")
    texts = {
        text.strip() for text in ElementTree.parse(cli.folder / "tree.svg").getroot().itertext()
    }
    assert {"$\\alpha$", *labels[:3]} <= texts
    assert {text[-1] for text in texts if text.startswith("xxx")} == {"1", "2"}


def test_train_draws_the_tree_that_it_saves(cli, saved):
    path = saved(a_leaf_for_each("abc"))
    cli.ok("train", path, "-o", "m.model", "--tree", "tree.png")
    cli.ok("evaluate", path, "--model", "m.model", "--tree", "again.png")
    picture = (cli.folder / "tree.png").read_bytes()
    assert picture.startswith(b"\x89PNG")
    assert picture == (cli.folder / "again.png").read_bytes()


def test_what_cannot_be_drawn_is_refused(cli, saved):
    train = ("train", saved(a_leaf_for_each([f"v{n}" for n in range(301)])), "-o", "m.model")
    assert ".png, .pdf, .svg" in cli.fails(*train, "--tree", "tree.jpg", status=2)
    assert "needs j48" in cli.fails(*train, "--recipe", "nb", "--tree", "tree.pdf", status=2)
    assert not (cli.folder / "m.model").exists()
    assert "has 301 leaves and 1 level" in cli.fails(*train, "--tree", "tree.pdf")
    assert (cli.folder / "m.model").exists()
    assert not (cli.folder / "tree.pdf").exists()


def test_a_set_of_recipes_says_whose_tree_it_is_or_that_there_is_none(cli, saved):
    path, tie = saved(a_leaf_for_each("abcdef")), ("--recipe", "{ib1,j48} | choose")
    done = cli.ok("evaluate", path, *tie, "--show-tree", "--tree-dot", "-")
    assert "choose picked 'ib1'" in done.stderr
    assert done.stdout.startswith("Trained on")
    assert "no tree" in cli.ok("train", path, *tie, "-o", "m.model", "--tree", "t.png").stderr
    assert not (cli.folder / "t.png").exists()
    done = cli.ok("evaluate", path, "--recipe", "{nb,j48} | vote", "--show-tree")
    assert "that of 'j48', one of 2 voters" in done.stderr
