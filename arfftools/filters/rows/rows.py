"""Weka's RemoveWithValues, RemoveDuplicates and InterquartileRange, as one filter that keeps."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset, plain_cell
from arfftools.data.matrix import Flags, Floats, Indices
from arfftools.data.schema import predictors_of
from arfftools.data.stream import Stream, as_stream, derived
from arfftools.filters.expressions.row_test import RowTest, check_expression
from arfftools.filters.rows.conditions import Condition, check_condition
from arfftools.steps.filter import RowFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError, counted, note, quoted, shell_line, warn
from arfftools.support.options import Option

_OUTLIER_RANGES = 3  # interquartile ranges beyond a quartile: Weka's default
_FEWEST_FOR_QUARTILES = 3
_DIGEST_BYTES = 16  # two different rows among a billion share one with a chance under 1e-20
_WHERE = Option(
    'Such as "age>=18" or "sky!=clear": = != < <= > >=. As in Weka, a missing value passes; '
    '"age!=?" drops it. Repeatable.',
    "TEST",
    is_repeatable=True,
)
_IF = Option(
    "Those where this is true, such as \"kg/m^2 > 25 and sky != 'clear'\"; `derive --help` has the "
    "language. A row where it is missing is dropped.",
    "EXPRESSION",
    flag="--if",
    check=check_expression,
)


@dataclass(eq=False)
class Rows(RowFilter):
    """Keep the rows that pass every test.

    Ids do not count for --distinct, --complete or --no-outliers. In a recipe, test rows are all
    kept. Streams in constant memory; --distinct holds 100 bytes a row, and --no-outliers the data.

    Example:
      arfftools rows walks.arff --where "celsius>=10" --complete -o mild.arff
    """

    where: Annotated[str | Sequence[str] | None, _WHERE] = None
    distinct: Annotated[bool, Option("The first of equal rows, whatever their weights.")] = False
    complete: Annotated[bool, Option("Those with no missing value.")] = False
    no_outliers: Annotated[
        bool, Option("Those with no number over 3 interquartile ranges beyond its quartiles.")
    ] = False
    expression: Annotated[str | None, _IF] = None

    name = "rows"

    def _tests(self) -> Sequence[str]:
        return [self.where] if isinstance(self.where, str) else self.where or ()

    def _check_options(self) -> None:
        has_test = self._tests() or self.expression is not None
        if not (has_test or self.distinct or self.complete or self.no_outliers):
            raise OptionError(
                "say what to keep: --where, --if, --distinct, --complete or --no-outliers"
            )
        for text in self._tests():
            check_condition(text)

    @property
    def _traits(self) -> Traits:
        return Traits(learns_from_rows=self.no_outliers, chooses_rows=True, keeps_sparse=True)

    def _rows(self, stream: Stream) -> Stream:
        conditions = [Condition(text, stream.schema) for text in self._tests()]
        test = None if self.expression is None else RowTest(self.expression, stream.schema)
        passed = derived(stream, stream.schema, lambda: self._passing(stream, conditions, test))
        return as_stream(_without_outliers(passed.collect())) if self.no_outliers else passed

    def _passing(
        self, stream: Stream, conditions: list[Condition], test: RowTest | None
    ) -> Iterator[Dataset]:
        columns = np.flatnonzero([attribute.mark != "id" for attribute in stream.schema.attributes])
        seen: set[bytes] = set()
        undecided: Counter[str] = Counter()
        given = kept = 0
        for block in stream:
            passes = _is_complete(block, columns) if self.complete else np.ones(len(block), bool)
            gaps: dict[str, Flags] = {}
            for condition in conditions:
                holds, is_gap = condition.of(block)
                passes &= holds
                gaps[condition.name] = is_gap | gaps.get(condition.name, False)
            if test:
                passes &= test.passes(block, given)
            if self.distinct:
                passes[passes] = _is_new(block.take(passes), columns, seen)
            undecided.update({name: int((flags & passes).sum()) for name, flags in gaps.items()})
            given, kept = given + len(block), kept + int(passes.sum())
            if passes.any():
                yield block.take(passes)
        for name, count in (+undecided).items():
            remedy = shell_line(["--where", f"{name}!=?"])
            warn(f"kept {counted(count, 'row')} with {quoted(name)} missing; to drop, add {remedy}")
        if test:
            test.report()
        if conditions or test or self.distinct or self.complete:
            note(f"kept {kept:,} of {counted(given, 'row')}")


def _is_complete(block: Dataset, columns: Indices) -> Flags:
    values = matrix.take_columns(block.values, columns)
    gaps = matrix.with_stored(values, np.isnan(matrix.stored(values)))
    return np.asarray(gaps.sum(axis=1) == 0)


def _is_new(block: Dataset, columns: Indices, seen: set[bytes]) -> list[bool]:
    values = matrix.take_columns(block.values, columns)
    if block.is_sparse:  # one layout for equal rows
        values = values.sorted_indices()
        values.eliminate_zeros()
    starts, places, cells = matrix.nonzeros_by_column(values.T)
    pairs = np.column_stack([places, np.where(np.isnan(cells), np.nan, cells)])
    names = [block.schema.names[column] for column in columns]
    texts = [block.objects[name] for name in names if name in block.objects]
    is_new = []
    for row, (start, end) in enumerate(pairwise(starts.tolist())):
        contents = (
            ascii([plain_cell(text[row]) for text in texts]).encode() + pairs[start:end].tobytes()
        )
        digest = hashlib.blake2b(contents, digest_size=_DIGEST_BYTES).digest()
        is_new.append(digest not in seen)
        seen.add(digest)
    return is_new


def _without_outliers(data: Dataset) -> Dataset:
    columns = predictors_of(data.schema, "numeric", "date")
    is_outlier = np.zeros(len(data), dtype=bool)
    for numbers in matrix.each_column(matrix.take_columns(data.values, columns)):
        known = np.sort(numbers[~np.isnan(numbers)])
        if len(known) >= _FEWEST_FOR_QUARTILES:
            low, high = _quartiles(known)
            reach = _OUTLIER_RANGES * (high - low)
            is_outlier |= (numbers < low - reach) | (numbers > high + reach)
    count = int(is_outlier.sum())
    message = f"dropped {count:,} of {counted(len(data), 'row')} as outliers"
    if 2 * count > len(data):
        warn(f"{message}: where a column mostly holds one value, any other is an outlier")
    else:
        note(message)
    return data.take(~is_outlier)


def _quartiles(ordered: Floats) -> tuple[float, float]:
    """Weka's. Where it averages two values, its lower pair is one place above the usual one."""
    half = len(ordered) // 2
    quarter = half // 2
    if half % 2:
        return float(ordered[quarter]), float(ordered[-quarter - 1])
    lower, upper = ordered[quarter : quarter + 2].tolist(), ordered[-quarter - 1 :][:2].tolist()
    return sum(lower) / 2, sum(upper) / 2
