"""From a recipe's stages to its steps. Nothing in a recipe is ever run as code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NoReturn

from arfftools.data.core.stream import Stream
from arfftools.fitting.chain import Chain
from arfftools.recipes.braces import (
    as_alternatives,
    expansions,
    first_free_site,
    option_voted_over,
    options_with_braces,
)
from arfftools.recipes.syntax import Braces, Stage, Stages, read_stages, text_of
from arfftools.recipes.table import META, SET_STEPS, STEPS, step_class
from arfftools.recipes.words import step_from_words
from arfftools.steps.base import Step
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import Filter
from arfftools.support.errors import OptionError, quoted
from arfftools.support.input_file import UTF8

if TYPE_CHECKING:
    from arfftools.weka.table.calls import StepCall

MAX_RECIPES = 1_000
MAX_META_STEPS = 10  # each holds all that stands before it


@dataclass(eq=False)
class UnfinishedSet(Filter):
    """Filters with braces. They become a set of recipes once a classifier follows."""

    stages: Stages

    name = "set"
    takes_braces = True

    def recipe_text(self) -> str:
        return text_of(self.stages)

    def written_stages(self) -> Sequence[Any]:
        return self.stages

    def _learn(self, stream: Stream) -> NoReturn:
        raise OptionError(
            f"the braces in {quoted(self.recipe_text())} make several recipes, and choosing one "
            "takes a classifier at the end; quote braces that are plain text"
        )

    transform = _transform_training = _learn  # type: ignore[assignment]


def parse_steps(recipe: str, encoding: str = UTF8) -> list[Step]:
    """Build the steps of a recipe. `encoding` is that of the files that they name."""
    return steps_of(read_stages(recipe, encoding))


def with_sets_widened(steps: Sequence[Step]) -> list[Step]:
    """Let a set of recipes take in the steps around it, as it would in one text."""
    if len(steps) == 1 or not any(step.takes_braces and not step.is_fitted for step in steps):
        return list(steps)
    return steps_of(tuple(stage for step in steps for stage in stages_of(step)))


def stages_of(step: Step) -> Stages:
    """Give the stages that stand for a step in a longer recipe."""
    written = tuple(step.written_stages())
    return written if written else (Stage.of(step),)


def steps_of(stages: Stages) -> list[Step]:
    if sum(stage.name in META for stage in stages) > MAX_META_STEPS:
        raise OptionError(f"the recipe is past the limit of {MAX_META_STEPS} of {', '.join(META)}")
    for index, stage in enumerate(stages):
        over = option_voted_over(stage) if stage.name in SET_STEPS else None
        if over and over not in options_with_braces(stages[:index]):
            raise OptionError(f"--over {over} finds no braces in a value of --{over} to its left")
    return _Builder().steps(stages)


class _Builder:
    """Builds one recipe, and counts those that its braces make, to refuse too many early."""

    def __init__(self) -> None:
        self._recipe_count = 0

    def steps(self, stages: Stages) -> list[Step]:
        if first_free_site(stages):
            return [self._implied_choice(stages)]
        stages = tuple(ours for stage in stages for ours in _weka_steps(stage))
        if first_free_site(stages):  # one of Weka's schemes may stand for a set
            return [self._implied_choice(stages)]
        before = stages[:-1]
        last = stages[-1]
        if not before or not _awaits_recipes(last):
            return self._plain_steps(stages)
        meta = _step(last, stages)
        last = Stage.of(meta)
        if not meta.takes_braces:
            # It needs only the classifier. The filters stay outside, where recipes can share them.
            *filters, model = self.steps(before)
            written = (*stages_of(model), last)
            return [*filters, _holding(meta, [[model]], model.recipe_text(), written)]
        if first_free_site(before):
            return [_holding(meta, self._expanded(before), text_of(before), (*before, last))]
        if option_voted_over(last):  # this alternative of an outer set lacks that option
            return self.steps(before)
        raise OptionError(f"{meta.name} needs braces to its left: `ibk:{{1,3}} | {meta.name}`")

    def _implied_choice(self, stages: Stages) -> Step:
        recipes = self._expanded(stages)
        if not any(map(_ends_in_classifier, recipes)):
            return UnfinishedSet(stages)
        choose: Any = step_class("choose")
        return _holding(choose(is_implied=True), recipes, text_of(stages), stages)

    def _expanded(self, stages: Stages) -> list[list[Step]]:
        recipes = [self.steps(recipe) for recipe in expansions(stages) if text_of(recipe)]
        if not recipes:
            raise OptionError(f"the braces in {quoted(text_of(stages))} leave no step")
        return recipes

    def _plain_steps(self, stages: Stages) -> list[Step]:
        self._recipe_count += 1
        if self._recipe_count > MAX_RECIPES:
            raise OptionError(f"the braces make more than the limit of {MAX_RECIPES:,} recipes")
        for index, stage in enumerate(stages):
            if _awaits_recipes(stage):
                cause = "must come last" if index else "needs a classifier before it"
                example = "`ibk:{1,3} | choose | decide ...`"
                raise OptionError(f"{stage.name} {cause}, as in {example}")
        return [_step(stage, stages) for stage in stages]


def _step(stage: Stage, recipe: Stages) -> Step:
    if stage.step is not None:
        return stage.step
    words = stage.words()
    if not words:
        raise OptionError(f"the recipe {quoted(text_of(recipe))} has an empty step")
    return step_from_words(words, stage.encoding)


def _awaits_recipes(stage: Stage) -> bool:
    """Tell whether it is a choose, vote or decide that has yet to take the stages to its left."""
    return stage.name in META and not (stage.step and stage.step.held_steps())


def _holding(meta: Any, recipes: list[list[Step]], text: str, written: Stages) -> Step:
    """Copy a choose, vote or decide, with its recipes, their text, and the stages of the whole."""
    for steps in recipes:
        if not _ends_in_classifier(steps):
            lacking = " | ".join(step.recipe_text() for step in steps)
            raise OptionError(f"{meta.name} needs a classifier at the end of {quoted(lacking)}")
    chains = [Chain(steps) for steps in recipes]
    holder: Step = replace(meta, recipes=chains, text=text, written=written)
    return holder


def _ends_in_classifier(steps: list[Step]) -> bool:
    return isinstance(steps[-1], Classifier)


def _weka_steps(stage: Stage) -> Stages:
    """Translate a stage that is one of Weka's schemes, such as ``J48 -M 5``. Keep any other."""
    name = "".join(stage.text.split()[:1])
    has_capitals = name != name.lower()
    has_weka_flag = re.search(r"\s-[A-Za-z]", stage.text)
    is_ours = name.lower() in STEPS and not has_weka_flag
    if stage.step or is_ours or not has_capitals or first_free_site((stage,)):
        return (stage,)
    from arfftools.weka.table.parsing import calls_in_recipe

    calls = calls_in_recipe(stage.words())
    return _called_stages(calls) if calls else (stage,)


def _called_stages(calls: Sequence["StepCall"]) -> Stages:
    """Build the steps that Weka's table names. A vote's members become the braces to its left."""
    stages = []
    for call in calls:
        if call.members:
            voters = tuple(map(_called_stages, call.members))
            stages.append(Stage((Braces(as_alternatives(map(text_of, voters)), voters),)))
        try:
            step = call.build(step_class(call.name))
        except OptionError as error:
            raise error.within(f"in the step {call.name}") from None
        stages.append(Stage.of(step))
    return tuple(stages)
