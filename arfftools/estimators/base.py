"""What the estimators share: X and y become a Dataset, and a step's results become arrays."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, is_missing
from arfftools.data.core.frames import from_series, label_text
from arfftools.data.core.matrix import Floats, Matrix, Objects
from arfftools.data.core.numbered import Numbered, Positions
from arfftools.data.core.schema import Attribute, Schema, numbered_attributes
from arfftools.support.errors import DataError, OptionError, quoted
from arfftools.support.limits import MAX_ATTRIBUTES

Columns = Sequence[int | str] | None
# What y is taken for. A filter's "either" goes by y's type.
Target = Literal["labels", "amounts", "either"] | None

_CHECKS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
_DEFAULT_NAME = re.compile(r"^x(\d+)(?==|$)")  # x3, or its 0/1 column x3=red


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Turns X into a Dataset. Its last column is the class, missing where y is not known."""

    nominal: Columns
    _target: Target = None
    _has_class_column = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.target_tags.required = self._target is not None
        return tags

    def _training_rows(self, X: Any, y: Any, sample_weight: Any = None) -> Dataset:
        """Record X's columns and y's labels, and give the rows."""
        numbers = _with_dates_as_numbers(X)
        self._labels = _nominal_labels(numbers, self.nominal)
        values, _ = self._encode(numbers, reset=True)
        width = values.shape[1]
        names: Any = getattr(self, "feature_names_in_", Numbered(str, "x", range(width), {}))
        is_numbered = isinstance(names, Numbered) and width > MAX_ATTRIBUTES and issparse(X)
        taken = Positions(names) if isinstance(names, Numbered) else set(names)
        class_name = y.name if isinstance(getattr(y, "name", None), str) else "class"
        while class_name in taken:
            class_name += "_"
        target, classes = self._encode_target(class_name, y)
        if self._target:
            check_consistent_length(values, classes)
        last = {width: target} if self._has_class_column else {}
        if is_numbered and not self._labels:
            attributes = numbered_attributes("x", range(width + len(last)), last)
        else:
            attributes = (*self._attributes(X, names), *last.values())
        self._schema = Schema("X", attributes, -1 if last else None)
        data = self._dataset(X, values, classes)
        if sample_weight is None:
            return data
        return replace(data, weights=_checked_weights(sample_weight, len(data)))

    def _new_rows(self, X: Any) -> Dataset:
        """Like a second file, they declare their new labels, and the steps say what those mean."""
        check_is_fitted(self)
        numbers = _with_dates_as_numbers(X)
        if is_frame(X) and X.shape[1] == self.n_features_in_:
            self._require_numbers(numbers)
        values, labels = self._encode(numbers, reset=False)
        grown = {
            index: Attribute.nominal(self._schema.names[index], own)
            for index, own in labels.items()
            if self._schema.attributes[index].kind == "nominal"
            and len(own) > len(self._labels[index])
        }
        return replace(self._dataset(X, values), schema=self._schema.with_attributes(grown))

    def _require_numbers(self, X: Any) -> None:
        for index, dtype in enumerate(X.dtypes):
            if dtype.kind != "O" or index in self._labels:
                continue
            try:
                X.iloc[:, index].dropna().astype(float)
            except ValueError as error:
                validate_data(self, X, reset=False, skip_check_array=True)  # other columns, perhaps
                raise DataError(
                    f"column {quoted(self._schema.names[index])} held numbers or dates in training "
                    f"({error}); convert it with pandas.to_numeric or pandas.to_datetime"
                ) from None

    def _attributes(self, X: Any, names: Sequence[str]) -> list[Attribute]:
        return [
            Attribute.nominal(name, map(label_text, self._labels[index]))
            if index in self._labels
            else Attribute(name)
            for index, name in enumerate(names)
        ]

    def _encode(self, X: Any, reset: bool) -> tuple[Matrix, dict[int, list[str]]]:
        """X as numbers, and each nominal column's labels: those of training, then any new ones."""
        if not self._labels:
            return validate_data(self, X, reset=reset, accept_sparse="csr", **_CHECKS), {}
        cells, found = cells_of(X), {}
        validate_data(self, X, reset=reset, skip_check_array=True)
        for index, labels in self._labels.items():
            codes = {label: code for code, label in enumerate(labels)}
            by_text = {label_text(label): code for label, code in codes.items()}
            for cell in dict.fromkeys(cells[:, index]):
                if cell not in codes and not is_missing(cell):
                    codes[cell] = by_text.setdefault(label_text(cell), len(by_text))
            cells[:, index] = [codes.get(cell, np.nan) for cell in cells[:, index]]
            found[index] = list(by_text)
        return check_array(cells, **_CHECKS), found

    def _encode_target(self, name: str, y: Any) -> tuple[Attribute, Any]:
        if self._target is None:
            return Attribute.nominal(name, ()), np.nan
        if y is None:
            raise OptionError("this estimator requires y to be passed, but the target y is None")
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        # A filter takes a numeric class of whole numbers as labels, as it does in a file.
        if self._target == "amounts" or (self._target == "either" and y.dtype.kind == "f"):
            return Attribute(name), check_array(y, ensure_2d=False, dtype=np.float64)
        check_classification_targets(y)
        self._classes, codes = np.unique(y, return_inverse=True)
        return Attribute.nominal(name, map(label_text, self._classes.tolist())), codes

    def _dataset(self, X: Any, values: Matrix, classes: Any = np.nan) -> Dataset:
        rows = values.shape[0]
        last = np.full((int(self._has_class_column), rows), classes, dtype=float).T
        return Dataset(self._schema, matrix.stack([values, last], axis=1), np.ones(rows))


class Predictor(Estimator):
    _target: Target = "labels"

    def _fit_model(self, step: Any, X: Any, y: Any, sample_weight: Any = None) -> Self:
        data = self._training_rows(X, y, sample_weight)
        self.model_ = step.fit(data, regression=self._target == "amounts")
        self._check_class(data)
        if self._target == "labels":
            self.classes_ = self._classes
            if self.model_.labels_ != data.schema.attributes[-1].labels:  # a filter changed them
                self.classes_ = np.array(self.model_.labels_)
        return self

    def _check_class(self, data: Dataset) -> None:
        """Say so if the fitted model predicts something other than y."""

    def predict_proba(self, X: Any) -> Floats:
        """For each row, the probability of each of `classes_`."""
        rows = self._new_rows(X)
        probabilities: Floats = self.model_.predict_proba(rows)
        return probabilities

    def predict(self, X: Any) -> Any:
        """Each row's class, or for a regressor its number."""
        rows = self._new_rows(X)
        predicted = self.model_.predict(rows)
        if not self.model_.labels_:
            return np.array(predicted)
        codes = {label: code for code, label in enumerate(self.model_.labels_)}
        return self.classes_[[codes[label] for label in predicted]]


class Transformer(TransformerMixin, Estimator):  # type: ignore[misc]
    filter_: Any

    def transform(self, X: Any) -> Any:
        """The new columns, with labels as their indices. Sparse rows stay sparse if they can."""
        rows = self._new_rows(X)
        output = self.filter_.transform(rows)
        return matrix.take_columns(output.values, features_of(output.schema))

    def get_feature_names_out(self, input_features: Any = None) -> Objects:
        """The names that the command gives the new columns, such as PC1 or a column's own."""
        given = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        last: Any = list(self.filter_.every_step())[-1]  # a Recipe holds several filters
        schema = last.output_schema_
        names = [schema.names[column] for column in features_of(schema)]
        if not hasattr(self, "feature_names_in_"):
            known = dict(zip(self._schema.names, map(str, given), strict=False))
            names = [_DEFAULT_NAME.sub(lambda x: known.get(x[0], x[0]), name) for name in names]
        return matrix.objects(names)


def features_of(schema: Schema) -> Any:
    """The index of every column but the class."""
    return np.flatnonzero(np.arange(len(schema.attributes)) != schema.class_index)


def _checked_weights(sample_weight: Any, rows: int) -> Floats:
    weights: Floats = check_array(sample_weight, ensure_2d=False, dtype=np.float64)
    if weights.shape != (rows,):
        raise OptionError(f"sample_weight has the shape {weights.shape}, not ({rows},)")
    if not weights.any():
        raise OptionError("every sample weight is zero")
    return weights


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "isna")


def date_columns(X: Any) -> list[int]:
    return [i for i, dtype in enumerate(X.dtypes) if dtype.kind == "M"] if is_frame(X) else []


def _with_dates_as_numbers(X: Any) -> Any:
    """A frame's dates become epoch milliseconds, as in Weka."""
    dated = [X.columns[index] for index in date_columns(X)]
    X = X.copy() if dated else X
    for name in dated:
        X[name] = np.array(from_series(str(name), X[name])[1], dtype=float)
    return X


def cells_of(X: Any) -> Objects:
    """A fresh table of Python objects, with NaN for every kind of missing."""
    cells = np.array(X.toarray() if issparse(X) else X, dtype=object)
    if cells.ndim != 2:
        raise OptionError("X must have two dimensions: a row for each sample")
    gaps = X.isna().to_numpy() if is_frame(X) else np.vectorize(is_missing, otypes=[bool])(cells)
    cells[gaps] = np.nan
    return cells


def _nominal_labels(X: Any, chosen: Columns) -> dict[int, list[Any]]:
    """Each nominal column's labels: its declared categories, or else its values in order."""
    dtypes = list(X.dtypes) if is_frame(X) else []
    if dtypes:
        has_text = any(dtype.kind in "ObUS" for dtype in dtypes)
    else:
        has_text = not issparse(X) and np.asarray(X).dtype.kind in "ObU"
    if not has_text and chosen is None:
        return {}
    cells, names = cells_of(X), list(getattr(X, "columns", ()))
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
