"""The front door for files."""

import os
from collections.abc import Sequence
from contextlib import ExitStack

from arfftools.data.dataset import Dataset
from arfftools.data.marks import with_ids
from arfftools.data.schema import Schema
from arfftools.data.selection import Selection
from arfftools.data.stream import Stream, as_stream, with_schema
from arfftools.formats import files
from arfftools.formats.arff.reader import open_arff
from arfftools.formats.arff.writer import write_arff
from arfftools.formats.numbers import check_decimals
from arfftools.support.checks import one_of
from arfftools.support.errors import OptionError


def read(
    source: files.Location,
    *,
    class_attribute: str | None = "last",
    encoding: str = "utf-8",
    id_attributes: Selection | None = None,
    format: str | None = None,
) -> Dataset:
    """Read an ARFF file, gzipped or not, into memory. "-" is standard input."""
    return read_stream(
        source,
        class_attribute=class_attribute,
        encoding=encoding,
        id_attributes=id_attributes,
        format=format,
    ).collect()


def read_stream(
    source: files.Location,
    *,
    class_attribute: str | None = "last",
    encoding: str = "utf-8",
    id_attributes: Selection | None = None,
    format: str | None = None,
) -> Stream:
    """Read an ARFF file's header now, and its rows in blocks as they are asked for."""
    if format_of(source, format, "--from") == "csv":
        from arfftools.formats.csv.reader import read_csv

        stream = as_stream(read_csv(source, class_attribute=class_attribute, encoding=encoding))
    else:
        stream = open_arff(source, class_attribute=class_attribute, encoding=encoding)
    return with_schema(stream, with_ids(stream.schema, id_attributes))


def read_new_rows(
    source: files.Location, trained: Schema, encoding: str = "utf-8", format: str | None = None
) -> Stream:
    """A second file, such as a test set. A format without types takes them from `trained`."""
    return read_stream(source, encoding=encoding, format=format)


def write(
    data: Dataset | Stream,
    target: files.Location,
    *,
    decimals: int | None = None,
    format: str | None = None,
    raw_text: bool = False,
) -> None:
    """Write ARFF, or CSV where `format` or the extension says so. "-" is standard output.

    A file appears whole or not at all. `raw_text` leaves CSV cells that look like formulas alone.
    """
    write_all([(data, target)], decimals=decimals, format=format, raw_text=raw_text)


def write_all(
    outputs: Sequence[tuple[Dataset | Stream, files.Location]],
    *,
    decimals: int | None = None,
    format: str | None = None,
    raw_text: bool = False,
) -> None:
    """No file takes its place until all are written."""
    check_decimals(decimals)
    with ExitStack() as stack:
        for data, target in outputs:
            is_arff = format_of(target, format, "--to") == "arff"
            file = stack.enter_context(files.writing(target))
            if is_arff:
                write_arff(as_stream(data), file, decimals)
            else:
                from arfftools.formats.csv.writer import write_csv

                delimiter = "\t" if files.extension(target) == ".tsv" else ","
                write_csv(as_stream(data), file, decimals, delimiter, raw_text)
            file.flush()


def format_of(path: files.Location, chosen: str | None, option: str) -> str:
    if chosen is not None:
        return one_of(chosen, ("arff", "csv"), option)
    if files.extension(path) in (".xlsx", ".xls", ".ods"):
        raise OptionError(f"{os.fspath(path)}: workbooks are not read or written; use CSV")
    return "csv" if files.extension(path) in (".csv", ".tsv") else "arff"
