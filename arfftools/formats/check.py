"""Finding every fault in a file, and whether other Python readers agree with us."""

import io
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from arfftools.data.core.dataset import Dataset, is_missing, plain_cell
from arfftools.formats import files
from arfftools.formats.arff.faults import CollectedFaults, Fault
from arfftools.formats.arff.reader import open_arff
from arfftools.formats.io import read_stream
from arfftools.formats.output import cell_formatter
from arfftools.formats.table import FORMATS, recognize
from arfftools.support.errors import DataError, DataWarning, OptionError, quoted
from arfftools.support.input_file import InputFile

_Columns = dict[str, list[Any]]


def check(
    source: files.Location,
    *,
    encoding: str = "utf-8",
    portable: bool = False,
    format: str | None = None,
) -> list[Fault]:
    """List a file's faults by line. With `portable`, also where liac-arff or SciPy differ.

    In any format but ARFF, the list ends at the first error.
    """
    source = InputFile.of(source, encoding)
    try:
        recognized, source = recognize(source, format)
    except DataError as error:
        return [_as_fault(error)]
    if recognized is not FORMATS["arff"]:
        if portable:
            cause = f"is for ARFF, but the input is {recognized.title}"
            raise OptionError(cause, option="--portable")
        return _faults_of_reading(source, format)
    if portable and not files.can_reread(source):
        raise OptionError("reads its input three times, so it needs a file", option="--portable")
    faults = CollectedFaults(files.input_name(source))
    data = None
    try:
        stream = open_arff(source, faults=faults)
        if portable:
            data = stream.collect()
        else:
            for _ in stream:
                pass
    except DataError as error:
        faults.collected.append(_as_fault(error))
    by_line = sorted(faults.collected, key=lambda fault: fault.line or np.inf)
    if data is not None and not by_line:
        text = b"".join(files.utf8_chunks(source)).decode(errors="surrogateescape")
        return list(_disagreements(data, text))
    return by_line


def _as_fault(error: DataError) -> Fault:
    return Fault(error.line, str(DataError(error.cause, advice=error.advice, option=error.option)))


def _faults_of_reading(source: files.Location, format: str | None) -> list[Fault]:
    name = files.input_name(source)
    errors = []
    with warnings.catch_warnings(record=True, action="always", category=DataWarning) as caught:
        try:
            for _ in read_stream(source, format=format):
                pass
        except DataError as error:
            is_here = error.source == name  # and not in a file of a folder, say
            errors = [_as_fault(error) if is_here else Fault(None, str(error))]
    texts = [str(warning.message) for warning in caught or () if warning.category is DataWarning]
    return [Fault(None, text.removeprefix(f"{name}: "), is_warning=True) for text in texts] + errors


def _disagreements(data: Dataset, text: str) -> Iterator[Fault]:
    readers: dict[str, Callable[[str], _Columns]] = {"liac-arff": _liac, "SciPy": _scipy}
    for name, read in readers.items():
        try:
            text.encode()
            with warnings.catch_warnings(action="ignore"):
                difference = _difference(data, read(text))
        except Exception as error:  # they raise all kinds
            difference = f"refuses the file ({type(error).__name__}: {_message(error)})"
        if difference:
            yield Fault(None, f"{name} {difference}")


def _message(error: Exception) -> str:
    try:
        return quoted(str(error))
    except (TypeError, ValueError):  # liac-arff uses the file's own text as a format string
        return "no message"


def _liac(text: str) -> _Columns:
    import arff

    contents = arff.load(io.StringIO(text, newline=None))
    names = [name for name, _ in contents["attributes"]]
    return {name: [_plain(row[c]) for row in contents["data"]] for c, name in enumerate(names)}


def _scipy(text: str) -> _Columns:
    from scipy.io.arff import loadarff

    records, meta = loadarff(io.StringIO(text, newline=None))
    return {name: list(map(_plain, records[name])) for name in meta.names()}


def _plain(cell: Any) -> Any:
    """Give a cell of liac-arff or SciPy as `plain_cell` gives ours."""
    if isinstance(cell, bytes):
        return None if cell == b"?" else cell.decode()
    if isinstance(cell, np.ndarray):
        return [list(map(_plain, row)) for row in cell]
    if isinstance(cell, np.datetime64):
        return None if np.isnat(cell) else float(cell.astype("datetime64[ms]").astype(np.int64))
    if is_missing(cell):
        return None
    return cell.item() if isinstance(cell, np.generic) else cell


def _difference(data: Dataset, theirs: _Columns) -> str | None:
    if (data.weights != 1).any():
        return "drops the row weights"
    for attribute in data.schema.attributes:
        name = quoted(attribute.name)
        if attribute.name not in theirs:
            return f"reads the attribute name {name} differently"
        ours = data.column(attribute.name)
        cells = theirs[attribute.name]
        if len(cells) != len(ours):
            return f"reads {len(cells):,} rows, not {len(ours):,}"
        for row, (our, their) in enumerate(zip(ours, cells, strict=True), start=1):
            if plain_cell(our) != their:
                is_date = attribute.kind == "date" and our is not None
                shown = cell_formatter(attribute)(our) if is_date else our
                return (
                    f"reads {name} in row {row} as {quoted(str(their))}, not {quoted(str(shown))}"
                )
    return None
