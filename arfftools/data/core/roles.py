"""Making ids: columns that name a row, and predict nothing."""

from dataclasses import replace

from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import Selection, select, with_class
from arfftools.data.provenance.facts import GuessedRole
from arfftools.support.errors import OptionError, quoted, warn

NO_COLUMN = "none"  # for --id, --group and --time: give that role to no column, and guess none


def declining(schema: Schema, role: GuessedRole) -> Schema:
    """Record that the user wants no column to be given this role."""
    return schema.with_roles(declined=schema.roles.declined | {role})


def with_ids(schema: Schema, selection: Selection | None) -> Schema:
    """Make these columns ids. If the class was last and is one, the one before it takes over."""
    if selection is None:
        return schema
    if selection == NO_COLUMN:
        ids = schema.marked_columns("id")
        unmarked = {column: replace(schema.attributes[column], mark=None) for column in ids}
        return declining(schema.with_attributes(unmarked), "id").with_roles(group=None)
    ids = select(schema, selection)
    changed = schema.with_attributes({c: replace(schema.attributes[c], mark="id") for c in ids})
    if schema.class_attribute is None or schema.class_index not in ids:
        return changed
    if schema.class_index != with_class(schema, "last").class_index:
        raise OptionError(f"{quoted(schema.class_attribute.name)} cannot be the class and an id")
    return with_class(changed, "last").with_roles(is_class_chosen=False)


def with_row_names(schema: Schema, columns: list[int]) -> Schema:
    """Make ids of the index that pandas and R write: in a sorted file, it gives the class away."""
    ids = [column for column in columns if schema.role(column) == "predictor"]
    return schema.with_attributes({c: replace(schema.attributes[c], mark="id") for c in ids})


def warn_if_predictors(given: Schema, trained: Schema, ids: Selection | None) -> None:
    """Warn of an --id in new data that was a predictor: the fitted step still uses it."""
    if ids is None or ids == NO_COLUMN:
        return
    for column in select(given, ids):
        name = given.names[column]
        place = trained.positions.get(name)
        # A string is there to name the row, unless a step read it as words, which is no surprise.
        if place is None or trained.attributes[place].kind == "string":
            continue
        if trained.role(place) == "predictor":
            warn(
                f"{quoted(name)} was a predictor in training, so it is still used as one; "
                "to leave it out, pass this --id when training too"
            )
