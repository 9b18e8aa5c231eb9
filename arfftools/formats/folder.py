"""Text files, a row for each: one file, or a folder in which a file's subfolder is its class."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import KINDS, Attribute, Schema
from arfftools.data.core.stream import Stream, as_stream
from arfftools.formats import files
from arfftools.formats.lines import NOT_UTF8
from arfftools.formats.request import ReadRequest
from arfftools.formats.table import FORMATS, reader_of
from arfftools.support import limits, progress
from arfftools.support.errors import DataError, counted, quoted, warn
from arfftools.support.input_file import sibling

_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}  # with all whose name starts with a point


def open_folder(request: ReadRequest) -> Stream:
    root = Path(request.source)
    paths = files_under(root)
    if not paths:
        raise DataError("the folder holds no files")
    parquet = FORMATS["parquet"]
    if request.format is None and any(files.extension(p) in parquet.extensions for p in paths):
        return reader_of(parquet)(request)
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
        rows, size = [], 0
        with progress.track("reading", len(paths)) as advance:
            for path, label in zip(paths, classes, strict=True):
                text = _text(sibling(request.source, root / path))
                rows.append([_readable(path.as_posix()), text, label])
                size += len(text)
                advance(1)
                if size > files.BLOCK_BYTES or path is paths[-1]:
                    yield Dataset.from_rows(schema, rows)
                    rows, size = [], 0

    return Stream(schema, blocks(), blocks)


def open_text(request: ReadRequest) -> Stream:
    """One row with no class. As new data, its text is named as the training data's was."""
    column = (request.like and text_column(request.like)) or "text"
    attributes = (
        Attribute("file" if column != "file" else "file_", "string", mark="id"),
        Attribute(column, "string"),
    )
    schema = Schema("text", attributes, class_index=None)
    row = [_readable(os.fspath(request.source)), _text(request.source)]
    return as_stream(Dataset.from_rows(schema, [row]))


def text_column(trained: Schema) -> str | None:
    """The name of the only predictor, if that holds text or labels."""
    predictors = trained.predictors(*KINDS)
    is_text = len(predictors) == len(trained.predictors("string", "nominal")) == 1
    return trained.names[predictors[0]] if is_text else None


def is_document(source: files.Location, trained: Schema) -> bool:
    """True for a .txt file that is no ARFF, where the training data was just text."""
    if files.extension(source) != ".txt" or not os.path.isfile(source) or not text_column(trained):
        return False
    beginning = next(files.utf8_chunks(source), b"")
    return not re.search(rb"(?im)^[^\w\n%]*@relation\b", beginning)


def files_under(root: Path) -> list[Path]:
    """The files at any depth that are not hidden, in order, as paths from `root`."""
    return sorted(path.relative_to(root) for path in _files(root, set()))


def _files(folder: Path, above: set[Path]) -> Iterator[Path]:
    """`above` are the folders on the way here, to which a link may lead back."""
    if folder.resolve() in above:
        return
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name.lower() in _LITTER:
            continue
        if path.is_dir():
            yield from _files(path, above | {folder.resolve()})
        elif path.is_file():
            yield path


def _readable(name: str) -> str:
    """A file's name need not be sound text."""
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
        raise DataError(
            NOT_UTF8, os.fspath(path), contents.count(b"\n", 0, error.start) + 1
        ) from None
    if "\0" in text:
        raise DataError(NOT_UTF8, os.fspath(path))
    return text.replace("\r\n", "\n")
