"""From Weka's words to a scheme. What arfftools lacks is refused here, by name."""

import math
from collections.abc import Sequence
from typing import Any

from arfftools.data.core.texts import format_as_java
from arfftools.schemes.ranges import HeaderNeededError, is_range
from arfftools.schemes.scheme import (
    Flag,
    Scheme,
    UnsupportedError,
    Use,
    WekaClass,
    split_words,
)
from arfftools.schemes.table import classes_named, find_class
from arfftools.schemes.translation import in_turn, steps_of
from arfftools.support.errors import OptionError, quoted

_DEEPEST = 20  # schemes within schemes
_HANDS_ON_BATCH_SIZE = (
    "FilteredClassifier",
    "AttributeSelectedClassifier",
    "CostSensitiveClassifier",
)
_JAVA_INTS = range(-(2**31), 2**31)


def parse_scheme(text: str, *families: str) -> Scheme:
    """A scheme from text such as ``J48 -C 0.1``."""
    return _nested(split_words(text), families, 0)


def parse_command(
    row: WekaClass, words: Sequence[str], general: Sequence[Flag]
) -> tuple[Scheme, dict[str, Any], list[str]]:
    """A command line's scheme, its `general` options, and the words that were the class's own."""
    given, own = _given(row, words, general)
    values = {flag.name: _value(row, flag, given, 0) for flag in general}
    return _scheme(row, given, 0), values, own


def recipe_for(words: list[str]) -> str | None:
    """The steps of a scheme that stands in a recipe. None if the first word names no class."""
    if not (words[0].startswith("weka.") or classes_named(words[0])):
        return None
    scheme = _nested(words, ("classifier", "filter"), 0)
    try:
        texts = [text for member in in_turn(scheme) for text in steps_of(member, None)]
    except HeaderNeededError as error:
        hint = "`arfftools weka --explain` with the data file prints the steps"
        raise UnsupportedError(f"{error}; {hint}") from None
    if not texts:
        raise scheme.refusal("alone in a recipe", "it needs no step")
    return " | ".join(texts)


def require_printable(scheme: Scheme) -> None:
    """Refuse the options that would change the model's text."""
    for flag in scheme.row.flags:
        value = scheme[flag.name]
        if flag.ours is Use.MODEL_TEXT and value != flag.default:
            raise scheme.refusal(flag.name, "it changes the printed model, which -o leaves out")
        for inner in (value if flag.is_repeatable else [value]) if flag.holds else ():
            require_printable(inner)


def _nested(words: list[str], families: Sequence[str], depth: int) -> Scheme:
    if not words:
        raise OptionError("a scheme needs the name of a class")
    if depth > _DEEPEST:
        raise OptionError(f"schemes are nested past the limit of {_DEEPEST}")
    row = find_class(words[0], *families)
    return _scheme(row, _given(row, words[1:], ())[0], depth)


def _scheme(row: WekaClass, given: dict[str, list[str]], depth: int) -> Scheme:
    scheme = Scheme(row, {flag.name: _value(row, flag, given, depth) for flag in row.flags})
    changed = {flag.name for flag in row.flags if scheme[flag.name] != flag.default}
    for first, second in row.exclusive:
        if {first, second} <= changed:
            raise scheme.refusal(f"{first} with {second}")
    if "-batch-size" in given and row.short_name in _HANDS_ON_BATCH_SIZE:
        base = scheme["-W"].with_values({"-batch-size": scheme["-batch-size"]})
        scheme = scheme.with_values({"-W": base})
    return scheme.with_seed(scheme[row.seed]) if row.seed else scheme


def _given(
    row: WekaClass, words: Sequence[str], general: Sequence[Flag]
) -> tuple[dict[str, list[str]], list[str]]:
    """The text after each flag, with a base classifier's options under --; and the own words."""
    flags = {flag.name: flag for flag in (*row.flags, *general)}
    given: dict[str, list[str]] = {}
    own: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--" and any(flag.is_base for flag in row.flags):
            given[word] = list(remaining)
            own += [word, *given[word]]
        elif word in flags:
            flag = flags[word]
            if word in given and not flag.is_repeatable:
                raise OptionError(f"give {row.short_name} {word} once")
            value = [] if flag.default is False else [next(remaining, None)]
            if value == [None]:
                raise OptionError(f"{row.short_name} {word} needs a value")
            if flag.default is False and flag.ours is Use.DEFAULT_ONLY:
                raise UnsupportedError(f"{row.short_name} {word} is not supported")
            if value != [""]:  # to Weka, an empty value is the default
                given.setdefault(word, []).extend(map(str, value))
            own += [] if flag in general else [word, *map(str, value)]
        elif word:
            taken = " ".join(f.name for f in row.flags if f.ours is not Use.DEFAULT_ONLY)
            what = f"{row.short_name} {word if word.startswith('-') else quoted(word)}"
            raise UnsupportedError(f"{what} is not supported; it takes {taken or 'no options'}")
    return given, own


def _value(row: WekaClass, flag: Flag, given: dict[str, list[str]], depth: int) -> Any:
    if flag.holds:
        texts = given.get(flag.name, [flag.default])
        rest = given.get("--", []) if flag.is_base else []
        inner = [_nested([*split_words(t), *rest], [flag.holds], depth + 1) for t in texts]
        return inner if flag.is_repeatable else inner[0]
    if flag.is_repeatable:
        return given.get(flag.name, [])
    if flag.name not in given:
        return flag.default
    value = True if flag.default is False else _typed(row, flag, given[flag.name][0])
    is_taken = value in flag.values if flag.values else flag.ours is not Use.DEFAULT_ONLY
    if value == flag.default or is_taken:
        return value
    what = " ".join([row.short_name, flag.name, *given[flag.name]])
    taken = [
        format_as_java(v) if isinstance(v, float) else str(v) for v in flag.values or [flag.default]
    ]
    hint = (
        f"; only {flag.name} {' or '.join(taken)} is"
        if flag.default is not False and flag.default != ""
        else ""
    )
    raise UnsupportedError(f"{what} is not supported{hint}")


def _typed(row: WekaClass, flag: Flag, text: str) -> Any:
    kind, text = type(flag.default), flag.read(text)
    if kind is str and is_range(text.replace(" ", "")):
        return text.replace(" ", "")
    try:
        value = kind(text)
        if kind is str or (value in _JAVA_INTS if kind is int else math.isfinite(value)):
            return next((v for v in flag.values if str(v).lower() == text.lower()), value)
    except ValueError:
        pass
    wanted = "a whole number" if kind is int else "a number"
    raise OptionError(f"{row.short_name} {flag.name} takes {wanted}, not {quoted(text)}")
