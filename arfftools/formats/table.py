"""The table of formats. It holds names, so that a format is imported only when it is used."""

import os
import pkgutil
from collections.abc import Callable
from dataclasses import fields
from typing import IO, NamedTuple

from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.output import Style
from arfftools.formats.request import CsvOptions, ReadRequest
from arfftools.support.checks import one_of
from arfftools.support.errors import OptionError
from arfftools.support.limits import MAX_ARFF_ATTRIBUTES, MAX_ATTRIBUTES, MAX_WIDTH

Reader = Callable[[ReadRequest], Stream]
Writer = Callable[[Stream, IO[bytes], Style], None]


class Format(NamedTuple):
    """`reader` and `writer` name functions in this package."""

    title: str
    extensions: tuple[str, ...]
    reader: str
    writer: str | None = None
    has_header: bool = False  # does it keep comments, and so a fingerprint?
    options: frozenset[str] = frozenset()  # `sheet`, and the fields of `CsvOptions`, that apply
    most_attributes: int = MAX_ATTRIBUTES  # that are written, so that they can be read again


_CSV_OPTIONS = frozenset(field.name for field in fields(CsvOptions))
_SHEET_OPTIONS = _CSV_OPTIONS - {"delimiter", "quote"} | {"sheet"}
_C45_OPTIONS = frozenset({"missing", "keep_na", "skip_rows", "thousands", "decimal_comma"})
_ARFF = Format(
    "ARFF",
    (".arff",),
    "arff.dialects:open_weka",
    "arff.writer:write_arff",
    has_header=True,
    most_attributes=MAX_ARFF_ATTRIBUTES,
)
_CSV = Format("CSV", (".csv",), "csv.reader:open_csv", "csv.writer:write_csv", options=_CSV_OPTIONS)
_WORKBOOK = Format("a workbook", (), "workbook.reader:open_workbook", options=_SHEET_OPTIONS)

FORMATS = {
    "arff": _ARFF,
    "csv": _CSV,
    "tsv": _CSV._replace(title="TSV", extensions=(".tsv",), writer="csv.writer:write_tsv"),
    "parquet": Format(
        "Parquet",
        (".parquet", ".pq"),
        "parquet.reader:open_parquet",
        "parquet.writer:write_parquet",
        has_header=True,
    ),
    "xlsx": _WORKBOOK._replace(extensions=(".xlsx", ".xlsm")),
    "xls": _WORKBOOK._replace(extensions=(".xls",)),
    "ods": _WORKBOOK._replace(extensions=(".ods",)),
    "libsvm": Format(
        "libsvm",
        (".libsvm", ".svm"),
        "libsvm:open_libsvm",
        "libsvm:write_libsvm",
        most_attributes=MAX_WIDTH,
    ),
    "keel": _ARFF._replace(title="KEEL", extensions=(".dat",), reader="arff.dialects:open_keel"),
    "c45": Format("C4.5", (".names",), "c45:open_c45", options=_C45_OPTIONS),
    "folder": Format("a folder of texts", (), "folder:open_folder"),
    "text": Format("one text", (), "folder:open_text"),
}
_BY_EXTENSION = {ending: format for format in FORMATS.values() for ending in format.extensions}
WRITABLE = [name for name, format in FORMATS.items() if format.writer]


def input_format(source: files.Location, chosen: str | None) -> Format:
    if chosen is not None:
        return FORMATS[one_of(chosen, FORMATS, "--from")]
    is_folder = not files.is_standard(source) and os.path.isdir(source)
    return FORMATS["folder"] if is_folder else _by_extension(source)


def format_unless_named(source: files.Location, chosen: str | None) -> str | None:
    """--from is about the main input. For another, it counts only if the extension says nothing."""
    return None if has_known_extension(source) or os.path.isdir(source) else chosen


def has_known_extension(path: files.Location) -> bool:
    return files.extension(path) in _BY_EXTENSION


def reader_of(format: Format) -> Reader:
    reader: Reader = pkgutil.resolve_name(f"{__package__}.{format.reader}")
    return reader


def output_format(target: files.Location, chosen: str | None) -> Format:
    format = _by_extension(target)
    is_csv_with_tabs = chosen == "csv" and format is FORMATS["tsv"]
    if chosen is not None and not is_csv_with_tabs:
        format = FORMATS[one_of(chosen, WRITABLE, "--to")]
    if format.writer is None:
        raise OptionError(
            f"{os.fspath(target)}: {format.title} can be read, but not written; use CSV or Parquet"
        )
    return format


def writer_of(format: Format) -> Writer:
    writer: Writer = pkgutil.resolve_name(f"{__package__}.{format.writer}")
    return writer


def _by_extension(path: files.Location) -> Format:
    return _BY_EXTENSION.get(files.extension(path), FORMATS["arff"])
