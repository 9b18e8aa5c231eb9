"""Every classifier in the table of steps, for the tests that they all inherit."""

from dataclasses import replace

from arfftools import Attribute, Pipeline
from arfftools.recipes.table import CLASSIFIERS

# With so small a ridge as its default, where logistic's solver stops can depend on rounding.
_OPTIONS = {"forest": " --trees 10", "logistic": " --ridge 0.1"}
# Each one, and again with the options that change its traits or what it saves.
RECIPES = [
    *(name + _OPTIONS.get(name, "") for name in CLASSIFIERS),
    "ibk:3",
    "knn:3",
    "ibk:3 --distance manhattan --weighting inverse",
    "nb --kernel-density",
    "smo --probabilities",
    "smo --kernel rbf --scaling none --gamma 1 --cost 10",
]


def built(recipe):
    return Pipeline.parse(recipe).steps[-1]


def suited(model, data):
    """The data as it is or, for a model that predicts no labels, with their indices as amounts."""
    if model.traits.predicts_labels:
        return data
    amount = Attribute(data.schema.class_attribute.name)
    return replace(data, schema=data.schema.with_attributes({data.schema.class_index: amount}))


def fitted(model, data):
    return model.fit(data, regression=not data.schema.class_attribute.labels)
