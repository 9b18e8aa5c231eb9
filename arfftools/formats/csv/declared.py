"""What the options and the training header say of the columns, before any row is read."""

from contextlib import suppress

from arfftools.data.core.roles import with_row_names
from arfftools.data.core.schema import KINDS, Attribute, Kind, Schema
from arfftools.data.core.selection import select
from arfftools.formats import files
from arfftools.formats.csv.table import TextTable
from arfftools.formats.dates import date_format
from arfftools.support.errors import DataError, OptionError, silenced


def untyped_schema(table: TextTable, columns: list[int]) -> Schema:
    """Give the names and roles of the attributes that these columns become."""
    request = table.request
    attributes = tuple(Attribute(table.layout.names[column]) for column in columns)
    schema = request.with_roles(Schema(files.stem(request.source), attributes))
    if request.like or "id" in schema.roles.declined:  # then the ids are known
        return schema
    index = [place for place, column in enumerate(columns) if column in table.layout.row_names]
    return with_row_names(schema, index)


def id_columns(table: TextTable, columns: list[int]) -> set[int]:
    """Find which of these columns are ids, and so are kept as written."""
    ids: set[int] = set()
    with suppress(OptionError), silenced():  # the roles are checked once the columns are known
        ids = {columns[place] for place in untyped_schema(table, columns).marked_columns("id")}
    for column, trained in trained_attributes(table).items():
        if trained.mark == "id" and trained.kind != "date":
            ids.add(column)
        else:  # a fitted step needs the type that it knows
            ids.discard(column)
    return ids


def digit_date_columns(table: TextTable) -> set[int]:
    """Find the columns such as 20240131 that --date-format fits, though they are numbers too."""
    pattern = table.request.csv.date_format or ""
    if table.request.like or not pattern.isalpha() or not set("yMd") <= set(pattern):
        return set()
    dates = date_format(pattern)

    def is_date(cell: str) -> bool:
        with suppress(DataError):
            return len(cell) == len(pattern) and not dates.parse(cell)[1]
        return False

    first_cells = map(table.layout.first_cells, range(len(table.layout.names)))
    return {c for c, cells in enumerate(first_cells) if 2 * sum(map(is_date, cells)) > len(cells)}


def trained_attributes(table: TextTable) -> dict[int, Attribute]:
    """Find the training data's attribute for each column that has its name."""
    like = table.request.like
    if like is None:
        return {}
    return {
        column: like.attributes[like.positions[name]]
        for column, name in enumerate(table.layout.names)
        if name in like.positions
    }


def chosen_kinds(table: TextTable) -> dict[int, Kind]:
    """Give the types that the options or the training header set, by column."""
    layout = table.layout
    like = table.request.like
    selections = {kind: getattr(table.request.csv, kind, None) for kind in KINDS}
    options = {kind: selection for kind, selection in selections.items() if selection}
    if like is None:
        schema = Schema("", tuple(map(Attribute, layout.names[: layout.least_cells])))
        return {column: kind for kind, names in options.items() for column in select(schema, names)}
    if options:
        cause = "sets every type, so --numeric, --nominal and --string cannot"
        raise OptionError(cause, option="--like")

    named = (column for column in range(len(layout.names)) if column not in layout.unnamed)
    kinds: dict[int, Kind] = dict.fromkeys(named, "string")
    empty_names = set(like.provenance.empty_columns)
    for column, trained in trained_attributes(table).items():
        if trained.kind == "numeric" and trained.name in empty_names:
            kinds.pop(column, None)  # its type was a guess, so it may hold anything
        else:
            kinds[column] = trained.kind
    return kinds
