"""Recipes can be compared, chosen among or averaged only if they predict the same thing."""

from collections.abc import Sequence
from typing import Any

from arfftools.data.core.dataset import Dataset
from arfftools.fitting.chain import Chain, plain_recipes
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError, quoted, silenced


def may_change_class(traits: Traits) -> bool:
    return traits.computes_values or traits.renames_labels


def require_one_class(recipes: Sequence[Chain], data: Dataset) -> None:
    """Refuse recipes that put the class in different units, or merge its labels differently."""
    by_changes = {_up_to_last_change(recipe): recipe for recipe in plain_recipes(recipes)}
    if len(by_changes) == 1:
        return
    first, *others = by_changes.values()
    expected = _class_after(first, data)
    for other in others:
        if _class_after(other, data) != expected:
            raise DataError(
                f"{quoted(str(first))} and {quoted(str(other))} put the class "
                f"{quoted(data.schema.class_name)} in different units or labels, so their "
                "predictions cannot be set side by side",
                advice="change the class first, in a pipe",
            )


def _up_to_last_change(recipe: Chain) -> tuple[str, ...]:
    """Give the texts of the filters, up to the last that may change the class."""
    changing = [i for i, step in enumerate(recipe.filters) if may_change_class(step.traits)]
    return tuple(str(step) for step in recipe.filters[: max(changing, default=-1) + 1])


def _class_after(recipe: Chain, data: Dataset) -> list[Any]:
    """Give each row's class, as the recipe's filters leave it."""
    filters = recipe.filters[: len(_up_to_last_change(recipe))]
    if filters:
        with silenced():
            data = Chain(filters).fit(data).transform_unchecked(data)
    return [] if data.schema.class_attribute is None else data.column(data.schema.class_name)
