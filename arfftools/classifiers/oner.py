"""Weka's OneR."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.texts import format_as_java, format_as_weka
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, classifier_traits, one_hot
from arfftools.support.checks import whole_number
from arfftools.support.errors import printable
from arfftools.support.limits import require_cells
from arfftools.support.options import Option


class _Rule(NamedTuple):
    correct: float
    cuts: Floats
    answers: Indices  # for each label or bucket, and last for a missing value
    has_gaps: bool


@dataclass(eq=False)
class OneR(Classifier):
    """The best rule on one attribute: Weka's OneR.

    Attributes:
        attribute_, cuts_: The index of the predictor that it tests and, for a number, where.
        answers_: The class for each label or interval, and last for a missing value.
        correct_, total_: The weight of the training rows that it gets right, and of them all.
        has_gaps_: Whether any of them lacked the attribute.
    """

    min_bucket: Annotated[
        int,
        Option("OneR's -B: fewest rows of an interval's class.", "N", check=whole_number),
    ] = 6

    name = "oner"
    traits = classifier_traits(gives_probabilities=False, is_shift_invariant=True)
    _takes_infinity = True
    _kinds = ("numeric", "nominal", "date")
    _learned = ("attribute_", "cuts_", "answers_", "correct_", "total_", "has_gaps_")
    # For files of release 1.1.0.
    correct_ = total_ = 0.0
    has_gaps_ = True

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        columns = zip(self._label_counts, matrix.each_column(self._values(data)), strict=True)
        rules = [self._rule(cells, labels, classes, data.weights) for labels, cells in columns]
        self.attribute_ = int(np.argmax([rule.correct for rule in rules]))
        self.correct_, self.cuts_, self.answers_, self.has_gaps_ = rules[self.attribute_]
        self.total_ = float(data.weights.sum())

    def _rule(self, cells: Floats, labels: int, classes: Indices, weights: Floats) -> _Rule:
        gaps = np.isnan(cells)
        values = np.unique(cells[~gaps]) if labels < 0 else np.arange(float(labels))
        require_cells(len(values) + 1, len(self.labels_), "OneR's counts")
        counts = np.zeros((len(values) + 1, len(self.labels_)))
        np.add.at(counts, (np.searchsorted(values, cells), classes), weights)  # NaN sorts last
        cuts = np.empty(0)
        if labels < 0:
            if not len(values):  # it can only win if no attribute has a value
                return _Rule(-1, cuts, np.repeat(counts.argmax(), 2), True)
            starts = _bucket_starts(counts[:-1], self.min_bucket)
            low, high = values[starts[1:] - 1], values[starts[1:]]
            cuts = np.add(low / 2, high / 2, np.zeros(len(low)), where=low != -high)  # ±inf: 0
            counts = np.add.reduceat(counts, [*starts, len(values)])
        return _Rule(float(counts.max(axis=1).sum()), cuts, counts.argmax(axis=1), bool(gaps.any()))

    def _outputs(self, data: Dataset) -> Floats:
        cells = matrix.column(data.values, self._columns[self.attribute_])
        is_nominal = self._label_counts[self.attribute_] >= 0
        places = cells if is_nominal else np.searchsorted(self.cuts_, cells, "right")
        winners = self.answers_[np.where(np.isnan(cells), -1, places).astype(np.intp)]
        return one_hot(winners, len(self.labels_))

    def _describe(self) -> Learned:
        attribute, cuts = self._attributes[self.attribute_], list(map(format_as_java, self.cuts_))
        ranges = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
        tests = [*(attribute.labels if attribute.kind == "nominal" else ranges)]
        tests += ["?"] if self.has_gaps_ else []
        return [
            {"attribute": attribute.name, "value": test, "class": self.labels_[answer]}
            for test, answer in zip(tests, self.answers_, strict=False)
        ]

    def _model_text(self) -> str:
        rule = self._describe()
        lines = [f"\t{printable(row['value'])}\t-> {printable(row['class'])}" for row in rule]
        if self.total_ and self.correct_ >= 0:
            counts = "/".join(map(format_as_weka, (self.correct_, self.total_)))
            lines.append(f"({counts} instances correct)")
        return "\n".join([f"{printable(self._attributes[self.attribute_].name)}:", *lines, ""])


def _bucket_starts(counts: Floats, least: int) -> Indices:
    """`counts` has the classes of each distinct value, ascending."""
    starts, majorities, bucket = [0], [], counts[0].copy()
    for place, own in enumerate(counts[1:], start=1):
        majority = bucket.argmax()
        if own.argmax() == majority or bucket[majority] < least:
            bucket += own
            continue
        starts.append(place)
        majorities.append(majority)
        bucket = own.copy()
    majorities.append(bucket.argmax())
    # Neighbours with the same answer merge.
    return np.compress(np.diff(majorities, prepend=-1) != 0, starts)
