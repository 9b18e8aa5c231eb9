"""The two kinds of filter: those that change columns, and those that pick or weigh rows."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np

from arfftools.data.core.dataset import Dataset, pieces, with_values
from arfftools.data.core.in_use import in_large_blocks
from arfftools.data.core.matrix import Matrix
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.data.guessing.groups import acting_as_groups, declared_suspects
from arfftools.data.guessing.keys import with_keys_as_ids
from arfftools.data.guessing.named_class import with_named_class
from arfftools.data.matching.alignment import Alignment, Unseen, with_labels_of
from arfftools.data.matching.ranges import TrainingRanges
from arfftools.data.provenance.facts import HistoryEntry, Leak
from arfftools.steps.base import Step
from arfftools.steps.identity import RowsDigest, fingerprint_of, first_row_hash, predictor_header
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits
from arfftools.support.allow import Allowed, allowing
from arfftools.support.errors import quoted, warn
from arfftools.support.options import option_words
from arfftools.support.weka_mode import is_weka_mode

# A Dataset gives a Dataset. A Stream gives a lazy Stream.
Data = TypeVar("Data", bound=Dataset | Stream)

_CELLS_SEEN_FOR_GROUPS = 2**21


class Filter(Step, ABC):
    """A step that learns in `fit`, and gives data."""

    output_schema_: Schema

    def fit(self, data: Dataset | Stream) -> Self:
        """Learn from the data."""
        with self._fitting() as fresh:
            stream = fresh._with_roles_settled(as_stream(data))
            fresh.input_schema_ = stream.schema
            fresh._first_row = first_row_hash(stream)
            fresh._preview(stream)
            fresh._ranges = TrainingRanges(stream.schema)
            if fresh.traits.learns_from_rows:
                stream = _in_blocks_for(stream.schema, stream)
            fresh._learn(fresh._watching(stream))
        return self

    @abstractmethod
    def transform(self, data: Data) -> Data:
        """Apply what was learned to new rows."""

    def transform_unchecked(self, data: Data) -> Data:
        """Transform rows that may lie anywhere: those of a fold, or another filter's output."""
        return self.transform(data)

    def fit_transform(self, data: Data) -> Data:
        """Learn from the data, then apply that to it. A pipe is held if it must be read twice."""
        self.check_options()
        stream = self._with_roles_settled(as_stream(data))
        if self._learned and self.traits.learns_from_rows:
            stream = stream.rereadable()
        return like(data, self.fit(stream).as_fitted()._transform_training(stream))

    def transform_training(self, data: Dataset) -> Dataset:
        """Do the second half of `fit_transform`, for a filter that is fitted."""
        return self.as_fitted()._transform_training(as_stream(data)).collect()

    def _with_roles_settled(self, stream: Stream) -> Stream:
        traits = self.traits
        if traits.needs_true_predictors:
            return with_true_predictors(stream)
        return with_named_class(stream, must_be_sure=True) if traits.uses_class else stream

    def _watching(self, stream: Stream) -> Stream:
        """Pass the training rows on to `_learn`, and note what any filter must know of them."""
        assert self._ranges is not None
        return self._ranges.watching(stream)

    def _with_step_noted(self, schema: Schema, hidden_groups: Sequence[str] = ()) -> Schema:
        """Add this step to the history, without the user's own values."""
        traits = self.traits
        text = " ".join([self.name, *option_words(self, hides_private=True)])
        step = HistoryEntry(
            text,
            leak_of(traits),
            chooses_rows=traits.chooses_rows,
            sets_weights=traits.sets_weights,
            new_names=traits.new_names,
            hidden_groups=tuple(hidden_groups),
        )
        return replace(schema, provenance=schema.provenance.after(step))

    def _preview(self, stream: Stream) -> None:
        """Peek at the first rows. Unlike what `_learn` reads, these are not lost to a pipe."""

    def _learn(self, stream: Stream) -> None:
        """Set the attributes named in `_learned`."""

    def _prepare(self) -> Schema:
        """Derive what use needs from what was learned or loaded; give the output's schema."""
        return self.input_schema_

    @abstractmethod
    def _transform_training(self, stream: Stream) -> Stream:
        """Give the output for the rows that it was fitted on."""

    def _names_of(self, columns: Iterable[int]) -> list[str]:
        return [self.input_schema_.names[column] for column in columns]

    def _complete(self) -> None:
        self.output_schema_ = self._prepare()

    def _records(self) -> list[Record]:
        (record,) = super()._records()
        fingerprint = self.output_schema_.fingerprint
        return [record._replace(fingerprint=fingerprint, first_row=self._first_row)]

    def _restore(self, record: Record) -> None:
        super()._restore(record)
        self._first_row: str | None = record.first_row
        # The stored fingerprint stands, so that files made before and after an upgrade still pair.
        if record.fingerprint is not None:
            self.output_schema_ = self.output_schema_.with_fingerprint(record.fingerprint)


class ColumnFilter(Filter):
    """Once fitted, it changes any row the same way.

    A subclass writes `_learn`, `_apply` and `_describe`, and `_prepare` if the header changes.
    `_leaves_fingerprint`, `_required_input` and `_dense_width` have safe defaults.
    """

    # False if known values give the same output after any fit, as where only gaps are filled.
    _fingerprints_rows: ClassVar[bool] = True
    _rows_digest: RowsDigest | None = None  # a loaded filter has its stored fingerprint instead

    def transform(self, data: Data, *, allow: Allowed = ()) -> Data:
        """Apply what was learned. Attributes are matched by name, and labels by text.

        Values far outside those of training are refused, unless `allow` is "far".
        """
        checking = copy.copy(self.as_fitted())
        if checking._ranges:  # a loaded filter has them in its header already
            checking.input_schema_ = checking._ranges.recorded_in(checking.input_schema_)
        with allowing(allow):
            return checking.transform_unchecked(data)

    def transform_unchecked(self, data: Data) -> Data:
        fitted = self.as_fitted()
        stream = as_stream(data)
        first_row = first_row_hash(stream)
        is_training = first_row == fitted._first_row
        if not is_training and fitted._is_shuffled_training(stream.schema, first_row):
            # Once these rows are changed, the next filter could not tell.
            noted = stream.schema.with_provenance(first_rows=(), is_shuffled_training=True)
            stream = stream.with_schema(noted)
            is_training = True
        return like(data, fitted._transform(stream, is_training))

    def unused_input(self, unused_output: Set[str]) -> Set[str]:
        """Name the input columns that can reach no output column outside `unused_output`.

        Numbered columns, such as x17 of a wide header, are never named.
        """
        fitted = self.as_fitted()
        names = {attribute.name for _, attribute in fitted.input_schema_.listed_attributes()}
        if fitted.traits.works_by_column:
            dropped = {name for name in names if name not in fitted.output_schema_.positions}
            return dropped | names.intersection(unused_output)
        read = fitted._input_read()
        return set() if read is None else names.intersection(unused_output).difference(read)

    def forgetting(self, unused: Container[str]) -> Self:
        """Give a fitted copy that holds no cells of these output columns, which nothing needs."""
        return self

    def _is_shuffled_training(self, schema: Schema, first_row: str) -> bool:
        """Tell whether the headers show that these rows and the training rows differ by a shuffle.

        A shuffle that both have been through shows nothing: they may be two parts of one file.
        """
        given = schema.provenance
        trained = self.input_schema_.provenance
        if given.is_shuffled_training:  # the filter before this one found so
            return given.history[-1:] == trained.history[-1:]
        shuffled_since = self._first_row in set(given.first_rows) - set(trained.first_rows)
        shuffled_before = first_row in set(trained.first_rows) - set(given.first_rows)
        return shuffled_since or shuffled_before

    def _watching(self, stream: Stream) -> Stream:
        traits = self.traits
        if traits.learns_from_rows and self._leaves_fingerprint and self._fingerprints_rows:
            self._rows_digest = RowsDigest(stream.schema, traits.uses_class, traits.takes_text)
            stream = self._rows_digest.watching(stream)
        return super()._watching(stream)

    def _apply(self, block: Dataset) -> Matrix:
        """Compute the output values for a block of rows. `self._unseen` counts unknown labels."""
        return block.values

    def _apply_to_all(self, blocks: Iterator[Dataset], schema: Schema) -> Iterator[Dataset]:
        """Yield the output's blocks. Override it to change strings, or to count across blocks."""
        for block in blocks:
            with np.errstate(over="ignore", invalid="ignore"):
                values = self._apply(block)
            yield with_values(block, schema, values)

    def _passed_ids(self) -> dict[int, int]:
        """Find where each id that the filter leaves alone goes. New rows may have any ids."""
        output = self.output_schema_
        return {
            column: output.positions[attribute.name]
            for column, attribute in self._required_input()[0].listed_attributes()
            if attribute.mark == "id"
            and attribute.name in output.positions
            and output.attributes[output.positions[attribute.name]] == attribute
        }

    @property
    def _leaves_fingerprint(self) -> bool:
        """Tell whether its output columns may mean something else after another fit.

        If so, the output gets a fingerprint, so that a model refuses data from another fit.
        """
        return self.traits.learns_from_rows

    def _fingerprinted_options(self) -> list[Any]:
        return list(option_words(self))

    def _required_input(self) -> tuple[Schema, Container[int]]:
        """Give the header that `_apply` takes, and its columns that may be anything or absent."""
        return self.input_schema_, set()

    def _input_read(self) -> Iterable[str] | None:
        """Name the columns that it reads or changes, if it only passes on the others by name."""
        return None

    def _open_nominals(self) -> Sequence[str]:
        """Name the nominals that pass through with the new rows' own labels added."""
        return ()

    def _dense_width(self) -> int:
        """Count the dense columns that `_apply` makes of a sparse row, so that blocks are cut."""
        return 1 if self.traits.keeps_sparse else len(self.output_schema_.attributes)

    def _transform_training(self, stream: Stream) -> Stream:
        if self.traits.leaks_class:
            warn(class_leak_text(self))
        return self._transform(stream, is_training=True)

    def _hidden_groups(self, stream: Stream) -> list[str]:
        """Name the predictors that act as groups, and that this step turns into other columns."""
        schema = stream.schema
        if self.traits.works_by_column or "group" in schema.roles.declined or is_weka_mode():
            return []
        suspects = [
            column
            for column in declared_suspects(schema)
            if schema.names[column] not in self.output_schema_.positions
        ]
        if not suspects:
            return []
        row_count = max(1, _CELLS_SEEN_FOR_GROUPS // len(schema.attributes))
        return acting_as_groups(stream.peek(row_count), suspects)

    def _transform(self, stream: Stream, is_training: bool) -> Stream:
        given = stream.schema
        output = self.output_schema_
        trained, unused = self._required_input()
        ids = self._passed_ids()
        if open_nominals := self._open_nominals():
            trained = with_labels_of(given, trained, open_nominals)
            output = with_labels_of(given, output, open_nominals)
        alignment = Alignment(given, trained, unused, as_given=ids)
        ids_as_given = {
            place: replace(alignment.schema.attributes[column], name=output.names[place])
            for column, place in ids.items()
        }
        schema = output.with_attributes(ids_as_given).for_rows_of(alignment.schema)
        if is_training:
            schema = self._with_step_noted(schema, self._hidden_groups(stream))
        # Input that may have skipped a filter must not gain the training data's fingerprint.
        is_verified = given.fingerprint == trained.fingerprint
        schema = schema.with_fingerprint(output.fingerprint if is_verified else None)
        schema = _without_stale_reading(trained, output, schema)

        def blocks() -> Iterator[Dataset]:
            self._unseen = Unseen()
            width = self._dense_width()
            aligned = _in_blocks_for(output, alignment.of_stream(stream))
            small_blocks = (piece for block in aligned for piece in pieces(block, width))
            yield from self._apply_to_all(small_blocks, schema)
            self._unseen.report()

        return derived(stream, schema, blocks)

    def _complete(self) -> None:
        super()._complete()
        if not self._leaves_fingerprint:
            return
        parts = [self.name, self.input_schema_.fingerprint, self._hashed_header()]
        parts += self._fingerprinted_options()
        if self._rows_digest:
            parts.append(self._rows_digest.value())
        self.output_schema_ = self.output_schema_.with_fingerprint(fingerprint_of(parts))

    def _hashed_header(self) -> Any:
        """Give what the output's fingerprint takes in of the input's header."""
        return predictor_header(self.input_schema_)


class RowFilter(Filter):
    """It acts on training rows only, in `fit_transform`."""

    def transform(self, data: Data) -> Data:
        """Let test rows and new rows pass untouched."""
        self.as_fitted()
        return data

    @abstractmethod
    def _rows(self, stream: Stream) -> Stream:
        """Give the rows that training goes on with."""

    def _transform_training(self, stream: Stream) -> Stream:
        rows = self._rows(stream)
        return rows.with_schema(self._with_step_noted(rows.schema))


def with_true_predictors(stream: Stream) -> Stream:
    """Take a column that is named as the class, and any row's key, out of the predictors."""
    return with_keys_as_ids(with_named_class(stream, must_be_sure=True))


def _without_stale_reading(trained: Schema, output: Schema, schema: Schema) -> Schema:
    """Drop the reading options from `schema`, if a filter from `trained` to `output` makes values.

    New data has then been through the filter too, and a 0 that the filter made is no missing code.
    """
    provenance = schema.provenance
    if not provenance.read_with and not provenance.missing_numbers:
        return schema
    # A new column is likely to hold 0 and 1, but not a code such as -999.
    may_hold_a_code = {0, 1} & set(provenance.missing_numbers)
    names = output.positions.keys()
    if output.fingerprint or (may_hold_a_code and not names <= trained.positions.keys()):
        # The pattern of an id's dates still holds, since an id passes as it was written.
        kept = {
            name: value for name, value in provenance.read_with.items() if name == "date_format"
        }
        return schema.with_provenance(read_with=kept, missing_numbers=())
    return schema


def class_leak_text(fitted: Filter) -> str:
    """Word the warning for a filter that has the trait `leaks_class`."""
    target = fitted.input_schema_.class_attribute
    assert target is not None
    return (
        f"{fitted.name} makes a predictor from the class {quoted(target.name)}, which leaks the "
        "answer; if you predict something else, name it with --class"
    )


def leak_of(traits: Traits) -> Leak:
    """Tell what a filter with these traits would give away to a later split of its output."""
    if traits.copies_rows:
        return Leak.COPIES
    if traits.is_random and traits.chooses_rows:  # a draw without copies, stratified or not
        return Leak.NOTHING
    if traits.uses_class:
        return Leak.CLASS
    return Leak.VALUES if traits.learns_from_rows and not traits.only_lists_labels else Leak.NOTHING


def like(data: Data, result: Stream) -> Data:
    """Give the result in the form of the input: a Stream, or a Dataset."""
    return cast("Data", result if isinstance(data, Stream) else result.collect())


def _in_blocks_for(schema: Schema, stream: Stream) -> Stream:
    """Join blocks, for work that costs by this header's columns however few the values."""
    return in_large_blocks(stream, len(schema.attributes)) if schema.is_wide else stream
