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
from arfftools.data.core.frames import label_text
from arfftools.data.core.matrix import Floats, Indices, Matrix, Objects
from arfftools.data.core.numbered import Numbered, Positions
from arfftools.data.core.schema import Attribute, Schema, numbered_attributes
from arfftools.data.core.selection import Selection
from arfftools.estimators.tables import (
    Columns,
    cells_of,
    is_frame,
    nominal_labels,
    with_dates_as_numbers,
)
from arfftools.steps.classifier import as_counts, for_all_labels
from arfftools.support.allow import Allowed, allowing
from arfftools.support.errors import DataError, OptionError, quoted
from arfftools.support.limits import MAX_ATTRIBUTES

# What y is taken for. A filter's "either" goes by y's type.
Target = Literal["labels", "amounts", "either"] | None
_CHECKS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
_DEFAULT_NAME = re.compile(r"^x(\d+)(?==|$)")  # x3, or its 0/1 column x3=red


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Turns X into a Dataset. Its last column is the class, missing where y is not known."""

    nominal: Columns
    ids: Selection | None
    allow: Allowed
    _target: Target = None
    _has_class_column = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.required = self._target is not None
        return tags

    def _training_rows(self, X: Any, y: Any, sample_weight: Any = None) -> Dataset:
        """Record X's columns and y's labels, and give the rows."""
        numbers = with_dates_as_numbers(X)
        self._labels = nominal_labels(numbers, self.nominal)
        values, _ = self._encode(numbers, reset=True)
        numbered_names = Numbered(str, "x", range(values.shape[1]), {})
        names: Any = getattr(self, "feature_names_in_", numbered_names)
        target, classes = self._encode_target(_class_name(y, names), y)
        if self._target:
            check_consistent_length(values, classes)
        self._schema = self._header(X, names, target)
        data = self._dataset(X, values, classes)
        if self.ids is not None:
            data = data.with_ids(self.ids)
        elif names is numbered_names:  # with no names to go by, every column was meant
            data = data.with_ids("none")
        if sample_weight is None:
            return data
        return replace(data, weights=as_counts(_checked_weights(sample_weight, len(data))))

    def _header(self, X: Any, names: Sequence[str], target: Attribute) -> Schema:
        width = len(names)
        last = {width: target} if self._has_class_column else {}
        is_too_wide_to_list = isinstance(names, Numbered) and width > MAX_ATTRIBUTES
        if is_too_wide_to_list and issparse(X) and not self._labels:
            attributes = numbered_attributes("x", range(width + len(last)), last)
        else:
            attributes = (*self._attributes(X, names), *last.values())
        if not last:
            return Schema("X", attributes, class_index=None)
        return Schema("X", attributes).with_roles(is_class_chosen=True)

    def _new_rows(self, X: Any) -> Dataset:
        """Give rows that declare their new labels, as a second file does."""
        check_is_fitted(self)
        numbers = with_dates_as_numbers(X)
        if is_frame(X) and X.shape[1] == self.n_features_in_:
            self._require_numbers(numbers)
        values, labels = self._encode(numbers, reset=False)
        grown = {
            index: Attribute.nominal(self._schema.names[index], new_labels)
            for index, new_labels in labels.items()
            if self._schema.attributes[index].kind == "nominal"
            and len(new_labels) > len(self._labels[index])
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
                    f"({error})",
                    advice="convert it with pandas.to_numeric or pandas.to_datetime",
                ) from None

    def _attributes(self, X: Any, names: Sequence[str]) -> list[Attribute]:
        return [
            Attribute.nominal(name, map(label_text, self._labels[index]))
            if index in self._labels
            else Attribute(name)
            for index, name in enumerate(names)
        ]

    def _encode(self, X: Any, reset: bool) -> tuple[Matrix, dict[int, list[str]]]:
        """Give X as numbers, and each nominal's labels: those of training, then any new ones."""
        if not self._labels:
            return validate_data(self, X, reset=reset, accept_sparse="csr", **_CHECKS), {}
        cells = cells_of(X)
        all_labels = {}
        validate_data(self, X, reset=reset, skip_check_array=True)
        for index, labels in self._labels.items():
            codes = {label: code for code, label in enumerate(labels)}
            by_text = {label_text(label): code for label, code in codes.items()}
            for cell in dict.fromkeys(cells[:, index]):
                if cell not in codes and not is_missing(cell):
                    codes[cell] = by_text.setdefault(label_text(cell), len(by_text))
            cells[:, index] = [codes.get(cell, np.nan) for cell in cells[:, index]]
            all_labels[index] = list(by_text)
        return check_array(cells, **_CHECKS), all_labels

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
        last = np.empty((rows, 0))
        if self._has_class_column:
            last = np.full(rows, classes, dtype=float)[:, None]
        return Dataset(self._schema, matrix.stack([values, last], axis=1), np.ones(rows))


class Predictor(Estimator):
    _target: Target = "labels"

    def _fit_model(self, step: Any, X: Any, y: Any, sample_weight: Any = None) -> Self:
        data = self._training_rows(X, y, sample_weight)
        with allowing(self.allow):
            model = step.fit(data, regression=self._target == "amounts")
            self._require_same_class(model, data)
        self.model_ = model
        if self._target == "labels":
            self.classes_ = self._classes
        return self

    def _require_same_class(self, model: Any, data: Dataset) -> None:
        """Refuse a fitted model that predicts something other than y."""

    def _codes_of(self, labels: Sequence[str]) -> Indices:
        """Find these labels among `classes_`. A filter may have put them in another order."""
        codes = {label: code for code, label in enumerate(self._schema.attributes[-1].labels)}
        return matrix.as_indices([codes[label] for label in labels])

    def predict_proba(self, X: Any) -> Floats:
        """Give each row the probability of each of `classes_`."""
        rows = self._new_rows(X)
        with allowing(self.allow):
            probabilities = self.model_.predict_proba(rows)
        codes = self._codes_of(self.model_.labels_)
        return for_all_labels(probabilities, codes, len(self.classes_))

    def predict(self, X: Any) -> Any:
        """Give each row its class or, in a regressor, its number."""
        rows = self._new_rows(X)
        with allowing(self.allow):
            predicted = self.model_.predict(rows)
        if not self.model_.labels_:
            return np.array(predicted)
        return self.classes_[self._codes_of(predicted)]


class Transformer(TransformerMixin, Estimator):  # type: ignore[misc]
    filter_: Any

    def transform(self, X: Any) -> Any:
        """Give the new columns, with labels as their indices. Sparse rows stay so if they can."""
        output = self._transformed(X)
        return matrix.take_columns(output.values, self._output_columns(output.schema))

    def _fit_filter(self, step: Any, data: Dataset) -> Any:
        with allowing(self.allow):
            self.filter_ = step.fit(data)
        return self.filter_

    def _transformed(self, X: Any) -> Dataset:
        rows = self._new_rows(X)
        with allowing(self.allow):
            output: Dataset = self.filter_.transform(rows)
        return output

    def _output_columns(self, schema: Schema) -> Indices:
        """List all but the class and the ids: in a matrix, an id would pass for a predictor."""
        return np.delete(np.arange(len(schema.attributes)), schema.other_columns())

    def get_feature_names_out(self, input_features: Any = None) -> Objects:
        """Name the new columns as the command does, such as PC1 or by a column's own name."""
        given = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        last: Any = list(self.filter_.every_step())[-1]  # a Recipe holds several filters
        schema = last.output_schema_
        names = [schema.names[column] for column in self._output_columns(schema)]
        if not hasattr(self, "feature_names_in_"):
            known = dict(zip(self._schema.names, map(str, given), strict=False))
            names = [_DEFAULT_NAME.sub(lambda x: known.get(x[0], x[0]), name) for name in names]
        return matrix.objects(names)


def _class_name(y: Any, names: Sequence[str]) -> str:
    """Name the class as y is named, and unlike any column."""
    taken = Positions(names) if isinstance(names, Numbered) else set(names)
    name = y.name if isinstance(getattr(y, "name", None), str) else "class"
    while name in taken:
        name += "_"
    return name


def _checked_weights(sample_weight: Any, rows: int) -> Floats:
    weights: Floats = check_array(sample_weight, ensure_2d=False, dtype=np.float64)
    if weights.shape != (rows,):
        raise OptionError(f"sample_weight has the shape {weights.shape}, not ({rows},)")
    if not weights.any():
        raise OptionError("every sample weight is zero")
    return weights
