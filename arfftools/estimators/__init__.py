"""Recipes, and the most used steps, as scikit-learn estimators.

They take NumPy arrays, sparse matrices and pandas frames. NaN and None are missing values. Columns
of text, booleans or categories are nominal, and so are those listed in `nominal`, by index or
name; a label that was not seen in `fit` counts as missing.
"""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from arfftools.classifiers import neighbours
from arfftools.classifiers.j48 import model
from arfftools.data.statistics.features import Features
from arfftools.estimators.base import Columns, Predictor, Target, Transformer, cells_of, is_frame
from arfftools.estimators.recipe import Recipe
from arfftools.filters.columns import discretize
from arfftools.filters.columns.cuts import Cuts
from arfftools.filters.projections import pca, rp
from arfftools.filters.selection import select
from arfftools.support.errors import OptionError

__all__ = ["IB1", "J48", "PCA", "Discretize", "RandomProjection", "Recipe", "Select"]


@dataclass(eq=False, repr=False)
class J48(ClassifierMixin, Predictor):  # type: ignore[misc]
    """A C4.5 decision tree, the same as Weka's J48. `export_text()` prints it as Weka does."""

    confidence: float = 0.25
    min_leaf: int = 2
    unpruned: bool = False
    nominal: Columns = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune the tree. Weights count as rows, also towards `min_leaf`."""
        tree = model.J48(self.confidence, self.min_leaf, self.unpruned)
        return self._fit_model(tree, X, y, sample_weight)

    def export_text(self) -> str:
        """The tree, with a frame's column names."""
        check_is_fitted(self)
        return str(self.model_)


@dataclass(eq=False, repr=False)
class IB1(ClassifierMixin, Predictor):  # type: ignore[misc]
    """Weka's IB1. As in Weka, a row outside the training ranges widens them for later rows."""

    nominal: Columns = None

    def fit(self, X: Any, y: Any) -> Self:
        """Keep the rows."""
        return self._fit_model(neighbours.IB1(), X, y)


@dataclass(eq=False, repr=False)
class RandomProjection(Transformer):
    """What ``arfftools rp`` gives for a file of these columns and then a class."""

    n_components: int = 10
    matrix: str = "gaussian"
    random_state: Any = 42
    standardize: bool = False
    sqrt_dim: bool = True
    nominal: Columns = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw the matrix. A whole-number `random_state` is Weka's seed."""
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        options = (self.n_components, self.matrix, int(seed), self.standardize, self.sqrt_dim)
        self.filter_ = rp.RandomProjection(*options).fit(self._training_rows(X, y))
        return self


@dataclass(eq=False, repr=False)
class PCA(Transformer):
    """What ``arfftools pca`` gives: by default the data is standardised, and 95% is kept."""

    n_components: int | None = None
    variance: str | float | None = None
    covariance: bool = False
    center: bool = True
    nominal: Columns = None
    whiten: bool = False

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the components."""
        data = self._training_rows(X, y, sample_weight)
        if len(data) < 2:
            raise OptionError("PCA needs at least two rows, and got n_samples=1")
        if isinstance(self.n_components, float):
            raise OptionError("n_components is a whole number; for a share, pass variance='90%'")
        self.filter_ = fitted = pca.PCA(
            self.n_components, self.variance, self.covariance, self.center, whiten=self.whiten
        ).fit(data)
        self.components_ = fitted.components_
        if fitted.columns_ is not None:  # scikit-learn has an entry for each feature
            is_in_use = np.isin(Features(data.schema).sources, fitted.columns_)
            self.components_ = np.zeros((len(fitted.components_), len(is_in_use)))
            self.components_[:, is_in_use] = fitted.components_
        self.n_components_ = len(fitted.components_)
        self.explained_variance_ = fitted.eigenvalues_
        self.explained_variance_ratio_ = fitted.eigenvalues_ / fitted.total_variance_
        return self


@dataclass(eq=False, repr=False)
class Discretize(Transformer):
    """What ``arfftools discretize`` gives, with each bin as its index. Only "mdl" needs y.

    `cuts_` has each numeric column's cut points by name. A label becomes its index too.
    """

    method: str = "width"
    bins: int = 10
    nominal: Columns = None

    @property
    def _target(self) -> Target:  # type: ignore[override]
        return "labels" if self.method == "mdl" else None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the cuts."""
        data = self._training_rows(X, y)
        self.filter_ = fitted = discretize.Discretize(self.method, self.bins).fit(data)
        names = (data.schema.names[column] for column in fitted.columns_)
        self.cuts_ = dict(zip(names, Cuts(fitted.cuts_, fitted.cut_counts_).each(), strict=True))
        return self


@dataclass(eq=False, repr=False)
class Select(Transformer):
    """What ``arfftools select`` gives: the best columns of X, best first, or those that cfs picks.

    `columns_` has their indices, and `scores_` their scores. "correlation" and "cfs" also take a
    continuous y.
    """

    by: str = "infogain"
    n_components: int | None = None
    nominal: Columns = None

    _target = "either"

    def fit(self, X: Any, y: Any) -> Self:
        """Score the columns."""
        data = self._training_rows(X, y)
        self.filter_ = fitted = select.Select(self.by, self.n_components).fit(data)
        self.columns_, self.scores_ = fitted.columns_, fitted.scores_
        return self

    def get_support(self, indices: bool = False) -> Any:
        """A mask of the kept columns, or their indices. Unlike `columns_`, it is in X's order."""
        check_is_fitted(self)
        mask = np.isin(np.arange(self.n_features_in_), self.columns_)
        return np.flatnonzero(mask) if indices else mask

    def transform(self, X: Any) -> Any:
        """The chosen columns as they were given: text stays text, and sparse rows stay sparse."""
        values = self._new_rows(X).values
        if is_frame(X):
            chosen = X.iloc[:, self.columns_]
            if all(isinstance(name, str) for name in X.columns):  # `fit` may have had no names
                chosen.columns = self.get_feature_names_out()
            return chosen
        return (cells_of(X) if self._labels else values)[:, self.columns_]
