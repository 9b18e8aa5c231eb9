"""J48: readies the arrays for the compiled loops, and holds the tree."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from arfftools.classifiers.base import Classifier
from arfftools.classifiers.j48 import _grow, _prune
from arfftools.classifiers.j48.text import tree_text
from arfftools.classifiers.j48.tree import Tree
from arfftools.classifiers.j48.workspace import EPSILON, LEAF, NUMERIC
from arfftools.data import matrix
from arfftools.data.dataset import Dataset, pieces
from arfftools.data.matrix import Floats, Indices
from arfftools.support.checks import whole_number
from arfftools.support.compiled import note_if_uncompiled
from arfftools.support.errors import OptionError
from arfftools.support.limits import BLOCK_CELLS, require_cells

# A nominal with as many labels as this share of the rows would inflate the average gain.
_MANY_LABELS_SHARE = 0.3
_PREDICTION_ROWS = 2**14  # missing values multiply the rows on their way down


@dataclass(eq=False)
class J48(Classifier):
    """A C4.5 decision tree, the same as Weka's J48 with -C, -M and -U. `str()` prints it."""

    confidence: float = 0.25
    min_leaf: int = 2
    unpruned: bool = False

    _kinds = ("numeric", "nominal", "date")

    @property
    def name(self) -> str:
        return "j48"

    @property
    def size_(self) -> int:
        """The number of nodes."""
        return len(self._tree.nodes())

    @property
    def leaves_(self) -> int:
        return sum(not self._tree.children(node) for node in self._tree.nodes())

    def __str__(self) -> str:
        if not hasattr(self, "_tree"):
            return repr(self)
        attributes = [self.schema_.attributes[column] for column in self._columns]
        return tree_text(self._tree, attributes, self.labels_, not self.unpruned)

    def _check_options(self) -> None:
        whole_number(self.min_leaf, "--min-leaf")
        if not 0 < self.confidence <= 0.5:
            raise OptionError(
                f"--confidence must be above 0 and at most 0.5, not {self.confidence}"
            )

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        note_if_uncompiled(_grow)
        require_cells(len(data), 2 * len(self._columns), "J48's sorted columns")
        columns = np.array(matrix.dense(self._values(data).T), dtype=float, order="C")
        labels = self._label_counts.astype(np.intc)
        inputs = (columns.ravel().data, classes.astype(np.intc).data, labels.data)
        attributes, thresholds, first_children = self._grown(inputs, columns, data, len(everything))
        self._lower_to_seen_values(attributes, thresholds, everything)
        require_cells(len(attributes), len(self.labels_), "the tree's class counts")
        counts = np.zeros((len(attributes), len(self.labels_)))
        arrays = (attributes.data, thresholds.data, first_children.data, counts.ravel().data)
        pruner = _prune.Pruner((*inputs, data.weights.astype(float).data), arrays)
        pruner.collapse()
        if not self.unpruned:
            pruner.prune(float(self.confidence), -NormalDist().inv_cdf(self.confidence))
        self._tree = Tree(attributes, thresholds, first_children, counts, labels)

    def _grown(
        self, inputs: tuple[Any, ...], columns: Floats, data: Dataset, rows: int
    ) -> list[Any]:
        is_averaged = self._label_counts < _MANY_LABELS_SHARE * rows - EPSILON
        is_averaged |= not is_averaged.any()
        numeric = np.flatnonzero(self._label_counts == NUMERIC)
        lists = np.empty((1 + len(numeric), len(data)), dtype=np.intc)
        lists[0] = np.arange(len(data))
        for part in matrix.row_slices(len(numeric), len(data)):
            lists[1:][part] = np.argsort(columns[numeric[part]], axis=1)
        wholes = np.arange(len(data) + 1.0)
        table = wholes * np.log2(np.maximum(wholes, 1))
        arrays = (is_averaged.astype(np.uint8), table, lists.ravel(), data.weights.astype(float))
        inputs = (*inputs, *(array.data for array in arrays))
        return _grow.Grower(inputs, len(self.labels_), float(self.min_leaf)).grow()

    def _lower_to_seen_values(self, attributes: Indices, thresholds: Floats, data: Dataset) -> None:
        """C4.5 moves each cut down to a value that occurs somewhere in the training data."""
        for attribute in set(attributes.tolist()) - {LEAF}:
            if self._label_counts[attribute] == NUMERIC:
                seen = np.sort(matrix.column(data.values, self._columns[attribute]))
                nodes = attributes == attribute
                thresholds[nodes] = seen[np.searchsorted(seen, thresholds[nodes], "right") - 1]

    def _probabilities(self, data: Dataset) -> Floats:
        parts = pieces(data, max(len(self._columns), BLOCK_CELLS // _PREDICTION_ROWS))
        return np.concatenate(
            [self._tree.probabilities(matrix.dense(self._values(p))) for p in parts]
        )
