"""What every classifier is, and the checks that they share."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, pieces, require_dataset
from arfftools.data.core.labels import class_values, with_known_class, with_scorable_class
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.schema import KINDS, Kind, Schema
from arfftools.data.core.stream import Stream
from arfftools.data.matching.alignment import Alignment, AllBut, align, without_class
from arfftools.data.matching.ranges import TrainingRanges
from arfftools.data.statistics.features import no_predictors, require_finite
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.steps.base import Step
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError, OptionError, quoted
from arfftools.support.limits import require_cells

_LEAST_PROBABILITY = ContextVar("least_probability", default=0.0)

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

    def __str__(self) -> str:
        """The model, where it is fitted and can be read; or else the recipe's text."""
        return (self.model_text() if self.is_fitted else None) or self.recipe_text()

    def fit(self, data: Dataset, *, regression: bool = False) -> Self:
        """Learn from the rows that have a class. `regression` takes whole numbers as amounts."""
        with self._fitting() as fresh:
            regression = regression or not self.traits.predicts_labels
            data = with_scorable_class(data, regression=regression)
            self.require_target(data.schema)
            fresh.input_schema_ = data.schema
            fresh._ranges = TrainingRanges(data.schema)
            fresh._ranges.add(data)
            fresh._read_header()
            if self._kinds and not len(fresh._columns):
                raise no_predictors(data.schema, f"{self.name} needs", self._kinds)
            labelled = with_known_class(data)
            if not len(labelled):
                raise DataError("no training row has a class")
            require_usable_weights(data.weights)
            classes = class_values(labelled)
            if not np.isfinite(classes).all():
                raise DataError("the class holds infinity; write those values as ?")
            fresh.training_rows_, fresh.prior_ = len(data), prior_of(data)
            fresh._fit(labelled, classes.astype(np.intp) if fresh.labels_ else classes, data)
        return self

    def predict_proba(self, data: Dataset) -> Floats:
        """For each row, the probability of each of `labels_`."""
        if not self.as_fitted().labels_:
            raise OptionError("the class is continuous, so it has no probabilities: use predict")
        return self.outputs(without_class(data, self.schema_))

    def predict(self, data: Dataset) -> list[Any]:
        """Each row's likeliest label (on a tie, the earliest), or its number."""
        outputs = self.outputs(without_class(data, self.as_fitted().schema_))
        if not self.labels_:
            return list(outputs[:, 0].tolist())
        return [self.labels_[code] for code in outputs.argmax(axis=1)]

    def as_trained(self, data: Dataset) -> Dataset:
        """New rows under the training header. What the model does not use may be anything."""
        require_dataset(data)
        return self.as_fitted()._as_trained(data)

    def streamed_outputs(self, stream: Stream) -> Iterator[Floats]:
        """Like `outputs`, a block at a time."""
        return self.as_fitted()._streamed_outputs(stream)

    def outputs(self, data: Dataset) -> Floats:
        """Each row's probabilities, or its predicted number as one column."""
        size = self.as_fitted().size_value
        return self.outputs_by_size(data, [size])[size]

    def outputs_by_size(self, data: Dataset, sizes: Sequence[int]) -> dict[int, Floats]:
        """Give `outputs` as if the model had been fitted with each size: see `with_size`."""
        require_dataset(data)
        data, width = self.as_fitted()._input(data), max(1, len(self.labels_))
        require_cells(len(data), width * len(sizes), "the class probabilities")
        if not len(data):
            return dict.fromkeys(sizes, np.empty((0, width)))
        return dict(zip(sizes, self.as_fitted()._outputs_by_size(data, sizes), strict=True))

    def model_text(self) -> str | None:
        return self.as_fitted()._model_text()

    def require_target(self, schema: Schema) -> None:
        """Raise DataError unless the model predicts this kind of class."""
        target, traits = schema.class_attribute, self.traits
        if target is None or (
            traits.predicts_labels if target.kind == "nominal" else traits.predicts_amounts
        ):
            return
        name = quoted(target.name)
        if target.kind == "nominal":
            raise DataError(f"{self.name} predicts numbers, and the class {name} has labels")
        raise DataError(
            f"the class {name} is continuous, and {self.name} predicts labels; use linear, "
            "forest or ibk:K, pick another with --class, or run `arfftools nominal` first if it "
            "holds labels"
        )

    def left_out(self, schema: Schema) -> list[str]:
        """Name the predictors of kinds that it cannot use, unless it uses none at all."""
        others = [kind for kind in KINDS if self._kinds and kind not in self._kinds]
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
        """A column of probabilities for each label, or the one column of predicted numbers."""

    def _outputs_by_size(self, data: Dataset, sizes: Sequence[int]) -> list[Floats]:
        """`_outputs` for each of these values of `_size_option`. Override it to share the work."""
        return [self.with_size(size)._outputs(data) for size in sizes]

    def _block_outputs(self, blocks: Iterable[Dataset]) -> Iterator[Floats]:
        """`_outputs` of each block, equal to those of one call on all their rows."""
        return map(self._outputs, blocks)

    def _streamed_outputs(self, stream: Stream) -> Iterator[Floats]:
        aligned = Alignment(stream.schema, self.schema_, self._unused()).of_stream(stream)
        width = len(self.labels_)
        return self._block_outputs(piece for block in aligned for piece in pieces(block, width))

    def _as_trained(self, data: Dataset) -> Dataset:
        return data if data.schema is self.schema_ else align(data, self.schema_, self._unused())

    def _input(self, data: Dataset) -> Dataset:
        """New rows as `_outputs` takes them."""
        return self._as_trained(data)

    def _unused(self) -> Container[int]:
        return AllBut(np.append(self._columns, self.schema_.class_index or 0))

    def _model_text(self) -> str | None:
        """What --show-model prints."""
        return None

    def _values(self, data: Dataset) -> Matrix:
        """The predictors that it uses. Infinity is refused, unless it `_takes_infinity`."""
        values = matrix.take_columns(data.values, self._columns)
        if not self._takes_infinity:
            require_finite(values, self.schema_, self._columns)
        return values

    @property
    def _class_name(self) -> str:
        return self.schema_.names[self.schema_.class_index or 0]

    def _read_header(self) -> None:
        self.schema_ = schema = self.input_schema_
        self.labels_ = schema.class_attribute.labels if schema.class_attribute else ()
        self._columns = schema.predictors(*self._kinds)
        self._attributes = [schema.attributes[column] for column in self._columns]
        counts = [len(a.labels) if a.kind == "nominal" else -1 for a in self._attributes]
        self._label_counts = np.array(counts, dtype=np.intp)

    def _complete(self) -> None:
        self._read_header()
        self._prepare()

    @classmethod
    def _saved_names(cls) -> tuple[str, ...]:
        return (*cls._learned, "training_rows_", "prior_")


def prior_of(data: Dataset) -> Floats:
    """What ZeroR predicts: the labels' frequencies with 1 added to each count, or the mean."""
    classes, target = class_values(data), data.schema.class_attribute
    known = ~np.isnan(classes)
    classes, weights = classes[known], data.weights[known]
    if target is None or target.kind != "nominal":
        mean = (weights / (weights.sum() or 1)) @ classes
        is_constant = weights.any() and classes.min() == classes.max()  # then, with no rounding
        return np.array([classes[0] if is_constant else mean])
    totals = np.bincount(classes.astype(np.intp), weights, len(target.labels)) + 1
    return np.asarray(totals / totals.sum())


@contextmanager
def unclipped() -> Iterator[None]:
    """Inside, a probability that rounding left just below 0 stays there, as in Weka."""
    token = _LEAST_PROBABILITY.set(-np.inf)
    try:
        yield
    finally:
        _LEAST_PROBABILITY.reset(token)


def clipped(probabilities: Floats) -> Floats:
    """The same probabilities, with 0 for any that rounding left at -1e-17."""
    return np.maximum(probabilities, _LEAST_PROBABILITY.get())


def softmax(logs: Floats) -> Floats:
    """Probabilities from each row's logarithms of unnormalised ones."""
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def one_hot(predicted: Indices, label_count: int) -> Floats:
    """Probability 1 for each row's predicted label."""
    return np.asarray(predicted[:, None] == np.arange(label_count), dtype=float)


def for_all_labels(outputs: Floats, present: Indices, label_count: int) -> Floats:
    """From a column for each of the labels `present`, one for every label. The others get 0."""
    widened = np.zeros((len(outputs), label_count))
    widened[:, present] = outputs
    return widened
