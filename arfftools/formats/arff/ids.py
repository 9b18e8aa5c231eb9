"""Ids as text. Weka knows no ids, and learns from any number, label or date, but from no string."""

from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.iso_patterns import iso_pattern_with
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream, map_blocks
from arfftools.formats.output import cell_texts


def with_ids_as_text(data: Stream) -> Stream:
    """Turn each id that is a number, label or date into a string."""
    schema = data.schema
    ids = {
        column: _as_written(schema, column)
        for column in schema.marked_columns("id")
        if schema.attributes[column].kind in ("numeric", "nominal", "date")
    }
    if not ids:
        return data
    strings = {
        column: Attribute(attribute.name, "string", weight=attribute.weight, mark="id")
        for column, attribute in ids.items()
    }
    changed = schema.with_attributes(strings)

    def change(block: Dataset) -> Dataset:
        objects = dict(block.objects)
        for attribute in ids.values():
            objects[attribute.name] = cell_texts(block, attribute)
        is_missing = np.isnan(matrix.dense(matrix.take_columns(block.values, list(ids))))
        values = matrix.replace_columns(block.values, list(ids), np.where(is_missing, np.nan, 0))
        return Dataset(changed, values, block.weights, objects)

    return map_blocks(data, changed, change)


def _as_written(schema: Schema, column: int) -> Attribute:
    """Give the id's attribute. Dates that order the rows must be read again, so they are ISO."""
    attribute = schema.attributes[column]
    orders_rows = attribute.kind == "date" and attribute.name == schema.roles.time
    if not orders_rows or attribute.date_format.startswith("yyyy-MM-dd"):
        return attribute
    return replace(attribute, date_format=iso_pattern_with(has_time=True, has_fraction=True))
