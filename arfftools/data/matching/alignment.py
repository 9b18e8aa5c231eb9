"""Making new data fit the header that a filter or a classifier learned from."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, require_dataset, with_values
from arfftools.data.core.in_use import narrowed
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.schema import Attribute, Schema, label_codes
from arfftools.data.core.selection import name_hint
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.data.core.texts import format_exactly
from arfftools.data.matching.ranges import RangeCheck, recorded_ranges
from arfftools.support.allow import is_allowed, refusal, refuse_unless_allowed
from arfftools.support.errors import DataError, counted, first_few, note, quoted, warn
from arfftools.support.weka_mode import is_weka_mode

_NO_SIGN = "the training data went through a fitted filter, and this data shows no sign of it"
_APPLY_FIRST = "`arfftools apply` that filter first"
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
        self._count = 0
        self._example = ""

    def add(self, name: str, label: str, count: int) -> None:
        self._count += count
        self._example = self._example or f"{quoted(label)} in {quoted(name)}"

    def report(self) -> None:
        if self._count:
            warn(
                f"{counted(self._count, 'value')} taken as missing, for a label that the training "
                f"data lacks, such as {self._example}"
            )
        self._count = 0
        self._example = ""


class KnownLabels:
    """Finds a new file's label among those of training: as it is, or but for case and spaces."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._exact = label_codes(labels)
        uses = Counter(map(_simplified, labels))
        simplified = enumerate(map(_simplified, labels))
        self._near = {text: code for code, text in simplified if uses[text] == 1}

    def code_of(self, label: str) -> int | None:
        if label in self._exact or is_weka_mode():
            return self._exact.get(label)
        return self._near.get(_simplified(label))


class Alignment:
    """Matches attributes by name and labels by text, and leaves out other attributes.

    The class and the ids may be absent. The `unused` columns may be anything, and become missing.
    Those in `as_given` keep the type that they come with. A predictor's unknown label is missing,
    and so is a number that meant missing when the training data was read.

    Attributes:
        schema: The header of the aligned rows.
    """

    def __init__(
        self,
        given: Schema,
        trained: Schema,
        unused: Container[int] = (),
        as_given: Collection[int] = (),
    ) -> None:
        self._given = given
        self._trained = trained = _with_types_as_given(trained, given, as_given)
        self._unused = unused
        self._unseen = Unseen()
        self._is_far_allowed = is_allowed("far")
        self.schema = trained.for_rows_of(given)
        applied_codes = given.provenance.missing_numbers
        self._missing_codes = sorted({*trained.provenance.missing_numbers} - {*applied_codes})
        if self._missing_codes:
            all_codes = (*applied_codes, *self._missing_codes)
            self.schema = self.schema.with_provenance(missing_numbers=all_codes)
        self._is_same = given.attributes == trained.attributes
        if not self._is_same:
            self._match_names()
        _require_same_fit(given, trained)
        is_unverified = bool(trained.fingerprint) and not given.fingerprint
        self._may_be_unfiltered = is_unverified and not is_allowed("unverified")

    def of_stream(self, stream: Stream) -> Stream:
        ranges = recorded_ranges(self._trained, self._unused)

        def blocks() -> Iterator[Dataset]:
            check = RangeCheck(self._trained, ranges, self._is_far_allowed)
            held = None  # the last block waits, so that a small file is refused before any output
            for block in map(self, stream):
                block = self._without_codes(block) if self._missing_codes else block
                check.add(block)
                if held is not None:
                    yield held
                if ranges:
                    held = block
                else:
                    yield block
            check.report()
            if self._may_be_unfiltered and (name := check.first_often_outside()):
                cause = f"{_NO_SIGN}: many values of {quoted(name)} lie outside their range"
                raise refusal("unverified", cause, _APPLY_FIRST)
            if held is not None:
                yield held
            self._unseen.report()

        return derived(stream, self.schema, blocks)

    def __call__(self, block: Dataset) -> Dataset:
        if self._is_same:
            return block.with_schema(self.schema)
        aligned = with_values(block, self.schema, self._in_trained_order(block))
        values = aligned.values
        if self._recoded:
            recoded = [self._recode(block, self.schema.attributes[c]) for c in self._recoded]
            values = matrix.replace_columns(values, self._recoded, np.column_stack(recoded))
        cells = dict(aligned.objects)
        for column in self.schema.object_columns():
            name = self.schema.names[column]
            if self._sources[column] is None:
                cells[name] = matrix.objects([None] * len(block))
            elif name not in cells:
                cells[name] = matrix.objects(list(map(_as_text, block.column(name))))
        return Dataset(self.schema, values, block.weights, cells)

    def _match_names(self) -> None:
        given = self._given
        trained = self.schema
        # Numbered columns that start both headers pass as they are, however many there are.
        self._shared_start = 0
        if trained.numbered and given.numbered:
            self._shared_start = trained.numbered.shared_start(given.numbered)
        forgotten = set(self._trained.provenance.unused_columns)
        # For each of the other training columns, the given one that fills it, if any does.
        self._sources: dict[int, int | None] = {}
        for column, name in enumerate(trained.names[self._shared_start :], self._shared_start):
            is_needed = column not in self._unused and name not in forgotten
            self._sources[column] = given.positions.get(name) if is_needed else None
            if is_needed and name not in given.positions and trained.role(column) == "predictor":
                raise self._absence_of(name)
        self._note_extra_columns()
        self._recoded = [
            column
            for column, source in self._sources.items()
            if source is not None
            and _type(given.attributes[source]) != _type(trained.attributes[column])
        ]
        self._has_absent = None in self._sources.values()
        self._taken = matrix.as_indices(list(map(self._column_to_take, self._sources)))

    def _column_to_take(self, column: int) -> int:
        """Give the given column, or one of the two that `_in_trained_order` adds after them."""
        source = self._sources[column]
        if source is not None:
            return source
        missing_values = len(self._given.names)
        zeros = missing_values + 1
        # Missing values would fill the table, so an unused number in wide data is 0 instead.
        is_number = self.schema.attributes[column].kind == "numeric"
        return (
            zeros
            if is_number and self.schema.is_wide and column in self._unused
            else missing_values
        )

    def _in_trained_order(self, block: Dataset) -> Matrix:
        values = block.values
        if self._has_absent:
            values = matrix.stack([values, np.tile([np.nan, 0], (len(block), 1))], axis=1)
        values = matrix.take_columns(values, self._taken)
        if self._shared_start:
            values = matrix.stack([block.values[:, : self._shared_start], values], axis=1)
        return values

    def _absence_of(self, name: str) -> MismatchError:
        names = self._given.names[self._shared_start :]
        spare = (other for other in names if other not in self.schema.positions)
        is_indicator = "=" in name  # of a label that this file may lack
        hint = name_hint(name, spare, _REFIT if is_indicator else "")
        cause = f"attribute {quoted(name)} of the training data is absent here"
        return MismatchError(cause, advice=hint)

    def _note_extra_columns(self) -> None:
        given = self._given
        start = self._shared_start
        matched = (given.positions.get(name) for name in self.schema.names[start:])
        marked = (column for column, attribute in given.listed_attributes() if attribute.mark)
        is_extra = np.ones(len(given.names) - start, dtype=bool)
        is_extra[[column - start for column in (*matched, *marked) if column is not None]] = False
        extra = np.flatnonzero(is_extra) + start
        if len(extra):
            names = [quoted(given.names[column]) for column in extra[:_EXTRAS_NAMED]]
            listed = first_few(names, _EXTRAS_NAMED, len(extra))
            note(f"made no use of what the training data lacks: {listed}")

    def _without_codes(self, block: Dataset) -> Dataset:
        """Put NaN for each number that meant missing in the training data."""
        is_numeric = np.array([a.kind == "numeric" and not a.mark for a in self.schema.attributes])
        values = (block.to_dense() if 0 in self._missing_codes else block).values
        numbers = matrix.stored(values)
        is_code = np.isin(numbers, self._missing_codes) & matrix.per_stored(values, is_numeric)
        return replace(block, values=matrix.with_stored(values, np.where(is_code, np.nan, numbers)))

    def _recode(self, block: Dataset, wanted: Attribute) -> Floats:
        """Give the values of a column whose type or labels are not those of training."""
        given = self._given.attributes[self._given.positions[wanted.name]]
        cells = block.column(wanted.name)
        is_text = given.kind in ("nominal", "string")
        is_numbered_id = given.kind == "numeric" and wanted.mark == "id"
        if wanted.kind == "string" and (is_text or is_numbered_id):
            return np.array([np.nan if cell is None else 0.0 for cell in cells])
        if wanted.kind == "nominal" and (is_text or given.kind == "numeric"):
            return self._label_codes(cells, wanted)
        was_empty = (
            wanted.kind == "numeric" and wanted.name in self._trained.provenance.empty_columns
        )
        if was_empty or all(cell is None for cell in cells):
            return np.full(len(cells), np.nan)
        trained_kind = "nested otherwise" if given.kind == wanted.kind else wanted.kind
        raise MismatchError(
            f"attribute {quoted(wanted.name)} is {given.kind} here, "
            f"but {trained_kind} in the training data"
        )

    def _label_codes(self, cells: list[Any], wanted: Attribute) -> Floats:
        known = KnownLabels(wanted.labels)
        codes: dict[Any, int | None] = {None: None}
        for cell, count in Counter(cell for cell in cells if cell is not None).items():
            label = _as_text(cell)
            codes[cell] = known.code_of(label)
            if codes[cell] is not None:
                continue
            if wanted is self.schema.class_attribute:
                raise MismatchError(
                    f"the class {quoted(wanted.name)} has the label {quoted(label)}, "
                    "which the training data does not declare",
                    advice="`arfftools relabel` can rename it",
                )
            self._unseen.add(wanted.name, label, count)
        return np.array([codes[cell] for cell in cells], dtype=float)


def align(data: Dataset, trained: Schema, unused: Container[int] = ()) -> Dataset:
    if data.schema is trained:
        return data
    (aligned,) = Alignment(data.schema, trained, unused).of_stream(as_stream(data))
    return aligned.with_schema(trained)


def with_labels_of(given: Schema, trained: Schema, names: Iterable[str]) -> Schema:
    """Add to these predictors of `trained` the further labels that they have in `given`."""
    changed = {}
    for name in names:
        column = trained.positions[name]
        attribute = trained.attributes[column]
        if attribute.kind != "nominal" or trained.role(column) != "predictor":
            continue
        known = KnownLabels(attribute.labels)
        labels = given.attributes[given.positions[name]].labels
        if new := [label for label in labels if known.code_of(label) is None]:
            changed[column] = replace(attribute, labels=(*attribute.labels, *new))
    return trained.with_attributes(changed)


def without_class(data: Dataset, trained: Schema) -> Dataset:
    """Drop the class, which predicting does not look at: new rows may hold anything there."""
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


def _with_types_as_given(trained: Schema, given: Schema, columns: Collection[int]) -> Schema:
    chosen = {column: trained.attributes[column] for column in columns}
    return trained.with_attributes(
        {
            column: replace(given.attributes[given.positions[attribute.name]], mark=attribute.mark)
            for column, attribute in chosen.items()
            if attribute.name in given.positions
        }
    )


def _simplified(label: str) -> str:
    return "".join(label.split()).casefold()


def _as_text(cell: Any) -> Any:
    return format_exactly(cell) if isinstance(cell, float) else cell


def _type(attribute: Attribute) -> tuple[object, ...]:
    return attribute.kind, attribute.labels, attribute.attributes


def _require_same_fit(given: Schema, trained: Schema) -> None:
    """Refuse columns that came from another fit than those of training, or from none."""
    if given.fingerprint == trained.fingerprint:
        return
    if given.fingerprint and trained.fingerprint:
        raise MismatchError(
            "this data and the training data were fitted apart (their fingerprints differ), "
            "so their columns only share names",
            advice=_REFIT,
        )
    if given.fingerprint:
        bare = trained
        cause = "this data has been through a fitted filter, unlike the training data"
        advice = "give the data as it was before that filter"
    else:
        bare = given
        cause = _NO_SIGN
        advice = _APPLY_FIRST
    cause += " (only one side has a fingerprint)"
    if bare.provenance.is_from_header:
        refuse_unless_allowed("unverified", cause, advice)
    elif not is_allowed("unverified"):
        warn(
            f"{cause}, which CSV cannot keep", advice=f"unless both have been through it, {advice}"
        )
