"""J48, IB1, RandomProjection, PCA, Discretize and Select as scikit-learn estimators.

They take NumPy arrays, sparse matrices and pandas frames. NaN and None are missing values. Columns
of text, booleans or categories are nominal, and so are those listed in `nominal`, by index or
name; a label that was not seen in `fit` counts as missing.
"""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from arfftools.classifiers import neighbours
from arfftools.classifiers.j48 import model
from arfftools.data import matrix
from arfftools.data.dataset import Dataset, is_missing
from arfftools.data.frames import from_series, label_text
from arfftools.data.matrix import Floats, Matrix, Objects
from arfftools.data.schema import Attribute, Schema, with_attributes
from arfftools.filters.columns import discretize
from arfftools.filters.columns.cuts import Cuts
from arfftools.filters.projections import pca, rp
from arfftools.filters.selection import select
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import Filter
from arfftools.support.errors import OptionError

__all__ = ["IB1", "J48", "PCA", "Discretize", "RandomProjection", "Select"]

_Columns = Sequence[int | str] | None
_CHECKS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
_CLASS_NAME = "\0class"  # no column of a user's has this name


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Turns X into a Dataset. Its last column is the class, missing where y is not known."""

    nominal: _Columns

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _learn_columns(self, X: Any, class_labels: Sequence[str] = ()) -> Matrix:
        X = _dates_as_numbers(X)
        self._labels = _nominal_labels(X, self.nominal)
        values = self._encode(X, reset=True)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(values.shape[1])])
        attributes = [
            Attribute.nominal(name, map(label_text, self._labels[index]))
            if index in self._labels
            else Attribute(name)
            for index, name in enumerate(names)
        ]
        self._schema = Schema("X", (*attributes, Attribute.nominal(_CLASS_NAME, class_labels)))
        return values

    def _encode(self, X: Any, reset: bool) -> Matrix:
        if not self._labels:
            return validate_data(self, X, reset=reset, accept_sparse="csr", **_CHECKS)
        cells = _cells(X)
        validate_data(self, X, reset=reset, skip_check_array=True)
        for index, labels in self._labels.items():
            codes = {label: code for code, label in enumerate(labels)}
            cells[:, index] = [codes.get(cell, np.nan) for cell in cells[:, index]]
        return check_array(cells, **_CHECKS)

    def _dataset(self, values: Matrix, classes: Any = np.nan, weights: Any = None) -> Dataset:
        rows = values.shape[0]
        table = matrix.stack([values, np.full(rows, classes, dtype=float)[:, None]], axis=1)
        return Dataset(self._schema, table, np.ones(rows) if weights is None else weights)

    def _new_rows(self, X: Any) -> Dataset:
        check_is_fitted(self)
        return self._dataset(self._encode(_dates_as_numbers(X), reset=False))

    def _labelled_rows(self, X: Any, y: Any, sample_weight: Any) -> tuple[Dataset, Any]:
        """The rows, and the classes that their label indices stand for."""
        y = _target(y)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        values = self._learn_columns(X, list(map(label_text, classes.tolist())))
        check_consistent_length(values, y)
        return self._dataset(values, codes, _weights(sample_weight, len(y))), classes


class _Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    def _fit(self, classifier: Classifier, X: Any, y: Any, sample_weight: Any = None) -> Self:
        data, self.classes_ = self._labelled_rows(X, y, sample_weight)
        self.model_ = classifier.fit(data)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """For each row, the probability of each of `classes_`."""
        rows = self._new_rows(X)
        return self.model_.predict_proba(rows)

    def predict(self, X: Any) -> Any:
        """The likeliest class of each row."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


class J48(_Classifier):
    """A C4.5 decision tree, the same as Weka's J48. `export_text()` prints it as Weka does."""

    def __init__(
        self,
        confidence: float = 0.25,
        min_leaf: int = 2,
        unpruned: bool = False,
        nominal: _Columns = None,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.unpruned = unpruned
        self.nominal = nominal

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune the tree. Weights count as rows, also towards `min_leaf`."""
        tree = model.J48(self.confidence, self.min_leaf, self.unpruned)
        return self._fit(tree, X, y, sample_weight)

    def export_text(self) -> str:
        """The tree, with a frame's column names."""
        check_is_fitted(self)
        return str(self.model_)


class IB1(_Classifier):
    """Weka's IB1. As in Weka, a row outside the training ranges widens them for later rows."""

    def __init__(self, nominal: _Columns = None) -> None:
        self.nominal = nominal

    def fit(self, X: Any, y: Any) -> Self:
        """Keep the rows."""
        return self._fit(neighbours.IB1(), X, y)


class _Transformer(TransformerMixin, _Estimator):  # type: ignore[misc]
    filter_: Filter

    def transform(self, X: Any) -> Floats:
        """The new columns."""
        rows = self._new_rows(X)
        return matrix.dense(self.filter_.transform(rows).values)[:, :-1]

    def get_feature_names_out(self, input_features: Any = None) -> Objects:
        """The names that the command gives them, such as K1 or PC1."""
        check_is_fitted(self)
        return matrix.objects(self.filter_.output_schema_.names[:-1])


class RandomProjection(_Transformer):
    """What ``arfftools rp`` gives for a file of these columns and then a class."""

    def __init__(
        self,
        n_components: int = 10,
        matrix: str = "gaussian",
        random_state: Any = 42,
        standardize: bool = False,
        sqrt_dim: bool = True,
        nominal: _Columns = None,
    ) -> None:
        self.n_components = n_components
        self.matrix = matrix
        self.random_state = random_state
        self.standardize = standardize
        self.sqrt_dim = sqrt_dim
        self.nominal = nominal

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw the matrix. A whole-number `random_state` is Weka's seed."""
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        options = (self.n_components, self.matrix, int(seed), self.standardize, self.sqrt_dim)
        self.filter_ = rp.RandomProjection(*options).fit(self._dataset(self._learn_columns(X)))
        return self


class PCA(_Transformer):
    """What ``arfftools pca`` gives: by default the data is standardised, and 95% is kept."""

    def __init__(
        self,
        n_components: int | None = None,
        variance: str | float | None = None,
        covariance: bool = False,
        center: bool = True,
        nominal: _Columns = None,
    ) -> None:
        self.n_components = n_components
        self.variance = variance
        self.covariance = covariance
        self.center = center
        self.nominal = nominal

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the components."""
        values = self._learn_columns(X)
        if values.shape[0] < 2:
            raise OptionError("PCA needs at least two rows, and got n_samples=1")
        if isinstance(self.n_components, float):
            raise OptionError("n_components is a whole number; for a share, pass variance='90%'")
        data = self._dataset(values, weights=_weights(sample_weight, values.shape[0]))
        self.filter_ = fitted = pca.PCA(
            self.n_components, self.variance, self.covariance, self.center
        ).fit(data)
        self.components_ = fitted.components_
        self.n_components_ = len(fitted.components_)
        self.explained_variance_ = fitted.eigenvalues_
        self.explained_variance_ratio_ = fitted.eigenvalues_ / fitted.total_variance_
        return self


class Discretize(_Transformer):
    """What ``arfftools discretize`` gives, with each bin as its index. Only "mdl" needs y.

    `cuts_` has each numeric column's cut points by name. A label becomes its index too.
    """

    def __init__(self, method: str = "width", bins: int = 10, nominal: _Columns = None) -> None:
        self.method = method
        self.bins = bins
        self.nominal = nominal

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.method == "mdl"
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the cuts."""
        if self.method == "mdl":
            data, _ = self._labelled_rows(X, y, None)
        else:
            data = self._dataset(self._learn_columns(X))
        self.filter_ = fitted = discretize.Discretize(self.method, self.bins).fit(data)
        names = (data.schema.names[column] for column in fitted.columns_)
        self.cuts_ = dict(zip(names, Cuts(fitted.cuts_, fitted.cut_counts_).each(), strict=True))
        return self

    def transform(self, X: Any) -> Matrix:
        """The bins, with NaN for missing. Sparse rows stay sparse."""
        rows = self._new_rows(X)
        return self.filter_.transform(rows).values[:, :-1]


class Select(_Transformer):
    """What ``arfftools select`` gives: the best columns of X, best first, or those that cfs picks.

    `columns_` has their indices, and `scores_` their scores. "correlation" and "cfs" also take a
    continuous y.
    """

    def __init__(
        self, by: str = "infogain", n_components: int | None = None, nominal: _Columns = None
    ) -> None:
        self.by = by
        self.n_components = n_components
        self.nominal = nominal

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Score the columns."""
        y = _target(y)
        if y.dtype.kind == "f":  # whole numbers are taken as labels, as in a file
            values = self._learn_columns(X)
            check_consistent_length(values, y)
            self._schema = with_attributes(self._schema, {values.shape[1]: Attribute(_CLASS_NAME)})
            data = self._dataset(values, y)
        else:
            data, _ = self._labelled_rows(X, y, None)
        self.filter_ = fitted = select.Select(self.by, self.n_components).fit(data)
        self.columns_, self.scores_ = fitted.columns_, fitted.scores_
        return self

    def transform(self, X: Any) -> Any:
        """The chosen columns as they were given: text stays text, and sparse rows stay sparse."""
        values = self._new_rows(X).values
        if _is_frame(X):
            return X.iloc[:, self.columns_]
        return (_cells(X) if self._labels else values)[:, self.columns_]


def _target(y: Any) -> Any:
    if y is None:
        raise OptionError("this estimator requires y to be passed, but the target y is None")
    return check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")


def _weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights: Floats = check_array(sample_weight, ensure_2d=False, dtype=np.float64)
    if weights.shape != (rows,):
        raise OptionError(f"sample_weight has the shape {weights.shape}, not ({rows},)")
    if not weights.any():
        raise OptionError("every sample weight is zero")
    return weights


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "isna")


def _dates_as_numbers(X: Any) -> Any:
    """A frame's dates become epoch milliseconds, as in Weka."""
    dated = [n for n, dtype in X.dtypes.items() if dtype.kind == "M"] if _is_frame(X) else []
    X = X.copy() if dated else X
    for name in dated:
        X[name] = np.array(from_series(str(name), X[name])[1], dtype=float)
    return X


def _cells(X: Any) -> Objects:
    """A fresh table of Python objects, with NaN for every kind of missing."""
    cells = np.array(X.toarray() if issparse(X) else X, dtype=object)
    if cells.ndim != 2:
        raise OptionError("X must have two dimensions: a row for each sample")
    gaps = X.isna().to_numpy() if _is_frame(X) else np.vectorize(is_missing, otypes=[bool])(cells)
    cells[gaps] = np.nan
    return cells


def _nominal_labels(X: Any, chosen: _Columns) -> dict[int, list[Any]]:
    """Each nominal column's labels: its declared categories, or else its values in order."""
    dtypes = list(X.dtypes) if _is_frame(X) else []
    if dtypes:
        has_text = any(dtype.kind in "ObUS" for dtype in dtypes)
    else:
        has_text = not issparse(X) and np.asarray(X).dtype.kind in "ObU"
    if not has_text and chosen is None:
        return {}
    cells, names = _cells(X), list(getattr(X, "columns", ()))
    wanted = set()
    for item in () if chosen is None else chosen:
        if item not in (names if isinstance(item, str) else range(cells.shape[1])):
            raise OptionError(f"nominal lists {item!r}, which is no column of X")
        wanted.add(names.index(item) if isinstance(item, str) else item)
    labels = {}
    for index, column in enumerate(cells.T):
        known = [cell for cell in column if not is_missing(cell)]
        if dtypes and hasattr(dtypes[index], "categories"):
            labels[index] = list(dtypes[index].categories)
        elif index in wanted or any(isinstance(cell, str | bool) for cell in known):
            labels[index] = sorted(set(known), key=lambda cell: (isinstance(cell, str), cell))
    return labels
