"""The stated limits. docs/formats.md lists them for users."""

import math
import os

from arfftools.support.errors import DataError, OptionError

MAX_LINE_BYTES = 64 * 2**20
MAX_TEXT_BYTES = 16 * 2**20  # one file of a folder: with escapes it still fits a line of ARFF
MAX_HEADER_LINES = 10_000_000
MAX_HEADER_BYTES = 256 * 2**20
MAX_ATTRIBUTES = 1_000_000  # where each takes a cell of every row, or a line of a report
MAX_ARFF_ATTRIBUTES = 5_000_000
MAX_LIBSVM_INDEX = 100_000_000
MAX_WIDTH = MAX_LIBSVM_INDEX + 3  # of any header: with index 0, a qid and the class
MAX_LABELS = 1_000_000
MAX_NESTING = 8
MAX_FAULTS = 100_000
MAX_TREES = 100_000
MAX_DISTINCT_VALUES = 2_000_000  # that `info` holds to count them, over all columns
# Workbooks and Parquet are packed, so a small file may stand for a vast table.
MAX_WORKBOOK_BYTES = 2**30
MAX_SHEET_CELLS = 20_000_000
MAX_SHEET_TEXT = 256 * 2**20
MAX_PARQUET_CELLS = 10**10

MEMORY_VARIABLE = "ARFFTOOLS_MEMORY_GB"
DEFAULT_MEMORY_GB = 4.0
FLOAT_BYTES = 8

# Work that turns rows into wider rows is done this many cells at a time.
BLOCK_CELLS = 2**20


def require_memory(size: float, purpose: str, advice: str = "") -> None:
    """Refuse one result of `size` bytes before the machine has to."""
    setting = os.environ.get(MEMORY_VARIABLE) or str(DEFAULT_MEMORY_GB)
    try:
        limit = float(setting)
    except ValueError:
        limit = math.nan
    if not limit > 0:
        raise OptionError(f"{MEMORY_VARIABLE} must be a number of gigabytes, not {setting!r}")
    if size > limit * 1e9:
        raise DataError(
            f"{purpose} would need {size / 1e9:,.2f} GB of memory, past the limit of {limit:g} GB; "
            f"set {MEMORY_VARIABLE} higher if this machine has the room{advice}"
        )


def require_cells(rows: int, columns: int, purpose: str, advice: str = "") -> None:
    require_memory(rows * columns * FLOAT_BYTES, f"{purpose} ({rows:,} x {columns:,})", advice)
