"""Names of recipes that fit the heading of a table in a paper."""

from collections import defaultdict
from collections.abc import Sequence

from arfftools.recipes.pipeline import Pipeline

_LONGEST_WHOLE = 20  # a recipe of up to this many characters is its own name


def short_names(recipes: Sequence[Pipeline]) -> list[str]:
    """Name each recipe by its steps, with options only where they tell two recipes apart."""
    variants = defaultdict(set)
    for recipe in recipes:
        for step in recipe.steps:
            variants[step.name].add(str(step))

    def shortened(recipe: Pipeline) -> str:
        if len(str(recipe)) <= _LONGEST_WHOLE:
            return str(recipe)
        return " | ".join(
            str(step) if len(variants[step.name]) > 1 or step.held_steps() else step.name
            for step in recipe.steps
        )

    return [shortened(recipe) for recipe in recipes]
