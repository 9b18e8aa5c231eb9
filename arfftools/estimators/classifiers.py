"""Weka's J48 and IB1 as scikit-learn classifiers."""

from dataclasses import dataclass
from typing import Any, Self

from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from arfftools.classifiers import neighbours
from arfftools.classifiers.j48 import model
from arfftools.data.core.selection import Selection
from arfftools.estimators.base import Predictor
from arfftools.estimators.tables import Columns
from arfftools.support.allow import Allowed


@dataclass(eq=False, repr=False)
class J48(ClassifierMixin, Predictor):  # type: ignore[misc]
    """A C4.5 decision tree, the same as Weka's J48. `export_text()` prints it as Weka does.

    In Python:
        >>> from arfftools.estimators import J48
        >>> tree = J48().fit([[1], [2], [8], [9]], ["low", "low", "high", "high"])
        >>> tree.predict([[0], [7]]).tolist()
        ['low', 'high']
    """

    confidence: float = 0.25
    min_leaf: int = 2
    unpruned: bool = False
    nominal: Columns = None
    ids: Selection | None = None
    allow: Allowed = ()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune the tree. Weights count as rows, also towards `min_leaf`."""
        tree = model.J48(self.confidence, self.min_leaf, self.unpruned)
        return self._fit_model(tree, X, y, sample_weight)

    def export_text(self) -> str:
        """Print the tree, with a frame's column names."""
        check_is_fitted(self)
        return str(self.model_)


@dataclass(eq=False, repr=False)
class IB1(ClassifierMixin, Predictor):  # type: ignore[misc]
    """Weka's IB1. Each row gets what Weka gives for a test file of that row alone."""

    nominal: Columns = None
    ids: Selection | None = None
    allow: Allowed = ()

    def fit(self, X: Any, y: Any) -> Self:
        """Keep the rows."""
        return self._fit_model(neighbours.IB1(), X, y)
