"""Weka's filters that remove rows by value, position or outliers, as one filter that keeps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import columns_in_use
from arfftools.data.core.matrix import Flags
from arfftools.data.core.selection import Selection, attribute_list
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.filters.column_choice import columns_to_change
from arfftools.filters.expressions.row_test import RowTest, check_expression
from arfftools.filters.rows.conditions import Condition, check_condition
from arfftools.filters.rows.outliers import find_outliers
from arfftools.filters.rows.positions import END, is_within, read_size, read_spans
from arfftools.filters.rows.seen import SeenRows, without_ids
from arfftools.filters.width import require_modest_width
from arfftools.steps.filter import RowFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import (
    DataError,
    OptionError,
    counted,
    first_few,
    note,
    quoted,
)
from arfftools.support.options import Option

_COLUMNS_NAMED = 5
_WHERE = Option(
    'Such as "age>=18" or "sky!=clear": = != < <= > >=. A missing value fails; "age=?" '
    "finds it. Repeatable.",
    "TEST",
    is_repeatable=True,
    keeps_braces=True,
    is_private=True,
)
_IF = Option(
    "Those where this is true, such as \"kg/m^2 > 25 and sky != 'clear'\"; `derive --help` has the "
    "language. A row where it is missing is dropped.",
    "EXPRESSION",
    flag="--if",
    check=check_expression,
    is_private=True,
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
    kept. Streams in constant memory; --distinct holds 30 bytes a row, and --no-outliers the data.
    A share in --first, or the last row alone, reads a file twice and holds a pipe.

    Examples:
      arfftools rows walks.arff --where "celsius>=10" --complete -o mild.arff
      arfftools rows walks.arff --first 20% --invert -o later.arff
    """

    where: Annotated[str | Sequence[str] | None, _WHERE] = None
    distinct: Annotated[bool, Option("The first of equal rows, whatever their weights.")] = False
    complete: Annotated[bool, Option("Those with no missing value.")] = False
    no_outliers: Annotated[
        bool,
        Option(
            "Those with no number over 3 interquartile ranges beyond its quartiles. A column whose "
            "quartiles are equal is skipped."
        ),
    ] = False
    expression: Annotated[str | None, _IF] = None
    attributes: Annotated[
        Selection | None, attribute_list("Where --no-outliers looks. [default: every predictor]")
    ] = None
    range: Annotated[str | int | None, _RANGE] = None
    first: Annotated[str | int | None, _FIRST] = None
    invert: Annotated[bool, Option("Keep the other rows: those that fail a test.")] = False
    keep_missing: Annotated[
        bool, Option("A missing value passes --where, as in Weka's RemoveWithValues.")
    ] = False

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
            raise OptionError("needs --no-outliers", option="--attributes")
        if self.keep_missing and not self._tests():
            raise OptionError("needs --where", option="--keep-missing")
        if self.range is not None and self.first is not None:
            raise OptionError("give --range or --first, not both")
        if self.first is not None:
            size = read_size(self.first, "--first", allow_zero=True)
            if size.is_percent and size.number > 100:
                raise OptionError(f"{self.first} is more than all the rows", option="--first")
        for text in self._tests():
            check_condition(text)

    @property
    def traits(self) -> Traits:
        return Traits(learns_from_rows=self.no_outliers, chooses_rows=True, keeps_sparse=True)

    def _rows(self, stream: Stream) -> Stream:
        conditions = [Condition(text, stream.schema) for text in self._tests()]
        expression = None if self.expression is None else RowTest(self.expression, stream.schema)
        stream, spans = self._with_spans(stream)
        tests = _Tests(conditions, expression, spans)
        if not self.no_outliers:
            return derived(stream, stream.schema, lambda: self._kept(stream, tests))
        data = stream.collect()
        ((_, passes),) = self._tested(as_stream(data), tests)
        passes[passes] = ~self._is_outlier(data.take(passes))
        return as_stream(data.take(passes != self.invert))

    def _is_outlier(self, data: Dataset) -> Flags:
        schema = data.schema
        if self.attributes is not None:
            require_modest_width(schema, "rows --attributes")
            chosen = columns_to_change(schema, self.attributes, "numeric", "date")
            columns = np.intersect1d(columns_in_use(data), chosen, assume_unique=True)
        else:
            others = np.append(schema.other_columns(), schema.columns("nominal", "string"))
            columns = np.setdiff1d(columns_in_use(data), others)
        is_outlier, by_name = find_outliers(data, columns)
        outliers = int(is_outlier.sum())
        share = f"{outliers:,} of {counted(len(data), 'row')}"
        causes = [f"{rows:,} by {quoted(name)}" for name, rows in by_name.most_common()]
        listing = f" ({first_few(causes, _COLUMNS_NAMED)})" if causes else ""
        if 2 * outliers > len(data) and self.attributes is None:
            raise DataError(
                f"{share} would be outliers{listing}",
                advice="pick the columns to look at with --attributes",
            )
        note(f"{'kept' if self.invert else 'dropped'} {share} as outliers{listing}")
        return is_outlier

    def _with_spans(self, stream: Stream) -> tuple[Stream, list[tuple[int, int]]]:
        """Give the positions that pass, and the stream, which is held if it is a counted pipe."""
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
            kept = np.flatnonzero(passes != self.invert)
            if len(kept):
                yield block if len(kept) == len(block) else block.take(kept)

    def _tested(self, stream: Stream, tests: _Tests) -> Iterator[tuple[Dataset, Flags]]:
        """Yield each block, and which of its rows pass all tests but that for outliers."""
        id_columns = stream.schema.marked_columns("id")
        seen = SeenRows()
        rows = passed = undecided = 0
        for block in stream:
            passes = is_within(tests.spans, rows, len(block))
            if self.complete:
                passes &= _is_complete(block, id_columns)
            if tests.expression:
                passes &= tests.expression.passes(block, rows)
            has_gap = np.zeros(len(block), dtype=bool)
            for condition in tests.conditions:
                is_true, is_undecided = condition.test(block)
                passes &= is_true | is_undecided
                has_gap |= is_undecided
            if not self.keep_missing:
                undecided += int((passes & has_gap).sum())
                passes &= ~has_gap
            if self.distinct:
                passes[passes] = seen.add(block if passes.all() else block.take(passes), id_columns)
            rows += len(block)
            passed += int(passes.sum())
            yield block, passes
        if tests.expression:
            tests.expression.report()
        self._report(rows, passed, undecided)

    def _report(self, rows: int, passed: int, undecided: int) -> None:
        if not self._tests_each_row() or (self.invert and self.no_outliers):
            return
        kept = rows - passed if self.invert else passed
        gaps = f"; {undecided:,} failed --where for a missing value" if undecided else ""
        note(f"kept {kept:,} of {counted(rows, 'row')}{gaps}")


def _counted_rows(stream: Stream) -> tuple[Stream, int]:
    stream = stream.rereadable()
    return stream, sum(map(len, stream))


def _is_complete(block: Dataset, id_columns: list[int]) -> Flags:
    values = without_ids(block, id_columns)
    gaps = matrix.with_stored(values, np.isnan(matrix.stored(values)))
    return np.asarray(gaps.sum(axis=1) == 0)
