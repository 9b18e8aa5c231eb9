"""All that is known of older folders: their layout, and which of their results no longer hold.

Nothing that a folder holds is parsed as a recipe, since a recipe can name a file. So whether a
trial still holds is decided only when a run asks for it, from the steps that the run was given.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import only_in_use
from arfftools.data.core.labels import is_regression
from arfftools.data.core.stream import as_stream
from arfftools.data.statistics.moments import Ranges
from arfftools.evaluation.metrics import Scorer
from arfftools.filters.spread import varies_by_rounding
from arfftools.recipes.pipeline import Pipeline
from arfftools.steps.base import Step
from arfftools.steps.traits import RAW, STANDARDIZED
from arfftools.study.storage.report_files import REPORT, report_names

STUDY_VERSION = 4
COMPARISON_VERSION = 3


@dataclass(frozen=True)
class Stored:
    """A folder as it was read. Each of `rows` is a line of trials.csv, as text by column."""

    version: int
    data: dict[str, Any]
    settings: dict[str, Any]
    rows: list[dict[str, str]]
    # The report's files that lack our mark, because they were written before there was one.
    unmarked_files: list[str]


# The settings that version 1 lacks, with the values that it worked by.
_LATER_STUDY_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("recipe", "folds", "group", "time", "positive", "error_costs")),
    "own_methods": [],
    "unit": False,
}
_LATER_COMPARISON_SETTINGS = dict.fromkeys(("split", "test_rows", "group", "time"))


def migrate_study(stored: Stored, file_names: Collection[str]) -> Stored:
    """Bring a study's folder, which holds these files, to the present version."""
    if stored.version == STUDY_VERSION:
        return stored
    rows = [row | {"version": str(stored.version)} for row in stored.rows]
    data = stored.data
    if stored.version == 1:
        is_standardized = stored.settings["standardize"]
        rows = [{"scaling": _first_scaling(row["method"], is_standardized)} | row for row in rows]
        data = data | {"text_sha256": None}  # it never used text, so any text will do
    written = report_names(stored.settings["classifiers"]) if REPORT in file_names else []
    return Stored(
        version=STUDY_VERSION,
        data=data,
        settings=_LATER_STUDY_SETTINGS | stored.settings,
        rows=rows,
        unmarked_files=[name for name in written if name in file_names],
    )


def migrate_comparison(stored: Stored, file_names: Collection[str]) -> Stored:
    """Bring a comparison's folder to the present version."""
    if stored.version == COMPARISON_VERSION:
        return stored
    return replace(
        stored,
        version=COMPARISON_VERSION,
        settings=_LATER_COMPARISON_SETTINGS | stored.settings,
        rows=[row | {"version": str(stored.version)} for row in stored.rows],
    )


def _first_scaling(method: str, is_standardized: bool) -> str:
    """Tell how version 1 scaled a method's data. The unreduced data was scaled as RP's was."""
    if method in ("rp", "full"):
        return STANDARDIZED if is_standardized else RAW
    return STANDARDIZED if method in ("pca", "kpca") else RAW


# What follows tells the trials of studies up to version 3, and of comparisons up to version 2,
# from those that would come out the same today. In doubt, a trial is run again.

_TINY_RANGE = 1e-2
_FAR_OFF = 1e4  # times the class's range
_LIGHT_WEIGHTS = 4  # in all; the training rows of such data may weigh 1 or less
_BY_MARGINS = {"auc", "prc", "mae", "rmse"}
_OLD_TUNING_METRICS = ("percent", "rmse")


class DataQuirks:
    """The kinds of data on which some steps have changed. Each is looked for once, if at all."""

    def __init__(self, data: Dataset) -> None:
        self._data = data

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(matrix.stored(self._data.values)).any())

    @cached_property
    def has_weights(self) -> bool:
        return bool((self._data.weights != 1).any())

    @cached_property
    def is_hard_to_scale(self) -> bool:
        """Look for a column that is constant but for rounding, or for rows of little weight."""
        is_light = self.has_weights and self._data.weights.sum() <= _LIGHT_WEIGHTS
        return is_light or bool(varies_by_rounding(self._ranges).any())

    @cached_property
    def has_tiny_values(self) -> bool:
        ranges = self._ranges
        with np.errstate(over="ignore", invalid="ignore"):
            is_narrow = ranges.high - ranges.low < _TINY_RANGE
        return bool((is_narrow & ~ranges.is_constant).any())

    @cached_property
    def has_extreme_class(self) -> bool:
        if not is_regression(self._data):
            return False
        amounts = matrix.column(self._data.values, self._data.schema.class_index or 0)
        span = np.nanmax(amounts) - np.nanmin(amounts)
        return bool(span < _TINY_RANGE or np.nanmax(np.abs(amounts)) > _FAR_OFF * span)

    @cached_property
    def _ranges(self) -> Ranges:
        """Measure each numeric predictor."""
        data = self._data
        if data.schema.is_wide:
            data = only_in_use(as_stream(data))[0].collect()
        columns = data.schema.predictors("numeric")
        ranges = Ranges(len(columns))
        ranges.widen(matrix.take_columns(data.values, columns))
        return ranges


class _Use(NamedTuple):
    """A step, with what its results depend on."""

    step: Any
    quirks: DataQuirks
    is_on_new_values: bool  # an earlier step brought in values that `quirks` has not seen
    metrics: Collection[str]


def _always(use: _Use) -> bool:
    return True


def _on_tiny_values(use: _Use) -> bool:
    return use.is_on_new_values or use.quirks.has_tiny_values


def _on_rounding_noise(use: _Use) -> bool:
    return use.is_on_new_values or use.quirks.is_hard_to_scale


def _ranks_by_margins(use: _Use) -> bool:
    return not _BY_MARGINS.isdisjoint(use.metrics)


# By a step's name: has its result changed?
_CHANGED_STEPS: dict[str, Callable[[_Use], bool]] = {
    "shuffle": _always,
    "lda": _always,
    "rows": lambda use: bool(use.step.where or use.step.no_outliers),
    "dct": lambda use: use.is_on_new_values or use.quirks.has_gaps,
    "kpca": lambda use: use.quirks.has_weights or _on_rounding_noise(use),
    "standardize": _on_rounding_noise,
    "normalize": _on_rounding_noise,
    "discretize": _on_rounding_noise,
    "pca": _on_rounding_noise,
    "rp": lambda use: use.step.standardize and _on_rounding_noise(use),
    "cluster": _always,
    "j48": _on_tiny_values,
    "ib1": _on_tiny_values,
    "forest": lambda use: use.is_on_new_values or use.quirks.has_extreme_class,
    "smo": _ranks_by_margins,
    "svm": _ranks_by_margins,
}
_BRING_NEW_VALUES = ("derive", "join", "append")


def has_changed(
    steps: Iterable[Step], quirks: DataQuirks, scorer: Scorer, metrics: Collection[str]
) -> bool:
    """Tell whether an older trial of these steps may differ today, in any of these `metrics`."""
    recipe = Pipeline(list(steps))
    traits = recipe.traits
    if traits.tunes and scorer.metric not in _OLD_TUNING_METRICS:
        return True
    if traits.tunes and (traits.uses_class or traits.copies_rows):
        return True
    is_on_new_values = False
    for step in recipe.every_step():
        name = step.name.partition(":")[0]
        use = _Use(step, quirks, is_on_new_values, metrics)
        if name in _CHANGED_STEPS and _CHANGED_STEPS[name](use):
            return True
        is_on_new_values |= name in _BRING_NEW_VALUES
    return False
