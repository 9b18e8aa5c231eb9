"""A study that is ready to run: its settings resolved, and its steps parsed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.conditions import Conditions
from arfftools.scoring.metrics import Metric, Scorer
from arfftools.scoring.splits import Splitter
from arfftools.steps.filter import Filter
from arfftools.study.methods import Method
from arfftools.study.reductions import known_methods, method_scaling, unreduced_names
from arfftools.study.settings import StudySettings

_POINT = 0.01


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    """What every part of a study works from.

    Attributes:
        settings: With every default chosen, as the folder and the JSON hold them.
        ahead: The steps of --recipe.
        classifiers: By their text, which is how trials name them.
        width: The number of columns that there are to reduce.
    """

    settings: StudySettings
    splitter: Splitter
    scorer: Scorer
    ahead: list[Filter]
    classifiers: dict[str, Pipeline]
    width: int
    conditions: Conditions

    @property
    def dims(self) -> Sequence[int]:
        return self.settings.dims or ()

    @property
    def repeats(self) -> int:
        return self.splitter.repeats or 1

    @property
    def split_count(self) -> int:
        return self.repeats * (self.splitter.folds or 1)

    @property
    def metric(self) -> Metric:
        return self.scorer.measure

    @cached_property
    def methods(self) -> dict[str, Method]:
        known = known_methods(self.settings)
        return {name: known[name] for name in self.settings.methods}

    @cached_property
    def unreduced_names(self) -> dict[str, str]:
        """Map each scaling that the study needs to the name of the unreduced data with it."""
        return unreduced_names(self.settings)

    @cached_property
    def scalings(self) -> dict[str, str]:
        """Map the name of each unreduced data set, and then of each method, to its scaling."""
        of_unreduced = {name: scaling for scaling, name in self.unreduced_names.items()}
        return of_unreduced | {name: method_scaling(self.settings, name) for name in self.methods}

    @property
    def centres_sparse_data(self) -> bool:
        """Tell whether a score needs the unreduced data centred, which makes it dense."""
        if not self.settings.standardize:
            return False
        if self.settings.unit:
            return True
        return not all(model.traits.is_shift_invariant for model in self.classifiers.values())

    def unreduced_for(self, method: str) -> str:
        """Name the unreduced data that is scaled as this method takes it."""
        return self.unreduced_names[self.scalings[method]]

    def tolerance(self, baseline: float | None) -> float:
        """Convert --tolerance to the metric's units.

        A point is 1% of a perfect score or, for an error, 1% of the `baseline`'s.
        """
        points = self.settings.tolerance
        if not self.metric.is_higher_better:
            return points * _POINT * (baseline or 0)
        if self.metric.field == "percent_correct":
            return points
        return points * _POINT
