"""From a table of text cells to a stream of typed rows."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from arfftools.data.core.schema import Attribute, Kind, Schema
from arfftools.data.core.stream import Stream
from arfftools.formats.csv import declared
from arfftools.formats.csv.blocks import BlockBuilder
from arfftools.formats.csv.cells import CellParser, different_units
from arfftools.formats.csv.columns import TextColumn, TypedColumn
from arfftools.formats.csv.footer import Footer, survey_above_footer
from arfftools.formats.csv.messages import ColumnMessages, NumberFormatError
from arfftools.formats.csv.survey import Survey, survey_columns
from arfftools.formats.csv.table import TextTable
from arfftools.formats.dates import date_format
from arfftools.formats.request import ReadRequest
from arfftools.support.errors import DataError, note, quoted, silenced

_DATE_NAME = re.compile(r"(?<![a-zA-Z])(?i:date|datum)(?![a-z])|(?<=[a-z])Date(?![a-z])|^(?i:day)$")
_SERIAL_DATE = re.compile(r"[345]\d{4}(\.\d+)?")  # a spreadsheet's days from 1982 to 2064


def typed_stream(table: TextTable) -> Stream:
    """Go over the whole table now, to find its types. The rows then come from a temporary file."""
    try:
        return _typed_stream(table)
    except NumberFormatError:
        if not table.request.inherits_number_format:
            raise
    plain_numbers = replace(table.request.csv, decimal_comma=False, thousands=None)
    return _typed_stream(replace(table, request=replace(table.request, csv=plain_numbers)))


def _typed_stream(table: TextTable) -> Stream:
    layout = table.layout
    every_column = range(len(layout.names))
    kinds = declared.chosen_kinds(table)

    # --id counts columns without the empty unnamed ones, which only the survey knows for sure.
    is_missing = partial(CellParser.for_request(table.request).is_missing, among_numbers=False)
    likely_blank = {c for c in layout.unnamed if all(map(is_missing, layout.first_cells(c)))}
    likely_ids = declared.id_columns(table, [c for c in every_column if c not in likely_blank])
    survey, footer = _survey(table, kinds, likely_ids)
    blank = layout.unnamed & survey.empty_columns()
    columns = [column for column in every_column if column not in blank]
    ids = likely_ids if blank == likely_blank else declared.id_columns(table, columns)
    if ids != likely_ids:
        survey, footer = _survey(table, kinds, ids)

    untyped = declared.untyped_schema(table, columns)
    trained = declared.trained_attributes(table)
    texts = {
        column: _typed_text(survey, column, kinds.get(column), trained.get(column), column in ids)
        for column in survey.texts
    }
    _refuse_ambiguous_numbers(survey)
    footer.report(table)
    _warn_of_serial_dates(survey, kinds)

    attributes = []
    for column, plain in zip(columns, untyped.attributes, strict=True):
        attribute = texts[column].attribute if column in texts else trained.get(column, plain)
        attributes.append(replace(attribute, mark="id") if plain.mark else attribute)
    schema = replace(untyped, attributes=tuple(attributes))
    schema = _with_reading_recorded(schema, survey, columns, ids)
    _note_numeric_class(schema, survey, columns)
    _warn_of_unused_pattern(schema, table.request)
    readers = {column: text.read for column, text in texts.items()}
    builder = BlockBuilder(survey, schema, columns, readers)
    return Stream(schema, builder.blocks(), builder.blocks)


def _survey(table: TextTable, kinds: dict[int, Kind], ids: set[int]) -> tuple[Survey, Footer]:
    date_kinds: dict[int, Kind] = dict.fromkeys(declared.digit_date_columns(table), "date")
    id_kinds: dict[int, Kind] = dict.fromkeys(ids, "string")
    return survey_above_footer(table, partial(survey_columns, kinds=date_kinds | kinds | id_kinds))


def _typed_text(
    survey: Survey, column: int, kind: Kind | None, trained: Attribute | None, is_id: bool
) -> TypedColumn:
    """Type a column that is not all numbers. `kind` is what an option or `trained` asks for."""
    text = TextColumn(survey, column, kind)
    if is_id:
        return text.as_id()
    if trained and kind:
        return text.like(trained)
    if trained:  # it was empty in training, so no cell is wrong
        with suppress(DataError), silenced():
            return text.inferred()
        return text.as_strings()
    return text.chosen(kind) if kind else text.inferred()


def _refuse_ambiguous_numbers(survey: Survey) -> None:
    if ambiguous := survey.ambiguous_point():
        column, number = ambiguous
        raise ColumnMessages(survey.table, column).ambiguous_point(number)
    for column, written_units in survey.units.items():
        units = different_units(written_units)
        if len(units) > 1:
            raise ColumnMessages(survey.table, column).mixed_units(units)


def _warn_of_serial_dates(survey: Survey, kinds: dict[int, Kind]) -> None:
    """Warn of dates that a spreadsheet saved as counts of days, unless numbers were asked for."""
    layout = survey.table.layout
    for column in survey.numeric:
        if column not in kinds and _DATE_NAME.search(layout.names[column]):
            cells = layout.first_cells(column)
            if 2 * sum(bool(_SERIAL_DATE.fullmatch(cell)) for cell in cells) > len(cells):
                ColumnMessages(survey.table, column).warn_of_serial_dates()


def _warn_of_unused_pattern(schema: Schema, request: ReadRequest) -> None:
    pattern = request.csv.date_format
    if not pattern or request.like or not request.takes_options or schema.marked_columns("id"):
        return  # an id is text, whose dates a later command may read by the pattern
    used = {attribute.date_format for attribute in schema.attributes if attribute.kind == "date"}
    if date_format(pattern).pattern not in used:
        request.warn(f"no column has dates in the pattern {quoted(pattern)}", None)


def _with_reading_recorded(
    schema: Schema, survey: Survey, columns: list[int], ids: set[int]
) -> Schema:
    """Record how the cells were read, so that new data is read in the same way."""
    request = survey.table.request
    options = request.csv.to_remember()
    if ids and request.csv.date_format:  # an id is text, so no attribute holds its pattern
        options["date_format"] = request.csv.date_format
    codes = set(CellParser.for_request(request).missing_numbers)
    empty = survey.empty_columns() if survey.rows and not request.like else set()
    empty_predictors = tuple(
        schema.names[place]
        for place, column in enumerate(columns)
        if column in empty and schema.role(place) == "predictor"
    )
    return schema.with_provenance(
        read_with=options,
        missing_numbers=tuple(sorted(filter(math.isfinite, codes))),
        empty_columns=empty_predictors,
    )


def _note_numeric_class(schema: Schema, survey: Survey, columns: list[int]) -> None:
    """Tell whoever converts a class of whole numbers what Weka will make of it."""
    request = survey.table.request
    if schema.class_index is None or request.like or not request.takes_options:
        return
    column = columns[schema.class_index]
    if column not in survey.numeric:
        return
    place = survey.numeric.index(column)
    if survey.number_counts[place] and not survey.has_fraction[place]:
        name = quoted(schema.names[schema.class_index])
        note(f"the class {name} is numeric; Weka's J48 needs --nominal {name}")
