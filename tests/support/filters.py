"""A case for each filter of the table of steps, on which the shared tests run."""

import functools
from typing import NamedTuple

import numpy as np

import arfftools
from arfftools import Attribute, Dataset, Filter, Schema
from arfftools.recipes.table import FILTERS, step_class
from arfftools.steps.filter import RowFilter


class Case(NamedTuple):
    step: Filter
    options: str  # the same on the command line


# Only for a filter whose default options would test little, or that needs some.
_WITH_OPTIONS = {
    case.step.name: case
    for case in [
        Case(arfftools.Nominal("count"), "--attributes count"),
        Case(arfftools.LDA(shrinkage=0.2), "--shrinkage 0.2"),
        Case(arfftools.Shuffle(3), "--seed 3"),
        Case(arfftools.Remove("y", constant=True), "--attributes y --constant"),
        Case(
            arfftools.Relabel({"red": "any", "b*": "any"}, "hue"),
            "--map red=any --map b*=any --attributes hue",
        ),
        Case(arfftools.Prune(min="10%"), "--min 10%"),
        Case(arfftools.Vectorize(tfidf=True), "--tfidf"),
        Case(arfftools.RandomProjection(3, standardize=True), "--dim 3 --standardize"),
        Case(arfftools.Discretize("frequency", 3), "--method frequency --bins 3"),
        Case(arfftools.Select("correlation", 5), "--by correlation --dim 5"),
        Case(arfftools.OneHot(all_labels=True), "--all-labels"),
        Case(arfftools.Rows("x>4", distinct=True), "--where x>4 --distinct"),
        Case(arfftools.Sample("50%", stratify=True), "--size 50% --stratify"),
        Case(arfftools.Balance("smote"), "--method smote"),
        Case(arfftools.Append("more.arff"), "more.arff"),
        Case(arfftools.Derive(["z=x*y", "hue=if(x>5,hue,'dim')"]), "z=x*y hue=if(x>5,hue,'dim')"),
        Case(arfftools.Rename({"text": "words"}), "--map text=words"),
        Case(arfftools.Reorder("y,text"), "--attributes y,text"),
        Case(arfftools.String("hue"), "--attributes hue"),
        Case(arfftools.Join("counts.csv", "count"), "counts.csv --on count"),
        Case(arfftools.Cluster(clusters=3, seed=1), "--clusters 3 --seed 1"),
    ]
}


def _plain_case(name):
    kind = step_class(name)
    has_dim = "dim" in kind.__dataclass_fields__
    return Case(kind(dim=3), "--dim 3") if has_dim else Case(kind(), "")


CASES = {name: _WITH_OPTIONS.get(name) or _plain_case(name) for name in FILTERS}


def save_table_to_join(folder):
    (folder / "counts.csv").write_text("count,word\n0,none\n1,one\n2,two\n")


@functools.cache
def mixed():
    """Most kinds of attribute, with gaps and weights, and the class in the middle. Read-only."""
    random = np.random.default_rng(1)
    attributes = [
        *(Attribute("day", "date"), Attribute("x"), Attribute.nominal("class", ["no", "yes"])),
        *(Attribute.nominal("hue", ["red", "green", "blue"]), Attribute("text", "string")),
        *map(Attribute, ["y", "count", "zero"]),
    ]
    rows = [
        [
            *(86_400_000 * row, random.normal(5, 2), random.choice(["no", "yes"])),
            str(random.choice(["red", "green", "blue"])),
            " ".join(random.choice(["a", "class", "of", "Pots", "pots"], 3)),
            *(random.normal(), random.integers(3), 0),
        ]
        for row in range(24)
    ]
    for index in range(7):
        rows[3 + index][index] = None
    schema = Schema("mixed", attributes, class_index=2, comments=(" made for tests",))
    data = Dataset.from_rows(schema, rows, random.choice([1, 1, 2.5], 24))
    data.values.flags.writeable = data.weights.flags.writeable = False
    for texts in data.objects.values():
        texts.text.flags.writeable = texts.is_missing.flags.writeable = False
    return data


ROW_FILTERS = [name for name, case in CASES.items() if isinstance(case.step, RowFilter)]
COLUMN_FILTERS = [name for name in CASES if name not in ROW_FILTERS]


def run(recipe, data):
    return arfftools.Pipeline(recipe).fit_transform(data)
