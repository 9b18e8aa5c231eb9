"""Finding a row's key among the predictors. In a sorted file, it would give the class away."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import distinct_numbers, holds_labels
from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import selection_text
from arfftools.data.core.stream import Stream, as_stream
from arfftools.support.errors import DataError, first_few, note, quoted, shell_line
from arfftools.support.weka_mode import is_weka_mode

SURE_KEY_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|nr)\W*$|[\W_]no\W*$)"  # as the last word
    r"|[a-z]I[Dd]$"
    r"|(?i:^(index|number|row[\W_]?(id|no|num|number|index)?|unnamed: 0)$)"
)
# These may also end the name of a measurement, such as a price index, or NO for nitric oxide.
KEY_NAME = re.compile(SURE_KEY_NAME.pattern + r"|(?i:(^|[\W_])(index|no|num|number)\W*$)")

_FEWEST_ROWS = 20  # among fewer, values differ by chance
_FIRST_LOOK = 1000  # rows, which rule out nearly every column of whole numbers that is no key
_MOST_CELLS = 2**24  # that are held to look at
_NEARLY_ALL = 0.9
_MOST_REPEATS = 0.01  # of numbers that count the rows
_LEAST_SHARE_KEPT = 0.01  # of the row numbers, once a step has dropped rows
_MOST_STEPS_IN_LEAST_GAP = 8  # of a scaled row number, among the first rows of a shuffled file
_ROUNDING = 1e-3  # of one step of a scaled row number


def with_keys_as_ids(stream: Stream) -> Stream:
    """Make an id of each predictor that only names its row, and say so."""
    keys = key_columns(stream)
    if not keys:
        return stream
    note_keys([stream.schema.names[column] for column in keys])
    return stream.with_schema(as_ids(stream.schema, keys))


def note_keys(names: Sequence[str]) -> None:
    if names:
        listed = first_few(list(map(quoted, names)), 3)
        note(f"took {listed} for an id, since it only names its row; --id none uses every column")


def as_ids(schema: Schema, columns: list[int]) -> Schema:
    return schema.with_attributes({c: replace(schema.attributes[c], mark="id") for c in columns})


def key_columns(data: Dataset | Stream, test: Dataset | None = None) -> list[int]:
    """List the predictors that are keys. Unless the first rows suggest one, no more are read.

    A key is a nominal with nearly a label a row, or numbers that differ and are named as a key, or,
    beside a class of labels, numbers that count the rows: perhaps with those of the `test` file.
    """
    if "id" in data.schema.roles.declined or is_weka_mode():
        return []
    stream = as_stream(data)
    suspects = _suspects(stream.peek(_FEWEST_ROWS))
    if not suspects:
        return []
    rows = stream.peek(_FIRST_LOOK)
    suspects = [column for column in suspects if _may_be_key(rows, column)]
    if suspects and len(rows) == _FIRST_LOOK:
        rows = stream.peek(_rows_to_see(rows, suspects))
    return [column for column in suspects if _is_key(rows, column, test)]


def _suspects(first: Dataset) -> list[int]:
    """List the predictors whose first values all differ, as a key's do."""
    if len(first) < _FEWEST_ROWS:
        return []
    schema = first.schema
    columns = _filled_predictors(first)
    cells = matrix.dense(matrix.take_columns(first.values, columns))
    ordered = np.sort(cells, axis=0)
    distinct = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
    is_suspect: Flags = 2 * distinct > _FEWEST_ROWS
    is_whole = ~(cells > np.floor(cells)).any(axis=0)  # a gap does not count
    if schema.fingerprint is None:
        is_suspect &= is_whole
    else:  # a step may have scaled the key
        is_suspect &= is_whole | _has_whole_steps(ordered)
    suspects: list[int] = columns[is_suspect].tolist()
    return [column for column in suspects if schema.role(column) == "predictor"]


def _filled_predictors(first: Dataset) -> Indices:
    """List the numeric and nominal predictors; in sparse rows, those that are mostly stored."""
    schema = first.schema
    if not first.is_sparse:
        return schema.predictors("numeric", "nominal")
    columns, uses = np.unique(first.values.indices, return_counts=True)
    filled = columns[2 * uses >= len(first)].tolist()
    return matrix.as_indices(
        [c for c in filled if schema.attributes[c].kind in ("numeric", "nominal")]
    )


def _may_be_key(first: Dataset, column: int) -> bool:
    """Tell whether nearly all rows differ. A real key has the odd gap, or a row entered twice."""
    return _distinct(matrix.column(first.values, column)) >= _NEARLY_ALL * len(first)


def _rows_to_see(first: Dataset, suspects: list[int]) -> int:
    """Count the rows that can show a suspect to be no key: more than it has labels."""
    most_labels = max(len(first.schema.attributes[column].labels) for column in suspects)
    cells_a_row = matrix.stored(first.values).size // len(first)
    return max(_FIRST_LOOK, _MOST_CELLS // max(1, cells_a_row), 2 * most_labels)


def _is_key(rows: Dataset, column: int, test: Dataset | None) -> bool:
    schema = rows.schema
    attribute = schema.attributes[column]
    if not _may_be_key(rows, column):
        return False
    if attribute.kind == "nominal":
        return True
    cells = _known_cells(rows, attribute.name)
    if not np.isfinite(cells).all():
        return False
    is_whole = bool((cells == np.floor(cells)).all())
    if not is_whole and not _has_whole_steps(np.sort(cells)):
        return False
    if SURE_KEY_NAME.search(attribute.name):
        return True
    counts_rows = _counts_rows(cells, schema)
    if test is not None and not counts_rows:
        counts_rows = _counts_rows(np.append(cells, _known_cells(test, attribute.name)), schema)
    if KEY_NAME.search(attribute.name):
        return counts_rows or _is_listed_in_order(cells, attribute.name)
    return counts_rows and schema.class_index is not None and holds_labels(rows, schema.class_index)


def _known_cells(rows: Dataset, name: str) -> Floats:
    column = rows.schema.positions.get(name)
    if column is None or rows.schema.attributes[column].kind != "numeric":
        return np.empty(0)
    cells = matrix.column(rows.values, column)
    return cells[~np.isnan(cells)]


def _is_listed_in_order(cells: Floats, name: str) -> bool:
    """Tell whether these numbers rise as a key's do. Refuse to guess at others that all differ."""
    if np.count_nonzero(np.diff(cells) > 0) >= _NEARLY_ALL * len(cells):
        return True
    if _distinct(cells) < len(cells):
        return False
    option = shell_line(["--id", selection_text([name])])
    raise DataError(
        f"{quoted(name)} differs in every row, so it may be a row's key or a measurement",
        advice=f"{option} leaves it out, and --id none uses it",
    )


def _counts_rows(cells: Floats, schema: Schema) -> bool:
    """Tell whether these numbers, in any order, leave next to no gaps."""
    distinct = _distinct(cells)
    if len(cells) - distinct > _MOST_REPEATS * len(cells):  # as ages do, though they leave no gaps
        return False
    is_whole = (cells == np.floor(cells)).all()
    gaps = np.diff(np.sort(cells))
    step = 1 if is_whole else gaps[gaps > 0].min()
    has_lost_rows = any(entry.chooses_rows for entry in schema.provenance.history)
    may_have_gaps = has_lost_rows and distinct == len(cells)
    least_share = _LEAST_SHARE_KEPT if may_have_gaps else _NEARLY_ALL
    return bool(distinct > least_share * np.ptp(cells) / step)


def _has_whole_steps(ordered: Floats) -> Flags:
    """Tell, for each sorted column, whether it may be whole numbers that were scaled.

    Then some small fraction of its least gap goes evenly into every gap.
    """
    with np.errstate(all="ignore"):
        gaps = np.diff(ordered, axis=0)
        steps = gaps / gaps.min(axis=0)
        multiples = np.multiply.outer(np.arange(1, _MOST_STEPS_IN_LEAST_GAP + 1), steps)
        is_even = (np.abs(multiples - np.round(multiples)) < _ROUNDING).all(axis=1)
    return np.asarray(is_even.any(axis=0))


def _distinct(cells: Floats) -> int:
    return len(distinct_numbers(cells))
