"""From the words of one stage, such as ``pca --dim 20``, to its step."""

from collections.abc import Sequence
from typing import Any

from arfftools.recipes.table import CLASSIFIERS, STEPS, step_class
from arfftools.steps.base import Step
from arfftools.support.errors import OptionError, quoted
from arfftools.support.options import Declared, declared_options, from_typed

_COMMAND_FLAGS = ("--class", "--id", "--encoding", "--from", "--output", "-o", "--save", "--allow")


def step_from_words(words: list[str], encoding: str) -> Step:
    """Build the step and check its options. `encoding` is that of the files that it names."""
    name, colon, suffix = words[0].lower().partition(":")
    if name not in STEPS:
        raise _no_such_step(words[0])
    declared = declared_options(step_class(name))
    try:
        options = words[1:]
        if colon:
            options = [_flag_after_colon(declared), suffix, *options]
        step: Step = from_typed(step_class(name), _typed(options, declared, name), encoding)
        step.check_options()
    except OptionError as error:
        raise error.within(f"in the step {name}") from None
    return step


def _no_such_step(word: str) -> OptionError:
    from arfftools.support.guesses import step_hint

    classifiers = ", ".join(map(_usage, CLASSIFIERS))
    listing = f"the classifiers are {classifiers}, and `arfftools --help` lists the filters"
    hint = step_hint(word.partition(":")[0], STEPS) or listing
    return OptionError(f"no filter or classifier is named {quoted(word)}", advice=hint)


def _usage(name: str) -> str:
    options = (entry.option for entry in declared_options(step_class(name)))
    return name + "".join(f":{option.metavar}" for option in options if option.is_in_name)


def _flag_after_colon(declared: Sequence[Declared]) -> str:
    for entry in declared:
        if entry.option.is_in_name:
            return entry.flag
    raise OptionError("it takes no number after a colon")


def _typed(words: list[str], declared: Sequence[Declared], step: str) -> dict[str, Any]:
    """Give the value that these words give each option, by field name."""
    by_flag = {entry.flag: entry for entry in declared if not entry.option.is_bare}
    by_flag |= {entry.opposite: entry for entry in declared if entry.default is True}
    bare = next((entry for entry in declared if entry.option.is_bare), None)
    typed: dict[str, Any] = {}
    remaining = iter(words)
    for word in remaining:
        if bare and not word.startswith("-"):
            typed.setdefault(bare.name, []).append(word)
            continue
        flag, equals, attached = word.partition("=")
        if flag not in by_flag:
            raise _no_such_option(flag, list(by_flag), step)
        entry = by_flag[flag]
        if entry.kind is bool:
            if equals:
                raise OptionError("takes no value", option=flag)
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
            raise OptionError(f"it needs {entry.option.metavar if entry is bare else entry.flag}")
    return typed


def _no_such_option(flag: str, flags: list[str], step: str) -> OptionError:
    if flag in _COMMAND_FLAGS:
        return OptionError("belongs to the command, so it goes outside the recipe", option=flag)
    from arfftools.support.guesses import option_hint

    hint = option_hint(flag, flags) or f"`arfftools {step} --help` lists them"
    return OptionError(f"it has no option {quoted(flag)}", advice=hint)


def _value(entry: Declared, text: str | None) -> Any:
    if text is None:
        raise OptionError("needs a value", option=entry.flag)
    try:
        return entry.kind(text)
    except ValueError:
        wanted = "a whole number" if entry.kind is int else "a number"
        raise OptionError(f"takes {wanted}, not {quoted(text)}", option=entry.flag) from None
