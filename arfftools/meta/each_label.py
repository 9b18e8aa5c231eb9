"""Predicting several labels, with one classifier for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import is_regression
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import with_class
from arfftools.fitting.chain import Chain, with_class_for
from arfftools.meta.base import Meta
from arfftools.scoring.figures import likeliest
from arfftools.steps.base import Learned, Step
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.allow import Allowed
from arfftools.support.errors import DataError, silenced


@dataclass(eq=False)
class ForLabel(ColumnFilter):
    """Make one of the labels the class. It stands only in recipes that arfftools makes."""

    label: str

    name = "for-label"
    traits = Traits(learns_from_rows=False, keeps_sparse=True, works_by_column=True)

    def _prepare(self) -> Schema:
        return with_class(self.input_schema_, [self.label]).with_roles(is_class_chosen=True)


@dataclass(eq=False)
class EachLabel(Meta):
    """The end of a recipe, fitted once for each label.

    Its outputs have, for each label, the index of the likeliest value and its probability; or, for
    a numeric label, the predicted number.
    """

    name = "each-label"

    @property
    def models_by_label(self) -> dict[str, Chain]:
        return {recipe.steps[0].label: recipe for recipe in self.recipes_}

    def predict(self, data: Dataset, *, allow: Allowed = ()) -> list[Any]:
        """Give each row a list of its predicted labels."""
        columns = [recipe.predict(data, allow=allow) for recipe in self.recipes_]
        return [list(row) for row in zip(*columns, strict=True)]

    def predict_proba(self, data: Dataset, *, allow: Allowed = ()) -> Floats:
        """Give each row the probability of each label's last value, which is 1 among 0 and 1."""
        each = [recipe.predict_proba(data, allow=allow) for recipe in self.recipes_]
        return np.column_stack([probabilities[:, -1] for probabilities in each])

    def recipe_text(self) -> str:
        return self.text

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        labels = data.schema.predicted_labels
        if not labels:
            raise DataError("this model was made for several labels, and the data has one class")
        ending = [step for step in self.recipes[0].steps if not isinstance(step, ForLabel)]
        with silenced(keep_warnings=True):  # each label would give the same notes
            self._fit_recipes([Chain([ForLabel(label), *ending]) for label in labels], data)

    def _require_same_labels(self) -> None:
        """Accept any: each recipe predicts another column."""

    def _combine(self, outputs: Iterator[Floats]) -> Floats:
        columns: list[Any] = []
        for recipe, output in zip(self.recipes_, outputs, strict=True):
            if not recipe.labels_:
                columns.append(output[:, 0])
                continue
            has_votes = recipe.model.traits.gives_margins
            probability = np.full(len(output), np.nan) if has_votes else output.max(axis=1)
            columns += [likeliest(output), probability]
        return np.column_stack(columns)

    def _describe(self) -> Learned:
        return [
            row | {"step": f"{row['step']}, for {label}"}
            for label, recipe in self.models_by_label.items()
            for row in recipe.describe()
        ]

    def _describe_stage(self) -> Learned:
        return []


def for_each_label(recipe: Chain) -> list[Step]:
    """Give the steps that fit this recipe on several labels."""
    if isinstance(recipe.steps[-1], EachLabel):
        return list(recipe.steps)
    shared, ending = _parts(recipe)
    return [*shared, EachLabel([Chain(ending)], text=Chain(ending).recipe_text())]


def for_one_label(recipe: Chain, label: str) -> Chain:
    """Give the recipe for one label. Those of all labels begin alike, and so share that fit."""
    shared, ending = _parts(recipe)
    return Chain([*shared, ForLabel(label), *ending])


def with_labels_for(
    recipes: Sequence[Chain], data: Dataset, test: Dataset | None, regression: bool
) -> Dataset:
    """Resolve each label as `with_class_for` does a class. If one holds amounts, all numbers do."""
    schema = data.schema

    def resolved(rows: Dataset, label: str, as_amounts: bool) -> Dataset:
        rows = rows.with_schema(with_class(rows.schema, [label]))
        return with_class_for(recipes, rows, test, regression=as_amounts and is_regression(rows))

    labels = schema.predicted_labels
    as_amounts = any(is_regression(resolved(data, label, regression)) for label in labels)
    for label in labels:
        data = resolved(data, label, as_amounts)
    restored = replace(data.schema, class_index=schema.class_index, roles=schema.roles)
    return data.with_schema(restored)


def _parts(recipe: Chain) -> tuple[list[Step], list[Step]]:
    """Part the first steps, which ignore the class, from the rest."""
    shared = list(takewhile(lambda step: not step.traits.uses_class, recipe.filters))
    return list(shared), list(recipe.steps[len(shared) :])
