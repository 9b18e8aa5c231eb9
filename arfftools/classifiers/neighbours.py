"""The nearest-neighbour classifiers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.search.nearest import Neighbours, Search
from arfftools.data.statistics.moments import Moments
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, classifier_traits
from arfftools.steps.traits import Traits
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError, warn
from arfftools.support.options import Option

# Each, with what Weka calls the neighbours.
_WEIGHTINGS = {
    "none": "",
    "inverse": "inverse-distance-weighted ",
    "similarity": "similarity-weighted ",
}
_POWERS = {"euclidean": 2, "manhattan": 1}
_LEAST_DISTANCE = 0.001  # added, so that an equal row's inverse weight is finite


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
    traits = classifier_traits(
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
        for rows, queries, found, _ in self._search.nearest(self._values(data), 1):
            is_earliest = np.diff(queries, prepend=-1) > 0
            result[rows][queries[is_earliest], self.classes_[found[is_earliest]]] = 1
        return result

    def _model_text(self) -> str:
        return "IB1 classifier"


@dataclass(eq=False)
class IBk(_Neighbours):
    """As ibk:K, a vote of the K nearest rows: Weka's IBk.

    Rows as near as the Kth also vote. A continuous class gets their mean.

    Attributes:
        rows_, classes_, weights_: The training rows' predictors, classes and weights.
        errors_: With `leave_one_out`, the training rows' error with 1 to K neighbours.
    """

    k: Annotated[int, Option("The neighbours.", "K", check=whole_number, is_in_name=True)] = 1
    weighting: Annotated[
        str,
        Option(
            "Weigh votes by distance: none, inverse (-I) or similarity (-F).", "HOW", _WEIGHTINGS
        ),
    ] = "none"
    distance: Annotated[str, Option("euclidean or manhattan.", "KIND", _POWERS)] = "euclidean"
    leave_one_out: Annotated[
        bool, Option("IBk's -X: use the number up to K that best predicts each training row.")
    ] = False

    _learned: ClassVar[tuple[str, ...]] = (*_Neighbours._learned, "errors_")
    _size_option = "k"
    errors_ = np.empty(0)
    _constant_below: ClassVar[float | None] = 0

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"ibk:{self.k}"

    @property
    def traits(self) -> Traits:
        return classifier_traits(
            predicts_amounts=True,
            gives_probabilities=self.k > 1,
            holds_training_rows=True,
            is_shift_invariant=True,
        )

    def _check_options(self) -> None:
        if self.weighting == "similarity" and (
            self.distance == "manhattan" or self._constant_below is None
        ):
            raise OptionError(
                "--weighting similarity needs distances of at most 1, which only ibk's Euclidean "
                "ones are; use --weighting inverse"
            )

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        super()._fit(data, classes, everything)
        if not self.leave_one_out:
            return
        self._prepare()
        self.errors_ = np.zeros(min(self.k, len(classes)))
        for block in self._search.nearest(self.rows_, self.k + 1, measure=True):
            others = block.where(block.found != block.queries + block.rows.start)
            for k in range(len(self.errors_), 0, -1):
                outputs, actual = self._vote(others := others.within(k)), classes[block.rows]
                errors = (
                    outputs.argmax(axis=1) != actual if self.labels_ else outputs[:, 0] - actual
                )
                self.errors_[k - 1] += np.abs(errors).sum()

    def _prepare(self) -> None:
        if "_search" not in vars(self):  # a copy with a smaller K has it already
            power = _POWERS[self.distance]
            self._search = Search(self.rows_, self._label_counts, self._constant_below, power)
        # Unequal votes round by the order in which they are added.
        self._has_unequal_votes = self.weighting != "none" or bool(np.ptp(self.weights_))

    def _shrink(self, size: int) -> None:
        self.errors_ = self.errors_[:size]

    def _voters(self, k: int) -> int:
        """How many neighbours vote, where K is `k`."""
        return int(self.errors_[:k].argmin()) + 1 if self.leave_one_out else k

    def _outputs(self, data: Dataset) -> Floats:
        return self._outputs_by_size(data, [self.k])[0]

    def _outputs_by_size(self, data: Dataset, sizes: Sequence[int]) -> list[Floats]:
        """One search, for the most neighbours, serves all."""
        counts = list(map(self._voters, sizes))
        measure = self._has_unequal_votes or len(set(counts)) > 1
        outputs = np.empty((len(sizes), len(data), max(1, len(self.labels_))))
        for block in self._search.nearest(self._values(data), max(counts), measure):
            outputs[:, block.rows] = list(map(self._vote, block.within_each(counts)))
        return list(outputs)

    def _vote(self, neighbours: Neighbours) -> Floats:
        rows, queries, found, distances = neighbours
        if self._has_unequal_votes and distances is not None:
            order = np.argsort(distances, kind="stable")  # Weka adds the nearest votes first
            queries, found, distances = queries[order], found[order], distances[order]
        classes, weights = self.classes_[found], self.weights_[found] * self._nearness(distances)
        # Each label starts with a small vote. The total is summed on its own, as in Weka: summing
        # the votes would round by a label's position, and break ties between equal probabilities.
        totals = np.full(rows.stop - rows.start, len(self.labels_) / len(self.classes_))
        np.add.at(totals, queries, weights)
        if self.labels_:
            sums = np.full((len(totals), len(self.labels_)), 1 / len(self.classes_))
            np.add.at(sums, (queries, classes), weights)
        else:
            sums = np.bincount(queries, weights * classes, len(totals)).astype(float)[:, None]
        return np.asarray(sums / np.where(totals > 0, totals, 1)[:, None])

    def _nearness(self, distances: Floats | None) -> Floats | float:
        """What each vote is multiplied by."""
        if self.weighting == "none" or distances is None:
            return 1.0
        lengths: Floats = distances ** (1 / _POWERS[self.distance])
        lengths = np.sqrt(lengths * lengths / len(self._columns))  # rounded as in Weka
        return 1 - lengths if self.weighting == "similarity" else 1 / (lengths + _LEAST_DISTANCE)

    def _model_text(self) -> str:
        voters = f"{self._voters(self.k)} {_WEIGHTINGS[self.weighting]}nearest neighbour(s)"
        return f"IB1 instance-based classifier\nusing {voters} for classification\n"


@dataclass(eq=False)
class KNN(IBk):
    """As knn:K, a vote of the K nearest rows by unscaled distance. A missing number is the mean.

    Attributes:
        rows_, classes_, weights_: The training rows' predictors, classes and weights.
        errors_: With `leave_one_out`, the training rows' error with 1 to K neighbours.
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
