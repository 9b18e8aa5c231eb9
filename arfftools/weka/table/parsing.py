"""From Weka's words to a scheme. What arfftools lacks is refused here, by name."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from arfftools.support.errors import OptionError, quoted
from arfftools.weka.table.calls import StepCall
from arfftools.weka.table.catalogue import classes_named, find_class
from arfftools.weka.table.ranges import HeaderNeededError, is_range
from arfftools.weka.table.scheme import (
    Flag,
    FlagUse,
    Scheme,
    UnsupportedError,
    WekaClass,
    Words,
    value_text,
)
from arfftools.weka.table.translation import calls_without_header, warn_of_differences
from arfftools.weka.table.words import split_words

_DEEPEST = 20  # schemes within schemes
_JAVA_INTS = range(-(2**31), 2**31)
_BASE_OPTIONS = "--"
# The texts after each flag that was given. A base classifier's words are under _BASE_OPTIONS.
_Typed = dict[str, Words]


class ParsedCommand(NamedTuple):
    scheme: Scheme
    general: dict[str, Any]  # the value of each general option, such as -t
    class_words: Words  # the rest, as it was typed


def parse_scheme(text: str, *families: str) -> Scheme:
    """Parse text such as ``J48 -C 0.1``."""
    return scheme_from(split_words(text), families)


def scheme_from(words: Sequence[str], families: Sequence[str] = (), depth: int = 0) -> Scheme:
    """Parse a class's name and its options."""
    if not words:
        raise OptionError("a scheme needs the name of a class")
    if depth > _DEEPEST:
        raise OptionError(f"schemes are nested past the limit of {_DEEPEST}")
    row = find_class(words[0], *families)
    typed, _ = _group_by_flag(row, words[1:], ())
    return _scheme(row, typed, depth)


def parse_command(
    row: WekaClass, words: Sequence[str], general: Sequence[Flag] = ()
) -> ParsedCommand:
    """Parse the options of a command line, where the `general` ones stand among the class's."""
    typed, class_words = _group_by_flag(row, words, general)
    values = {flag.name: _value(row, flag, typed, 0) for flag in general}
    return ParsedCommand(_scheme(row, typed, 0), values, class_words)


def calls_in_recipe(words: Sequence[str]) -> list[StepCall] | None:
    """Give the steps of a scheme that stands in a recipe. None if the first word names no class."""
    if not (words[0].startswith("weka.") or classes_named(words[0])):
        return None
    scheme = scheme_from(words, ("classifier", "filter"))
    try:
        calls = calls_without_header(scheme)
    except HeaderNeededError as error:
        advice = "`arfftools weka --explain` with the data file prints the steps"
        raise UnsupportedError(error.cause, advice=advice) from None
    if not calls:
        raise scheme.refusal("alone in a recipe", "it needs no step")
    warn_of_differences(scheme)
    return calls


def _scheme(row: WekaClass, typed: _Typed, depth: int) -> Scheme:
    scheme = Scheme(row, {flag.name: _value(row, flag, typed, depth) for flag in row.flags})
    changed = {flag.name for flag in row.flags if scheme[flag.name] != flag.default}
    for first, second in row.exclusive:
        if {first, second} <= changed:
            raise scheme.refusal(f"{first} with {second}")
    if row.hands_on_batch_size and "-batch-size" in typed:
        base = scheme["-W"].with_values({"-batch-size": scheme["-batch-size"]})
        scheme = scheme.with_values({"-W": base})
    return scheme.with_seed(scheme[row.seed_flag]) if row.seed_flag else scheme


def _group_by_flag(
    row: WekaClass, words: Sequence[str], general: Sequence[Flag]
) -> tuple[_Typed, Words]:
    """Give the texts after each flag, and the words that are no general option."""
    flags = {flag.name: flag for flag in (*row.flags, *general)}
    typed: _Typed = {}
    class_words: Words = []
    remaining = iter(words)
    for word in remaining:
        if word == _BASE_OPTIONS and any(flag.is_base for flag in row.flags):
            typed[word] = list(remaining)
            class_words += [word, *typed[word]]
        elif word in flags:
            flag = flags[word]
            if word in typed and not flag.is_repeatable:
                raise OptionError(f"give {row.short_name} {word} once")
            if flag.is_switch and flag.ours is FlagUse.DEFAULT_ONLY:
                raise UnsupportedError(f"{row.short_name} {word} is not supported")
            texts = [] if flag.is_switch else [_required(row, flag, next(remaining, None))]
            if texts != [""]:  # to Weka, an empty value is the default
                typed.setdefault(word, []).extend(texts)
            if flag not in general:
                class_words += [word, *texts]
        elif word:
            raise _unknown_option(row, word)
    return typed, class_words


def _required(row: WekaClass, flag: Flag, text: str | None) -> str:
    if text is None:
        raise OptionError(f"{row.short_name} {flag.name} needs a value")
    return text


def _unknown_option(row: WekaClass, word: str) -> UnsupportedError:
    taken = " ".join(flag.name for flag in row.flags if flag.ours is not FlagUse.DEFAULT_ONLY)
    shown = word if word.startswith("-") else quoted(word)
    return UnsupportedError(
        f"{row.short_name} {shown} is not supported", advice=f"it takes {taken or 'no options'}"
    )


def _value(row: WekaClass, flag: Flag, typed: _Typed, depth: int) -> Any:
    if flag.holds:
        base_words = typed.get(_BASE_OPTIONS, []) if flag.is_base else []
        schemes = [
            scheme_from([*split_words(text), *base_words], [flag.holds], depth + 1)
            for text in typed.get(flag.name, [flag.default])
        ]
        return schemes if flag.is_repeatable else schemes[0]
    if flag.is_repeatable:
        return typed.get(flag.name, [])
    if flag.name not in typed:
        return flag.default
    if flag.is_switch:
        return True
    (text,) = typed[flag.name]
    value = _converted(row, flag, text)
    is_taken = value in flag.values if flag.values else flag.ours is not FlagUse.DEFAULT_ONLY
    if is_taken or value == flag.default:
        return value
    choices = " or ".join(map(value_text, flag.values or [flag.default]))
    advice = f"only {flag.name} {choices} is" if choices else ""
    raise UnsupportedError(f"{row.short_name} {flag.name} {text} is not supported", advice=advice)


def _converted(row: WekaClass, flag: Flag, typed: str) -> Any:
    """Convert text to the type of the flag's default."""
    kind = type(flag.default)
    text = flag.read(typed)
    if kind is str:
        without_spaces = text.replace(" ", "")
        if is_range(without_spaces):
            return without_spaces
        return next((choice for choice in flag.values if choice.lower() == text.lower()), text)
    try:
        number = kind(text)
        fits_java = number in _JAVA_INTS if kind is int else math.isfinite(number)
        if fits_java:
            return number
    except ValueError:
        pass
    wanted = "a whole number" if kind is int else "a number"
    raise OptionError(f"{row.short_name} {flag.name} takes {wanted}, not {quoted(text)}")
