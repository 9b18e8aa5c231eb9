"""The figures in each filter's table of what it learned."""

import pytest

import arfftools
from arfftools import Attribute, Dataset, Schema

SCHEMA = Schema(
    "pots",
    [
        *(Attribute("x"), Attribute("flat"), Attribute.nominal("hue", ["red", "green", "blue"])),
        *(Attribute("text", "string"), Attribute.nominal("class", ["no", "yes"])),
    ],
)
ROWS = [[1, 7, "blue", "b a b", "no"], [3, 7, "blue", "b", "no"], [5, 7, "red", "c a", "yes"]]


@pytest.mark.parametrize(
    ("recipe", "columns", "rows"),
    [
        ("standardize", "attribute mean sd", [["x", 3, 2], ["flat", 7, 1]]),
        ("rp --dim 1 --standardize", "attribute mean sd", [["x", 3, 2], ["flat", 7, 1]]),
        ("normalize", "attribute min max", [["x", 1, 5], ["flat", 7, 7]]),
        ("impute", "attribute fill", [["x", 3], ["flat", 7], ["hue", "blue"]]),
        ("discretize --bins 4", "attribute cuts", [["x", [2, 3, 4]], ["flat", []]]),
        ("nominal --attributes x", "attribute labels", [["x", ["1", "3", "5"]]]),
        ("relabel --map no=n", "attribute labels", [["class", ["n", "yes"]]]),
        ("onehot", "attribute columns", [["hue", 3]]),
        ("select --by correlation --dim 1", "attribute score", [["hue", pytest.approx(1)]]),
        ("vectorize", "attribute count", [["b", 3], ["a", 2], ["c", 1]]),
        ("remove --constant", "attribute kept", [[name, name != "flat"] for name in SCHEMA.names]),
    ],
)
def test_figures(recipe, columns, rows):
    (step,) = arfftools.Pipeline(recipe).fit(Dataset.from_rows(SCHEMA, ROWS)).steps
    assert step.describe() == [dict(zip(columns.split(), row, strict=True)) for row in rows]


def test_a_linear_kernel_has_the_eigenvalues_of_pca():
    data = Dataset.from_rows(SCHEMA, ROWS)
    plain, kernel = (
        s.fit(data).describe() for s in (arfftools.PCA(2), arfftools.KernelPCA(2, "linear"))
    )
    assert plain[-1]["retained_percent"] == pytest.approx(100)
    variances = [row["eigenvalue"] / (len(data) - 1) for row in kernel]
    assert variances == pytest.approx([row["eigenvalue"] for row in plain])
