"""The options that make our commands treat a file as Weka does, where our defaults would not.

Each is given only if the file needs it, so a file that is not there gets none.
"""

import os
from collections.abc import Callable

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.stream import as_stream
from arfftools.data.guessing.groups import predictors_like_groups
from arfftools.data.guessing.keys import key_columns
from arfftools.data.guessing.named_class import with_named_class
from arfftools.data.matching.ranges import require_test_near
from arfftools.data.statistics.moments import Moments
from arfftools.evaluation import leaks
from arfftools.formats.io import read
from arfftools.support.errors import DataError, quoted, silenced, warn
from arfftools.weka.commands.explaining import class_option
from arfftools.weka.commands.job import OurCommand

# Within a range this small, Weka takes many values for equal, or scales up rounding noise.
_NARROW = 1e-4


class OptOuts:
    """Looks at a line's input as our commands would see it."""

    def __init__(self, source: str, class_position: str) -> None:
        self._class_position = class_position
        self._data = _our_reading(source)
        self._guesses_another_class = False
        if self._data is not None:
            self._guesses_another_class = not _is_class_surely_last(self._data)
            self._data = self._data.with_class(class_position or None)
            _warn_if_no_option_helps(self._data)

    def of_roles(self) -> OurCommand:
        """Give Weka's class, and keep every other column a predictor."""
        data = self._data
        if data is None:
            return class_option(self._class_position)
        options = class_option(self._class_position)
        ids = data.schema.marked_columns("id")
        if self._class_position == "last" and self._guesses_another_class:
            # Our `last` passes over ids.
            options = ["--class", str(len(data.schema.attributes)) if len(ids) else "last"]
        if len(ids) or _may_have_keys(data):
            options += ["--id", "none"]
        return options

    def of_split(self) -> OurCommand:
        """Split the rows at random, whatever they are."""
        if self._data is None:
            return []
        schema = self._data.schema
        options = self._group_options(self._data)
        if schema.roles.time or len(schema.columns("date")):
            options += ["--time", "none"]
        if _refuses(lambda: leaks.require_no_leak(schema, [], [])):
            options += ["--allow", "leak"]
        return options

    def of_test_file(self, source: str) -> OurCommand:
        """Score this file, whatever it shares with the training file."""
        train = self._data
        test = _our_reading(source)
        if train is None or test is None:
            return []
        test = test.with_class(self._class_position or None)
        if leaks.are_same_rows(train, test):
            return []
        options = self._group_options(train)
        if _refuses(lambda: leaks.require_new_rows(train, test)):
            options += ["--allow", "leak"]
        return [*options, *self._far_options(test)]

    def of_new_rows(self, source: str) -> OurCommand:
        """Apply what was fitted to this file, however far its values lie."""
        new_rows = _our_reading(source)
        return [] if new_rows is None else self._far_options(new_rows)

    def _far_options(self, new_rows: Dataset) -> OurCommand:
        train = self._data
        is_far = train is not None and _refuses(lambda: require_test_near(train, new_rows, ()))
        return ["--allow", "far"] if is_far else []

    @staticmethod
    def _group_options(data: Dataset) -> OurCommand:
        if data.schema.marked_columns("id") or predictors_like_groups(data):
            return ["--group", "none"]
        return []


def _our_reading(source: str) -> Dataset | None:
    if not os.path.isfile(source):
        return None
    try:
        with silenced():
            return read(source)
    except DataError as error:
        warn(f"our own commands will refuse this file, which Weka may read with a loss: {error}")
        return None


def _warn_if_no_option_helps(data: Dataset) -> None:
    """Say where Weka has a fault that our commands never repeat."""
    if len(data.schema.marked_columns("label")):
        warn("the file's other labels are no predictors here; to Weka they are")
    if len(data) > 1 and data.weights.sum() <= 1:
        warn("the row weights are taken as shares here, so the result may differ from Weka's")
    columns = data.schema.columns("numeric")
    moments = Moments(len(columns)).add(matrix.take_columns(data.values, columns), data.weights)
    spreads = moments.high - moments.low
    narrow = columns[(spreads > 0) & (spreads < _NARROW)]
    if len(narrow):
        name = quoted(data.schema.names[narrow[0]])
        warn(
            f"{name} varies too little for Weka's arithmetic, so the result may differ from Weka's"
        )


def _may_have_keys(data: Dataset) -> bool:
    try:
        return bool(key_columns(data))
    except DataError:  # a column may be a key, or not
        return True


def _is_class_surely_last(data: Dataset) -> bool:
    if data.schema.class_index != len(data.schema.attributes) - 1:
        return False
    return not _refuses(lambda: with_named_class(as_stream(data), must_be_sure=True))


def _refuses(check: Callable[[], object]) -> bool:
    try:
        with silenced():
            check()
    except DataError:
        return True
    return False
