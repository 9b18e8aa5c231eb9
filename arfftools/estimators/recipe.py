"""Any recipe as a scikit-learn estimator."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if

from arfftools.classifiers.pairwise import WIDEST_MARGIN
from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, is_missing
from arfftools.data.core.frames import to_frame_column
from arfftools.data.core.labels import are_labels
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.selection import Selection
from arfftools.data.core.texts import is_free_text
from arfftools.estimators.base import Predictor, Target, Transformer
from arfftools.estimators.tables import Columns, cells_of, date_columns, is_frame
from arfftools.recipes.pipeline import Pipeline
from arfftools.steps.traits import Traits
from arfftools.support.allow import Allowed, allowing
from arfftools.support.errors import DataError, OptionError, quoted, silenced

_ROWS_COMPARED = 1000  # to see whether the recipe changes the class
_UNREADABLE = Traits(predicts_labels=True)  # stands for a text that is no recipe


class Recipe(Predictor, Transformer):
    """Any recipe, such as ``Recipe("impute | pca --dim 5 | j48")``, as an estimator.

    One that ends in a classifier is a classifier. It is a regressor if that step predicts only
    numbers, or with `regression=True`. Any other is a transformer, whose row filters choose the
    rows that later steps learn from, and leave `transform` alone.

    The fitted `arfftools.Pipeline` is `model_`, or for a transformer `filter_`. A plain `smo`
    or `svm` has `decision_function` in place of `predict_proba`.

    In Python:
        >>> from arfftools.estimators import Recipe
        >>> model = Recipe("impute | nb").fit([[1], [2], [None], [8], [9]], list("aaabb"))
        >>> model.predict([[1.5], [9]]).tolist()
        ['a', 'b']
    """

    _texts: Sequence[int] = ()  # the columns of free text
    _takes_text = False

    def __init__(
        self,
        text: str,
        *,
        regression: bool = False,
        nominal: Columns = None,
        ids: Selection | None = None,
        allow: Allowed = (),
    ) -> None:
        self.text = text
        self.regression = regression
        self.nominal = nominal
        self.ids = ids
        self.allow = allow

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        kind = self._kind()
        if kind == "classifier":
            tags.classifier_tags = ClassifierTags()
        elif kind == "regressor":
            tags.regressor_tags = RegressorTags()
        if kind != "transformer":
            tags.estimator_type = kind
            tags.transformer_tags = None
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit the steps in turn. With `vectorize`, X may be a list of texts."""
        if not isinstance(self.text, str):
            raise OptionError(f"Recipe takes a recipe's text, not {type(self.text)}")
        pipeline = Pipeline.parse(self.text)
        self._takes_text = self._traits().takes_text
        self._has_class_column = self._target is not None  # or `last` would not be X's last column
        X = self._as_table(X)
        if self._kind() == "classifier" and self._traits().predicts_amounts:
            _require_labels(y)
        if self._kind() != "transformer":
            return self._fit_model(pipeline, X, y, sample_weight)
        with allowing(self.allow):
            pipeline.fit_transform(self._training_rows(X, y, sample_weight))
        self.filter_ = pipeline
        return self

    def transform(self, X: Any) -> Any:
        """Give a frame for a frame, with its index, names and categories. Sparse output is CSR."""
        output = self._transformed(X)
        if is_frame(X) and not output.is_sparse:
            return self._frame(output).set_axis(X.index)
        columns = self._output_columns(output.schema)
        for column in np.intersect1d(output.schema.object_columns(), columns).astype(int):
            name = quoted(output.schema.names[column])
            raise DataError(
                f"a matrix cannot hold the text of {name}", advice="vectorize or remove it"
            )
        return matrix.take_columns(output.values, columns)

    def decision_function(self, X: Any) -> Floats:
        """Score each row for each of `classes_`, by its margin. Of two, only for the second."""
        rows = self._new_rows(X)
        with allowing(self.allow):
            by_label = self.model_.model.margins(self.model_.transform(rows))
        margins = np.full((len(rows), len(self.classes_)), -WIDEST_MARGIN)
        margins[:, self._codes_of(self.model_.labels_)] = by_label
        return margins[:, 1] if len(self.classes_) == 2 else margins

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """Compute the accuracy or, for a regressor, R²."""
        mixin = ClassifierMixin if self._kind() == "classifier" else RegressorMixin
        return mixin.score(self, X, y, sample_weight)

    def _traits(self) -> Traits:
        try:
            return Pipeline.parse(self.text).traits
        except (OptionError, TypeError, AttributeError):  # scikit-learn has `fit` report it
            return _UNREADABLE

    def _kind(self) -> str:
        traits = self._traits()
        if traits.predicts_labels:
            return "regressor" if self.regression else "classifier"
        return "regressor" if traits.predicts_amounts else "transformer"

    @property
    def _target(self) -> Target:  # type: ignore[override]
        if self._kind() == "transformer":
            target: Target = "amounts" if self.regression else "either"
            return target if self._traits().uses_class else None
        return "labels" if self._kind() == "classifier" else "amounts"

    def _require_same_class(self, model: Pipeline, data: Dataset) -> None:
        head = data.take(slice(_ROWS_COMPARED))
        with silenced():
            as_learned = model.model.as_trained(model.transform(head))
        has_new_labels = not set(model.labels_) <= set(data.schema.attributes[-1].labels)
        if has_new_labels or _classes(as_learned) != _classes(head):
            raise OptionError(
                "the recipe changes the class, so it would not predict y's labels or units",
                advice="change y first, or use scikit-learn's TransformedTargetRegressor",
            )

    def _as_table(self, X: Any) -> Any:
        """Make one column of a list or series of texts."""
        if self._takes_text and not is_frame(X):
            cells = X if hasattr(X, "ndim") else np.array(X, dtype=object)
            return np.array(cells, dtype=object)[:, None] if cells.ndim == 1 else X
        return X

    def _new_rows(self, X: Any) -> Dataset:
        return super()._new_rows(self._as_table(X))

    def _dataset(self, X: Any, values: Any, classes: Any = np.nan) -> Dataset:
        texts = {}
        table = cells_of(X) if self._texts else X
        for index in self._texts:
            cells = [None if is_missing(cell) else str(cell) for cell in table[:, index]]
            texts[self._schema.names[index]] = matrix.objects(cells)
            values[:, index] = [np.nan if cell is None else 0 for cell in cells]
        return replace(super()._dataset(X, values, classes), objects=texts)

    def _attributes(self, X: Any, names: Sequence[str]) -> list[Attribute]:
        """Let dates and free text keep their kind, for the steps that ask for it."""
        attributes = super()._attributes(X, names)
        self._texts = self._text_columns(X, names) if self._takes_text else []
        for index in self._texts:
            attributes[index] = Attribute(names[index], "string")
            self._labels[index] = []
        for index in set(date_columns(X)) - self._labels.keys():
            attributes[index] = replace(attributes[index], kind="date")
        return attributes

    def _text_columns(self, X: Any, names: Sequence[str]) -> list[int]:
        """Pick those that read as free text; or else all of text that are not declared labels."""
        declared = set(() if self.nominal is None else self.nominal)
        if is_frame(X):
            declared |= {index for index, dtype in enumerate(X.dtypes) if dtype == "category"}
        texts = {
            index: labels
            for index, labels in self._labels.items()
            if not declared & {index, names[index]} and all(isinstance(t, str) for t in labels)
        }
        return [i for i, labels in texts.items() if is_free_text(labels, len(X))] or list(texts)

    def _frame(self, output: Dataset) -> Any:
        import pandas

        columns = {}
        for column in self._output_columns(output.schema):
            attribute = output.schema.attributes[column]
            series = to_frame_column(attribute, output.held_column(attribute.name))
            index = self._schema.positions.get(attribute.name)
            if (
                attribute.labels
                and index in self._labels
                and attribute == self._schema.attributes[index]
            ):
                series = series.cat.rename_categories(self._labels[index])  # 1 and True, not text
            columns[attribute.name] = series
        return pandas.DataFrame(columns)


def _require_labels(y: Any) -> None:
    """Refuse to guess at many whole numbers, where the learner could predict amounts too."""
    classes = np.asarray(y)
    if classes.dtype.kind not in "iuf" or not np.isfinite(classes).all():
        return
    distinct = np.unique(classes).astype(float)
    if (distinct == np.floor(distinct)).all() and not are_labels(distinct, takes_codes=True):
        raise OptionError(
            f"y has {len(distinct):,} different whole numbers, which may be amounts or labels",
            advice="give regression=True for amounts, or y.astype(str) for labels",
        )


def _classes(data: Dataset) -> list[Any]:
    return data.column(data.schema.names[data.schema.class_index or 0])


def _offer_if(is_suitable: Callable[[str, Traits], bool], *methods: str) -> None:
    """Hide methods from other recipes: scikit-learn tells what an estimator is by `hasattr`.

    A decorator would not do, since scikit-learn unwraps a decorated `transform`.
    """

    def is_offered(recipe: Recipe) -> bool:
        traits = recipe._traits()
        return traits is _UNREADABLE or is_suitable(recipe._kind(), traits)

    for name in methods:
        setattr(Recipe, name, available_if(is_offered)(getattr(Recipe, name)))


_offer_if(lambda kind, traits: kind == "classifier" and not traits.gives_margins, "predict_proba")
_offer_if(lambda _, traits: traits.gives_margins, "decision_function")
_offer_if(lambda kind, _: kind != "transformer", "predict", "score")
_offer_if(
    lambda kind, _: kind == "transformer", "transform", "fit_transform", "get_feature_names_out"
)
