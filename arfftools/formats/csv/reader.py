"""Reading CSV."""

import re
from collections.abc import Sequence
from dataclasses import replace

from arfftools.data.dataset import Dataset
from arfftools.data.schema import Attribute, Schema, columns_of, repeated
from arfftools.data.selection import Selection, select, with_class
from arfftools.formats import files
from arfftools.formats.csv.cells import Cells
from arfftools.formats.csv.columns import ColumnReader, warn_if_points_may_be_thousands
from arfftools.formats.csv.table import Table, read_table
from arfftools.support.checks import whole_number
from arfftools.support.errors import DataError, OptionError, first_few, note, quoted, warn

_NAMES_IN_NOTE = 6
_TOTAL = re.compile(r"(grand )?(totals?|sum|average):?", re.IGNORECASE)


def read_csv(
    source: files.Location,
    *,
    class_attribute: str | None = "last",
    encoding: str = "utf-8",
    like: Schema | None = None,
    delimiter: str | None = None,
    skip_lines: int = 0,
    header: bool | None = None,
    decimal_comma: bool = False,
    thousands: str | None = None,
    date_format: str | None = None,
    missing: Sequence[str] | None = None,
    keep_na: bool = False,
    numeric: Selection | None = None,
    nominal: Selection | None = None,
    string: Selection | None = None,
    raw_text: bool = False,
) -> Dataset:
    """Read a CSV file. The options are those of ``arfftools convert``."""
    words = [missing] if isinstance(missing, str) else missing or ()
    spelling = Cells(words, keep_na, decimal_comma, thousands, raw_text)
    whole_number(skip_lines, "--skip-lines", least=0)
    chosen = {"numeric": numeric, "nominal": nominal, "string": string}
    if like and any(chosen.values()):
        raise OptionError("--like sets every type, so --numeric, --nominal and --string cannot")
    try:
        table = read_table(source, encoding, delimiter, skip_lines, header is not False)
        if table.lines and _TOTAL.fullmatch(table.columns[0][-1].strip()):
            warn(f"line {table.lines[-1]} looks like a row of totals; if so, delete it")
        reader = ColumnReader(spelling, table.lines, date_format)
        names = _names(table, spelling, like, is_confirmed=bool(header))
        cells = dict(zip(names, table.columns, strict=True))
        if like:
            # Not its comments: a fingerprint there says nothing of these rows.
            schema = with_class(Schema(files.stem(source), like.attributes), class_attribute)
            _match(schema, names, table.header_line)
        else:
            schema = Schema(files.stem(source), tuple(map(Attribute, names)))
            schema = with_class(_typed(schema, cells, reader, chosen), class_attribute)
        absent = ("",) * len(table.lines)
        columns = [reader.read(a, cells.get(a.name, absent)) for a in schema.attributes]
    except DataError as error:
        raise DataError(error.cause, files.input_name(source), error.line) from None
    rows = list(zip(*columns, strict=True))
    for line, row in zip(table.lines, rows, strict=True):
        if len(row) > 1 and row.count(None) == len(row):
            warn(f"{files.input_name(source)}: line {line}: every value of the row is missing")
            break
    if table.delimiter == ";" and not decimal_comma:
        for name in (schema.names[column] for column in columns_of(schema, "numeric")):
            warn_if_points_may_be_thousands(name, cells.get(name, ()))
    return Dataset.from_rows(schema, rows)


def _names(table: Table, spelling: Cells, like: Schema | None, is_confirmed: bool) -> list[str]:
    given = table.names or (like.names if like else ())
    padded = [*given, *[""] * len(table.columns)][: len(table.columns)]
    names = [spelling.text(name) or f"column{index + 1}" for index, name in enumerate(padded)]
    numbers = [name for name in table.names or () if spelling.number(name) is not None]
    if 2 * len(numbers) >= len(names) and not (is_confirmed or like):
        raise DataError(
            f"the first row holds numbers such as {quoted(numbers[0])}: pass --no-header if it is "
            "data, or --header if these are the names",
            line=table.header_line,
        )
    if len(set(names)) < len(names):
        cause = f"the column name {quoted(repeated(names))} is used twice"
        raise DataError(
            f"{cause}; rename one, or pass --no-header if this row is data", line=table.header_line
        )
    return names


def _match(like: Schema, names: list[str], line: int) -> None:
    """Every column must be in the header, and every attribute but the class in the file."""
    for name in names:
        if name not in like.positions:
            raise DataError(f"column {quoted(name)} is not in the --like header", line=line)
    for name in like.positions.keys() - set(names):
        if like.positions[name] != like.class_index:
            cause = f"the --like header's {quoted(name)} has no column here"
            raise DataError(f"{cause}; if it is the class, say so with --class", line=line)


def _typed(
    schema: Schema,
    cells: dict[str, tuple[str, ...]],
    reader: ColumnReader,
    chosen: dict[str, Selection | None],
) -> Schema:
    kinds = {
        column: kind
        for kind, selection in chosen.items()
        if selection
        for column in select(schema, selection)
    }
    attributes = []
    for column, name in enumerate(schema.names):
        if column not in kinds:
            attributes.append(reader.infer(name, cells[name]))
        elif kinds[column] == "nominal":
            attributes.append(reader.nominal(name, cells[name]))
        else:
            attributes.append(Attribute(name, "string" if kinds[column] == "string" else "numeric"))
    for kind in ("nominal", "string", "date"):
        if names := [quoted(attribute.name) for attribute in attributes if attribute.kind == kind]:
            hint = " (for Weka's classifiers, vectorize or remove it)" * (kind == "string")
            note(f"read as {kind}: {first_few(names, _NAMES_IN_NOTE)}{hint}")
    if schema.class_index is not None and attributes[schema.class_index].kind == "numeric":
        name = schema.names[schema.class_index]
        if all(cell.strip().lstrip("+-").isdecimal() for cell in set(cells[name])):
            note(f"the class {quoted(name)} is numeric; Weka's J48 needs --nominal {quoted(name)}")
    return replace(schema, attributes=tuple(attributes))
