"""The nearest-neighbour classifiers."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.search.nearest import Neighbours, Search
from arfftools.data.search.repeats import repeated_rows
from arfftools.data.statistics.features import finite_columns
from arfftools.data.statistics.moments import Moments
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, classifier_traits
from arfftools.steps.traits import Traits
from arfftools.support.checks import whole_number
from arfftools.support.errors import DataError, OptionError
from arfftools.support.options import Option
from arfftools.support.weka_mode import is_weka_mode

# Each, with what Weka calls the neighbours.
_WEIGHTINGS = {
    "none": "",
    "inverse": "inverse-distance-weighted ",
    "similarity": "similarity-weighted ",
}
_POWERS = {"euclidean": 2, "manhattan": 1}
_IB1_CONSTANT_BELOW = 1e-6  # Weka's IB1 takes a column with a smaller range for constant
_LEAST_DISTANCE = 0.001  # added, so that an equal row's inverse weight is finite


class _Neighbours(Classifier):
    """Keeps the training rows, and finds those that are nearest to new ones."""

    _learned: ClassVar[tuple[str, ...]] = ("rows_", "classes_", "weights_")

    @abstractmethod
    def _search_in(self, rows: Matrix, label_counts: Indices) -> Search: ...

    @abstractmethod
    def _classify(self, data: Dataset, sizes: Sequence[int], is_running: bool) -> list[Floats]:
        """Compute the outputs for each size. `is_running` is as for `Search.nearest`."""

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        self.rows_ = self._values(data)
        self.classes_ = classes
        self.weights_ = data.weights

    def _prepare(self) -> None:
        if "_search" not in vars(self):  # a copy with a smaller K has it already
            self._searched_rows = self._rows_to_search()
            self._search = self._search_in(self._searched_rows, self._label_counts)

    def _rows_to_search(self) -> Matrix:
        return self.rows_

    def _outputs(self, data: Dataset) -> Floats:
        return self._classify(data, [self.size_value], is_running=is_weka_mode())[0]

    def _outputs_by_size(self, data: Dataset, sizes: Sequence[int]) -> list[Floats]:
        return self._classify(data, sizes, is_running=True)

    def _nearest(
        self, data: Dataset, k: int, measure: bool, is_running: bool
    ) -> Iterator[Neighbours]:
        """Search by the columns that the training rows or these use. The rest add nothing."""
        search = self._search
        queries = self._values(data)
        new_columns = self._columns_new_in(data)
        if len(new_columns):
            # Terms are added in the order of the columns, which decides ties in the last bit.
            order = np.argsort(np.append(self._columns, new_columns))
            zeros = matrix.sparse((self._searched_rows.shape[0], len(new_columns)))
            rows = matrix.stack([self._searched_rows, zeros], axis=1)[:, order]
            label_counts = np.append(self._label_counts, np.full(len(new_columns), -1))
            search = self._search_in(rows, label_counts[order])
            new_values = self._new_values(data, new_columns)
            queries = matrix.stack([queries, new_values], axis=1)[:, order]
        return search.nearest(queries, k, measure, is_running)

    def _new_values(self, data: Dataset, columns: Indices) -> Matrix:
        """Take columns that were 0 in every training row."""
        return finite_columns(data, columns)

    def _describe(self) -> Learned:
        """Count the rows that it keeps: of each label, or in all."""
        if not self.labels_:
            return [{"class": self._class_name, "rows": len(self.classes_)}]
        counts = np.bincount(self.classes_, minlength=len(self.labels_)).tolist()
        return [{"class": label, "rows": n} for label, n in zip(self.labels_, counts, strict=True)]


@dataclass(eq=False)
class IB1(_Neighbours):
    """The class of the nearest row: Weka's IB1.

    Attributes are scaled to their ranges, and the earliest row wins a tie. Of the row weights,
    only 0 counts: such a row is left out.

    Attributes:
        rows_, classes_, weights_: The training rows' predictors, classes and weights.
    """

    name = "ib1"
    traits = classifier_traits(
        gives_probabilities=False,
        ignores_weights=True,
        holds_training_rows=True,
        is_shift_invariant=True,
    )
    _kinds = ("numeric", "nominal", "date")

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        has_weight = data.weights > 0
        if not has_weight.all() and not is_weka_mode():
            if not has_weight.any():
                raise DataError("every training row has weight 0")
            data = data.take(has_weight)
            classes = classes[has_weight]
        super()._fit(data, classes, everything)

    def _rows_to_search(self) -> Matrix:
        """Leave out rows that repeat an earlier one, which would win the tie."""
        repeats = repeated_rows(self.rows_)
        searched = np.delete(np.arange(len(self.classes_)), repeats)
        self._searched_classes = self.classes_[searched]
        return self.rows_[searched] if len(repeats) else self.rows_

    def _search_in(self, rows: Matrix, label_counts: Indices) -> Search:
        return Search(rows, label_counts, _IB1_CONSTANT_BELOW, sees_small=not is_weka_mode())

    def _classify(self, data: Dataset, sizes: Sequence[int], is_running: bool) -> list[Floats]:
        outputs = np.zeros((len(data), len(self.labels_)))
        for rows, queries, training_rows, _ in self._nearest(data, 1, False, is_running):
            is_earliest = np.diff(queries, prepend=-1) > 0
            winners = self._searched_classes[training_rows[is_earliest]]
            outputs[rows][queries[is_earliest], winners] = 1
        return [outputs] * len(sizes)

    def _model_text(self) -> str:
        return "IB1 classifier"


@dataclass(eq=False)
class IBk(_Neighbours):
    """As ibk:K, a vote of the K nearest rows: Weka's IBk.

    Rows as near as the Kth also vote. A continuous class gets their mean.

    Attributes:
        rows_, classes_, weights_: The training rows' predictors, classes and weights.
        errors_: With `leave_one_out`, the training rows' error with 1 to K neighbours.

    In Python:
        >>> train = arfftools.Dataset.from_arrays([[1], [2], [8], [9]], ["a", "a", "b", "b"])
        >>> arfftools.IBk(3).fit(train).predict(train)
        ['a', 'a', 'b', 'b']
    """

    k: Annotated[
        int, Option("How many of the nearest rows vote.", "K", check=whole_number, is_in_name=True)
    ] = 1
    weighting: Annotated[
        str,
        Option(
            "Weigh votes by distance: none, inverse or similarity. Weka's -I and -F.",
            "HOW",
            _WEIGHTINGS,
        ),
    ] = "none"
    distance: Annotated[str, Option("How to measure: euclidean or manhattan.", "KIND", _POWERS)] = (
        "euclidean"
    )
    leave_one_out: Annotated[
        bool, Option("Use the number up to K that best predicts each training row. Weka's -X.")
    ] = False

    _learned: ClassVar[tuple[str, ...]] = (*_Neighbours._learned, "errors_")
    _size_option = "k"
    _constant_below: ClassVar[float | None] = 0  # see `Scale.of`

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
        is_bounded = self.distance == "euclidean" and self._constant_below is not None
        if self.weighting == "similarity" and not is_bounded:
            raise OptionError(
                "similarity needs distances of at most 1, which only ibk's Euclidean ones are",
                option="--weighting",
                advice="use --weighting inverse",
            )

    def _search_in(self, rows: Matrix, label_counts: Indices) -> Search:
        return Search(rows, label_counts, self._constant_below, _POWERS[self.distance])

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        super()._fit(data, classes, everything)
        self.errors_ = self._leave_one_out_errors() if self.leave_one_out else np.empty(0)

    def _leave_one_out_errors(self) -> Floats:
        """Predict each training row from the others, with 1 to K neighbours, and sum the errors."""
        self._prepare()
        errors = np.zeros(min(self.k, len(self.classes_)))
        for block in self._search.nearest(self.rows_, self.k + 1, measure=True):
            actual = self.classes_[block.rows]
            others = block.where(block.training_rows != block.queries + block.rows.start)
            for k in range(len(errors), 0, -1):
                others = others.within(k)
                outputs = self._vote(others)
                if self.labels_:
                    errors[k - 1] += (outputs.argmax(axis=1) != actual).sum()
                else:
                    errors[k - 1] += np.abs(outputs[:, 0] - actual).sum()
        return errors

    def _prepare(self) -> None:
        super()._prepare()
        self._width = self._predictor_count(self.schema_)
        # Unequal votes round by the order in which they are added.
        self._has_unequal_votes = self.weighting != "none" or bool(np.ptp(self.weights_))

    def _shrink(self, size: int) -> None:
        self.errors_ = self.errors_[:size]

    def _voters(self, k: int) -> int:
        """Count the neighbours that vote, where K is `k`."""
        return int(self.errors_[:k].argmin()) + 1 if self.leave_one_out else k

    def _classify(self, data: Dataset, sizes: Sequence[int], is_running: bool) -> list[Floats]:
        """Search once, for the most neighbours, and let each number of them vote."""
        counts = list(map(self._voters, sizes))
        measure = self._has_unequal_votes or len(set(counts)) > 1
        outputs = np.empty((len(sizes), len(data), max(1, len(self.labels_))))
        for block in self._nearest(data, max(counts), measure, is_running):
            outputs[:, block.rows] = list(map(self._vote, block.within_each(counts)))
        return list(outputs)

    def _vote(self, neighbours: Neighbours) -> Floats:
        rows, queries, voters, distances = neighbours
        if self._has_unequal_votes and distances is not None:
            order = np.argsort(distances, kind="stable")  # Weka adds the nearest votes first
            queries = queries[order]
            voters = voters[order]
            distances = distances[order]
        classes = self.classes_[voters]
        weights = self.weights_[voters] * self._nearness(distances)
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
        """Compute what each vote is multiplied by."""
        if self.weighting == "none" or distances is None:
            return 1.0
        lengths: Floats = distances ** (1 / _POWERS[self.distance])
        lengths = np.sqrt(lengths * lengths / self._width)  # rounded as in Weka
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

    def _new_values(self, data: Dataset, columns: Indices) -> Matrix:
        return matrix.fill_missing(super()._new_values(data, columns), np.zeros(len(columns)))
