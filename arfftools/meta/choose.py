"""Choosing among recipes by cross-validation on the training rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.meta.base import Meta
from arfftools.scoring.metrics import (
    METRICS,
    ErrorCosts,
    Positive,
    Scorer,
    scorer_of,
    warn_if_unranked,
)
from arfftools.scoring.outcomes import mean_score, score_splits
from arfftools.scoring.splits import Splitter
from arfftools.steps.base import Learned, Scoring, learned_table
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits
from arfftools.support.checks import whole_number
from arfftools.support.errors import DataError, silenced, warn
from arfftools.support.options import Option, Seed

_METRIC = Option(
    f"The figure to choose by: {', '.join(METRICS)}. [default: what the command scores; or "
    "percent, and rmse for amounts]",
    "NAME",
    METRICS,
)


@dataclass(eq=False)
class Choose(Meta):
    """Pick the best recipe of a set, on the training rows alone.

    It cross-validates each recipe that the braces to its left make, and fits the best on all the
    training rows. The first wins a tie. It splits by --group or --time if the command does, and is
    implied where braces are left over. A saved model holds only the chosen recipe.

    Example:
      arfftools evaluate ionosphere.arff --recipe "ibk:{1,3,5} | choose"

    Attributes:
        scores_: each recipe's cross-validated score.
        metric_: the name of that score's metric.
        best_: the index of the chosen recipe.
    """

    metric: Annotated[str | None, _METRIC] = None
    positive: Positive = None
    error_costs: ErrorCosts = None
    folds: Annotated[int, Option("Score each recipe by cross-validation in N folds.", "N")] = 5
    seed: Seed = 1
    is_implied: bool = field(default=False, repr=False)
    # What the command scores, by which it ranks unless its own options say otherwise.
    scoring: Scoring | None = field(default=None, repr=False)

    name = "choose"
    takes_braces = True

    @property
    def traits(self) -> Traits:
        traits = super().traits
        costs = () if self.error_costs is None else (self.error_costs,)
        gives_margins = any(recipe.traits.gives_margins for recipe in self.held_steps())
        error_costs = (*traits.error_costs, *costs)
        return replace(traits, tunes=True, gives_margins=gives_margins, error_costs=error_costs)

    def tuned_for(self, scoring: Scoring) -> Self:
        return replace(super().tuned_for(scoring), scoring=scoring)

    def _check_options(self) -> None:
        whole_number(self.folds, "--folds", least=2)

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        splitter = Splitter(folds=self.folds, seed=self.seed)
        try:
            next(splitter.splits(data))
        except DataError as error:
            cause = f"choose splits the training rows again, and there {error.cause}"
            raise DataError(cause, advice="`choose --folds N` sets its folds") from None
        with silenced():
            outcomes = score_splits(self.recipes, data, splitter)
        labels = outcomes[0][0].tested.labels  # the same for every recipe and split
        scorer = self._scorer(has_amounts=not labels)
        self.metric_ = scorer.metric
        self.scores_ = [mean_score(by_split, scorer) for by_split in outcomes]
        if all(score is None for score in self.scores_):
            warn(f"no recipe has a {scorer.measure.title} to choose by, so the first is taken")
        merits = list(map(scorer.merit, self.scores_))
        self.best_ = merits.index(max(merits))
        self._fit_recipes([self.recipes[self.best_]], data)

    def _scorer(self, has_amounts: bool) -> Scorer:
        has_costs = any(recipe.traits.error_costs for recipe in self.recipes)
        if has_amounts:
            default = "rmse"
        elif has_costs:
            default = "cost"
        else:
            default = "percent"
        scorer = scorer_of(self)
        if scorer == Scorer() and self.scoring is not None:
            scorer = scorer_of(self.scoring).resolved(self.recipes, default)
        else:
            scorer = scorer.resolved(self.recipes, default)
            scorer.require_positive_used()
        scorer.require_suits(has_amounts)
        warn_if_unranked(self.recipes, scorer.measure)
        return scorer

    def _margins(self, data: Dataset) -> Floats | None:
        (chosen,) = self.recipes_
        return chosen.model.margins(chosen.transform_unchecked(data))

    def _combine(self, outputs: Iterator[Floats]) -> Floats:
        return next(outputs)

    def _describe_stage(self) -> Learned:
        return learned_table(
            recipe=map(str, self.recipes),
            metric=[self.metric_] * len(self.recipes),
            score=self.scores_,
            chosen=[index == self.best_ for index in range(len(self.recipes))],
        )

    def recipe_text(self) -> str:
        return self.text if self.is_implied else super().recipe_text()

    def fitted_text(self) -> str:
        return self.recipes_[0].fitted_text()

    def _records(self) -> list[Record]:
        return self.recipes_[0].records()
