"""Weka's OneR."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.texts import format_as_java, format_as_weka
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, classifier_traits, one_hot
from arfftools.support.checks import whole_number
from arfftools.support.errors import printable
from arfftools.support.limits import require_cells
from arfftools.support.options import Option

_ROUNDING = 1e-6  # a bound on the error of a sum of weights, as a part of it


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
            None if that is not known.
        has_gaps_: Whether any of them lacked the attribute.
    """

    min_bucket: Annotated[
        int,
        Option("The fewest rows of an interval's class. Weka's -B.", "N", check=whole_number),
    ] = 6

    name = "oner"
    traits = classifier_traits(gives_probabilities=False, is_shift_invariant=True)
    _takes_infinity = True
    _kinds = ("numeric", "nominal", "date")
    _learned = ("attribute_", "cuts_", "answers_", "correct_", "total_", "has_gaps_")

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        rules = self._contenders(self._values(data), classes, data.weights)
        self.attribute_ = max(sorted(rules), key=lambda attribute: rules[attribute].correct)
        best = rules[self.attribute_]
        self.cuts_ = best.cuts
        self.answers_ = best.answers
        self.has_gaps_ = best.has_gaps
        self.correct_: float | None = best.correct
        self.total_: float | None = float(data.weights.sum())

    def _contenders(self, values: Matrix, classes: Indices, weights: Floats) -> dict[int, _Rule]:
        """Make the rule of each attribute that might have the best."""
        if not matrix.is_sparse(values):
            return {
                attribute: self._rule(cells, self._label_counts[attribute], classes, weights)
                for attribute, cells in enumerate(matrix.each_column(values))
            }
        # A column's zeros all get one answer, so at best it is right on one class and the rest.
        stored_weights = weights @ matrix.with_stored(values, np.ones(len(values.data)))
        most_correct = (np.bincount(classes, weights).max() + stored_weights) * (1 + _ROUNDING)
        by_column = values.tocsc()
        rules = {}
        best_correct = 0.0
        for attribute in np.argsort(-most_correct).tolist():
            if most_correct[attribute] < best_correct:
                break
            cells = matrix.column(by_column, attribute)
            rules[attribute] = self._rule(cells, self._label_counts[attribute], classes, weights)
            best_correct = max(best_correct, rules[attribute].correct)
        return rules

    def _rule(self, cells: Floats, labels: int, classes: Indices, weights: Floats) -> _Rule:
        gaps = np.isnan(cells)
        is_numeric = labels < 0
        values = np.unique(cells[~gaps]) if is_numeric else np.arange(float(labels))
        require_cells(len(values) + 1, len(self.labels_), "OneR's counts")
        counts = np.zeros((len(values) + 1, len(self.labels_)))
        np.add.at(counts, (np.searchsorted(values, cells), classes), weights)  # NaN sorts last
        cuts = np.empty(0)
        if is_numeric:
            if not len(values):  # it can only win if no attribute has a value
                return _Rule(-1, cuts, np.repeat(counts.argmax(), 2), True)
            starts = _bucket_starts(counts[:-1], self.min_bucket)
            below = values[starts[1:] - 1]
            above = values[starts[1:]]
            # Halfway between the two infinities is 0.
            cuts = np.add(below / 2, above / 2, out=np.zeros(len(below)), where=below != -above)
            counts = np.add.reduceat(counts, [*starts, len(values)])
        correct = float(counts.max(axis=1).sum())
        return _Rule(correct, cuts, counts.argmax(axis=1), bool(gaps.any()))

    def _outputs(self, data: Dataset) -> Floats:
        cells = matrix.column(data.values, self._columns[self.attribute_])
        is_nominal = self._label_counts[self.attribute_] >= 0
        places = cells if is_nominal else np.searchsorted(self.cuts_, cells, "right")
        winners = self.answers_[np.where(np.isnan(cells), -1, places).astype(np.intp)]
        return one_hot(winners, len(self.labels_))

    def _describe(self) -> Learned:
        attribute = self._attributes[self.attribute_]
        cuts = list(map(format_as_java, self.cuts_))
        if attribute.kind == "nominal":
            tests = list(attribute.labels)
        elif cuts:
            tests = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}"]
        else:
            tests = ["not ?"]
        if self.has_gaps_:
            tests.append("?")
        return [
            {"attribute": attribute.name, "value": test, "class": self.labels_[answer]}
            for test, answer in zip(tests, self.answers_, strict=False)
        ]

    def _model_text(self) -> str:
        rule = self._describe()
        lines = [f"\t{printable(row['value'])}\t-> {printable(row['class'])}" for row in rule]
        if self.total_ and self.correct_ is not None and self.correct_ >= 0:
            counts = "/".join(map(format_as_weka, (self.correct_, self.total_)))
            lines.append(f"({counts} instances correct)")
        return "\n".join([f"{printable(self._attributes[self.attribute_].name)}:", *lines, ""])


def _bucket_starts(counts: Floats, least: int) -> Indices:
    """Find where each interval starts. `counts` has each distinct value's classes, ascending."""
    starts = [0]
    majorities = []
    bucket = counts[0].copy()
    for place, of_value in enumerate(counts[1:], start=1):
        majority = bucket.argmax()
        if of_value.argmax() == majority or bucket[majority] < least:
            bucket += of_value
            continue
        starts.append(place)
        majorities.append(majority)
        bucket = of_value.copy()
    majorities.append(bucket.argmax())
    # Neighbours with the same answer merge.
    return np.compress(np.diff(majorities, prepend=-1) != 0, starts)
