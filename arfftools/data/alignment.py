"""Making new data fit the header that a filter or a classifier learned from."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset, with_values
from arfftools.data.matrix import Floats
from arfftools.data.schema import Attribute, Schema, object_columns, only_columns
from arfftools.data.spelling import spell_exactly
from arfftools.data.stream import Stream, map_blocks
from arfftools.support.errors import DataError, quoted, warn

_REFIT = "fit on the training file with --save, and run `arfftools apply` on the other"


class Alignment:
    """Matches attributes by name and labels by text.

    The class may be absent, and the `unused` columns may be anything: they become missing.
    """

    def __init__(self, given: Schema, trained: Schema, unused: Collection[int] = ()) -> None:
        _compare_fingerprints(given, trained)
        self.schema = replace(trained, relation=given.relation, comments=given.comments)
        self._given = given
        self._is_same = given.attributes == trained.attributes
        if self._is_same:
            return
        for index, name in enumerate(trained.names):
            if name not in given.positions and index != trained.class_index and index not in unused:
                raise DataError(f"attribute {quoted(name)} of the training data is absent here")
        for name in given.names:
            if name not in trained.positions:
                raise DataError(
                    f"attribute {quoted(name)} is not in the training data; "
                    "drop it with `arfftools remove`"
                )
        gap = len(given.names)  # the column of missing values that is added to each block
        self._sources = [
            gap if index in unused else given.positions.get(name, gap)
            for index, name in enumerate(trained.names)
        ]
        self._has_absent = gap in self._sources
        self._recoded = [
            index
            for index, source in enumerate(self._sources)
            if source != gap and _type(given.attributes[source]) != _type(trained.attributes[index])
        ]

    def __call__(self, block: Dataset) -> Dataset:
        if self._is_same:
            return replace(block, schema=self.schema)
        values = block.values
        if self._has_absent:
            values = matrix.stack([values, np.full((len(block), 1), np.nan)], axis=1)
        aligned = with_values(block, self.schema, matrix.take_columns(values, self._sources))
        values, cells = aligned.values, dict(aligned.objects)
        if self._recoded:
            recoded = [self._recode(block, self.schema.attributes[i]) for i in self._recoded]
            values = matrix.replace_columns(values, self._recoded, np.column_stack(recoded))
        for index in object_columns(self.schema):
            name = self.schema.names[index]
            if name not in cells:
                is_given = name in self._given.positions
                cells[name] = matrix.objects(
                    block.column(name) if is_given else [None] * len(block)
                )
        return Dataset(self.schema, values, block.weights, cells)

    def _recode(self, block: Dataset, wanted: Attribute) -> Floats:
        given = self._given.attributes[self._given.positions[wanted.name]]
        cells = block.column(wanted.name)
        is_text = given.kind in ("nominal", "string")
        if wanted.kind == "string" and is_text:
            return np.array([np.nan if cell is None else 0.0 for cell in cells])
        has_labels = wanted.kind == "nominal" and (is_text or given.kind == "numeric")
        if not has_labels and any(cell is not None for cell in cells):
            raise DataError(
                f"attribute {quoted(wanted.name)} is {given.kind} here, but "
                + ("nested otherwise" if given.kind == wanted.kind else wanted.kind)
                + " in the training data"
            )
        codes = {label: float(code) for code, label in enumerate(wanted.labels)}
        found = {None: np.nan}
        for cell in dict.fromkeys(cell for cell in cells if cell is not None):
            label = cell if is_text else spell_exactly(cell)
            if label not in codes:
                raise DataError(
                    f"attribute {quoted(wanted.name)} has the label {quoted(label)}, "
                    "which the training data does not declare; `arfftools relabel` can rename it"
                )
            found[cell] = codes[label]
        return np.array([found[cell] for cell in cells], dtype=float)


def align(data: Dataset, trained: Schema) -> Dataset:
    if data.schema is trained:
        return data
    return replace(Alignment(data.schema, trained)(data), schema=trained)


def with_class_last(data: Stream) -> Stream:
    index, columns = data.schema.class_index, range(len(data.schema.attributes))
    alignment = Alignment(
        data.schema, only_columns(data.schema, sorted(columns, key=lambda c: c == index))
    )
    return map_blocks(data, alignment.schema, alignment)


def _type(attribute: Attribute) -> tuple[object, ...]:
    return attribute.kind, attribute.labels, attribute.attributes


def _compare_fingerprints(given: Schema, trained: Schema) -> None:
    if given.fingerprint == trained.fingerprint:
        return
    if given.fingerprint and trained.fingerprint:
        raise DataError(
            "this data and the training data were fitted apart (their fingerprints differ), "
            f"so their columns only share names; {_REFIT}"
        )
    if set(given.names) - set(trained.names):
        return  # the mismatch of names is about to be reported, and says more
    if given.fingerprint:
        warn(
            "only one side has a fingerprint: this data has been through a fitted filter, "
            "and the training data has not"
        )
    else:
        warn(
            "only one side has a fingerprint: the training data has been through a fitted filter, "
            "and this data shows no sign of it; `arfftools apply` that filter first"
        )
