"""The most used filters as scikit-learn transformers."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from arfftools.data.core.selection import Selection
from arfftools.data.statistics.features import Features
from arfftools.estimators.base import Target, Transformer
from arfftools.estimators.tables import Columns, cells_of, is_frame
from arfftools.filters.columns import discretize
from arfftools.filters.columns.cuts import Cuts
from arfftools.filters.projections import pca, rp
from arfftools.filters.selection import select
from arfftools.support.allow import Allowed
from arfftools.support.errors import OptionError


@dataclass(eq=False, repr=False)
class RandomProjection(Transformer):
    """What ``arfftools rp`` gives for a file of these columns and then a class."""

    n_components: int = 10
    matrix: str = "gaussian"
    random_state: Any = 42
    standardize: bool = False
    sqrt_dim: bool = True
    nominal: Columns = None
    ids: Selection | None = None
    allow: Allowed = ()

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw the matrix. A whole-number `random_state` is Weka's seed."""
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        step = rp.RandomProjection(
            self.n_components, self.matrix, int(seed), self.standardize, self.sqrt_dim
        )
        self._fit_filter(step, self._training_rows(X, y))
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
    ids: Selection | None = None
    allow: Allowed = ()

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the components."""
        data = self._training_rows(X, y, sample_weight)
        if len(data) < 2:
            raise OptionError("PCA needs at least two rows, and got n_samples=1")
        if isinstance(self.n_components, float):
            raise OptionError("n_components is a whole number; for a share, pass variance='90%'")
        step = pca.PCA(
            self.n_components, self.variance, self.covariance, self.center, whiten=self.whiten
        )
        fitted = self._fit_filter(step, data)
        # scikit-learn has an entry for each feature, also for those of an id or a column of zeros.
        used = Features(fitted.input_schema_, fitted.columns_).sources
        is_used = np.isin(Features(self._schema).sources, used)
        self.n_components_ = len(fitted.components_)
        self.components_ = np.zeros((self.n_components_, len(is_used)))
        self.components_[:, is_used] = fitted.components_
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
    ids: Selection | None = None
    allow: Allowed = ()

    @property
    def _target(self) -> Target:  # type: ignore[override]
        return "labels" if self.method == "mdl" else None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the cuts."""
        data = self._training_rows(X, y)
        fitted = self._fit_filter(discretize.Discretize(self.method, self.bins), data)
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
    ids: Selection | None = None
    allow: Allowed = ()

    _target = "either"

    def fit(self, X: Any, y: Any) -> Self:
        """Score the columns."""
        data = self._training_rows(X, y)
        fitted = self._fit_filter(select.Select(self.by, self.n_components), data)
        self.columns_ = fitted.columns_
        self.scores_ = fitted.scores_
        return self

    def get_support(self, indices: bool = False) -> Any:
        """Give a mask of the kept columns, or their indices. Unlike `columns_`, in X's order."""
        check_is_fitted(self)
        mask = np.isin(np.arange(self.n_features_in_), self.columns_)
        return np.flatnonzero(mask) if indices else mask

    def transform(self, X: Any) -> Any:
        """Take the chosen columns as they were given: text stays text, and sparse rows sparse."""
        values = self._new_rows(X).values
        if is_frame(X):
            chosen = X.iloc[:, self.columns_]
            if all(isinstance(name, str) for name in X.columns):  # `fit` may have had no names
                chosen.columns = self.get_feature_names_out()
            return chosen
        return (cells_of(X) if self._labels else values)[:, self.columns_]
