"""From a table of text cells to a stream of typed rows."""

import itertools
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.roles import with_row_names
from arfftools.data.core.schema import KINDS, Attribute, Kind, Schema
from arfftools.data.core.selection import select
from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.csv.cells import DATE_LIKE, CellParser
from arfftools.formats.csv.columns import CellColumn
from arfftools.formats.csv.survey import CellBlock, survey
from arfftools.formats.csv.table import TextTable
from arfftools.formats.csv.warnings import ColumnWarnings, NumberFormatError
from arfftools.support.errors import DataError, OptionError, first_few, note, quoted, silenced, warn
from arfftools.support.parallel import map_ahead

_NAMES_IN_NOTE = 6
_BUILDING_THREADS = 2
_NOTE = re.compile(r"[*#†]+ |(sources?|notes?): ", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum|average):?", re.IGNORECASE)


def typed_stream(table: TextTable) -> Stream:
    """Goes over the whole table now. The rows then come from a temporary file."""
    try:
        reader = _TypedReader(table)
    except NumberFormatError:
        if not table.request.inherits_number_format:
            raise
        plain = replace(table.request.csv, decimal_comma=False, thousands=None)
        reader = _TypedReader(replace(table, request=replace(table.request, csv=plain)))
    return Stream(reader.schema, reader.blocks(is_first=True), reader.blocks)


class _TypedReader:
    def __init__(self, table: TextTable) -> None:
        self._table, self._request = table, table.request
        self._kinds = _chosen_kinds(table)
        self._survey = found = survey(table, self._kinds, _ids(table))
        self._warn_of_last_rows()
        self._texts = {c: CellColumn(table, found, c, self._kinds.get(c)) for c in found.texts}
        empty = {c for c, has in zip(found.numeric, found.has_number, strict=True) if not has}
        blank = empty & table.layout.unnamed
        # The file's columns that become attributes.
        self._kept = [column for column in range(len(table.layout.names)) if column not in blank]
        self.schema = self._with_reading(self._typed(self._untyped()), empty)
        self._check_numbers()
        places = {column: place for place, column in enumerate(self._kept)}
        pairs = [(p, places[column]) for p, column in enumerate(found.numeric) if column in places]
        self._number_runs = _runs(pairs)
        self._text_readers = [
            (places[column], text.reader(self.schema.attributes[places[column]]))
            for column, text in self._texts.items()
        ]

    def blocks(self, is_first: bool = False) -> Iterator[Dataset]:
        row, may_warn = 0, is_first and len(self._kept) > 1
        for data in map_ahead(self._dataset, self._survey.blocks(), _BUILDING_THREADS):
            if may_warn and np.isnan(data.values[:, 0]).any():
                for empty in np.flatnonzero(np.isnan(data.values).all(axis=1))[:1].tolist():
                    line, may_warn = self._table.line_of(row + empty), False
                    self._request.warn("every value of the row is missing", line)
            row += len(data)
            yield data

    def _dataset(self, block: CellBlock) -> Dataset:
        rows = block.numbers.shape[1]
        values = np.empty((rows, len(self._kept))).T
        for source, target in self._number_runs:
            values[target] = block.numbers[source]
        objects = {}
        for codes, (place, read) in zip(block.codes, self._text_readers, strict=True):
            used, inverse = np.unique(codes, return_inverse=True)
            cells = [read(block.words[code]) for code in used.tolist()]
            if self.schema.attributes[place].kind == "string":
                objects[self.schema.names[place]] = matrix.objects(cells)[inverse]
                cells = [np.nan if cell is None else 0.0 for cell in cells]
            values[place] = np.array(cells, dtype=float)[inverse]
        return Dataset(self.schema, values.T, np.ones(rows), objects)

    def _warn_of_last_rows(self) -> None:
        found, width = self._survey, len(self._table.layout.names)
        start = found.last_start.strip()
        # In a table of two columns, a text may simply lack its label.
        is_note = _NOTE.match(start) or (width > 2 and " " in start)
        if _TOTAL.fullmatch(start):
            what, rows = "a row of totals", 1
        elif is_note and 0 < found.lone_rows < found.rows and not DATE_LIKE.fullmatch(start):
            what, rows = "a note below the table", found.lone_rows
        else:
            return
        line = self._table.line_of(found.rows - rows)
        warn(f"{self._request.name}: line {line} looks like {what}; if so, delete it")

    def _with_reading(self, schema: Schema, empty: set[int]) -> Schema:
        """Record how the cells were read, so that new data is read in the same way."""
        codes = set(CellParser.for_request(self._request).missing_numbers)
        places = [place for place, column in enumerate(self._kept) if column in empty]
        names = [schema.names[place] for place in places if schema.role(place) == "predictor"]
        is_guess = self._survey.rows and not self._request.like
        return schema.with_provenance(
            read_with=self._request.csv.to_remember(),
            missing_numbers=tuple(sorted(filter(math.isfinite, codes))),
            empty_columns=tuple(names) if is_guess else (),
        )

    def _untyped(self) -> Schema:
        """The names and roles."""
        layout, like = self._table.layout, self._request.like
        attributes = [Attribute(layout.names[column]) for column in self._kept]
        schema = self._request.with_roles(Schema(files.stem(self._request.source), (*attributes,)))
        if like:  # it has the roles
            return schema
        index = [place for place, column in enumerate(self._kept) if column in layout.row_names]
        return with_row_names(schema, index, self._request.name)

    def _typed(self, schema: Schema) -> Schema:
        like, attributes = self._request.like, []
        known = {attribute.name: attribute for attribute in like.attributes} if like else {}
        for column, plain in zip(self._kept, schema.attributes, strict=True):
            name, text, attribute = plain.name, self._texts.get(column), plain
            trained = known.get(name)
            if text and trained and column not in self._kinds and not trained.mark:
                attribute = Attribute(name, "string")  # it was empty, so it may hold anything
                with suppress(DataError), silenced():
                    attribute = text.inferred(name, is_id=False)
            elif text and trained:
                attribute = text.like(trained)
            elif trained:
                attribute = trained
            elif text and column in self._kinds:
                attribute = text.chosen(name, self._kinds[column])
            elif text:
                attribute = text.inferred(name, is_id=plain.mark == "id")
            if text and (trained or not like):
                text.warn_of_missing(attribute)
            attributes.append(replace(attribute, mark="id") if plain.mark else attribute)
        for kind in () if like else ("nominal", "string", "date"):
            names = [quoted(a.name) for a in attributes if a.kind == kind and not a.mark]
            hint = " (for Weka's classifiers, vectorize or remove it)" if kind == "string" else ""
            if names:
                note(f"read as {kind}: {first_few(names, _NAMES_IN_NOTE)}{hint}")
        return replace(schema, attributes=tuple(attributes))

    def _check_numbers(self) -> None:
        found = self._survey
        for column, number in found.ambiguous_points().items():
            ColumnWarnings(self._table, column).warn(
                f"the point in '{number:.3f}' is read as a decimal point",
                ("if it separates thousands", "--decimal-comma --thousands ."),
            )
        for column, units in found.units.items():
            if len(units) > 1:
                signs = first_few(sorted(units), _NAMES_IN_NOTE)
                cause = f"its numbers have different units ({signs}), all dropped"
                ColumnWarnings(self._table, column).warn(cause)
        target = self.schema.class_index
        if target is None or self._request.like or not self._request.takes_options:
            return
        if (column := self._kept[target]) in found.numeric:
            place = found.numeric.index(column)
            if found.has_number[place] and not found.has_fraction[place]:
                name = quoted(self.schema.names[target])
                note(f"the class {name} is numeric; Weka's J48 needs --nominal {name}")


def _runs(pairs: list[tuple[int, int]]) -> list[tuple[slice, slice]]:
    """Pairs of indices as pairs of slices, which copy several times as fast."""
    groups = itertools.groupby(enumerate(pairs), lambda p: (p[1][0] - p[0], p[1][1] - p[0]))
    runs = ([pair for _, pair in group] for _, group in groups)
    return [(slice(r[0][0], r[-1][0] + 1), slice(r[0][1], r[-1][1] + 1)) for r in runs]


def _ids(table: TextTable) -> set[int]:
    """The columns of ids, less an index that merely counts the rows."""
    layout, request = table.layout, table.request
    names = {a.name for a in request.like.attributes if a.mark == "id"} if request.like else set()

    def first_cells(column: int) -> str:
        return "".join("".join(row.cells[column : column + 1]) for row in layout.first_rows).strip()

    if request.id_attributes is not None:
        kept = (n for c, n in enumerate(layout.names) if c not in layout.unnamed or first_cells(c))
        schema = Schema("", tuple(map(Attribute, kept)))
        with suppress(OptionError):  # the roles are checked once all the columns are known
            names.update(schema.names[column] for column in select(schema, request.id_attributes))
    index = {column for column in layout.row_names if not first_cells(column).isdecimal()}
    return index | {column for column, name in enumerate(layout.names) if name in names}


def _chosen_kinds(table: TextTable) -> dict[int, Kind]:
    """The types that options or the training header set, by column."""
    layout, like, csv = table.layout, table.request.like, table.request.csv
    options = {kind: selection for kind in KINDS if (selection := getattr(csv, kind, None))}
    if like:
        if options:
            raise OptionError("--like sets every type, so --numeric, --nominal and --string cannot")
        trained = {attribute.name: attribute.kind for attribute in like.attributes}
        # New rows may be named in another way than the old, or fill a column that was empty.
        empty = set(like.provenance.empty_columns)
        numeric = (attribute for attribute in like.attributes if attribute.kind == "numeric")
        free = {a.name for a in numeric if a.mark == "id" or a.name in empty}
        named = (column for column in range(len(layout.names)) if column not in layout.unnamed)
        extra: dict[int, Kind] = dict.fromkeys(named, "string")
        kinds = extra | {c: trained[name] for c, name in enumerate(layout.names) if name in trained}
        return {column: kind for column, kind in kinds.items() if layout.names[column] not in free}
    schema = Schema("", tuple(map(Attribute, layout.names[: layout.least_cells])))
    return {column: kind for kind, names in options.items() for column in select(schema, names)}
