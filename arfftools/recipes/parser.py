"""From a recipe's text to its steps. It is split as a shell would split it, and never run."""

import itertools
import os
import re
import shlex
from typing import Any

from arfftools.recipes.table import CLASSIFIERS, STEPS, step_class
from arfftools.steps.base import Step, check_options
from arfftools.support.errors import OptionError, nearest, quoted
from arfftools.support.options import Declared, declared_options, from_typed

_QUOTED_OR_MARK = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|[|,]""", re.DOTALL)
_OF_THE_COMMAND = ("--class", "--id", "--encoding", "--from", "--output", "-o", "--save")
_OTHER_NAMES = {"naivebayes": "nb"}


def parse_steps(recipe: str, encoding: str = "utf-8") -> list[Step]:
    """`encoding` is that of the files that the steps name."""
    return [_step(_words(stage, recipe), encoding) for stage in split_unquoted(recipe, "|")]


def split_unquoted(text: str, separator: str) -> list[str]:
    """Like `str.split`, but not inside quotes."""
    cuts = [match.start() for match in _QUOTED_OR_MARK.finditer(text) if match[0] == separator]
    return [text[cut + 1 : end] for cut, end in itertools.pairwise([-1, *cuts, len(text)])]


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
    name = _OTHER_NAMES.get(name, name)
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
        if hasattr(step, "encoding"):  # it reads its files later, when it is fitted
            step.encoding = encoding
        check_options(step)
    except OptionError as error:
        raise OptionError(f"in the step {name}: {error}") from None
    return step


def _usage(name: str) -> str:
    options = (entry.option for entry in declared_options(step_class(name)))
    return name + "".join(f":{option.metavar}" for option in options if option.is_in_name)


def _typed(words: list[str], declared: list[Declared], step: str) -> dict[str, Any]:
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
            if flag in _OF_THE_COMMAND:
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
