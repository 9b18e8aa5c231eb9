"""All that is known of older folders: their layout, and which of their results no longer hold.

Nothing that a folder holds is parsed as a recipe, since a recipe can name a file. So whether a
trial still holds is decided only when a run asks for it, from the steps that the run was given.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import only_in_use
from arfftools.data.core.labels import class_values, is_regression
from arfftools.data.core.stream import as_stream
from arfftools.data.statistics.moments import Ranges
from arfftools.filters.spread import varies_by_rounding
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.metrics import Scorer
from arfftools.steps.base import Step
from arfftools.steps.traits import RAW, STANDARDIZED, Traits, in_sequence
from arfftools.study.storage.report_files import REPORT, hashes_of, report_names

STUDY_VERSION = 4
COMPARISON_VERSION = 3


@dataclass(frozen=True)
class Stored:
    """A folder as it was read. Each of `rows` is a line of trials.csv, as text by column."""

    version: int
    data: dict[str, Any]
    settings: dict[str, Any]
    rows: list[dict[str, str]]
    # The hash of each file of a report that was written before such files had our mark.
    unmarked_files: dict[str, str]


# The settings that version 1 lacks, with the values that it worked by.
_LATER_STUDY_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("recipe", "folds", "group", "time", "positive", "error_costs")),
    "own_methods": [],
    "unit": False,
}
_LATER_COMPARISON_SETTINGS = dict.fromkeys(("split", "test_rows", "group", "time"))


def migrate_study(stored: Stored, folder: Path) -> Stored:
    """Bring a study's folder to the present version."""
    if stored.version == STUDY_VERSION:
        return stored
    rows = [row | {"version": str(stored.version)} for row in stored.rows]
    data = stored.data
    if stored.version == 1:
        is_standardized = stored.settings["standardize"]
        rows = [{"scaling": _first_scaling(row["method"], is_standardized)} | row for row in rows]
        data = data | {"text_sha256": None}  # it never used text, so any text will do
    has_report = (folder / REPORT).exists()
    names = report_names(stored.settings["classifiers"]) if has_report else []
    return Stored(
        version=STUDY_VERSION,
        data=data,
        settings=_LATER_STUDY_SETTINGS | stored.settings,
        rows=rows,
        unmarked_files=hashes_of(folder, names),
    )


def migrate_comparison(stored: Stored, folder: Path) -> Stored:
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
_WEKAS_GAP = 1e-5  # J48 could not cut between values that lie closer
_CROWDED_SHARE = 0.05  # of a column's gaps
_LIGHT_WEIGHTS = 4  # in all; the training rows of such data may weigh 1 or less
_BY_MARGINS = {"auc", "prc", "mae", "rmse"}


class DataQuirks:
    """The kinds of data on which some steps have changed. Each is looked for once, if at all."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self.is_regression = is_regression(data)
        self.has_weights = bool((data.weights != 1).any())
        self.has_weightless_rows = bool((data.weights == 0).any())
        self.is_light = self.has_weights and data.weights.sum() <= _LIGHT_WEIGHTS

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(matrix.stored(self._data.values)).any())

    @cached_property
    def has_rounding_noise(self) -> bool:
        return bool(varies_by_rounding(self._ranges).any())

    @cached_property
    def has_tiny_values(self) -> bool:
        """Look for a column with a tiny range, or with many values that lie very close."""
        ranges = self._ranges
        starts, _, values = matrix.nonzeros_by_column(self._numbers)
        columns = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        with np.errstate(over="ignore", invalid="ignore"):
            is_narrow = (ranges.high - ranges.low < _TINY_RANGE) & ~ranges.is_constant
            gaps = np.diff(values[np.lexsort((values, columns))])
        is_gap = (np.diff(columns) == 0) & (gaps > 0)
        gap_counts = np.bincount(columns[1:], is_gap)
        tiny_gap_counts = np.bincount(columns[1:], is_gap & (gaps <= _WEKAS_GAP))
        return bool(is_narrow.any() or (tiny_gap_counts > _CROWDED_SHARE * gap_counts).any())

    @cached_property
    def has_extreme_class(self) -> bool:
        if not self.is_regression:
            return False
        from arfftools.classifiers.forest.targets import TargetScale

        amounts = class_values(self._data)
        return TargetScale.of(amounts[~np.isnan(amounts)]) != TargetScale()

    @cached_property
    def _numbers(self) -> matrix.Matrix:
        """Take the numeric predictors."""
        data = self._data
        if data.schema.is_wide:
            data = only_in_use(as_stream(data))[0].collect()
        return matrix.take_columns(data.values, data.schema.predictors("numeric"))

    @cached_property
    def _ranges(self) -> Ranges:
        ranges = Ranges(self._numbers.shape[1])
        ranges.widen(self._numbers)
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
    return use.is_on_new_values or use.quirks.has_rounding_noise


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
    "normalize": lambda use: use.step.min > 0 or use.step.max < 0 or _on_rounding_noise(use),
    "impute": lambda use: use.step.value is not None,
    "discretize": _on_rounding_noise,
    "pca": _on_rounding_noise,
    "rp": lambda use: use.step.standardize and _on_rounding_noise(use),
    "cluster": _always,
    "j48": _on_tiny_values,
    "ib1": lambda use: use.quirks.has_weightless_rows or _on_tiny_values(use),
    "forest": lambda use: use.is_on_new_values or use.quirks.has_extreme_class,
    "smo": _ranks_by_margins,
    "svm": _ranks_by_margins,
}
_BRING_NEW_VALUES = ("derive", "join", "append")


def has_changed(
    steps: Sequence[Step], quirks: DataQuirks, scorer: Scorer, metrics: Collection[str]
) -> bool:
    """Tell whether an older trial of these steps may differ today, in any of these `metrics`."""
    if quirks.is_light:
        return True
    recipe = Pipeline(steps)
    traits = recipe.traits
    if traits.tunes and scorer.metric != _old_tuning_metric(traits, quirks):
        return True
    ahead = in_sequence([step.traits for step in steps[:-1]])
    if traits.tunes and (ahead.uses_class or ahead.copies_rows):  # they were outside the tuning
        return True
    is_on_new_values = False
    for step in recipe.every_step():
        name = step.name.partition(":")[0]
        use = _Use(step, quirks, is_on_new_values, metrics)
        if name in _CHANGED_STEPS and _CHANGED_STEPS[name](use):
            return True
        is_on_new_values |= name in _BRING_NEW_VALUES
    return False


def _old_tuning_metric(traits: Traits, quirks: DataQuirks) -> str | None:
    """Name the metric by which braces were tuned. With costs, it cannot be told so simply."""
    if traits.error_costs:
        return None
    return "rmse" if quirks.is_regression else "percent"
