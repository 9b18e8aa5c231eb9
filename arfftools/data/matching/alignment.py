"""Making new data fit the header that a filter or a classifier learned from."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, require_dataset, with_values
from arfftools.data.core.in_use import narrowed
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Attribute, Schema, label_codes
from arfftools.data.core.selection import name_hint
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.data.core.texts import format_exactly
from arfftools.data.matching.ranges import RangeCheck, recorded_ranges
from arfftools.support.errors import DataError, counted, first_few, note, quoted, warn

_REFIT = "fit on the training file with --save, and run `arfftools apply` on the other"
_EXTRAS_NAMED = 3


class MismatchError(DataError):
    """New data does not fit the training header. The fault is the new data's."""


class AllBut:
    """Holds every column but the given ones, for the `unused` of an Alignment."""

    def __init__(self, columns: Indices) -> None:
        self._is_given = np.zeros(columns.max(initial=0) + 1, dtype=bool)
        self._is_given[columns] = True

    def __contains__(self, column: Any) -> bool:
        return bool(column >= len(self._is_given) or not self._is_given[column])


class Unseen:
    """Counts the cells whose label training never saw, for one warning at the end."""

    def __init__(self) -> None:
        self._count, self._example = 0, ""

    def add(self, name: str, label: str, count: int) -> None:
        self._count += count
        self._example = self._example or f"{quoted(label)} in {quoted(name)}"

    def report(self) -> None:
        if self._count:
            warn(
                f"{counted(self._count, 'value')} taken as missing, for a label that the training "
                f"data lacks, such as {self._example}"
            )
        self._count, self._example = 0, ""


class Alignment:
    """Matches attributes by name and labels by text, and leaves out other attributes.

    The class and the ids may be absent. The `unused` columns may be anything, and
    become missing; those in `as_given` keep their own type. A predictor's unknown label is missing,
    and so is a number that meant missing when the training data was read.
    """

    def __init__(
        self,
        given: Schema,
        trained: Schema,
        unused: Container[int] = (),
        as_given: Collection[int] = (),
    ) -> None:
        self._given, self._unseen = given, Unseen()
        self._empty = set(trained.provenance.empty_columns)
        own = {
            column: replace(given.attributes[given.positions[name]], mark="id")
            for column in as_given
            if (name := trained.names[column]) in given.positions
        }
        trained = trained.with_attributes(own) if own else trained
        self.schema = trained.for_rows_of(given)
        self._trained, self._unused = trained, unused
        applied = given.provenance.missing_numbers
        self._codes = sorted({*trained.provenance.missing_numbers} - {*applied})
        if self._codes:
            self.schema = self.schema.with_provenance(missing_numbers=(*applied, *self._codes))
        self._is_same = given.attributes == trained.attributes
        if not self._is_same:
            self._match_names(unused)
        _compare_fingerprints(given, trained)

    def of_stream(self, stream: Stream) -> Stream:
        def blocks() -> Iterator[Dataset]:
            ranges = RangeCheck(self._trained, recorded_ranges(self._trained, self._unused))
            found_codes = set[float]()
            for block in map(self, stream):
                block = self._without_codes(block, found_codes) if self._codes else block
                ranges.add(block)
                yield block
            self._unseen.report()
            ranges.report()
            if found_codes:
                codes = ", ".join(map(format_exactly, sorted(found_codes)))
                warn(f"{codes} is taken as missing, as it was in the training data")

        return derived(stream, self.schema, blocks)

    def _without_codes(self, block: Dataset, found: set[float]) -> Dataset:
        """The block with NaN for each code for missing. Those that it has are added to `found`."""
        is_numeric = np.array([a.kind == "numeric" and not a.mark for a in self.schema.attributes])
        values = (block.to_dense() if 0 in self._codes else block).values
        numbers = matrix.stored(values)
        is_code = np.isin(numbers, self._codes) & matrix.per_stored(values, is_numeric)
        found.update(numbers[is_code].tolist())
        return replace(block, values=matrix.with_stored(values, np.where(is_code, np.nan, numbers)))

    def _match_names(self, unused: Container[int]) -> None:
        given, trained = self._given, self.schema
        # Numbered columns that start both headers pass as they are, however many there are.
        ours, theirs = trained.numbered, given.numbered
        self._shared = shared = ours.shared_start(theirs) if ours and theirs else 0
        gap = len(given.names)  # the column of missing values that is added, before one of zeros
        self._sources: dict[int, int] = {}
        for index, name in enumerate(trained.names[shared:], shared):
            is_needed = index not in unused
            self._sources[index] = given.positions.get(name, gap) if is_needed else gap
            if is_needed and self._sources[index] == gap and trained.role(index) == "predictor":
                cause = f"attribute {quoted(name)} of the training data is absent here"
                spare = (other for other in given.names[shared:] if other not in trained.positions)
                is_indicator = "=" in name  # of a label that this file may lack
                hint = name_hint(name, spare, _REFIT if is_indicator else "")
                raise MismatchError(f"{cause}; {hint}" if hint else cause)
        self._note_extra_columns()
        self._has_absent = gap in self._sources.values()
        self._recoded = [
            index
            for index, source in self._sources.items()
            if source != gap and _type(given.attributes[source]) != _type(trained.attributes[index])
        ]
        # Missing values would fill the table, so an unused number in wide data is 0 instead.
        is_zero = trained.is_wide and [
            source == gap and trained.attributes[index].kind == "numeric" and index in unused
            for index, source in self._sources.items()
        ]
        self._taken = matrix.as_indices(list(self._sources.values())) + is_zero

    def _note_extra_columns(self) -> None:
        given, trained = self._given, self.schema
        is_extra = np.ones(len(given.names) - self._shared, dtype=bool)
        matched = (given.positions.get(name) for name in trained.names[self._shared :])
        marked = (column for column, attribute in given.listed_attributes() if attribute.mark)
        is_extra[[c - self._shared for c in (*matched, *marked) if c is not None]] = False
        extra = np.flatnonzero(is_extra) + self._shared
        if len(extra):
            names = [quoted(given.names[column]) for column in extra[:_EXTRAS_NAMED]]
            listed = first_few(names, _EXTRAS_NAMED, len(extra))
            note(f"made no use of what the training data lacks: {listed}")

    def __call__(self, block: Dataset) -> Dataset:
        if self._is_same:
            return replace(block, schema=self.schema)
        values = block.values
        if self._has_absent:
            values = matrix.stack([values, np.tile([np.nan, 0], (len(block), 1))], axis=1)
        values = matrix.take_columns(values, self._taken)
        if self._shared:
            values = matrix.stack([block.values[:, : self._shared], values], axis=1)
        aligned = with_values(block, self.schema, values)
        values, cells = aligned.values, dict(aligned.objects)
        if self._recoded:
            recoded = [self._recode(block, self.schema.attributes[i]) for i in self._recoded]
            values = matrix.replace_columns(values, self._recoded, np.column_stack(recoded))
        for index in self.schema.object_columns():
            name = self.schema.names[index]
            if self._sources[index] == len(self._given.names):
                cells[name] = matrix.objects([None] * len(block))
            elif name not in cells:
                cells[name] = matrix.objects(list(map(_as_text, block.column(name))))
        return Dataset(self.schema, values, block.weights, cells)

    def _recode(self, block: Dataset, wanted: Attribute) -> Floats:
        given = self._given.attributes[self._given.positions[wanted.name]]
        cells = block.column(wanted.name)
        is_text = given.kind in ("nominal", "string")
        is_numbered_id = given.kind == "numeric" and wanted.mark == "id"
        if wanted.kind == "string" and (is_text or is_numbered_id):
            return np.array([np.nan if cell is None else 0.0 for cell in cells])
        has_labels = wanted.kind == "nominal" and (is_text or given.kind == "numeric")
        if wanted.kind == "numeric" and wanted.name in self._empty:
            return np.full(len(cells), np.nan)
        if not has_labels and any(cell is not None for cell in cells):
            trained_kind = "nested otherwise" if given.kind == wanted.kind else wanted.kind
            raise MismatchError(
                f"attribute {quoted(wanted.name)} is {given.kind} here, "
                f"but {trained_kind} in the training data"
            )
        codes = label_codes(wanted.labels)
        found = {None: np.nan}
        for cell, count in Counter(cell for cell in cells if cell is not None).items():
            label = _as_text(cell)
            found[cell] = codes.get(label, np.nan)
            if label in codes:
                continue
            if wanted is self.schema.class_attribute:
                raise MismatchError(
                    f"the class {quoted(wanted.name)} has the label {quoted(label)}, "
                    "which the training data does not declare; `arfftools relabel` can rename it"
                )
            self._unseen.add(wanted.name, label, count)
        return np.array([found[cell] for cell in cells], dtype=float)


def align(data: Dataset, trained: Schema, unused: Container[int] = ()) -> Dataset:
    if data.schema is trained:
        return data
    (aligned,) = Alignment(data.schema, trained, unused).of_stream(as_stream(data))
    return replace(aligned, schema=trained)


def with_labels_of(given: Schema, trained: Schema, names: Iterable[str]) -> Schema:
    """`trained`, with the further labels that these predictors have in `given` after its own."""
    changed = {}
    for name in names:
        column = trained.positions[name]
        attribute = trained.attributes[column]
        if attribute.kind == "nominal" and trained.role(column) == "predictor":
            known, labels = (
                label_codes(attribute.labels),
                given.attributes[given.positions[name]].labels,
            )
            if new := [label for label in labels if label not in known]:
                changed[column] = replace(attribute, labels=(*attribute.labels, *new))
    return trained.with_attributes(changed)


def without_class(data: Dataset, trained: Schema) -> Dataset:
    """For predicting, which does not look at the class: new rows may hold anything there."""
    require_dataset(data)
    target = trained.class_attribute
    column = data.schema.positions.get(target.name) if target else None
    if column is None or data.schema.attributes[column] == target or len(data.schema.names) == 1:
        return data
    return narrowed(data, data.schema.all_columns_but([column]))


def with_class_last(data: Stream) -> Stream:
    target = [] if data.schema.class_index is None else [data.schema.class_index]
    order = np.append(matrix.as_indices(data.schema.all_columns_but(target)), target).astype(int)
    return Alignment(data.schema, data.schema.only_columns(order)).of_stream(data)


def _as_text(cell: Any) -> Any:
    return format_exactly(cell) if isinstance(cell, float) else cell


def _type(attribute: Attribute) -> tuple[object, ...]:
    return attribute.kind, attribute.labels, attribute.attributes


def _compare_fingerprints(given: Schema, trained: Schema) -> None:
    if given.fingerprint == trained.fingerprint:
        return
    if given.fingerprint and trained.fingerprint:
        raise MismatchError(
            "this data and the training data were fitted apart (their fingerprints differ), "
            f"so their columns only share names; {_REFIT}"
        )
    if given.fingerprint:
        warn(
            "only one side has a fingerprint: this data has been through a fitted filter, "
            "and the training data has not"
        )
    else:
        warn(
            "the training data went through a fitted filter, and this data shows no sign of it "
            "(only one side has a fingerprint, and CSV keeps none); unless it has been through, "
            "`arfftools apply` that filter first"
        )
