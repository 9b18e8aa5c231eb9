"""Making ids: columns that name a row, and predict nothing."""

from dataclasses import replace

from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import Selection, select, with_class
from arfftools.support.errors import OptionError, quoted, warn


def with_ids(schema: Schema, selection: Selection | None) -> Schema:
    """Make these columns ids. If the class was last and is one, the one before it takes over."""
    if selection is None:
        return schema
    ids = select(schema, selection)
    changed = schema.with_attributes({c: replace(schema.attributes[c], mark="id") for c in ids})
    if schema.class_attribute is None or schema.class_index not in ids:
        return changed
    if schema.class_index != with_class(schema, "last").class_index:
        raise OptionError(f"{quoted(schema.class_attribute.name)} cannot be the class and an id")
    return with_class(changed, "last").with_roles(is_class_chosen=False)


def with_row_names(schema: Schema, columns: list[int], source: str) -> Schema:
    """Make ids of the index that pandas and R write: in a sorted file, it gives the class away."""
    ids = [column for column in columns if schema.role(column) == "predictor"]
    for column in ids:
        warn(
            f"{source}: {quoted(schema.names[column])} is taken for the row index that pandas and "
            "R write, so it is an id and no predictor; Weka will not know that, so for Weka drop "
            "it with `arfftools remove`"
        )
    return schema.with_attributes({c: replace(schema.attributes[c], mark="id") for c in ids})


def warn_if_predictors(given: Schema, trained: Schema, ids: Selection | None) -> None:
    """Naming a column of new data as an id cannot undo what a fitted step learned from it."""
    for name in () if ids is None else (given.names[column] for column in select(given, ids)):
        if name in trained.positions and trained.role(trained.positions[name]) == "predictor":
            warn(
                f"{quoted(name)} was a predictor in training, so it is still used as one; "
                "to leave it out, pass this --id when training too"
            )
