"""Telling a text's format from its first lines, where its name does not."""

import re
from typing import Literal

from arfftools.formats import files
from arfftools.formats.lines import FAILURE_MARK, whole_lines
from arfftools.support import limits

_LOOK_BYTES = 2**14
# The first line that is neither blank nor an ARFF comment. Spreadsheets pad lines with commas.
_FIRST_LINE = re.compile(rb"(?:^|[\r\n])[ \t,]*+([^%\r\n][^\r\n]*+)")
_ARFF_OPENING = re.compile(rb"@(?:relation|attribute)[ \t'\"]|@(?:relation|data)\s*$", re.I)
# ARFF below a stray line is faulty ARFF, though it might pass for a table with a title.
_LATER_HEADER = re.compile(rb'[^"]*?[\r\n]@relation[ \t][^\r\n]*+\s++@attribute[ \t]', re.I)
# A row that may have several labels may have none, too.
_LIBSVM_ROW = re.compile(rb"(?:\s*+[-+.,\deE]++(?!:))?(?:\s++(?:qid|\d+):[-+.\deE]++)*\s*")
_LIBSVM_ROWS_EXAMINED = 20
_BYTES_EXAMINED = 2**16


def sniff(source: files.Location) -> Literal["arff", "libsvm", "mtx", "csv"] | None:
    """Name the format that the text opens as; None if it is empty, or all comments."""
    size = 0
    for chunk in whole_lines(files.utf8_chunks(source, _LOOK_BYTES)):
        if chunk is None:
            break
        if not size and chunk.startswith(b"%%MatrixMarket"):
            return "mtx"
        if first := _FIRST_LINE.search(chunk):
            if _ARFF_OPENING.match(first[1]) or first[1].strip() == FAILURE_MARK:
                return "arff"
            if _LATER_HEADER.match(chunk):
                return "arff"
            return "libsvm" if _opens_as_libsvm(chunk) else "csv"
        size += len(chunk)
        if size > limits.MAX_HEADER_BYTES:
            break
    return None


def _opens_as_libsvm(text: bytes) -> bool:
    lines = (line.partition(b"#")[0] for line in text.splitlines()[:_LIBSVM_ROWS_EXAMINED])
    # Of a very long row, the whole pairs near its start will do.
    rows = [
        line if len(line) < _BYTES_EXAMINED else line[:_BYTES_EXAMINED].rpartition(b" ")[0]
        for line in lines
        if line.strip()
    ]
    has_pairs = any(row.count(b":") > 1 for row in rows)  # one colon may be a time of day
    return has_pairs and all(map(_LIBSVM_ROW.fullmatch, rows))
