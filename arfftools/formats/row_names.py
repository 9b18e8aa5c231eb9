"""The index that pandas and R write beside a frame's columns."""

from dataclasses import replace

from arfftools.data.schema import Schema, role_of, with_attributes
from arfftools.support.errors import quoted, warn


def with_row_names(schema: Schema, columns: list[int], source: str) -> Schema:
    """Mark these as ids: in a file that is sorted by class, a row's number gives its class away."""
    ids = [column for column in columns if role_of(schema, column) == "predictor"]
    for column in ids:
        warn(
            f"{source}: {quoted(schema.names[column])} is taken for the row index that pandas and "
            "R write, so it is an id and no predictor; Weka will not know that, so for Weka drop "
            "it with `arfftools remove`"
        )
    return with_attributes(schema, {c: replace(schema.attributes[c], mark="id") for c in ids})
