"""From steps to the scheme that gives the same result in Weka."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.schemes.parsing import parse_scheme
from arfftools.schemes.ranges import HeaderNeededError
from arfftools.schemes.scheme import Flag, UnsupportedError, Use, WekaClass, join_words
from arfftools.schemes.table import CLASSES, find_class
from arfftools.schemes.translation import steps_of
from arfftools.steps.base import Step
from arfftools.support.errors import OptionError
from arfftools.support.options import declared_options, option_words

# A step's options that are not at their defaults: True for a switch, or else what was typed.
Options = dict[str, Any]
Words = list[str]


def schemes_for(step: Step, schema: Schema | None) -> list[Words]:
    """The words of each scheme that does the step's work: most steps need one."""
    options, defaults = _options_of(step)
    for row in CLASSES:
        name = row.step.partition(" ")[0]
        if name != step.name.partition(":")[0] or row.family not in ("filter", "classifier"):
            continue
        left = dict(options)
        before, after = row.around(left) if row.around else ([], [])
        for words, rest in _matches(row, left, defaults, schema):
            if not rest and _is_sound(words, schema):
                return [*before, words, *after]
    raise UnsupportedError(f"Weka has no scheme for the step `{step.recipe_text()}`")


def combined(filters: Sequence[Words], classifier: Words | None) -> Words:
    """One scheme for filters in turn, and perhaps a classifier after them."""
    if classifier and not filters:
        return classifier
    seeded = [parse_scheme(join_words(words)) for words in filters if _row(words).seed]
    seeds = {scheme[scheme.row.seed] for scheme in seeded}
    if classifier or len(seeds) > 1:
        filters, seeds = list(map(_keeping_its_seed, filters)), set()
    chain = filters[0]
    if len(filters) > 1:
        chain = [_full("MultiFilter"), *(w for f in filters for w in ("-F", join_words(f)))]
        chain += [word for seed in seeds for word in ("-S", str(seed))]
    if not classifier:
        return chain
    if _row(classifier).seed:  # this wrapper has no seed, so none is passed on to it
        classifier = meta_words("InputMappedClassifier", ["-M"], classifier)
    return meta_words("FilteredClassifier", ["-F", join_words(chain)], classifier)


def _keeping_its_seed(words: Words) -> Words:
    row = _row(words)
    if not row.seed:
        return words
    if ".instance." in row.name:
        raise UnsupportedError(
            f"Weka has no scheme for the step `{row.step}` here: FilteredClassifier and "
            f"MultiFilter would give {row.short_name} another seed"
        )
    wrapper = "weka.filters.unsupervised.attribute.PartitionedMultiFilter"
    return [wrapper, "-F", join_words(words), "-R", "first-last"]


def meta_words(name: str, options: Words, base: Words) -> Words:
    return [_full(name), *options, "-W", base[0], *(["--", *base[1:]] if base[1:] else [])]


def _row(words: Words) -> WekaClass:
    return find_class(words[0])


def _full(name: str) -> str:
    return find_class(name).full_name


def _options_of(step: Step) -> tuple[Options, Options]:
    """Those that were changed, and the defaults of the others."""
    declared = declared_options(step)
    typed = shlex.split(" ".join(option_words(step)))
    switches = {w for e in declared if e.kind is bool for w in (e.flag, e.opposite)}
    options: Options = {}
    while typed:
        flag = typed.pop(0)
        value = True if flag in switches or not flag.startswith("--") else typed.pop(0)
        options[flag] = [options[flag], value] if flag in options else value
    for entry in declared:
        if entry.option.is_in_name and getattr(step, entry.name) != entry.default:
            options[entry.flag] = str(getattr(step, entry.name))
    return options, {e.flag: str(e.default) for e in declared if e.flag not in options}


def _without(text: str, options: Options, defaults: Options) -> Options | None:
    """The options that are left once those in the text are taken; None if they are not there."""
    left = dict(options)
    for option in text.split("--")[1:]:
        name, _, value = option.strip().partition(" ")
        if left.pop(f"--{name}", defaults.get(f"--{name}")) != (value or True):
            return None
    return left


def _matches(
    row: WekaClass, options: Options, defaults: Options, schema: Schema | None
) -> Iterator[tuple[Words, Options]]:
    """Each way to write the row's class for these options, with those that it leaves over."""
    left = _without(row.step, options, defaults)
    if left is None or (own := row.options(left, schema) if row.options else []) is None:
        return
    found = [([row.full_name, *own], left)]
    for flag in row.flags:
        found = [
            ([*words, *more], rest)
            for words, before in found
            for more, rest in _flag_matches(flag, before, defaults, schema)
        ]
    yield from found


def _flag_matches(
    flag: Flag, options: Options, defaults: Options, schema: Schema | None
) -> Iterator[tuple[Words, Options]]:
    if flag.holds and flag.ours is not Use.READ:
        for row in (row for row in CLASSES if row.family == flag.holds):
            for words, rest in _matches(row, options, defaults, schema):
                yield [] if words == [flag.default] else [flag.name, join_words(words)], rest
    elif flag.values:
        for value, text in flag.values.items():
            if (left := _without(text, options, defaults)) is not None:
                yield [] if value == flag.default else [flag.name, str(value)], left
    elif isinstance(flag.ours, str) and flag.default is False:
        left = _without(flag.ours, options, defaults)
        yield ([], options) if left is None else ([flag.name], left)
    elif isinstance(flag.ours, str) and flag.ours in options:
        yield [flag.name, options[flag.ours]], {k: v for k, v in options.items() if k != flag.ours}
    else:
        yield [], options


def _is_sound(words: Words, schema: Schema | None) -> bool:
    """Whether the scheme can be read back: not every evaluator goes with every search."""
    try:
        steps_of(parse_scheme(join_words(words)), schema)
    except HeaderNeededError:
        return True
    except OptionError:
        return False
    return True
