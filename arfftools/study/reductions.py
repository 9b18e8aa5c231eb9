"""The steps that a study's settings stand for: each method's template, filled in."""

from arfftools.recipes.pipeline import Pipeline
from arfftools.steps.filter import Filter
from arfftools.steps.traits import RAW
from arfftools.study.methods import (
    FULL,
    METHODS,
    RP_LSI_WIDENING,
    VOTERS,
    Method,
    own_method,
    scaling_of,
)
from arfftools.study.settings import StudySettings
from arfftools.support.errors import OptionError, quoted
from arfftools.support.input_file import UTF8


def known_methods(settings: StudySettings) -> dict[str, Method]:
    return METHODS | dict(map(own_method, settings.own_methods))


def parse_recipe(settings: StudySettings, text: str) -> Pipeline:
    return Pipeline.parse(text, settings.encoding or UTF8)


def steps_ahead(settings: StudySettings) -> list[Filter]:
    """Give the steps of --recipe."""
    if settings.recipe is None:
        return []
    return _only_filters(settings, settings.recipe, "--recipe")


def method_steps(settings: StudySettings, method: str, dim: int) -> list[Filter]:
    """Give the method's filters with the first seed; of a method that votes, one voter's."""
    text = _fill_template(settings, method, dim, settings.seed, voter_seeds=str(settings.seed))
    return _only_filters(settings, text, "--method")


def method_recipe(
    settings: StudySettings, method: str, dim: int | str, seed: int, classifier: str
) -> str:
    """Write the method with the classifier. One that votes takes its seeds from `seed` up."""
    voter_seeds = f"{{{seed}..{seed + VOTERS - 1}}}"
    stages = [_fill_template(settings, method, dim, seed, voter_seeds)]
    if settings.unit:
        stages.append("unit")
    stages.append(classifier)
    if known_methods(settings)[method].votes:
        stages.append("vote --over seed")
    return " | ".join(stages)


def method_scaling(settings: StudySettings, method: str) -> str:
    """Tell how the data is scaled when the method comes to reduce it."""
    return scaling_of(method_steps(settings, method, max(settings.dims or [1])))


def unreduced_names(settings: StudySettings) -> dict[str, str]:
    """Name the unreduced data with each scaling that the study needs.

    The one named `full` is scaled as RP is; but it is raw if every method takes the data raw.
    """
    needed = [method_scaling(settings, method) for method in settings.methods]
    main = RAW if set(needed) == {RAW} else method_scaling(settings, "rp")
    others = {scaling: f"{FULL}-{scaling}" for scaling in needed if scaling != main}
    return {main: FULL} | others


def _fill_template(
    settings: StudySettings, method: str, dim: int | str, seed: int, voter_seeds: str
) -> str:
    matrix_options = f"--matrix {settings.matrix}"
    if not settings.sqrt_dim:
        matrix_options += " --no-sqrt-dim"
    places = {
        "{dim}": dim,
        "{wide}": RP_LSI_WIDENING * dim,
        "{seed}": seed,
        "{seeds}": voter_seeds,
        "{matrix}": matrix_options,
        "{standardize}": "--standardize" if settings.standardize else "",
    }
    text = known_methods(settings)[method].template
    for place, value in places.items():
        text = text.replace(place, str(value))
    return text.strip()


def _only_filters(settings: StudySettings, text: str, flag: str) -> list[Filter]:
    recipe = parse_recipe(settings, text)
    if recipe.classifier:
        advice = f"give {quoted(recipe.classifier.name)} to --classifier"
        raise OptionError("takes only filters", option=flag, advice=advice)
    return recipe.filters
