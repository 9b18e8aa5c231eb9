"""Choosing the predictors and the class among a file's arrays, before any is loaded."""

import math
from typing import NamedTuple

from arfftools.support import limits
from arfftools.support.errors import DataError, first_few, quoted, warn

PREDICTORS = "X"
CLASS_NAMES = ("y", "Y")
COLUMN_NAMES = "feature_names"
_NAMES_IN_MESSAGE = 5


class Listing(NamedTuple):
    """What a file's index says of one array."""

    shape: tuple[int, ...]
    size: int  # in bytes, once loaded
    holds_objects: bool

    @property
    def is_matrix(self) -> bool:
        return len(self.shape) == 2 and min(self.shape) > 1

    def require_loadable(self, name: str) -> None:
        if self.holds_objects:
            raise DataError(
                f"{name} holds objects, which we do not load; save it as plain numbers or strings"
            )
        limits.require_memory(self.size, f"loading {name}")


class Choice(NamedTuple):
    predictors: str
    classes: str | None


def choose(listings: dict[str, Listing], source: str) -> Choice:
    """Take X, or else the only matrix, and y or Y if there is one."""
    classes = next((name for name in CLASS_NAMES if name in listings), None)
    others = [name for name in listings if name not in (classes, COLUMN_NAMES)]
    matrices = [name for name in others if listings[name].is_matrix]
    candidates = [PREDICTORS] if PREDICTORS in listings else matrices or others
    if not candidates:
        raise DataError("it holds no matrix")
    if len(candidates) > 1:
        raise DataError(
            f"it holds several candidate matrices ({_some(candidates)}); "
            f"save the predictors as {PREDICTORS}, and the class as y"
        )
    choice = Choice(candidates[0], classes)
    for name in filter(None, choice):
        listings[name].require_loadable(quoted(name))
    # A number or two beside the matrix is a setting. A longer array may well be the class.
    unread = [name for name in others if name not in choice and math.prod(listings[name].shape) > 2]
    if unread:
        warn(
            f"{source}: the predictors are {quoted(choice.predictors)}, and a class must be named "
            f"y or Y, so these are left out: {_some(unread)}"
        )
    return choice


def _some(names: list[str]) -> str:
    return first_few(list(map(quoted, names)), _NAMES_IN_MESSAGE)
