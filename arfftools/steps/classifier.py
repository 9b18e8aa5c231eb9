"""What every classifier is, and the checks that they share."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, pieces, require_dataset
from arfftools.data.core.in_use import columns_in_use
from arfftools.data.core.labels import class_values, with_known_class, with_scorable_class
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.schema import KINDS, Attribute, Kind, Schema
from arfftools.data.core.stream import Stream, as_stream
from arfftools.data.matching.alignment import Alignment, AllBut, align, without_class
from arfftools.data.matching.ranges import TrainingRanges
from arfftools.data.statistics.features import no_predictors, require_finite
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.steps.base import Step
from arfftools.steps.filter import with_true_predictors
from arfftools.steps.traits import Traits
from arfftools.support.allow import Allowed, allowing, refuse_unless_allowed
from arfftools.support.errors import DataError, OptionError, quoted, silenced
from arfftools.support.limits import MAX_ATTRIBUTES, require_cells
from arfftools.support.weka_mode import is_weka_mode

# Weights with no larger sum are shares of a whole. The excess is for their rounding in a file.
_MOST_TOTAL_OF_SHARES = 1.01

# A classifier's traits, unless it says otherwise: `traits = classifier_traits(is_random=True)`.
classifier_traits = partial(Traits, uses_class=True, predicts_labels=True, gives_probabilities=True)


class Classifier(Step, ABC):
    """A step that learns to predict the class: a label or, for some, a number."""

    # The kinds of attribute that it can use. It leaves the others out.
    _kinds: ClassVar[tuple[Kind, ...]] = ("numeric", "nominal")
    # True of those that only compare values.
    _takes_infinity: ClassVar[bool] = False

    # What to try when its scores collapse.
    advice_if_poor: ClassVar[str] = ""

    schema_: Schema
    labels_: tuple[str, ...]  # none for a continuous class
    # Of the training data, for the baseline that a saved model is measured against.
    training_rows_: int
    prior_: Floats
    # Of wide data, the predictors that it learns from: those in use. None is all of them.
    columns_: Indices | None = None
    # Fitted by itself. In a recipe, the ranges of what the filters made say little of new rows.
    _stands_alone = False

    def __str__(self) -> str:
        """Print the model, where it is fitted and can be read; or else the recipe's text."""
        return (self.model_text() if self.is_fitted else None) or self.recipe_text()

    def fit(self, data: Dataset, *, regression: bool = False, allow: Allowed = ()) -> Self:
        """Learn from the rows that have a class. `regression` takes whole numbers as amounts."""
        require_dataset(data)
        guessed = with_true_predictors(as_stream(data))
        if guessed.schema is not data.schema:
            data = data.with_schema(guessed.schema)
        with allowing(allow):
            self.fit_resolved(data, regression=regression)
        self._stands_alone = True
        return self

    def fit_resolved(self, data: Dataset, *, regression: bool = False) -> Self:
        """Fit on data whose class and ids are resolved, as those of a fold must be."""
        traits = self.traits
        with self._fitting() as fresh:
            data = with_scorable_class(
                data,
                regression=regression or not traits.predicts_labels,
                takes_codes=not traits.predicts_amounts,
            )
            self.require_target(data.schema)
            data = self._with_usable_weights(data)
            fresh.input_schema_ = data.schema
            fresh.columns_ = self._columns_to_learn(data)
            fresh._ranges = TrainingRanges(data.schema)
            fresh._ranges.add(data)
            fresh._read_header()
            if self._kinds and not len(fresh._columns):
                raise no_predictors(data.schema, f"{self.name} needs", self._kinds)
            labelled = with_known_class(data)
            if not len(labelled):
                raise DataError("no training row has a class")
            classes = class_values(labelled)
            if not np.isfinite(classes).all():
                raise DataError("the class holds infinity", advice="write those values as ?")
            fresh.training_rows_ = len(data)
            fresh.prior_ = prior_of(data)
            fresh._fit(labelled, classes.astype(np.intp) if fresh.labels_ else classes, data)
        return self

    def predict_proba(self, data: Dataset, *, allow: Allowed = ()) -> Floats:
        """Give each row the probability of each of `labels_`."""
        fitted = self.as_fitted()
        if not fitted.labels_:
            raise OptionError("the class is continuous, so it has no probabilities: use predict")
        fitted.require_probabilities("predict_proba")
        return fitted._checked_outputs(data, allow)

    def predict(self, data: Dataset, *, allow: Allowed = ()) -> list[Any]:
        """Give each row its likeliest label (on a tie, the earliest), or its number."""
        outputs = self.as_fitted()._checked_outputs(data, allow)
        if not self.labels_:
            return list(outputs[:, 0].tolist())
        return [self.labels_[code] for code in outputs.argmax(axis=1)]

    def as_trained(self, data: Dataset) -> Dataset:
        """Put new rows under the training header. What the model does not use may be anything."""
        require_dataset(data)
        return self.as_fitted()._as_trained(data)

    def streamed_outputs(self, stream: Stream) -> Iterator[Floats]:
        """Yield the `outputs` of a stream, a block at a time."""
        return self.as_fitted()._streamed_outputs(stream)

    def outputs(self, data: Dataset) -> Floats:
        """Give each row its probabilities, or its number as one column, whatever the others are."""
        fitted = self.as_fitted()
        rows = fitted._checked_input(data)
        return fitted._outputs(rows) if len(rows) else fitted._no_outputs()

    def outputs_by_size(self, data: Dataset, sizes: Sequence[int]) -> dict[int, Floats]:
        """Give the outputs that Weka scores, as if fitted with each size: see `with_size`.

        They are `outputs`, but that IB1 and IBk let each test row widen the ranges for the next.
        """
        fitted = self.as_fitted()
        rows = fitted._checked_input(data, len(sizes))
        if not len(rows):
            return dict.fromkeys(sizes, fitted._no_outputs())
        return dict(zip(sizes, fitted._outputs_by_size(rows, sizes), strict=True))

    def margins(self, data: Dataset) -> Floats | None:
        """Score each row for each label, higher if likelier. None unless it `gives_margins`."""
        fitted = self.as_fitted()
        if not fitted.traits.gives_margins:
            return None
        with silenced():  # `outputs` says all that there is to say of these rows
            rows = fitted._checked_input(data)
            return fitted._margins(rows) if len(rows) else fitted._no_outputs()

    def require_probabilities(self, purpose: str) -> None:
        """Raise OptionError if its outputs are votes that an option would calibrate."""
        if self.traits.gives_margins:
            raise OptionError(
                f"{purpose} needs probabilities, and {self.name} gives only votes",
                advice=f'fit it as "{self.name} --probabilities" (in Python, probabilities=True)',
            )

    def model_text(self) -> str | None:
        return self.as_fitted()._model_text()

    def require_target(self, schema: Schema) -> None:
        """Raise DataError unless the model predicts this kind of class."""
        target = schema.class_attribute
        if target is None:
            return
        name = quoted(target.name)
        if target.kind == "nominal" and not self.traits.predicts_labels:
            raise DataError(f"{self.name} predicts numbers, and the class {name} has labels")
        if target.kind != "nominal" and not self.traits.predicts_amounts:
            raise DataError(
                f"the class {name} is continuous, and {self.name} predicts labels",
                advice="use linear, forest or ibk:K, pick another with --class, or run "
                "`arfftools nominal` first if it holds labels",
            )

    def support_vector_count(self) -> int | None:
        """Count the training rows that a fitted support vector machine rests on."""
        return None

    def unused_columns(self) -> Container[int]:
        """Give the columns that the fitted model does not read, so that they may hold anything."""
        if self.columns_ is None:
            return AllBut(np.append(self._columns, self.schema_.class_index or 0))
        return set(self._unusable(self.schema_).tolist()) - {self.schema_.class_index}

    def left_out(self, schema: Schema) -> list[str]:
        """Name the predictors of kinds that it cannot use, unless it uses none at all."""
        if not self._kinds or not len(schema.predictor_span(*self._kinds)):
            return []  # it uses none, or its fit will refuse the data
        others = [kind for kind in KINDS if kind not in self._kinds]
        return [quoted(schema.names[column]) for column in schema.predictors(*others)]

    @property
    def traits(self) -> Traits:
        return classifier_traits()

    @abstractmethod
    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        """Set what `_learned` names. `data` is the rows with a class; `everything` has them all.

        `classes` holds label indices, or a continuous class's numbers.
        """

    def _prepare(self) -> None:
        """Derive what `_outputs` needs from what was learned or loaded."""

    @abstractmethod
    def _outputs(self, data: Dataset) -> Floats:
        """Compute a column of probabilities for each label, or one of predicted numbers."""

    def _outputs_by_size(self, data: Dataset, sizes: Sequence[int]) -> list[Floats]:
        """Compute `_outputs` for each value of `_size_option`. Override it to share the work."""
        return [self.with_size(size)._outputs(data) for size in sizes]

    def _margins(self, data: Dataset) -> Floats | None:
        """Compute a column of finite scores for each label, if it `gives_margins`."""
        return None

    def _checked_outputs(self, data: Dataset, allow: Allowed) -> Floats:
        """Give `outputs` for a user's new rows, unless they lie far outside the training rows."""
        with allowing(allow):
            rows = without_class(data, self.schema_)
            outputs = self.outputs(rows)
            if self._stands_alone:
                self.require_in_range(rows)
        return outputs

    def _no_outputs(self) -> Floats:
        return np.empty((0, len(self.labels_) or 1))

    def _streamed_outputs(self, stream: Stream) -> Iterator[Floats]:
        aligned = Alignment(stream.schema, self.schema_, self.unused_columns()).of_stream(stream)
        width = len(self.labels_)
        return (self._outputs(piece) for block in aligned for piece in pieces(block, width))

    def _as_trained(self, data: Dataset) -> Dataset:
        return (
            data
            if data.schema is self.schema_
            else align(data, self.schema_, self.unused_columns())
        )

    def _input(self, data: Dataset) -> Dataset:
        """Give new rows as `_outputs` takes them."""
        return self._as_trained(data)

    def _checked_input(self, data: Dataset, tables: int = 1) -> Dataset:
        """Give `_input`, if there is room for that many tables of outputs."""
        require_dataset(data)
        rows = self._input(data)
        require_cells(len(rows), tables * (len(self.labels_) or 1), "the class probabilities")
        return rows

    def _unusable(self, schema: Schema) -> Indices:
        """List the columns that are no predictors, or not of its kinds."""
        other_kinds = [kind for kind in KINDS if kind not in self._kinds]
        return np.union1d(schema.other_columns(), schema.columns(*other_kinds))

    def _predictors_in_use(self, data: Dataset) -> Indices:
        return np.setdiff1d(columns_in_use(data), self._unusable(data.schema), assume_unique=True)

    @property
    def _needs_every_column(self) -> bool:
        """True if a column of zeros changes what it learns in a way that it cannot work out."""
        return False

    def _columns_to_learn(self, data: Dataset) -> Indices | None:
        """Choose `columns_`, so that wide data costs by its columns in use, or refuse it."""
        if not data.schema.is_wide or not self._kinds:
            return None
        in_use = self._predictors_in_use(data)
        if not (self._needs_every_column or is_weka_mode()):  # Weka's models list every column
            return in_use
        zero_columns = self._predictor_count(data.schema) - len(in_use)
        if zero_columns > MAX_ATTRIBUTES:
            raise DataError(
                f"{self.name} works through every column, and {zero_columns:,} hold only zeros",
                advice=f'drop them first, as in --recipe "prune --min 1 | {self.recipe_text()}"',
            )
        return None

    def _predictor_count(self, schema: Schema) -> int:
        """Count the predictors of its kinds, in use or not."""
        return len(schema.attributes) - len(self._unusable(schema))

    def _columns_new_in(self, data: Dataset) -> Indices:
        """List the predictors that these rows use, and that `columns_` left out."""
        if self.columns_ is None:
            return np.empty(0, dtype=np.intp)
        return np.setdiff1d(self._predictors_in_use(data), self.columns_, assume_unique=True)

    def _with_usable_weights(self, data: Dataset) -> Dataset:
        """Refuse weights that would be wrong or lost, and turn shares into counts."""
        require_usable_weights(data.weights)
        if self.traits.ignores_weights and _has_balancing_weights(data):
            refuse_unless_allowed(
                "lost-weights",
                f"{self.name} ignores row weights, so `balance` would change nothing",
                "use `balance --method smote` or `--method undersample`",
            )
        if data.weights.sum() > _MOST_TOTAL_OF_SHARES or is_weka_mode():
            return data
        return replace(data, weights=as_counts(data.weights))

    def _model_text(self) -> str | None:
        """Print the model for --show-model."""
        return None

    def _values(self, data: Dataset) -> Matrix:
        """Take the predictors that it uses. Infinity is refused, unless it `_takes_infinity`."""
        values = matrix.take_columns(data.values, self._columns)
        if not self._takes_infinity:
            require_finite(values, self.schema_, self._columns)
        return values

    @property
    def _class_name(self) -> str:
        return self.schema_.names[self.schema_.class_index or 0]

    def _read_header(self) -> None:
        schema = self.input_schema_
        self.schema_ = schema
        self.labels_ = schema.class_attribute.labels if schema.class_attribute else ()
        self._columns = schema.predictors(*self._kinds) if self.columns_ is None else self.columns_
        places = matrix.places_among(self._columns, schema.columns("nominal"))
        nominal = places[places >= 0]
        self._label_counts: Indices = np.full(len(self._columns), -1, dtype=np.intp)
        self._label_counts[nominal] = [
            len(schema.attributes[column].labels) for column in self._columns[nominal].tolist()
        ]

    @cached_property
    def _attributes(self) -> list[Attribute]:
        """List the attributes of `_columns`."""
        return [self.schema_.attributes[column] for column in self._columns.tolist()]

    def _complete(self) -> None:
        self._read_header()
        self._prepare()

    @classmethod
    def _saved_names(cls) -> tuple[str, ...]:
        return (*cls._learned, "training_rows_", "prior_", "columns_")


def _has_balancing_weights(data: Dataset) -> bool:
    is_reweighted = any(step.sets_weights for step in data.schema.provenance.history)
    return is_reweighted and len(np.unique(data.weights)) > 1


def as_counts(weights: Floats) -> Floats:
    """Scale weights up to a mean of 1, not counting zeros, since the learners take them for rows.

    Those with a larger mean stay as they are.
    """
    positive = weights[weights > 0]
    if not len(positive) or positive.mean() >= 1:
        return weights
    heaviest = positive.max()  # dividing by it first makes equal weights exactly 1
    return np.asarray(weights / heaviest / (positive / heaviest).mean())


def prior_of(data: Dataset) -> Floats:
    """Compute ZeroR's answer: the labels' frequencies with 1 added to each count, or the mean."""
    target = data.schema.class_attribute
    classes = class_values(data)
    is_known = ~np.isnan(classes)
    classes = classes[is_known]
    weights = data.weights[is_known]
    if target is None or target.kind != "nominal":
        mean = (weights / (weights.sum() or 1)) @ classes
        is_constant = weights.any() and classes.min() == classes.max()  # then, with no rounding
        return np.array([classes[0] if is_constant else mean])
    totals = np.bincount(classes.astype(np.intp), weights, len(target.labels)) + 1
    return np.asarray(totals / totals.sum())


def softmax(logs: Floats) -> Floats:
    """Turn each row's logarithms of unnormalised probabilities into probabilities."""
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def one_hot(predicted: Indices, label_count: int) -> Floats:
    """Give probability 1 to each row's predicted label."""
    return np.asarray(predicted[:, None] == np.arange(label_count), dtype=float)


def for_all_labels(outputs: Floats, present: Indices, label_count: int) -> Floats:
    """Widen columns for the labels `present` to one for every label. The others get 0."""
    widened = np.zeros((len(outputs), label_count))
    widened[:, present] = outputs
    return widened
