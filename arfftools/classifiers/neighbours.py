"""The nearest-neighbour classifiers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Floats, Matrix
from arfftools.data.moments import Moments
from arfftools.data.search.nearest import Search
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, classifier_traits
from arfftools.steps.traits import Traits
from arfftools.support.checks import whole_number
from arfftools.support.errors import warn
from arfftools.support.options import Option


class _Neighbours(Classifier):
    _learned: ClassVar[tuple[str, ...]] = ("rows_", "classes_", "weights_")
    _constant_below: ClassVar[float | None]

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        self.rows_, self.classes_, self.weights_ = self._values(data), classes, data.weights

    def _prepare(self) -> None:
        self._search = Search(self.rows_, self._label_counts, self._constant_below)

    def _block_outputs(self, blocks: Iterable[Dataset]) -> Iterator[Floats]:
        """Earlier rows widen the ranges for later ones, so their extremes lead each block."""
        seen = Moments(len(self.schema_.attributes))
        for block in blocks:
            edges = np.array([seen.low, seen.high])
            lead = replace(block.take([0, 0]), values=np.where(np.isinf(edges), np.nan, edges))
            yield self._outputs(Dataset.concatenate([lead, block]))[len(lead) :]
            seen.add(block.values, np.ones(len(block)))

    def _describe(self) -> Learned:
        """The rows that it keeps: of each label, or in all."""
        if not self.labels_:
            return [{"class": self._class_name, "rows": len(self.classes_)}]
        counts = np.bincount(self.classes_, minlength=len(self.labels_)).tolist()
        return [{"class": label, "rows": n} for label, n in zip(self.labels_, counts, strict=True)]


@dataclass(eq=False)
class IB1(_Neighbours):
    """The class of the nearest row: Weka's IB1.

    Attributes are scaled to their ranges, and the earliest row wins a tie. As in Weka, each row
    widens the ranges for the rows after it.

    Attributes:
        rows_, classes_, weights_: The training rows' predictors, classes and weights.
    """

    name = "ib1"
    _traits = classifier_traits(
        gives_probabilities=False, holds_training_rows=True, is_shift_invariant=True
    )
    _kinds = ("numeric", "nominal", "date")
    _constant_below = 1e-6

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        if np.ptp(data.weights):
            warn("ib1 takes no notice of row weights, such as those of a plain `balance`")
        super()._fit(data, classes, everything)

    def _outputs(self, data: Dataset) -> Floats:
        result = np.zeros((len(data), len(self.labels_)))
        for rows, queries, found in self._search.nearest(self._values(data), 1):
            is_earliest = np.diff(queries, prepend=-1) > 0
            result[rows][queries[is_earliest], self.classes_[found[is_earliest]]] = 1
        return result


@dataclass(eq=False)
class IBk(_Neighbours):
    """As ibk:K, a vote of the K nearest rows: Weka's IBk.

    Rows as near as the Kth also vote. A continuous class gets their mean.

    Attributes:
        rows_, classes_, weights_: The training rows' predictors, classes and weights.
    """

    k: Annotated[int, Option("The neighbours.", "K", check=whole_number, is_in_name=True)] = 1

    _constant_below: ClassVar[float | None] = 0

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"ibk:{self.k}"

    @property
    def _traits(self) -> Traits:
        return classifier_traits(
            predicts_amounts=True,
            gives_probabilities=self.k > 1,
            holds_training_rows=True,
            is_shift_invariant=True,
        )

    def _outputs(self, data: Dataset) -> Floats:
        # Each label starts with a small vote. The total is summed on its own, as in Weka: summing
        # the votes would round by a label's position, and break ties between equal probabilities.
        sums = np.full((len(data), len(self.labels_)), 1 / len(self.classes_))
        totals = np.full(len(data), len(self.labels_) / len(self.classes_))
        if not self.labels_:
            sums = np.zeros((len(data), 1))
        for rows, queries, found in self._search.nearest(self._values(data), self.k):
            classes, weights = self.classes_[found], self.weights_[found]
            np.add.at(totals[rows], queries, weights)
            if self.labels_:
                np.add.at(sums[rows], (queries, classes), weights)
            else:
                np.add.at(sums[rows, 0], queries, weights * classes)
        return np.asarray(sums / np.where(totals > 0, totals, 1)[:, None])


@dataclass(eq=False)
class KNN(IBk):
    """As knn:K, a vote of the K nearest rows by unscaled distance. A missing number is the mean.

    Attributes:
        rows_, classes_, weights_: The training rows' predictors, classes and weights.
        fill_: What replaces a gap in each numeric column.
    """

    _learned = (*IBk._learned, "fill_")
    _constant_below = None

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"knn:{self.k}"

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        mean = Moments(len(self._columns)).add(super()._values(data), data.weights).mean
        self.fill_ = np.where(self._label_counts < 0, mean, np.nan)
        super()._fit(data, classes, everything)

    def _values(self, data: Dataset) -> Matrix:
        return matrix.fill_missing(super()._values(data), self.fill_)
