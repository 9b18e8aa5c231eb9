"""What a saved model holds: only what predicting needs.

Models are passed on, so the names in a removed column, or other people's comments, must not ride
along in one.
"""

from collections.abc import Sequence, Set
from dataclasses import replace

from arfftools.data.core.schema import Schema
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import ColumnFilter, Filter
from arfftools.steps.record import Record


def model_records(filters: Sequence[Filter], classifier: Classifier) -> list[Record]:
    """Give the steps' records, less what no later step has a use for."""
    records = [_without_private(record, frozenset()) for record in classifier.records()]
    if held := records[0].held:
        unused_by_each = (set(recipe[0].input.provenance.unused_columns) for recipe in held)
        records[0] = _without_private(records[0], set.intersection(*unused_by_each))
    unused: Set[str] = set(records[0].input.provenance.unused_columns)
    for step in reversed(filters):
        if isinstance(step, ColumnFilter):
            step = step.forgetting(unused)
            unused = step.unused_input(unused)
        is_row_filter = not isinstance(step, ColumnFilter)
        (record,) = step.records()
        records.insert(0, _without_private(record._replace(in_recipe=is_row_filter), unused))
    reads_labels = any(
        step.traits.computes_values or step.traits.renames_labels for step in filters
    )
    return records if reads_labels else _without_labels_of_ids(records)


def _without_private(record: Record, unused: Set[str]) -> Record:
    """Drop the comments, and what the header says of the values in the `unused` columns."""
    schema = record.input
    provenance = schema.provenance
    columns = [
        column
        for column, attribute in schema.listed_attributes()
        if attribute.name in unused and schema.role(column) != "class"
    ]
    names = {*provenance.unused_columns, *(schema.names[column] for column in columns)}
    ranges = {name: pair for name, pair in provenance.ranges.items() if name not in names}
    schema = replace(_with_placeholders(schema, columns), comments=())
    schema = schema.with_provenance(unused_columns=tuple(sorted(names)), ranges=ranges)
    return record._replace(input=schema)


def _without_labels_of_ids(records: list[Record]) -> list[Record]:
    """Drop the ids' labels. New rows bring their own."""
    return [
        record._replace(input=_with_placeholders(record.input, record.input.marked_columns("id")))
        for record in records
    ]


def _with_placeholders(schema: Schema, columns: list[int]) -> Schema:
    """Put numbers for these columns' labels. What a step has learned may count on how many."""
    changed = {}
    for column in columns:
        attribute = schema.attributes[column]
        if attribute.labels:
            labels = tuple(f"#{number}" for number in range(1, len(attribute.labels) + 1))
            changed[column] = replace(attribute, labels=labels)
    return schema.with_attributes(changed)
