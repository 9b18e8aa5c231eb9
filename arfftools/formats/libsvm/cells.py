"""Turning libsvm's lines into indices and numbers."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute, Schema
from arfftools.formats.arff import tokens
from arfftools.formats.arff.rows import RowReader
from arfftools.formats.libsvm import _scanner
from arfftools.formats.libsvm.labels import SeveralLabelsError
from arfftools.formats.lines import numbered, whole_lines
from arfftools.support import limits
from arfftools.support.errors import DataError, quoted
from arfftools.support.parallel import map_ahead
from arfftools.support.progress import note_if_uncompiled
from arfftools.support.weka_mode import is_weka_mode

CLASS_INDEX = _scanner.CLASS_INDEX
QUERY_INDEX = _scanner.QUERY_INDEX

_THREADS = 3
_BAD_ROW = "expected a number for the class, then INDEX:VALUE pairs"
_SEVERAL_LABELS = re.compile(rb"\s*\d+(?:,\d+)+(?:\s|$)|[ \t]+\d+:")


class Cells(NamedTuple):
    """Some rows, each as its class, then any qid, then its pairs by ascending index."""

    indices: NDArray[np.int32]
    numbers: Floats

    def row_numbers(self) -> NDArray[np.intp]:
        """Give each cell's row."""
        return np.asarray(np.cumsum(self.indices == CLASS_INDEX) - 1)


def cells_of(chunks: Iterable[bytes]) -> Iterator[Cells]:
    note_if_uncompiled(_scanner)
    number_reader = RowReader(Schema("numbers", (Attribute("number"),)))
    texts = numbered(whole_lines(chunks))
    return map_ahead(lambda part: _parse(part[1], part[0], number_reader), texts, _THREADS)


def _parse(text: bytes, first_line: int, number_reader: RowReader) -> Cells:
    """Split the numbers off, one to a line, and let ARFF's scanner read them."""
    words = np.empty(len(text) + 1, np.uint8)
    indices, row_lines = np.empty((2, len(text) // 2 + 1), np.int32)
    outputs = (words.data, indices.data, row_lines.data)
    counts: Any = _scanner.LibsvmScanner(text + b"\n", outputs, limits.MAX_LIBSVM_INDEX).split()
    is_sound, sound_lines, cell_count, word_bytes, is_ascending = counts
    scan = number_reader.scan(words[:word_bytes].tobytes())
    cells = Cells(indices[:cell_count].copy(), scan.values)

    def line_fault(line: int, cause: str) -> DataError:
        row = quoted(text.splitlines()[line].decode())
        return DataError(f"{row}: {cause}", line=first_line + line)

    def cell_fault(cell: int, cause: str) -> DataError:
        return line_fault(int(row_lines[cells.row_numbers()[cell]]), cause)

    for *_, start, end, _, _, cell in scan.events.tolist():
        try:
            cells.numbers[cell] = _rare_number(scan.text[start:end].decode())
        except DataError as error:
            raise cell_fault(cell, error.cause) from None
    if cells.indices.max(initial=0) > limits.MAX_LIBSVM_INDEX:
        cause = f"an index is past the limit of {limits.MAX_LIBSVM_INDEX:,}"
        raise cell_fault(int(cells.indices.argmax()), cause)
    if not is_ascending:
        cells = _sorted_by_index(cells)
        repeats = np.flatnonzero((np.diff(cells.indices) == 0) & (cells.indices[1:] >= 0))
        if len(repeats):
            raise cell_fault(repeats[0], f"index {cells.indices[repeats[0]]} stands twice")
    if not is_sound and _SEVERAL_LABELS.match(text.splitlines()[sound_lines]):
        fault = line_fault(sound_lines, _BAD_ROW)
        raise SeveralLabelsError(fault.cause, line=fault.line)
    if not is_sound:
        raise line_fault(sound_lines, _BAD_ROW)
    return cells


def _rare_number(text: str) -> float:
    """Read a number that is written in one of the ways that the scanner leaves."""
    try:
        number = float(text)
    except ValueError:
        raise DataError(_BAD_ROW) from None
    loss = tokens.loss_as_number(text, number)
    if loss and not is_weka_mode():
        raise DataError(f"{quoted(text)} {loss}; {tokens.IF_AN_AMOUNT}")
    return number


def _sorted_by_index(cells: Cells) -> Cells:
    order = np.lexsort((cells.indices, cells.row_numbers()))
    return Cells(cells.indices[order], cells.numbers[order])
