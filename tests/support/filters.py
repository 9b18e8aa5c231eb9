"""One case for each filter, from which it inherits the shared tests of library and command."""

import importlib
import pkgutil
from typing import NamedTuple

import numpy as np

import arfftools.filters
from arfftools import Attribute, Dataset, Filter, Schema


class Case(NamedTuple):
    step: Filter
    options: str  # the same on the command line


CASES = {
    case.step.name: case
    for case in [
        Case(arfftools.Nominal("count"), "--attributes count"),
        Case(arfftools.Shuffle(3), "--seed 3"),
        Case(arfftools.Standardize(), ""),
        Case(arfftools.Normalize(), ""),
        Case(arfftools.Remove("y", constant=True), "--attributes y --constant"),
        Case(
            arfftools.Relabel({"red": "any", "b*": "any"}, "hue"),
            "--map red=any --map b*=any --attributes hue",
        ),
        Case(arfftools.Prune(min="10%"), "--min 10%"),
        Case(arfftools.Vectorize(tfidf=True), "--tfidf"),
        Case(arfftools.RandomProjection(3, standardize=True), "--dim 3 --standardize"),
        Case(arfftools.PCA(3), "--dim 3"),
        Case(arfftools.KernelPCA(3), "--dim 3"),
    ]
}


def all_filters():
    names = [
        m.name for m in pkgutil.walk_packages(arfftools.filters.__path__, "arfftools.filters.")
    ]
    modules = [importlib.import_module(name) for name in names]
    kinds = {kind for module in modules for kind in vars(module).values() if isinstance(kind, type)}
    return {kind for kind in kinds if issubclass(kind, Filter) and hasattr(kind, "name")}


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
    return data
