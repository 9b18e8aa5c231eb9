"""Weka's filters that remove rows by value, position or outliers, as one filter that keeps."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, plain_cell
from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.data.core.selection import Selection, attribute_list
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.filters.column_choice import columns_to_change
from arfftools.filters.expressions.row_test import RowTest, check_expression
from arfftools.filters.rows.conditions import Condition, check_condition
from arfftools.filters.rows.positions import END, is_within, read_size, read_spans
from arfftools.steps.filter import RowFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError, counted, first_few, note, quoted, shell_line, warn
from arfftools.support.options import Option

_OUTLIER_RANGES = 3  # interquartile ranges beyond a quartile: Weka's default
_FEWEST_FOR_QUARTILES = 3
_DIGEST_BYTES = 16  # two different rows among a billion share one with a chance under 1e-20
_COLUMNS_NAMED = 5
_WHERE = Option(
    'Such as "age>=18" or "sky!=clear": = != < <= > >=. As in Weka, a missing value passes; '
    '"age!=?" drops it. Repeatable.',
    "TEST",
    is_repeatable=True,
    keeps_braces=True,
)
_IF = Option(
    "Those where this is true, such as \"kg/m^2 > 25 and sky != 'clear'\"; `derive --help` has the "
    "language. A row where it is missing is dropped.",
    "EXPRESSION",
    flag="--if",
    check=check_expression,
)
_RANGE = Option("Those at these positions: 1-100,200-last.", "LIST", check=read_spans)
_FIRST = Option("The first so many: a number of rows, or a share such as 66%.", "SIZE")


class _Tests(NamedTuple):
    """The options, read against a header."""

    conditions: list[Condition]
    expression: RowTest | None
    spans: list[tuple[int, int]]


@dataclass(eq=False)
class Rows(RowFilter):
    """Keep the rows that pass every test.

    Ids do not count for --distinct, --complete or --no-outliers. In a recipe, test rows are all
    kept. Streams in constant memory; --distinct holds 100 bytes a row, and --no-outliers the data.
    A share in --first, or the last row alone, reads a file twice and holds a pipe.

    Examples:
      arfftools rows walks.arff --where "celsius>=10" --complete -o mild.arff
      arfftools rows walks.arff --first 20% --invert -o later.arff
    """

    where: Annotated[str | Sequence[str] | None, _WHERE] = None
    distinct: Annotated[bool, Option("The first of equal rows, whatever their weights.")] = False
    complete: Annotated[bool, Option("Those with no missing value.")] = False
    no_outliers: Annotated[
        bool, Option("Those with no number over 3 interquartile ranges beyond its quartiles.")
    ] = False
    expression: Annotated[str | None, _IF] = None
    attributes: Annotated[
        Selection | None, attribute_list("Where --no-outliers looks. [default: every predictor]")
    ] = None
    range: Annotated[str | int | None, _RANGE] = None
    first: Annotated[str | int | None, _FIRST] = None
    invert: Annotated[bool, Option("Keep the other rows: those that fail a test.")] = False

    name = "rows"

    def _tests(self) -> Sequence[str]:
        return [self.where] if isinstance(self.where, str) else self.where or ()

    def _tests_each_row(self) -> bool:
        is_given = any(option is not None for option in (self.expression, self.range, self.first))
        return bool(self._tests()) or is_given or self.distinct or self.complete

    def _check_options(self) -> None:
        if not (self._tests_each_row() or self.no_outliers):
            raise OptionError(
                "say what to keep: --where, --if, --range, --first, --distinct, --complete or "
                "--no-outliers"
            )
        if self.attributes is not None and not self.no_outliers:
            raise OptionError("--attributes needs --no-outliers")
        if self.range is not None and self.first is not None:
            raise OptionError("give --range or --first, not both")
        if self.first is not None:
            size = read_size(self.first, "--first", allow_zero=True)
            if size.is_percent and size.number > 100:
                raise OptionError(f"--first {self.first} is more than all the rows")
        for text in self._tests():
            check_condition(text)

    @property
    def traits(self) -> Traits:
        return Traits(learns_from_rows=self.no_outliers, chooses_rows=True, keeps_sparse=True)

    def _rows(self, stream: Stream) -> Stream:
        conditions = [Condition(text, stream.schema) for text in self._tests()]
        test = None if self.expression is None else RowTest(self.expression, stream.schema)
        stream, spans = self._with_spans(stream)
        tests = _Tests(conditions, test, spans)
        if not self.no_outliers:
            return derived(stream, stream.schema, lambda: self._kept(stream, tests))
        columns = stream.schema.predictors("numeric", "date")
        if self.attributes is not None:
            columns = columns_to_change(stream.schema, self.attributes, "numeric", "date")
        data = stream.collect()
        ((_, passes),) = self._tested(as_stream(data), tests)
        passes[passes] = ~_is_outlier(data.take(passes), columns, self.invert)
        return as_stream(data.take(passes != self.invert))

    def _with_spans(self, stream: Stream) -> tuple[Stream, list[tuple[int, int]]]:
        """The positions that pass, and the stream, which is held if a pipe had to be counted."""
        if self.first is not None:
            size = read_size(self.first, "--first", allow_zero=True)
            stream, total = _counted_rows(stream) if size.is_percent else (stream, END)
            return stream, [(1, size.rounded(total))]
        listed = "first-last" if self.range is None else self.range
        has_last_alone = (END, END) in read_spans(listed, "--range")
        stream, total = _counted_rows(stream) if has_last_alone else (stream, END)
        return stream, read_spans(listed, "--range", total)

    def _kept(self, stream: Stream, tests: _Tests) -> Iterator[Dataset]:
        for block, passes in self._tested(stream, tests):
            if (passes != self.invert).any():
                yield block.take(passes != self.invert)

    def _tested(self, stream: Stream, tests: _Tests) -> Iterator[tuple[Dataset, Flags]]:
        """Each block, and which of its rows pass all tests but that for outliers."""
        columns = np.delete(np.arange(len(stream.schema.names)), stream.schema.marked_columns("id"))
        conditions, test, spans = tests
        seen: set[bytes] = set()
        undecided: Counter[str] = Counter()
        given = kept = 0
        for block in stream:
            passes = is_within(spans, given, len(block))
            if self.complete:
                passes &= _is_complete(block, columns)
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
            yield block, passes
        if test:
            test.report()
        if self.invert:
            if not self.no_outliers:
                note(f"kept {given - kept:,} of {counted(given, 'row')}")
            return
        for name, count in (+undecided).items():
            remedy = shell_line(["--where", f"{name}!=?"])
            warn(f"kept {counted(count, 'row')} with {quoted(name)} missing; to drop, add {remedy}")
        if self._tests_each_row():
            note(f"kept {kept:,} of {counted(given, 'row')}")


def _counted_rows(stream: Stream) -> tuple[Stream, int]:
    stream = stream.rereadable()
    return stream, sum(map(len, stream))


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


def _is_outlier(data: Dataset, columns: Indices, are_kept: bool) -> Flags:
    is_outlier = np.zeros(len(data), dtype=bool)
    by_name: Counter[str] = Counter()
    cells = matrix.each_column(matrix.take_columns(data.values, columns))
    for column, numbers in zip(columns.tolist(), cells, strict=True):
        known = np.sort(numbers[~np.isnan(numbers)])
        if len(known) >= _FEWEST_FOR_QUARTILES:
            low, high = _quartiles(known)
            reach = _OUTLIER_RANGES * (high - low)
            is_far = (numbers < low - reach) | (numbers > high + reach)
            by_name[data.schema.names[column]] = int(is_far.sum())
            is_outlier |= is_far
    count = int(is_outlier.sum())
    verb = "kept" if are_kept else "dropped"
    message = f"{verb} {count:,} of {counted(len(data), 'row')} as outliers"
    if causes := [f"{rows:,} by {quoted(name)}" for name, rows in (+by_name).most_common()]:
        message += f" ({first_few(causes, _COLUMNS_NAMED)})"
    if 2 * count > len(data):
        warn(
            f"{message}: where a column mostly holds one value, any other is an outlier; "
            "--attributes picks the columns"
        )
    else:
        note(message)
    return is_outlier


def _quartiles(ordered: Floats) -> tuple[float, float]:
    """Weka's. Where it averages two values, its lower pair is one place above the usual one."""
    half = len(ordered) // 2
    quarter = half // 2
    if half % 2:
        return float(ordered[quarter]), float(ordered[-quarter - 1])
    lower, upper = ordered[quarter : quarter + 2].tolist(), ordered[-quarter - 1 :][:2].tolist()
    return sum(lower) / 2, sum(upper) / 2
