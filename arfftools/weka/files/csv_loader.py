"""CSV as Weka's CSVLoader reads it: ARFF's quotes and escapes, and types from the first rows."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute, Kind, Schema
from arfftools.data.core.stream import Stream, as_stream
from arfftools.formats import files
from arfftools.formats.arff.tokens import decode, parse_number
from arfftools.formats.dates import date_format
from arfftools.support.errors import DataError, OptionError, blaming, quoted
from arfftools.weka.table.ranges import our_list, positions
from arfftools.weka.table.scheme import Scheme
from arfftools.weka.table.words import unescaped

Cells = list[str | None]
_FORCED: dict[str, Kind] = {"-R": "numeric", "-D": "date", "-S": "string", "-N": "nominal"}
_NOT_JAVAS = re.compile(r"\s*[+-]?(?!NaN|Infinity)[a-z]", re.IGNORECASE | re.ASCII)
# Text without these is read alike by Weka and by the library's fast reader.
_SPECIAL = (b'"', b"'", b"\\", b"%", b"#", b"\t")
_SPACE_AT_AN_END = re.compile(rb" (?:(?<![^,\r\n] )|(?![^,\r\n]))")
_LEAST_FOR_FAST_READER = 2**20  # bytes; below this, loading that reader costs more than it saves


def load_csv(scheme: Scheme, source: str) -> Stream:
    """Read a CSV file, under the header that Weka gives it."""
    with blaming(files.input_name(source)):
        rows = _rows(scheme, source)
        first = list(itertools.islice(rows, max(1, scheme["-B"]) + 1))
        if not first:
            raise DataError("the file is empty")
        numbered = [f"att{number}" for number in range(1, len(first[0]) + 1)]
        names = numbered if scheme["-H"] else [name or "?" for name in first.pop(0)]
        relation = re.sub(r"\.[cC][sS][vV]$", "", files.input_name(source).rpartition("/")[2])
        # With -H, Weka takes neither types nor labels from the first row.
        skipped = int(scheme["-H"])
        schema = Schema(relation, _attributes(scheme, names, first[skipped:]), None)
        if _is_large_and_plain(scheme, source, schema):
            return _read_fast(source, schema)
        return as_stream(_typed(schema, [*first, *rows], skipped))


def _rows(scheme: Scheme, source: str) -> Iterator[Cells]:
    """Yield each line's cells, with None for a missing one."""
    delimiter = unescaped(scheme["-F"])
    if len(delimiter) != 1:
        raise OptionError("CSVLoader -F takes one character")
    quotes = re.escape(scheme["-E"].replace(",", ""))
    if not quotes:
        raise scheme.refusal("-E with only commas")
    token = re.compile(
        rf"([{quotes}])((?:\\.|(?!\1)[^\\])*)\1?|([^{quotes}{re.escape(delimiter)}\0-\x1f]+)|(.)"
    )
    width = None
    is_names = not scheme["-H"]
    for number, line in enumerate(_lines(source), start=1):
        cells: list[list[str]] = [[]]
        for _, enclosed, bare, other in token.findall(line):
            if other == delimiter:
                cells.append([])
            elif other:  # a control character, which ends a value
                cells[-1] += ["", ""]
            else:
                cells[-1].append(bare or decode(enclosed.encode(), is_quoted=True))
        if cells == [[]]:
            continue
        if not width:
            width = len(cells)
        if len(cells) != width or any(len(parts) > 1 for parts in cells):
            advice = (
                "to Weka, a quote or a tab within a value starts another, "
                "and `arfftools convert` reads such files"
            )
            raise DataError(f"expected {width} values", line=number, advice=advice)
        texts = ("".join(parts) for parts in cells)
        missing = None if is_names else scheme["-M"]
        is_names = False
        yield [None if text == missing or not text.strip() else text for text in texts]


def _lines(source: str) -> Iterator[str]:
    rest = b""
    for chunk in files.utf8_chunks(source):
        *lines, rest = (rest + chunk).splitlines(keepends=True) or [b""]
        yield from (decode(line.rstrip(b"\r\n"), is_quoted=False) for line in lines)
    yield decode(rest.rstrip(b"\r\n"), is_quoted=False)


def _attributes(scheme: Scheme, names: list[str], first: list[Cells]) -> tuple[Attribute, ...]:
    """Choose the columns' types. Only labels that -L declares are filled in."""
    attributes = [
        Attribute(name, _kind([row[column] for row in first])) for column, name in enumerate(names)
    ]
    for flag, kind in _FORCED.items():
        for column in positions(scheme[flag], len(names)):
            attributes[column] = Attribute(names[column], kind)
            if kind == "date":
                attributes[column] = Attribute(names[column], kind, date_format=scheme["-format"])
    for declaration in scheme["-L"]:
        which, _, labels = declaration.partition(":")
        listed = [item.strip() for item in which.split(",")]
        are_names = set(listed) <= set(names)
        columns = map(names.index, listed) if are_names else positions(which, len(names))
        for column in columns:
            attributes[column] = Attribute.nominal(names[column], map(str.strip, labels.split(",")))
    return tuple(attributes)


def _kind(cells: Cells) -> Kind:
    are_numbers = [_number(cell) is not None for cell in cells if cell is not None]
    if are_numbers and not are_numbers[0]:
        return "nominal"
    return "numeric" if are_numbers and all(are_numbers) else "string"


def _number(text: str) -> float | None:
    return None if _NOT_JAVAS.match(text) else parse_number(text)


def _typed(schema: Schema, rows: list[Cells], skipped: int) -> Dataset:
    attributes = []
    columns = []
    for index, attribute in enumerate(schema.attributes):
        cells = [row[index] for row in rows]
        if attribute.kind == "nominal" and not attribute.labels:
            labels = dict.fromkeys(filter(None, cells[skipped:] + cells[:skipped]))
            attribute = Attribute.nominal(attribute.name, labels)
        attributes.append(attribute)
        columns.append([_value(attribute, cell) if cell else cell for cell in cells])
    return Dataset.from_rows(
        replace(schema, attributes=tuple(attributes)), zip(*columns, strict=True)
    )


def _value(attribute: Attribute, text: str) -> str | float:
    if attribute.kind not in ("numeric", "date"):
        return text
    try:
        is_date = attribute.kind == "date"
        value = date_format(attribute.date_format).parse(text)[0] if is_date else _number(text)
    except ValueError:
        value = None
    if value is None:
        raise DataError(
            f"the {attribute.kind} attribute {quoted(attribute.name)} holds {quoted(text)}",
            advice="a larger -B takes the types from more rows",
        )
    return value


def _is_large_and_plain(scheme: Scheme, source: str, schema: Schema) -> bool:
    is_default = not any(scheme[flag] for flag in ("-L", "-D", "-H")) and scheme["-M"] == "?"
    if not (is_default and scheme["-F"] == "," and files.can_reread(source)):
        return False
    size = 0
    for chunk in files.unpacked_chunks(source):
        size += len(chunk)
        if any(mark in chunk for mark in _SPECIAL) or _SPACE_AT_AN_END.search(chunk):
            return False
    return size >= _LEAST_FOR_FAST_READER and "?" not in schema.names


def _read_fast(source: str, schema: Schema) -> Stream:
    from arfftools.filters.columns.nominal import Nominal
    from arfftools.formats.io import read_converted
    from arfftools.formats.request import CsvOptions, ReadRequest

    nominal_columns = schema.columns("nominal").tolist()
    as_texts = list(schema.attributes)
    for column in nominal_columns:
        as_texts[column] = Attribute(schema.names[column], "string")
    like = replace(schema, attributes=tuple(as_texts))
    options = CsvOptions(delimiter=",", header=True, keep_na=True)
    stream = read_converted(ReadRequest(source, "csv", None, like=like, csv=options, raw_text=True))
    if nominal_columns:
        stream = Nominal(our_list(nominal_columns, schema)).fit_transform(stream)
    return stream.with_schema(replace(schema, attributes=stream.schema.attributes))
