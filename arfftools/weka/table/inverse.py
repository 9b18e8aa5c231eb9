"""From steps to the scheme that gives the same result in Weka."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arfftools.data.core.schema import Schema
from arfftools.steps.base import Step
from arfftools.support.errors import OptionError
from arfftools.support.options import declared_options, given_options
from arfftools.weka.table.calls import fixed_options
from arfftools.weka.table.catalogue import CLASSES, find_class
from arfftools.weka.table.classes.meta import FILTERED_CLASSIFIER, INPUT_MAPPED_CLASSIFIER
from arfftools.weka.table.classes.rows import MULTI_FILTER
from arfftools.weka.table.parsing import scheme_from
from arfftools.weka.table.ranges import HeaderNeededError
from arfftools.weka.table.scheme import Flag, FlagUse, Options, UnsupportedError, WekaClass, Words
from arfftools.weka.table.translation import calls_of
from arfftools.weka.table.words import join_words

_SEEDLESS_WRAPPER = "weka.filters.unsupervised.attribute.PartitionedMultiFilter"


class _Match(NamedTuple):
    """Weka's words for some of a step's options, and the options that they leave."""

    words: Words
    left_over: Options


def schemes_for(step: Step, schema: Schema | None) -> list[Words]:
    """Give the words of each scheme that does the step's work: most steps need one."""
    matcher = _Matcher(step, schema)
    step_name = step.name.partition(":")[0]
    for row in CLASSES:
        if row.step_name != step_name or row.family not in ("filter", "classifier"):
            continue
        options = _changed_options(step)
        before, after = row.around(options) if row.around else ([], [])
        for match in matcher.class_matches(row, options):
            if not match.left_over and _is_sound(match.words, schema):
                return [*before, match.words, *after]
    raise UnsupportedError(f"Weka has no scheme for the step `{step.recipe_text()}`")


def combined(filters: Sequence[Words], classifier: Words | None) -> Words:
    """Make one scheme of filters in turn, and perhaps a classifier after them."""
    if classifier is None:
        return _chained(filters)
    if not filters:
        return classifier
    # FilteredClassifier gives its random members new seeds, but not through a wrapper with none.
    chain = _chained([_keeping_its_seed(words) for words in filters], may_be_random=False)
    if _is_random(classifier):
        classifier = meta_words(INPUT_MAPPED_CLASSIFIER, ["-M"], classifier)
    return meta_words(FILTERED_CLASSIFIER, ["-F", join_words(chain)], classifier)


def meta_words(row: WekaClass, options: Words, base: Words) -> Words:
    """Write a meta classifier around its base."""
    base_name, *base_options = base
    words = [row.full_name, *options, "-W", base_name]
    return [*words, "--", *base_options] if base_options else words


def _chained(filters: Sequence[Words], may_be_random: bool = True) -> Words:
    if len(filters) == 1:
        return filters[0]
    seeds = {_seed_of(words) for words in filters if may_be_random and _is_random(words)}
    if len(seeds) > 1:  # a MultiFilter would give them all its one seed
        return _chained([_keeping_its_seed(words) for words in filters], may_be_random=False)
    chain = [MULTI_FILTER.full_name]
    for words in filters:
        chain += ["-F", join_words(words)]
    return [*chain, "-S", str(seeds.pop())] if seeds else chain


def _is_random(words: Words) -> bool:
    return bool(find_class(words[0]).seed_flag)


def _seed_of(words: Words) -> int:
    scheme = scheme_from(words)
    return int(scheme[scheme.row.seed_flag])


def _keeping_its_seed(words: Words) -> Words:
    row = find_class(words[0])
    if not row.seed_flag:
        return words
    if row.is_row_filter:
        raise UnsupportedError(
            f"Weka has no scheme for the step `{row.step}` here: FilteredClassifier and "
            f"MultiFilter would give {row.short_name} another seed"
        )
    return [_SEEDLESS_WRAPPER, "-F", join_words(words), "-R", "first-last"]


def _changed_options(step: Step) -> Options:
    changed = given_options(step)
    options: Options = {}
    for entry in declared_options(step):
        if entry.name not in changed:
            continue
        value = changed[entry.name]
        if entry.kind is bool:
            options[entry.flag if value else entry.opposite] = True
            continue
        typed = entry.option.format(value)
        if entry.option.is_repeatable and not isinstance(typed, str):
            texts = list(map(str, typed))
            options[entry.flag] = texts[0] if len(texts) == 1 else texts
        elif entry.kind is float:
            options[entry.flag] = str(typed).removesuffix(".0")
        else:
            options[entry.flag] = str(typed)
    return options


class _Matcher:
    """Finds each way to write a step's options in the flags of a class."""

    def __init__(self, step: Step, schema: Schema | None) -> None:
        self._defaults = {entry.flag: str(entry.default) for entry in declared_options(step)}
        self._schema = schema

    def class_matches(self, row: WekaClass, options: Options) -> list[_Match]:
        left_over = self._without(row.step, options)
        if left_over is None:
            return []
        words = row.options(left_over, self._schema) if row.options else []
        if words is None:
            return []
        matches = [_Match([row.full_name, *words], left_over)]
        for flag in row.flags:
            matches = [
                _Match(so_far.words + added.words, added.left_over)
                for so_far in matches
                for added in self._flag_matches(flag, so_far.left_over)
            ]
        return matches

    def _flag_matches(self, flag: Flag, options: Options) -> Iterator[_Match]:
        if flag.holds and flag.ours is not FlagUse.READ:
            family = [row for row in CLASSES if row.family == flag.holds]
            for row in family:
                for inner in self.class_matches(row, options):
                    is_default = inner.words == [flag.default]
                    words = [] if is_default else [flag.name, join_words(inner.words)]
                    yield _Match(words, inner.left_over)
        elif flag.values:
            for value, ours in flag.values.items():
                if (left_over := self._without(ours, options)) is not None:
                    words = [] if value == flag.default else [flag.name, str(value)]
                    yield _Match(words, left_over)
        elif isinstance(flag.ours, str) and flag.is_switch:
            left_over = self._without(flag.ours, options)
            yield _Match([], options) if left_over is None else _Match([flag.name], left_over)
        elif isinstance(flag.ours, str) and flag.ours in options:
            left_over = dict(options)
            yield _Match([flag.name, left_over.pop(flag.ours)], left_over)
        else:
            yield _Match([], options)

    def _without(self, ours: str, options: Options) -> Options | None:
        """Take away the options that the text spells out. None if the step has other values."""
        left_over = dict(options)
        for flag, value in fixed_options(ours).items():
            if left_over.pop(flag, self._defaults.get(flag)) != value:
                return None
        return left_over


def _is_sound(words: Words, schema: Schema | None) -> bool:
    """Say whether Weka takes these options together: not every evaluator goes with every search."""
    try:
        calls_of(scheme_from(words), schema)
    except HeaderNeededError:
        return True
    except OptionError:
        return False
    return True
