"""C4.5's pair of files: NAME.names declares the attributes, and NAME.data holds the rows."""

import itertools
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.selection import UNNAMED_CLASS
from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.compression import COMPRESSIONS, without_compression
from arfftools.formats.csv.dialect import Row
from arfftools.formats.csv.layout import SAMPLE_ROWS, TableLayout
from arfftools.formats.csv.table import TextTable, in_chunks
from arfftools.formats.csv.typed import typed_stream
from arfftools.formats.lines import numbered_text
from arfftools.formats.request import ReadRequest
from arfftools.support.errors import DataError, OptionError, blaming, counted, quoted
from arfftools.support.input_file import sibling

_BEFORE_COMMENT = re.compile(r"(?:\\.|[^|])*")
_COMMA = re.compile(r"(?<!\\),")
_COLON = re.compile(r"(?<!\\):")
_NEXT_ENTRY = re.compile(r"(?<!\\)\.\s+(?=[^:,.]+:)")
_ESCAPE = re.compile(r"\\([,:.|?\\])")
_DATE_PATTERNS = {"date": "yyyy/MM/dd", "time": "HH:mm:ss", "timestamp": "yyyy/MM/dd HH:mm:ss"}
_PROSE_HINT = (
    "if the .names file is only prose, read the rows with `convert --from csv --no-header`"
)


class _Entry(NamedTuple):
    """An attribute's declaration in the .names file."""

    line: int
    name: str
    values: list[str]


def open_c45(request: ReadRequest) -> Stream:
    names_path, data_path = _paths(request.source)
    with blaming(names_path):
        declared = _read_names(sibling(request.source, names_path))
    with_roles = request.with_roles(declared, declared.class_index)
    with blaming(data_path):
        table = _table(request, with_roles, sibling(request.source, data_path))
        stream = typed_stream(table)
        for column, attribute in enumerate(stream.schema.attributes):
            declared_count = len(declared.attributes[column].labels)
            if 0 < declared_count < len(attribute.labels):
                label = attribute.labels[declared_count]
                cause = f"the label {quoted(label)} is not declared for {quoted(attribute.name)}"
                raise DataError(cause, line=table.line_with(column, label))
    return stream.with_schema(request.with_roles(stream.schema, declared.class_index))


def _table(request: ReadRequest, declared: Schema, data_file: files.Location) -> TextTable:
    """Open the rows, which are typed as new data is: by the declared header."""

    def rows() -> Iterator[Row]:
        every_row = (Row(line, _items(text)) for line, text in _lines(data_file))
        return itertools.islice(every_row, request.csv.skip_rows, None)

    width = len(declared.names)
    first_rows = list(itertools.islice(rows(), SAMPLE_ROWS))
    if first_rows and len(first_rows[0].cells) != width:
        values = counted(len(first_rows[0].cells), "value")
        cause = f"the row has {values} for {counted(width, 'attribute')}"
        raise DataError(cause, line=first_rows[0].line, advice=_PROSE_HINT)
    data_request = replace(
        request,
        source=data_file,
        format="c45",
        like=declared,
        class_attribute=UNNAMED_CLASS,
        id_attributes=None,
        csv=replace(request.csv, skip_footer=0),  # the format has comments for such things
    )
    layout = TableLayout(list(declared.names), None, first_rows, first_line=1, least_cells=width)
    return TextTable(data_request, layout, lambda: in_chunks(rows(), width))


def _paths(source: files.Location) -> tuple[str, str]:
    """Find the names and the rows, from the name of either or their common stem."""
    if files.is_standard(source):
        raise OptionError("C4.5's data is two files, so it cannot come from stdin")
    path = os.fspath(source)
    stem = os.path.splitext(without_compression(path))[0] if os.path.exists(path) else path
    if files.extension(path) == ".names":
        return path, _beside(stem, ".data")
    return _beside(stem, ".names"), path if os.path.exists(path) else _beside(stem, ".data")


def _beside(stem: str, extension: str) -> str:
    compressed = (stem + extension + ending for ending in COMPRESSIONS)
    paths = [stem + extension, *compressed, stem + extension.upper()]
    return next(filter(os.path.exists, paths), paths[0])


def _lines(path: files.Location) -> Iterator[tuple[int, str]]:
    """Give the lines that hold more than a comment."""
    for first, chunk in numbered_text(path):
        for line, raw in enumerate(chunk.splitlines(), start=first):
            text = raw.decode()
            if "|" in text and (kept := _BEFORE_COMMENT.match(text)):
                text = kept[0]
            if text.strip():
                yield line, text.strip()


def _items(text: str) -> list[str]:
    """List the values between commas, less the period that may end them."""
    if text.endswith(".") and not text.endswith("\\."):
        text = text[:-1]
    return [_ESCAPE.sub(r"\1", " ".join(item.split())) for item in _COMMA.split(text)]


def _read_names(path: files.Location) -> Schema:
    """Read the classes, and then an entry from each colon on, which may run over lines."""
    classes: list[str] = []
    entries: list[_Entry] = []
    for line, text in _lines(path):
        for part in _NEXT_ENTRY.split(text):
            *name, values = _COLON.split(part, maxsplit=1)
            if name:
                entries.append(_Entry(line, _ESCAPE.sub(r"\1", name[0].strip()), []))
            items = entries[-1].values if entries else classes
            items.extend(filter(None, _items(values.strip())))
    if not classes or not entries:
        cause = "expected the classes, then a line such as `age: continuous.` for each attribute"
        raise DataError(cause, line=1, advice=_PROSE_HINT)
    attributes = [_attribute(*entry) for entry in entries]
    names = [attribute.name for attribute in attributes]
    if len(classes) == 1 and classes[0] in names:  # C5.0 names the class among the attributes
        return Schema(files.stem(path), tuple(attributes), names.index(classes[0]))
    class_name = "class"
    while class_name in names:
        class_name += "_"
    return Schema(files.stem(path), (*attributes, Attribute.nominal(class_name, classes)))


def _attribute(line: int, name: str, values: list[str]) -> Attribute:
    if not values or values[0].startswith("="):
        raise DataError(f"{quoted(name)} has no type or labels", line=line, advice=_PROSE_HINT)
    kind = values[0].lower() if len(values) == 1 else ""
    if kind == "continuous":
        return Attribute(name)
    if kind in ("ignore", "label"):
        return Attribute(name, "string", mark="id")
    if kind in _DATE_PATTERNS:
        return Attribute(name, "date", date_format=_DATE_PATTERNS[kind])
    if re.fullmatch(r"discrete( \d+)?", kind):  # its labels are those of the rows
        return Attribute(name, "nominal")
    first = values[0].removeprefix("[ordered]").strip()
    return Attribute.nominal(name, dict.fromkeys([first, *values[1:]]))
