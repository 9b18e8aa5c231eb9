"""Bringing the steps of old saved files up to date, as they are opened.

A step knows only today's record. To change what a step saves, add a row to `_MIGRATIONS`.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from arfftools.steps.base import Record


class Release(IntEnum):
    """The release that wrote a file. Its value is the version of the filters that it wrote."""

    V1_0 = 1
    V1_1 = 2
    V1_2 = 3
    V2_0 = 4


class Migration(NamedTuple):
    """A change to the records of these `steps`, where a release before `since` wrote them."""

    since: Release
    steps: tuple[str, ...]
    change: Callable[[Record], Record]


def release_of(kind: str, version: int) -> Release:
    """Give the release from a file's kind and version. Models began one release after filters."""
    return Release(version + 1 if kind == "model" else version)


def migrated(record: Record, release: Release) -> Record:
    """Give the record, and those that it holds, as this release would have saved it."""
    held = tuple([migrated(step, release) for step in recipe] for recipe in record.held)
    record = record._replace(held=held)
    for migration in _MIGRATIONS:
        if release < migration.since and record.name in migration.steps:
            record = migration.change(record)
    return record


def _without_encoding(record: Record) -> Record:
    options = {name: value for name, value in record.options.items() if name != "encoding"}
    return record._replace(options=options)


# Oldest first, so that each finds what the earlier ones left.
_MIGRATIONS = [
    Migration(Release.V2_0, ("choose", "vote", "decide"), _without_encoding),
]
