"""Averaging the predictions of a set of recipes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, ratio
from arfftools.meta.base import Meta
from arfftools.steps.base import Learned
from arfftools.steps.traits import Traits
from arfftools.support.errors import silenced
from arfftools.support.options import Option


@dataclass(eq=False)
class Vote(Meta):
    """Average the probabilities, or amounts, of a set of recipes.

    It fits each recipe that the braces to its left make, and holds them all. Over the seeds of rp
    it wins back much of what one projection loses; over those of `sample --replace` it is bagging.

    Example:
      arfftools evaluate spam.arff --recipe "rp --dim 9 --seed {1..9} | nb | vote"
    """

    over: Annotated[
        str | None, Option("Take only the braces of this option, such as seed.", "OPTION")
    ] = None

    name = "vote"
    takes_braces = True

    @property
    def traits(self) -> Traits:
        traits = super().traits
        has_votes = traits.predicts_labels and len(self.recipes) > 1
        return replace(traits, gives_probabilities=traits.gives_probabilities or has_votes)

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        with silenced(keep_warnings=True):  # each recipe would give the same notes
            self._fit_recipes(self.recipes, data)

    def _combine(self, outputs: Iterator[Floats]) -> Floats:
        mean = np.asarray(sum(outputs) / len(self.recipes_))
        if not self.labels_:
            return mean
        # Weka scales each row to sum to 1 again. The last bits decide ties in the ROC area.
        row_sums = np.cumsum(mean, axis=1)[:, -1:]
        return ratio(mean, row_sums)

    def _describe_stage(self) -> Learned:
        weight = 1 / len(self.recipes_)
        return [{"recipe": recipe.fitted_text(), "weight": weight} for recipe in self.recipes_]
