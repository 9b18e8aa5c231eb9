"""The table of formats. It holds names, so that a format is imported only when it is used."""

import os
import pkgutil
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import IO, NamedTuple

from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.listing import walk
from arfftools.formats.output import Style
from arfftools.formats.request import CsvOptions, ReadRequest
from arfftools.formats.sniffing import sniff
from arfftools.support.checks import one_of
from arfftools.support.errors import DataError, OptionError
from arfftools.support.limits import MAX_ARFF_ATTRIBUTES, MAX_ATTRIBUTES, MAX_WIDTH
from arfftools.support.weka_mode import is_weka_mode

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
    may_be_misnamed: bool = False  # do files of another text format often have its extension?
    is_for_weka: bool = False  # which knows no ids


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
    is_for_weka=True,
)
_CSV = Format(
    "CSV",
    (".csv",),
    "csv.text:open_csv",
    "csv.writer:write_csv",
    options=_CSV_OPTIONS,
    may_be_misnamed=True,
)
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
        "libsvm.reader:open_libsvm",
        "libsvm.writer:write_libsvm",
        most_attributes=MAX_WIDTH,
    ),
    "npy": Format("a NumPy array", (".npy",), "matrices.loading:open_npy"),
    "npz": Format(
        "npz",
        (".npz",),
        "matrices.loading:open_npz",
        "matrices.writer:write_npz",
        most_attributes=MAX_WIDTH,
    ),
    "mtx": Format("Matrix Market", (".mtx",), "matrices.loading:open_mtx"),
    "mat": Format("MATLAB data", (".mat",), "matrices.loading:open_mat"),
    "keel": _ARFF._replace(
        title="KEEL",
        extensions=(".dat",),
        reader="arff.dialects:open_keel",
        may_be_misnamed=True,
    ),
    "c45": Format("C4.5", (".names",), "c45:open_c45", options=_C45_OPTIONS),
    "folder": Format("a folder of texts", (), "folder:open_folder"),
    "text": Format("one text", (), "folder:open_text"),
}
_BY_EXTENSION = {ending: format for format in FORMATS.values() for ending in format.extensions}
WRITABLE = [name for name, format in FORMATS.items() if format.writer]

# The extensions that promise a format which we neither read nor write.
_ARCHIVES = frozenset({".zip", ".7z", ".rar", ".tar", ".tgz", ".zst", ".lz4", ".lzma", ".br", ".z"})
_OTHER_FORMATS = _ARCHIVES | {
    *(".json", ".jsonl", ".ndjson", ".geojson", ".xml", ".xrff", ".yaml", ".yml", ".toml"),
    *(".h5", ".hdf", ".hdf5", ".h5ad", ".nc", ".feather", ".arrow", ".ipc", ".orc", ".avro"),
    *(".pkl", ".pickle", ".joblib", ".pt", ".bsi", ".tab"),
    *(".rds", ".rda", ".rdata", ".fst", ".sav", ".dta", ".sas7bdat", ".xpt", ".svmlight"),
    *(".db", ".sqlite", ".sqlite3", ".duckdb", ".sql", ".dbf", ".mdb", ".accdb"),
    *(".xlsb", ".numbers", ".doc", ".docx", ".odt", ".html", ".htm", ".md", ".tex"),
    *(".pdf", ".png", ".svg", ".jpg", ".jpeg"),
}


def recognize(source: files.Location, chosen: str | None) -> tuple[Format, files.Location]:
    """Give an input's format, and the source to read it from, since a pipe may have been opened.

    --from decides, then the extension, then how the text opens.
    """
    if chosen is not None:
        return FORMATS[one_of(chosen, FORMATS, "--from")], source
    if _is_folder(source):
        parquet = FORMATS["parquet"]
        is_table = any(files.extension(path) in parquet.extensions for path in walk(Path(source)))
        return parquet if is_table else FORMATS["folder"], source
    extension = files.extension(source)
    named = _BY_EXTENSION.get(extension)
    if is_weka_mode() or (named and not named.may_be_misnamed):
        return named or _ARFF, source
    name, source = files.peek(source, sniff)
    if name is None:
        return named or _ARFF, source
    opens_as = FORMATS[name]
    if extension in _OTHER_FORMATS and opens_as is not _ARFF:
        cause = f"{extension} is not a format that we read"
        advice = "export it as CSV or Parquet, or name its real format with --from"
        raise DataError(cause, files.input_name(source), advice=advice)
    # TSV is a kind of CSV, and KEEL a kind of ARFF.
    return named if named and named.has_header == opens_as.has_header else opens_as, source


def input_format(source: files.Location, chosen: str | None) -> Format:
    """Give an input's format, as far as that can be told without opening a pipe."""
    if chosen is None and not files.can_reread(source) and not _is_folder(source):
        return _BY_EXTENSION.get(files.extension(source), _ARFF)
    return recognize(source, chosen)[0]


def format_unless_named(source: files.Location, chosen: str | None) -> str | None:
    """Apply --from, which is about the main input, to another whose extension says nothing."""
    return None if files.extension(source) in _BY_EXTENSION or _is_folder(source) else chosen


def has_known_extension(path: files.Location) -> bool:
    """Tell whether the name promises a format, be it one of ours or not."""
    extension = files.extension(path)
    return extension in _BY_EXTENSION or extension in _OTHER_FORMATS


def reader_of(format: Format) -> Reader:
    reader: Reader = pkgutil.resolve_name(f"{__package__}.{format.reader}")
    return reader


def output_format(target: files.Location, chosen: str | None) -> Format:
    """Give the format that --to names, or else the extension, or else ARFF."""
    extension = files.extension(target)
    if extension in _ARCHIVES:
        raise OptionError(
            f"{os.fspath(target)}: we do not write {extension}",
            advice="to compress it, end the name in .gz, .bz2 or .xz",
        )
    if extension in _OTHER_FORMATS and chosen is None:
        raise OptionError(
            f"{os.fspath(target)}: we do not write {extension}",
            advice="end the name in .arff, .csv or .parquet, or choose a format with --to",
        )
    format = _BY_EXTENSION.get(extension, _ARFF)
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


def _is_folder(source: files.Location) -> bool:
    return not files.is_standard(source) and os.path.isdir(source)
