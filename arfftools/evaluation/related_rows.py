"""Finding rows that belong together, or that follow a date, before a split can part them.

A random split is too kind to both: it tests on a patient, or a week, that it has trained on.
"""

from collections.abc import Container, Sequence

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import selection_text
from arfftools.data.core.texts import format_exactly
from arfftools.data.guessing.groups import predictors_like_groups
from arfftools.scoring.dependent_rows import group_codes
from arfftools.support.errors import DataError, counted, first_few, quoted, shell_line

_FEWEST_GROUPS_IN_AN_ID = 10


def with_group_found(data: Dataset, removed: Container[str]) -> Dataset:
    """Take an id that repeats for the group. Refuse data whose group is in doubt."""
    roles = data.schema.roles
    if roles.group or roles.time or "group" in roles.declined:
        return data
    repeating = _repeating_ids(data)
    if len(repeating) > 1:
        raise _doubt(
            f"the ids {_listed(list(repeating))} repeat, so rows belong together", "COLUMN"
        )
    for name, value_count in repeating.items():
        if value_count < _FEWEST_GROUPS_IN_AN_ID:
            cause = f"the id {quoted(name)} has only {counted(value_count, 'value')}"
            raise _doubt(f"{cause}, so its rows may or may not belong together", name)
        data = data.with_schema(data.schema.with_roles(group=name))
        group_codes(data)  # it raises for a row that has no group
        return data
    _require_no_hidden_group(data.schema)
    for name in predictors_like_groups(data):
        if name not in removed:
            cause = f"rows with the same {quoted(name)} are alike in class, as a patient's would be"
            raise _doubt(f"{cause}, so a random split would give the class away", name)
    return data


def require_no_date(schema: Schema, removed: Container[str]) -> None:
    """Refuse a random split where a date is a predictor."""
    if schema.roles.time or "time" in schema.roles.declined:
        return
    for name in (schema.names[column] for column in schema.predictors("date")):
        if name in removed:
            continue
        choices = [
            f"{_option('--id', name)} leaves the date out",
            "--time none splits at random anyway",
        ]
        if not schema.roles.group:
            choices.insert(0, f"{_option('--time', name)} tests on later rows")
        raise DataError(
            f"{quoted(name)} is a date, and a random split would train on rows later than it tests",
            advice=", ".join(choices),
        )


def require_no_shared_group(train: Dataset, test: Dataset, removed: Container[str]) -> None:
    """Refuse a test file that shares a group, or what acts as one, with the training file."""
    schema = train.schema
    if schema.roles.time or "group" in schema.roles.declined:
        return
    if set(schema.provenance.history) & set(test.schema.provenance.history):  # one file, split
        _require_no_hidden_group(test.schema)
    for name in _group_names(train, test, removed):
        if name not in schema.positions or name not in test.schema.positions:
            continue
        trained = _known_texts(train, name)
        tested = _known_texts(test, name)
        if _numbers_the_rows(trained) and _numbers_the_rows(tested):
            continue
        seen = set(trained)
        if shared := sum(text in seen for text in tested):
            split = shell_line(["arfftools", "split", "--group", selection_text([name])])
            raise DataError(
                f"the training data has the same {quoted(name)} as {shared:,} of "
                f"{counted(len(test), 'test row')}, so the scores would be too high",
                advice=f"`{split}` keeps each on one side, and --group none scores them anyway",
            )


def _require_no_hidden_group(schema: Schema) -> None:
    """Refuse columns that a step has made from a group: no split can keep its rows together."""
    for step in schema.provenance.history:
        for name in step.hidden_groups:
            raise DataError(
                f"{step.name} made columns from {quoted(name)}, whose rows are alike in class as a "
                "patient's would be, so a random split would give the class away",
                advice=f"give {step.name} {_option('--id', name)}, or --group none splits anyway",
            )


def _group_names(train: Dataset, test: Dataset, removed: Container[str]) -> list[str]:
    if train.schema.roles.group:
        return [train.schema.roles.group]
    ids = [train.schema.names[column] for column in train.schema.marked_columns("id")]
    repeating = _repeating_ids(train)
    for name in ids:
        if name in test.schema.positions and not test.schema.provenance.since_copying():
            texts = _known_texts(test, name)
            if len(set(texts)) < len(texts):
                repeating.setdefault(name, 0)
    return [*repeating, *(name for name in predictors_like_groups(train) if name not in removed)]


def _repeating_ids(data: Dataset) -> dict[str, int]:
    """Give the number of different values of each id that has some value twice."""
    if data.schema.provenance.since_copying():  # the copies of a row repeat even its number
        return {}
    value_counts = {}
    for column in data.schema.marked_columns("id"):
        name = data.schema.names[column]
        codes = data.codes(name)
        value_count = int(codes.max(initial=-1)) + 1
        if value_count < np.count_nonzero(codes >= 0):
            value_counts[name] = value_count
    return value_counts


def _known_texts(data: Dataset, name: str) -> list[str]:
    """Give a column's known cells as text: only one file's ids may be numbers."""
    cells = (cell for cell in data.column(name) if cell is not None)
    return [format_exactly(cell) if isinstance(cell, float) else str(cell) for cell in cells]


def _numbers_the_rows(texts: list[str]) -> bool:
    return any(all(t == str(n) for n, t in enumerate(texts, first)) for first in (0, 1))


def _doubt(cause: str, column: str) -> DataError:
    keeping = _option("--group", column)
    return DataError(cause, advice=f"{keeping} keeps them on one side, and --group none does not")


def _option(flag: str, name: str) -> str:
    return shell_line([flag, selection_text([name])])


def _listed(names: Sequence[str]) -> str:
    return first_few(list(map(quoted, names)), 3)
