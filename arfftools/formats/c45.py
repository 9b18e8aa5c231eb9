"""C4.5's pair of files: NAME.names declares the attributes, and NAME.data holds the rows."""

import itertools
import os
import re
from collections.abc import Iterator
from dataclasses import replace

from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.selection import UNNAMED_CLASS
from arfftools.data.core.stream import Stream
from arfftools.formats import files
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


def open_c45(request: ReadRequest) -> Stream:
    names_path, data_path = _paths(request.source)
    with blaming(names_path):
        declared = _read_names(sibling(request.source, names_path))
    inner = replace(
        request,
        source=data_path,
        format="c45",
        like=declared,
        class_attribute=UNNAMED_CLASS,
        id_attributes=None,
    )

    def rows() -> Iterator[Row]:
        lines = _lines(sibling(request.source, data_path))
        every = (Row(line, _items(text)) for line, text in lines)
        return itertools.islice(every, request.csv.skip_rows, None)

    with blaming(data_path):
        first_rows, width = list(itertools.islice(rows(), SAMPLE_ROWS)), len(declared.names)
        if first_rows and len(first_rows[0].cells) != width:
            counts = (
                f"{counted(len(first_rows[0].cells), 'value')} for {counted(width, 'attribute')}"
            )
            raise DataError(f"the row has {counts}; {_PROSE_HINT}", line=first_rows[0].line)
        layout = TableLayout(list(declared.names), None, first_rows, 1, width)
        table = TextTable(inner, layout, lambda: in_chunks(rows(), width))
        stream = typed_stream(table)
        for column, found in enumerate(stream.schema.attributes):
            known = declared.attributes[column].labels
            if known and found.labels != known:
                label = found.labels[len(known)]
                cause = f"the label {quoted(label)} is not declared for {quoted(found.name)}"
                raise DataError(cause, line=table.line_with(column, label))
    return stream.with_schema(request.with_roles(stream.schema, declared.class_index))


def _paths(source: files.Location) -> tuple[str, str]:
    """The names and the rows, from the name of either or their common stem."""
    if files.is_standard(source):
        raise OptionError("C4.5's data is two files, so it cannot come from stdin")
    path = os.fspath(source)
    stem = os.path.splitext(path.removesuffix(".gz"))[0] if os.path.exists(path) else path
    if files.extension(path) == ".names":
        return path, _beside(stem, ".data")
    return _beside(stem, ".names"), path if os.path.exists(path) else _beside(stem, ".data")


def _beside(stem: str, extension: str) -> str:
    paths = [stem + extension, stem + extension + ".gz", stem + extension.upper()]
    return next(filter(os.path.exists, paths), paths[0])


def _lines(path: files.Location) -> Iterator[tuple[int, str]]:
    """The lines that hold more than a comment."""
    for first, chunk in numbered_text(path):
        for line, raw in enumerate(chunk.splitlines(), start=first):
            text = raw.decode()
            if "|" in text and (kept := _BEFORE_COMMENT.match(text)):
                text = kept[0]
            if text.strip():
                yield line, text.strip()


def _items(text: str) -> list[str]:
    """The values between commas, less the period that may end them."""
    if text.endswith(".") and not text.endswith("\\."):
        text = text[:-1]
    return [_ESCAPE.sub(r"\1", " ".join(item.split())) for item in _COMMA.split(text)]


def _read_names(path: files.Location) -> Schema:
    """The classes come first. Then an entry starts at each colon, and may run over lines."""
    classes: list[str] = []
    entries: list[tuple[int, str, list[str]]] = []
    for line, text in _lines(path):
        for part in _NEXT_ENTRY.split(text):
            *name, values = _COLON.split(part, maxsplit=1)
            if name:
                entries.append((line, _ESCAPE.sub(r"\1", name[0].strip()), []))
            (entries[-1][2] if entries else classes).extend(filter(None, _items(values.strip())))
    if not classes or not entries:
        cause = "expected the classes, then a line such as `age: continuous.` for each attribute"
        raise DataError(f"{cause}; {_PROSE_HINT}", line=1)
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
        raise DataError(f"{quoted(name)} has no type or labels; {_PROSE_HINT}", line=line)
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
