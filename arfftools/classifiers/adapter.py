"""Any scikit-learn classifier or regressor, as a step."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arfftools.classifiers.on_features import OnFeatures
from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.steps.classifier import for_all_labels, one_hot
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits
from arfftools.support.allow import refuse_unless_allowed
from arfftools.support.errors import OptionError


@dataclass(eq=False)
class Adapter(OnFeatures):
    estimator: Any

    @property
    def name(self) -> str:  # type: ignore[override]
        return " ".join(repr(self.estimator).split())

    @property
    def traits(self) -> Traits:
        from sklearn.base import is_regressor
        from sklearn.utils.validation import has_fit_parameter

        return Traits(
            uses_class=True,
            predicts_labels=not is_regressor(self.estimator),
            predicts_amounts=is_regressor(self.estimator),
            gives_probabilities=hasattr(self.estimator, "predict_proba"),
            ignores_weights=not has_fit_parameter(self.estimator, "sample_weight"),
        )

    @property
    def _needs_every_column(self) -> bool:
        return True  # for all that we know

    def _fit_rows(self, rows: Matrix, classes: Any, weights: Floats) -> None:
        from sklearn.base import clone

        options = {}
        if self.traits.ignores_weights:
            if np.ptp(weights):
                cause = f"{self.name} takes no row weights, and these rows have unequal ones"
                refuse_unless_allowed("lost-weights", cause, "use an estimator that takes them")
        elif (weights != 1).any():
            options["sample_weight"] = weights
        given = self._as_estimator_input(rows)
        self.estimator_ = clone(self.estimator).fit(given, classes, **options)

    def _outputs(self, data: Dataset) -> Floats:
        rows = self._as_estimator_input(self._rows(data))
        if not self.labels_:
            return np.asarray(self.estimator_.predict(rows), dtype=float).reshape(-1, 1)
        if not hasattr(self.estimator_, "predict_proba"):
            return one_hot(self.estimator_.predict(rows), len(self.labels_))
        probabilities = self.estimator_.predict_proba(rows)
        return for_all_labels(probabilities, self.estimator_.classes_, len(self.labels_))

    def _as_estimator_input(self, rows: Matrix) -> Matrix:
        from sklearn.utils import get_tags

        takes_sparse = get_tags(self.estimator).input_tags.sparse
        return matrix.with_short_indices(rows) if takes_sparse else matrix.dense(rows)

    def _records(self) -> list[Record]:
        raise OptionError(f"{self.name} cannot be saved: a model file holds no pickle")
