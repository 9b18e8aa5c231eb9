"""Splits for rows that are not independent: whole groups stay together, or time runs forward.

The schema names the column, so that a step which splits its training rows again, such as
``choose``, does it the same way.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values, is_regression
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.roles import NO_COLUMN, declining, with_ids
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import select
from arfftools.formats.dates import date_format
from arfftools.formats.iso_dates import parse_iso
from arfftools.support.errors import DataError, OptionError, counted, quoted, shell_line
from arfftools.support.java_random import JavaRandom

# Of more than so many groups, only the largest are placed one at a time, which is slow.
_MANY_GROUPS = 10_000
_LARGEST_GROUPS = 1000


def with_split_columns(schema: Schema, group: str | None, time: str | None) -> Schema:
    """Record which column gives the groups, or the time. A group is an id, and predicts nothing."""
    if group == NO_COLUMN:
        schema = declining(schema, "group").with_roles(group=None)
    elif group is not None:
        name = _one_name(schema, group, "--group")
        schema = with_ids(schema, [name]).with_roles(group=name, time=None)
    if time == NO_COLUMN:
        schema = declining(schema, "time").with_roles(time=None)
    elif time is not None:
        name = _one_name(schema, time, "--time")
        if schema.class_attribute and schema.class_name == name:
            cause = f"{quoted(name)} is the class, so it cannot be --time"
            raise OptionError(cause, advice="give --class too")
        schema = schema.with_roles(time=name, group=None)
    return schema


def _one_name(schema: Schema, selection: str, flag: str) -> str:
    columns = select(schema, selection)
    if len(columns) != 1:
        raise OptionError(f"{flag} takes one attribute, and {quoted(selection)} is {len(columns)}")
    return schema.names[columns[0]]


def group_codes(data: Dataset) -> Indices | None:
    """Number each row's group from 0, in order of appearance. None if there are no groups."""
    name = data.schema.roles.group
    if name is None:
        return None
    return _known_codes(data, name, "--group")


def row_times(data: Dataset) -> Floats | None:
    name = data.schema.roles.time
    if name is None:
        return None
    codes = _known_codes(data, name, "--time")
    column = data.schema.positions[name]
    if data.schema.attributes[column].kind in ("date", "numeric"):
        return matrix.column(data.values, column)
    # An id is kept as the text that it was written in.
    first_rows = np.unique(codes, return_index=True)[1]
    texts = [str(cell) for cell in data.take(first_rows).column(name)]
    pattern = data.schema.provenance.read_with.get("date_format")
    readers: list[Callable[[str], float | None]] = [float, parse_iso]
    if pattern:
        readers.insert(0, lambda text: date_format(pattern).parse(text)[0])
    for read in readers:
        with suppress(ValueError):
            times = list(map(read, texts))
            if None not in times:
                return np.array(times, dtype=float)[codes]
    raise DataError(
        f"--time needs dates or numbers, and {quoted(name)} holds text",
        advice="`arfftools convert --date-format` reads a CSV's dates",
    )


def _known_codes(data: Dataset, name: str, flag: str) -> Indices:
    if name not in data.schema.positions:
        cause = f"a step has removed {quoted(name)}, which {flag} splits by"
        raise DataError(cause, advice=f"keep it, or give {flag} none")
    codes = data.codes(name)
    if len(gaps := np.flatnonzero(codes < 0)):
        raise DataError(
            f"{quoted(name)} is missing in {counted(len(gaps), 'row')} (first in row "
            f"{gaps[0] + 1:,}), so {flag} cannot place them",
            advice=_advice_on_gaps(data.schema, flag),
        )
    return codes


def _advice_on_gaps(schema: Schema, flag: str) -> str:
    """Advise on rows with no group or time. Dropping those that SMOTE made would only undo it."""
    steps = schema.provenance.since_copying()
    if not steps:
        return f"`arfftools rows --where` can drop them, or give {flag} none"
    option = shell_line(["--recipe", " | ".join(step.text for step in steps)])
    return (
        f"{steps[0].name} copied or made rows, which must come after the split: "
        f"evaluate the data from before that step, with {option}"
    )


def require_kept_apart(data: Dataset, pairs: Iterable[tuple[Indices, Indices]]) -> None:
    """Refuse a scikit-learn splitter whose training and test rows ignore the groups or the time."""
    groups = group_codes(data)
    times = row_times(data)
    for train, test in pairs:
        if groups is not None and np.isin(groups[test], groups[train]).any():
            raise OptionError(
                "the splitter puts rows of one group on both sides; "
                "give `folds` a number or a splitter such as GroupKFold, or group='none'"
            )
        if times is not None and times[train].max() > times[test].min():
            raise OptionError(
                "the splitter trains on rows later than it tests; "
                "give `folds` a number, or sort the rows by time for TimeSeriesSplit"
            )


def deal_groups(data: Dataset, groups: Indices, sizes: Floats, random: JavaRandom) -> Indices:
    """Give each row's part. A part gets whole groups, and near its share of every class."""
    counts = np.bincount(groups)
    if len(counts) < len(sizes):
        raise DataError(
            f"this split needs at least {len(sizes)} groups, and --group gives {len(counts):,}"
        )
    classes = np.zeros(len(data), dtype=np.intp)
    if data.schema.class_attribute and not is_regression(data):
        classes = np.unique(class_values(data), return_inverse=True)[1]
    targets = np.outer(sizes / sizes.sum(), np.bincount(classes))
    filled = np.zeros_like(targets)
    parts = np.empty(len(counts), dtype=np.intp)
    by_group = classes[np.lexsort((classes, groups))]
    ends = np.cumsum(counts)
    # Large groups go first, so that small ones can even things out. The noise varies the order.
    order = np.argsort(-counts * (1 + random.uniforms(len(counts))))
    singly = order if len(order) <= _MANY_GROUPS else order[: max(_LARGEST_GROUPS, len(sizes))]
    for left, group in zip(range(len(singly), 0, -1), singly.tolist(), strict=True):
        members = by_group[ends[group] - counts[group] : ends[group]]
        labels, rows = np.unique(members, return_counts=True)
        # The group goes where its classes are furthest from their targets.
        fullness = ((filled[:, labels] + rows / 2) / targets[:, labels]) @ rows
        totals = filled.sum(axis=1)
        if left <= (totals == 0).sum():  # no part may stay empty
            fullness[totals > 0] = np.inf
        part = np.lexsort((totals, fullness))[0]
        parts[group] = part
        filled[part, labels] += rows
    if len(rest := order[len(singly) :]):
        rest = rest[np.argsort(random.uniforms(len(rest)))]
        median_classes = by_group[ends[rest] - 1 - counts[rest] // 2]
        parts[rest] = _dealt_in_bulk(counts[rest], median_classes, targets - filled)
    return parts[groups]


def _dealt_in_bulk(counts: Indices, classes: Indices, room: Floats) -> Indices:
    """Give each small group's part: those of a class fill the parts, by the room that each has."""
    parts = np.empty(len(counts), dtype=np.intp)
    for label in np.unique(classes):
        has_label = classes == label
        rows_before = np.cumsum(counts[has_label]) - counts[has_label]
        limits = np.cumsum(np.maximum(room[:, label], 1))
        shares = rows_before / counts[has_label].sum()
        parts[has_label] = np.searchsorted(limits / limits[-1], shares, side="right")
    return parts


def time_cuts(times: Floats, wanted: list[int]) -> list[int]:
    """Find positions in the sorted `times`, near the `wanted` ones, that part no equal times."""
    edges = np.flatnonzero(times[1:] > times[:-1]) + 1
    if len(edges) < len(wanted):
        raise DataError(
            f"this split needs at least {len(wanted) + 1} different times, and --time gives "
            f"{len(edges) + 1:,}"
        )
    cuts = []
    first = 0
    for later, position in zip(range(len(wanted) - 1, -1, -1), wanted, strict=True):
        choices = edges[first : len(edges) - later]  # each later cut needs an edge of its own
        nearest = int(np.abs(choices - position).argmin())
        cuts.append(int(choices[nearest]))
        first += nearest + 1
    return cuts
