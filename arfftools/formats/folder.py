"""Text files, a row for each: one file, or a folder in which a file's subfolder is its class."""

import os
from collections.abc import Iterator
from pathlib import Path

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import KINDS, Attribute, Schema
from arfftools.data.core.stream import Stream, as_stream
from arfftools.formats import files
from arfftools.formats.lines import not_text
from arfftools.formats.listing import files_under
from arfftools.formats.request import ReadRequest
from arfftools.formats.sniffing import sniff
from arfftools.support import limits, progress
from arfftools.support.errors import DataError, counted, quoted, warn
from arfftools.support.input_file import sibling


def open_folder(request: ReadRequest) -> Stream:
    root = Path(request.source)
    paths = files_under(root)
    if not paths:
        raise DataError("the folder holds no files")
    loose = [path for path in paths if len(path.parts) == 1]
    if 0 < len(loose) < len(paths):
        paths = [path for path in paths if len(path.parts) > 1]
        warn(
            f"{request.name}: a file outside the subfolders has no class, and is left out: "
            f"{counted(len(loose), 'file')}, such as {quoted(loose[0].name)}"
        )
    classes = [_readable(path.parts[0]) if len(path.parts) > 1 else None for path in paths]
    attributes = (
        Attribute("file", "string", mark="id"),
        Attribute("text", "string"),
        Attribute.nominal("class", dict.fromkeys(filter(None, classes))),
    )
    schema = request.with_roles(Schema(_readable(root.resolve().name), attributes))

    def blocks() -> Iterator[Dataset]:
        rows = []
        size = 0
        with progress.track("reading", len(paths)) as advance:
            for path, label in zip(paths, classes, strict=True):
                text = _text(sibling(request.source, root / path))
                rows.append([_readable(path.as_posix()), text, label])
                size += len(text)
                advance(1)
                if size > files.BLOCK_BYTES or path is paths[-1]:
                    yield Dataset.from_rows(schema, rows)
                    rows = []
                    size = 0

    return Stream(schema, blocks(), blocks)


def open_text(request: ReadRequest) -> Stream:
    """Read one row with no class. As new data, its text is named as in the training data."""
    column = (request.like and text_column(request.like)) or "text"
    attributes = (
        Attribute("file" if column != "file" else "file_", "string", mark="id"),
        Attribute(column, "string"),
    )
    schema = Schema("text", attributes, class_index=None)
    row = [_readable(os.fspath(request.source)), _text(request.source)]
    return as_stream(Dataset.from_rows(schema, [row]))


def text_column(trained: Schema) -> str | None:
    """Name the only predictor, if that holds text or labels."""
    predictors = trained.predictors(*KINDS)
    is_text = len(predictors) == len(trained.predictors("string", "nominal")) == 1
    return trained.names[predictors[0]] if is_text else None


def is_document(source: files.Location, trained: Schema) -> bool:
    """Tell whether this is a .txt file that is no ARFF, where the training data was just text."""
    if files.extension(source) != ".txt" or not os.path.isfile(source) or not text_column(trained):
        return False
    return sniff(source) != "arff"


def _readable(name: str) -> str:
    """Escape the bytes of a file's name that are no UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _text(path: files.Location) -> str:
    contents = bytearray()
    for chunk in files.utf8_chunks(path):
        contents += chunk
        if len(contents) > limits.MAX_TEXT_BYTES:
            limit = limits.MAX_TEXT_BYTES >> 20
            raise DataError(f"the text is longer than the limit of {limit} MB", os.fspath(path))
    try:
        text = contents.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = contents.count(b"\n", 0, error.start) + 1
        raise not_text(bytes(contents), os.fspath(path), line) from None
    if "\0" in text:
        raise not_text(bytes(contents), os.fspath(path))
    return text.replace("\r\n", "\n")
