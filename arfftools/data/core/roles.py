"""The roles id and label, for columns that are no predictors, and their header comments."""

from dataclasses import replace

from arfftools.data.core.schema import OTHER_ROLES, Schema
from arfftools.data.core.selection import Selection, select, with_class
from arfftools.data.provenance.reading import comment_on, parsed_comment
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
    return with_class(changed, "last")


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


def role_comments(schema: Schema) -> list[str]:
    return [comment_on(a.mark, a.name) for _, a in schema.listed_attributes() if a.mark]


def with_roles_read(schema: Schema) -> Schema:
    """The inverse of `role_comments`. A comment about a column that is gone stays a comment."""
    changed, others = {}, []
    for text in schema.comments:
        topic, name = parsed_comment(text)
        if topic in OTHER_ROLES and isinstance(name, str) and name in schema.positions:
            column = schema.positions[name]
            changed[column] = replace(
                schema.attributes[column], mark=OTHER_ROLES[OTHER_ROLES.index(topic)]
            )
        else:
            others.append(text)
    return replace(schema.with_attributes(changed), comments=tuple(others)) if changed else schema
