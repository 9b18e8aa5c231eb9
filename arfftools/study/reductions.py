"""The steps that a study's settings stand for: each method's template, filled in."""

from arfftools.recipes.parser import stages_of, steps_of
from arfftools.recipes.pipeline import Pipeline
from arfftools.recipes.syntax import Stages, read_stages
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


def steps_ahead(settings: StudySettings) -> list[Filter]:
    """Give the steps of --recipe."""
    if settings.recipe is None:
        return []
    return _only_filters(settings, settings.recipe, "--recipe")


def method_steps(settings: StudySettings, method: str, dim: int) -> list[Filter]:
    """Give the method's filters with the first seed; of a method that votes, one voter's."""
    text = _fill_template(settings, method, dim, settings.seed, voter_seeds=str(settings.seed))
    return _only_filters(settings, text, "--method")


def method_stages(
    settings: StudySettings, method: str, dim: int, seed: int, classifier: Pipeline
) -> Stages:
    """Give the method with the classifier. One that votes takes its seeds from `seed` up."""
    before, after = _around_classifier(settings, method, dim, seed)
    return (
        *(stage for text in before for stage in _read(settings, text)),
        *(stage for step in classifier.steps for stage in stages_of(step)),
        *(stage for text in after for stage in _read(settings, text)),
    )


def method_text(settings: StudySettings, method: str, dim: int | str, classifiers: str) -> str:
    """Write the method for people. `dim` and `classifiers` may be sets in braces."""
    before, after = _around_classifier(settings, method, dim, settings.seed)
    return " | ".join([*before, classifiers, *after])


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


def _around_classifier(
    settings: StudySettings, method: str, dim: int | str, seed: int
) -> tuple[list[str], list[str]]:
    """Give the texts of the method that stand before the classifier, and those after it."""
    voter_seeds = f"{{{seed}..{seed + VOTERS - 1}}}"
    before = [_fill_template(settings, method, dim, seed, voter_seeds)]
    if settings.unit:
        before.append("unit")
    after = ["vote --over seed"] if known_methods(settings)[method].votes else []
    return before, after


def _read(settings: StudySettings, text: str) -> Stages:
    return read_stages(text, settings.encoding or UTF8)


def _fill_template(
    settings: StudySettings, method: str, dim: int | str, seed: int, voter_seeds: str
) -> str:
    """Fill the places first: a user may put {dim} anywhere, and it is no recipe until then."""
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
    recipe = Pipeline(steps_of(_read(settings, text)))
    if recipe.classifier:
        advice = f"give {quoted(recipe.classifier.name)} to --classifier"
        raise OptionError("takes only filters", option=flag, advice=advice)
    return recipe.filters
