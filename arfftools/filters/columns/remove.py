"""Dropping attributes."""

import re
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import as_strings
from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.data.core.schema import KINDS, Kind, Schema
from arfftools.data.core.selection import (
    Attributes,
    Selection,
    attribute_list,
    select,
    selection_text,
)
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.moments import Ranges
from arfftools.data.statistics.nominals import LabelFrequencies
from arfftools.filters.column_choice import ColumnChoice
from arfftools.filters.width import require_modest_width
from arfftools.steps.traits import Traits
from arfftools.support.checks import one_of, percent
from arfftools.support.errors import OptionError, counted, note, quoted, shell_line, warn
from arfftools.support.options import Option, given_options
from arfftools.support.weka_mode import is_weka_mode

_MOST_VARIED_PERCENT = 99  # labels in use for each 100 known values, as in Weka's RemoveUseless
_REGEX_HINT = "in a regular expression, .* is any text"


def _kinds(text: str, flag: str = "--type") -> list[Kind]:
    named = {one_of(word.strip(), KINDS, flag) for word in str(text).split(",")}
    return [kind for kind in KINDS if kind in named]


def _regex(text: str, flag: str = "--matching") -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, TypeError, OverflowError) as error:
        raise OptionError(f"{quoted(str(text))}: {error}; {_REGEX_HINT}", option=flag) from None


_TYPE = Option(f"Those of these types: {', '.join(KINDS)}.", "LIST", check=_kinds)
_MATCHING = Option(
    "Those whose whole name matches, as in 'tmp_.*'.",
    "REGEX",
    check=_regex,
    keeps_braces=True,
    is_private=True,
)
_MAX_MISSING = Option("Those missing in more than this share of rows: 30%.", "SHARE", check=percent)
_MAX_DISTINCT = Option(
    "Nominals with more labels in use than this share of their known values. "
    f"[default: {_MOST_VARIED_PERCENT}% with --useless]",
    "SHARE",
    check=percent,
)


@dataclass(eq=False)
class Remove(ColumnChoice):
    """Drop attributes.

    An attribute goes if any option says so, but the class and ids only if --attributes names them.
    Streams in constant memory; an option that looks at the values reads a file twice, and holds a
    pipe in memory.

    Examples:
      arfftools remove ionosphere.arff --keep 1-10 -o first-ten.arff
      arfftools remove ionosphere.arff --attributes 1,3-5 --constant -o fewer.arff
      arfftools remove ionosphere.arff --max-missing 30% -o usable.arff

    Attributes:
        kept_: The columns that stay.
    """

    attributes: Attributes = None
    with_missing: Annotated[bool, Option("Those that have a missing value.")] = False
    constant: Annotated[bool, Option("Those that never vary.")] = False
    keep: Annotated[Selection | None, attribute_list("All but these, the class and ids.")] = None
    useless: Annotated[
        bool, Option("Those that never vary, and nominals with a label for nearly every row.")
    ] = False
    type: Annotated[str | None, _TYPE] = None
    matching: Annotated[str | None, _MATCHING] = None
    max_missing: Annotated[str | float | None, _MAX_MISSING] = None
    max_distinct: Annotated[str | float | None, _MAX_DISTINCT] = None

    name = "remove"

    def _check_options(self) -> None:
        if not given_options(self):
            raise OptionError(
                "say what to remove: --attributes, --keep, --type, --matching, --with-missing, "
                "--max-missing, --constant, --useless or --max-distinct"
            )

    @property
    def traits(self) -> Traits:
        reads_rows = self.with_missing or self.constant or self.useless
        reads_rows = reads_rows or self.max_missing is not None or self.max_distinct is not None
        return Traits(
            learns_from_rows=reads_rows, keeps_sparse=True, only_removes=True, works_by_column=True
        )

    def _learn(self, stream: Stream) -> None:
        schema = stream.schema
        require_modest_width(schema, self.name)
        named = [] if self.attributes is None else select(schema, self.attributes)
        is_predictor = np.ones(len(schema.attributes), dtype=bool)
        is_predictor[schema.other_columns()] = False
        dropped = np.zeros(len(schema.attributes), dtype=bool)
        if self.keep is not None:
            dropped = is_predictor.copy()
            dropped[select(schema, self.keep)] = False
        if self.type is not None:
            dropped[_predictors_of_type(schema, self.type)] = True
        if self.matching is not None:
            dropped |= _matching_predictors(schema, self.matching, is_predictor)
        if self.traits.learns_from_rows:
            dropped |= self._faulty(_survey(stream)) & is_predictor
        if self.traits.learns_from_rows or self.type is not None or self.matching is not None:
            note(f"found {counted(int(dropped.sum()), 'attribute')} to remove")
        if schema.class_attribute and schema.class_index in named:
            warn(f"the class {quoted(schema.class_attribute.name)} is removed")
        dropped[named] = True
        self.kept_ = np.flatnonzero(~dropped)

    def _faulty(self, survey: "_ColumnCounts") -> Flags:
        faults = np.zeros(len(survey.missing), dtype=bool)
        if self.with_missing:
            faults |= survey.missing > 0
        if self.constant or self.useless:
            faults |= survey.is_constant
        if self.max_missing is not None:
            faults |= 100 * survey.missing > percent(self.max_missing, "") * survey.rows
        if self.useless or self.max_distinct is not None:
            most = _MOST_VARIED_PERCENT if self.max_distinct is None else self.max_distinct
            known = survey.rows - survey.missing
            faults |= matrix.ratio(survey.labels_in_use, known) * 100 > percent(most, "")
        return faults


def _predictors_of_type(schema: Schema, typed: str) -> Indices:
    """Give the predictors that --type names. Refuse if it can only have meant the ids."""
    kinds = _kinds(typed)
    columns = schema.predictors(*kinds)
    ids = [c for c in schema.marked_columns("id") if schema.attributes[c].kind in kinds]
    if ids and not len(columns):
        raise _only_by_name(schema, ids, "--type")
    return columns


def _matching_predictors(schema: Schema, pattern: str, is_predictor: Flags) -> Flags:
    is_match = np.array([bool(match) for match in map(_regex(pattern).fullmatch, schema.names)])
    if not is_match.any():
        cause = f"no attribute's whole name matches {quoted(pattern)}; {_REGEX_HINT}"
        if not is_weka_mode():
            raise OptionError(cause)
        warn(cause)
    elif not (is_match & is_predictor).any() and not is_weka_mode():
        raise _only_by_name(schema, np.flatnonzero(is_match).tolist(), "--matching")
    return np.asarray(is_match & is_predictor)


def _only_by_name(schema: Schema, columns: list[int], flag: str) -> OptionError:
    names = selection_text([schema.names[column] for column in columns])
    advice = f"to remove the class or an id, use {shell_line(['--attributes', names])}"
    return OptionError("fits no predictor", advice=advice, option=flag)


class _ColumnCounts(NamedTuple):
    rows: int
    missing: Floats
    labels_in_use: Floats  # 0 unless the column is nominal
    is_constant: Flags  # it has no two different known values


def _survey(stream: Stream) -> _ColumnCounts:
    schema = stream.schema
    ranges = Ranges(len(schema.attributes))
    labels = LabelFrequencies(schema, schema.columns("nominal"))
    missing = np.zeros(len(schema.attributes))
    samples: dict[str, set[str]] = {schema.names[c]: set() for c in schema.object_columns()}
    for block in stream:
        ranges.widen(block.values)
        labels.add(block)
        missing += matrix.missing_counts(block.values)
        for name, seen in samples.items():
            if len(seen) < 2:
                texts = as_strings(block.objects[name])
                _, first_rows = texts.codes()
                seen.update(texts[first_rows[:2]].tolist())
    is_constant = ranges.is_constant
    is_constant[schema.object_columns()] = [len(seen) < 2 for seen in samples.values()]
    in_use = np.zeros(len(schema.attributes))
    in_use[labels.columns] = labels.labels_in_use()
    return _ColumnCounts(labels.rows, missing, in_use, is_constant)
