"""What is to be scored: classifiers and recipes, each made a whole Pipeline with a label."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import is_regression
from arfftools.data.core.schema import repeated
from arfftools.recipes.braces import split_outside
from arfftools.recipes.pipeline import Pipeline, plain_recipes, with_class_for
from arfftools.steps.base import Step
from arfftools.support.errors import OptionError, note, quoted, shell_line, warn
from arfftools.support.options import option_words

if TYPE_CHECKING:
    from arfftools.classifiers.j48.model import J48

# "j48,ib1", one recipe, or a list of recipes, steps, Pipelines and scikit-learn estimators.
Candidates = Any

DEFAULT_CLASSIFIERS = "j48,ib1"
DEFAULT_REGRESSORS = "linear,ibk:1"


def default_classifiers(is_regression: bool) -> list[Pipeline]:
    return as_pipelines(DEFAULT_REGRESSORS if is_regression else DEFAULT_CLASSIFIERS)


def as_pipelines(wanted: Candidates, encoding: str = "utf-8") -> list[Pipeline]:
    # In a whole recipe, a comma belongs to an option.
    if isinstance(wanted, str) and len(split_outside(wanted, "|")) == 1:
        wanted = split_outside(wanted, ",")
    is_list = isinstance(wanted, list | tuple)
    return [
        Pipeline.parse(item, encoding) if isinstance(item, str) else Pipeline([item])
        for item in (wanted if is_list else [wanted])
    ]


def as_recipes(recipes: Candidates | None) -> list[Pipeline]:
    """Like `as_pipelines`, but a text is always one recipe, whatever commas it holds."""
    if recipes is None:
        return []
    return as_pipelines([recipes] if isinstance(recipes, str) else recipes)


def paired(recipes: Sequence[Pipeline], classifiers: Sequence[Pipeline]) -> list[Pipeline]:
    """Each recipe that lacks a classifier, with each of these. With no recipe, just these."""
    whole = [] if recipes else list(classifiers)
    for recipe in recipes:
        whole += [recipe] if recipe.classifier else [Pipeline([recipe, c]) for c in classifiers]
    if not whole:
        raise OptionError("name at least one classifier")
    for pipeline in whole:
        if pipeline.classifier is None:
            raise OptionError(f"{quoted(str(pipeline))} is no classifier; filters go in --recipe")
    if len(set(map(str, whole))) < len(whole):
        raise OptionError(f"{quoted(repeated(map(str, whole)))} is listed twice")
    return whole


def with_shorthands(
    classifiers: list[Pipeline] | None, recipes: list[Pipeline] | None, settings: Sequence[Step]
) -> tuple[list[Pipeline] | None, list[Pipeline] | None]:
    """Both lists, with each of `settings` that has options in place of its bare name."""
    changed = {step.name: step for step in settings if option_words(step)}
    if (
        changed
        and classifiers is None
        and not (recipes and all(recipe.classifier for recipe in recipes))
    ):
        classifiers = as_pipelines(DEFAULT_CLASSIFIERS)
    ends = {
        pipeline.steps[-1].recipe_text() for pipeline in [*(classifiers or []), *(recipes or [])]
    }
    for name, step in changed.items():
        if name not in ends:
            raise OptionError(
                f"on its own, {option_words(step)[0]} is for {name}; write a classifier's options "
                f"after its name, as in {shell_line(['--classifier', step.recipe_text()])}"
            )

    def changing(pipelines: list[Pipeline] | None) -> list[Pipeline] | None:
        return pipelines and [
            Pipeline([changed.get(step.recipe_text(), step) for step in pipeline.steps])
            for pipeline in pipelines
        ]

    return changing(classifiers), changing(recipes)


def ready_to_score(
    data: Dataset,
    classifiers: Candidates | None,
    recipes: Candidates | None = None,
    test: Dataset | None = None,
    *,
    regression: bool = False,
) -> tuple[Dataset, list[Pipeline]]:
    """The data with its class resolved, and whole recipes that suit that class."""
    named = [] if classifiers is None else as_pipelines(classifiers)
    begun = as_recipes(recipes)
    if named and begun and all(recipe.classifier for recipe in begun):
        raise OptionError("each --recipe ends in a classifier, so --classifier would be left out")
    data = with_class_for([*begun, *named], data, test, regression=regression)
    if classifiers is None:
        named = default_classifiers(is_regression(data))
    return data, paired(begun, named)


def short_labels(pipelines: Sequence[Pipeline]) -> list[str]:
    """The classifiers' names, with as much more of their recipes as it takes to tell them apart."""
    lasts = [pipeline.steps[-1] for pipeline in pipelines]
    names = [last.recipe_text() if last.held_steps() else last.name for last in lasts]
    texts = [step.recipe_text() for step in lasts]
    return [
        name if names.count(name) == 1 else text if texts.count(text) == 1 else str(pipeline)
        for name, text, pipeline in zip(names, texts, pipelines, strict=True)
    ]


def require_tree(recipes: Sequence[Pipeline]) -> None:
    """Refuse to print or draw a tree if none of the recipes can give one."""
    if not any(recipe.steps[-1].traits.is_tree for recipe in plain_recipes(recipes)):
        raise OptionError("a tree to print or draw needs j48 as the classifier")


def first_tree(models: Sequence[Pipeline]) -> "J48 | None":
    """The first tree of these fitted recipes. None, with a warning, if `choose` picked no tree."""
    for model in models:
        members = plain_recipes([model])
        for member in members:
            if member.steps[-1].traits.is_tree:
                if len(members) > 1:
                    note(f"the tree is that of {str(member)!r}, one of {len(members)} voters")
                return cast("J48", member.steps[-1])
    chosen = ", ".join(repr(model.fitted_text()) for model in models if model.traits.tunes)
    warn(f"there is no tree to print or draw: on all the rows, choose picked {chosen}")
    return None
