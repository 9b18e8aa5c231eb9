"""What is to be scored: classifiers and recipes, each made a whole Pipeline."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from arfftools.data.core.schema import repeated
from arfftools.fitting.chain import plain_recipes
from arfftools.recipes.braces import expansions, first_free_site
from arfftools.recipes.parser import steps_of
from arfftools.recipes.pipeline import Pipeline
from arfftools.recipes.syntax import text_of
from arfftools.support.errors import OptionError, note, quoted, warn
from arfftools.support.input_file import UTF8
from arfftools.support.quoting import split_outside

if TYPE_CHECKING:
    from arfftools.classifiers.j48.model import J48

# "j48,ib1", one recipe, or a list of recipes, steps, Pipelines and scikit-learn estimators.
Candidates = Any

DEFAULT_CLASSIFIERS = "j48,ib1"
DEFAULT_REGRESSORS = "linear,ibk:1"


def default_classifiers(is_regression: bool) -> list[Pipeline]:
    return as_pipelines(DEFAULT_REGRESSORS if is_regression else DEFAULT_CLASSIFIERS)


def as_pipelines(wanted: Candidates, encoding: str = UTF8) -> list[Pipeline]:
    # In a whole recipe, a comma belongs to an option.
    if isinstance(wanted, str) and len(split_outside(wanted, "|")) == 1:
        wanted = split_outside(wanted, ",")
    is_list = isinstance(wanted, list | tuple)
    return [
        Pipeline.parse(item, encoding) if isinstance(item, str) else Pipeline([item])
        for item in (wanted if is_list else [wanted])
    ]


def as_recipes(recipes: Candidates | None) -> list[Pipeline]:
    """Do as `as_pipelines` does, but take a text for one recipe, whatever commas it holds."""
    if recipes is None:
        return []
    return as_pipelines([recipes] if isinstance(recipes, str) else recipes)


def paired(recipes: Sequence[Pipeline], classifiers: Sequence[Pipeline]) -> list[Pipeline]:
    """Pair each recipe that lacks a classifier with each of these. With no recipe, give these."""
    whole = [] if recipes else list(classifiers)
    for recipe in recipes:
        if recipe.classifier:
            whole.append(recipe)
        else:
            whole += [Pipeline([recipe, classifier]) for classifier in classifiers]
    if not whole:
        raise OptionError("name at least one classifier")
    for pipeline in whole:
        if pipeline.classifier is None:
            raise OptionError(f"{quoted(str(pipeline))} is no classifier; filters go in --recipe")
    texts = [str(pipeline) for pipeline in whole]
    if len(set(texts)) < len(texts):
        raise OptionError(f"{quoted(repeated(texts))} is listed twice")
    return whole


def named_recipes(
    classifiers: Candidates | None, recipes: Candidates | None, *, expand: bool = False
) -> list[Pipeline]:
    """Pair the recipes with the classifiers, if any are named. The gate adds the default ones.

    With `expand`, each recipe that free braces make stands on its own, and none is chosen.
    """
    whole = as_recipes(recipes)
    if classifiers is not None:
        named = as_pipelines(classifiers)
        if named and whole and all(recipe.classifier for recipe in whole):
            cause = "each --recipe ends in a classifier, so --classifier would be left out"
            raise OptionError(cause)
        whole = paired(whole, named)
    return _expanded(whole) if expand else whole


def _expanded(recipes: Sequence[Pipeline]) -> list[Pipeline]:
    by_text = {}
    for recipe in recipes:
        written = tuple(recipe.steps[-1].written_stages())
        if not first_free_site(written):
            by_text[str(recipe)] = recipe
            continue
        for stages in expansions(written):
            if not text_of(stages):
                raise OptionError("with --expand, an empty alternative needs a classifier after it")
            alternative = Pipeline(steps_of(stages))
            by_text[str(alternative)] = alternative
    return list(by_text.values())


def require_tree(recipes: Sequence[Pipeline]) -> None:
    """Refuse to print or draw a tree if none of the recipes can give one."""
    if not any(recipe.steps[-1].traits.is_tree for recipe in plain_recipes(recipes)):
        raise OptionError("a tree to print or draw needs j48 as the classifier")


def first_tree(models: Sequence[Pipeline]) -> "J48 | None":
    """Find the first tree of these fitted recipes. Warn and give None if `choose` picked none."""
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
