"""From a recipe's text to its steps. It is split as a shell would split it, and never run."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from arfftools.data.core.stream import Stream
from arfftools.recipes.braces import (
    expanded,
    option_voted_over,
    options_with_braces,
    split_outside,
    step_name,
)
from arfftools.recipes.table import CLASSIFIERS, META, SET_STEPS, STEPS, step_class
from arfftools.steps.base import Step
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import Filter
from arfftools.support.errors import OptionError, nearest, quoted
from arfftools.support.options import Declared, declared_options, from_typed

MAX_RECIPES = 1_000
MAX_BRACES = 100
_COMMAND_FLAGS = ("--class", "--id", "--encoding", "--from", "--output", "-o", "--save")
_ALIASES = {"naivebayes": "nb"}


@dataclass(eq=False)
class UnfinishedSet(Filter):
    """The text of filters with braces. A Pipeline parses it again once a classifier follows."""

    text: str
    encoding: str

    name = "set"
    takes_braces = True

    def recipe_text(self) -> str:
        return self.text

    def _learn(self, stream: Stream) -> NoReturn:
        raise OptionError(
            f"the braces in {quoted(self.text)} make several recipes, and choosing one takes a "
            "classifier at the end; quote braces that are plain text"
        )

    transform = _transform_training = _learn  # type: ignore[assignment]


def parse_steps(recipe: str, encoding: str = "utf-8", made: Iterable[Step] = ()) -> list[Step]:
    """`encoding` is that of the files that the steps name.

    A step of `made` is used where its text stands, since not all of an object is in its text.
    """
    if recipe.count("{") > MAX_BRACES:
        raise OptionError(f"the recipe is past the limit of {MAX_BRACES} pairs of braces")
    texts = split_outside(recipe, "|")
    for index, text in enumerate(texts):
        over = step_name(text) in SET_STEPS and option_voted_over(text)
        if over and over not in options_with_braces("|".join(texts[:index])):
            raise OptionError(f"--over {over} finds no braces in a value of --{over} to its left")
    return _RecipeParser(encoding, made).steps(recipe)


class _RecipeParser:
    """Parses one text, and counts the recipes that its braces make, to refuse too many early."""

    def __init__(self, encoding: str, made: Iterable[Step]) -> None:
        self._encoding, self._count = encoding, 0
        self._made = {step.recipe_text(): step for step in made}

    def steps(self, recipe: str) -> list[Step]:
        texts = split_outside(recipe, "|")
        if next(expanded(recipe)) != recipe:  # it has free braces
            implied: Any = step_class("choose")
            return [self._with_expansions(implied(is_implied=True), recipe)]
        if (ours := [t if t.strip() in self._made else _translated(t) for t in texts]) != texts:
            return self.steps(" | ".join(ours))
        if step_name(texts[-1]) not in META or len(texts) == 1:
            return self._plain_steps(texts, recipe)
        last, before = _step(_words(texts[-1], recipe), self._encoding), "|".join(texts[:-1])
        if last.takes_braces and next(expanded(before)) == before:
            if option_voted_over(texts[-1]):  # this alternative of the set lacks that option
                return self.steps(before)
            raise OptionError(f"{last.name} needs braces to its left: `ibk:{{1,3}} | {last.name}`")
        if last.takes_braces:
            return [self._with_expansions(last, before)]
        # It needs only the classifier, so the filters stay outside, where recipes can share them.
        *filters, model = self.steps(before)
        return [*filters, _with_recipes(last, [[model]], model.recipe_text())]

    def _plain_steps(self, texts: list[str], recipe: str) -> list[Step]:
        self._count += 1
        if self._count > MAX_RECIPES:
            raise OptionError(f"the braces make more than the limit of {MAX_RECIPES:,} recipes")
        for index, name in enumerate(map(step_name, texts)):
            if name in META:
                cause = "needs a classifier before it" if not index else "must come last"
                raise OptionError(f"{name} {cause}, as in `ibk:{{1,3}} | choose | decide ...`")
        return [
            self._made.get(text.strip()) or _step(_words(text, recipe), self._encoding)
            for text in texts
        ]

    def _with_expansions(self, step: Step, text: str) -> Step:
        """Give a choose or a vote the recipes that `text` expands to."""
        text = " | ".join(part.strip() for part in split_outside(text, "|"))
        recipes = [self.steps(own) for own in expanded(text) if own.strip()]
        if not recipes:
            raise OptionError(f"the braces in {quoted(text)} leave no step")
        if getattr(step, "is_implied", False) and not any(map(_ends_in_classifier, recipes)):
            return UnfinishedSet(text, self._encoding)
        return _with_recipes(step, recipes, text, self._encoding)


def _with_recipes(step: Any, recipes: list[list[Step]], text: str, encoding: str = "utf-8") -> Step:
    from arfftools.recipes.pipeline import Pipeline  # which imports this module

    for steps in recipes:
        if not _ends_in_classifier(steps):
            lacking = " | ".join(step.recipe_text() for step in steps)
            raise OptionError(f"{step.name} needs a classifier at the end of {quoted(lacking)}")
    step.recipes, step.text, step.encoding = list(map(Pipeline, recipes)), text, encoding
    held: Step = step
    return held


def _ends_in_classifier(steps: list[Step]) -> bool:
    return isinstance(steps[-1], Classifier)


def _translated(stage: str) -> str:
    """Our steps for a stage that is one of Weka's schemes, such as ``J48 -M 5``; or the stage."""
    name = "".join(stage.split()[:1])
    is_ours = name.lower() in STEPS and not re.search(r"\s-[A-Za-z]", stage)
    if is_ours or name == name.lower() or next(expanded(stage)) != stage:
        return stage
    from arfftools.schemes.parsing import recipe_for

    return recipe_for(_words(stage, stage)) or stage


def _words(stage: str, recipe: str) -> list[str]:
    splitter = shlex.shlex(stage, posix=True)
    splitter.whitespace_split, splitter.commenters = True, ""
    if os.name == "nt":
        splitter.escape = ""  # there a backslash is part of a path
    try:
        words = list(splitter)
    except ValueError:
        raise OptionError(f"the recipe {quoted(recipe)} has a quote that is not closed") from None
    if words[:1] == ["arfftools"]:  # a pipe, pasted as it stood
        del words[0]
    if not words:
        raise OptionError(f"the recipe {quoted(recipe)} has an empty step")
    return words


def _step(words: list[str], encoding: str) -> Step:
    name, colon, suffix = words[0].lower().partition(":")
    name = _ALIASES.get(name, name)
    if name not in STEPS:
        known = f"the classifiers are {', '.join(map(_usage, CLASSIFIERS))}"
        hint = nearest(name, STEPS, f"{known}, and `arfftools --help` lists the filters")
        raise OptionError(f"no filter or classifier is named {quoted(words[0])}; {hint}")
    declared = declared_options(step_class(name))
    try:
        in_name = [entry.flag for entry in declared if entry.option.is_in_name]
        if colon and not in_name:
            raise OptionError("it takes no number after a colon")
        typed = _typed([*in_name, suffix, *words[1:]] if colon else words[1:], declared, name)
        step: Step = from_typed(step_class(name), typed, encoding)
        step.check_options()
    except OptionError as error:
        raise OptionError(f"in the step {name}: {error}") from None
    return step


def _usage(name: str) -> str:
    options = (entry.option for entry in declared_options(step_class(name)))
    return name + "".join(f":{option.metavar}" for option in options if option.is_in_name)


def _typed(words: list[str], declared: Sequence[Declared], step: str) -> dict[str, Any]:
    """The value that these words give each option, by field name."""
    flags = {entry.flag: entry for entry in declared if not entry.option.is_bare}
    flags |= {entry.opposite: entry for entry in declared if entry.default is True}
    bare = [entry for entry in declared if entry.option.is_bare]
    typed: dict[str, Any] = {}
    remaining = iter(words)
    for word in remaining:
        if bare and not word.startswith("-"):
            typed.setdefault(bare[0].name, []).append(word)
            continue
        flag, equals, attached = word.partition("=")
        if flag not in flags:
            if flag in _COMMAND_FLAGS:
                raise OptionError(f"{flag} belongs to the command, so it goes outside the recipe")
            hint = nearest(flag, flags, f"`arfftools {step} --help` lists them")
            raise OptionError(f"it has no option {quoted(flag)}; {hint}")
        entry = flags[flag]
        if entry.kind is bool and equals:
            raise OptionError(f"{flag} takes no value")
        if entry.kind is bool:
            typed[entry.name] = flag == entry.flag
            continue
        value = _value(entry, attached if equals else next(remaining, None))
        if entry.option.is_repeatable:
            typed.setdefault(entry.name, []).append(value)
        elif entry.name in typed:
            raise OptionError(f"give {flag} once")
        else:
            typed[entry.name] = value
    for entry in declared:
        if entry.is_required and entry.name not in typed:
            raise OptionError(f"it needs {entry.option.metavar if entry in bare else entry.flag}")
    return typed


def _value(entry: Declared, text: str | None) -> Any:
    if text is None:
        raise OptionError(f"{entry.flag} needs a value")
    try:
        return entry.kind(text)
    except ValueError:
        wanted = "a whole number" if entry.kind is int else "a number"
        raise OptionError(f"{entry.flag} takes {wanted}, not {quoted(text)}") from None
