"""J48: its options, and the tree that it holds."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.classifiers.j48.fitting import TrainingRows, fit_tree
from arfftools.classifiers.j48.text import tree_dot, tree_text
from arfftools.classifiers.j48.tree import Tree
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Floats, Indices
from arfftools.steps.base import Learned, as_fitted
from arfftools.steps.classifier import Classifier, classifier_traits
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError
from arfftools.support.options import Option


def _check_confidence(value: float, flag: str) -> None:
    if not 0 < value <= 0.5:
        raise OptionError(f"{flag} must be above 0 and at most 0.5, not {value}")


@dataclass(eq=False)
class J48(Classifier):
    """A C4.5 decision tree, the same as Weka's J48.

    Attributes:
        size_, leaves_: The number of nodes, and of leaves.
        attributes_, thresholds_: For each node, the predictor that it tests (-1: none), and where.
        first_children_, counts_: For each node, its first child and its weight of each class.
    """

    confidence: Annotated[
        float, Option("J48's -C: lower prunes more.", "X", check=_check_confidence)
    ] = 0.25
    min_leaf: Annotated[
        int, Option("J48's -M: fewest rows in a leaf.", "N", check=whole_number)
    ] = 2
    unpruned: Annotated[bool, Option("J48's -U: do not prune.")] = False

    name = "j48"
    _traits = classifier_traits(is_shift_invariant=True)
    _takes_infinity = True
    _kinds = ("numeric", "nominal", "date")
    _learned = ("attributes_", "thresholds_", "first_children_", "counts_")

    @property
    def size_(self) -> int:
        return len(self._tree.nodes())

    @property
    def leaves_(self) -> int:
        return self._tree.leaf_count()

    def to_dot(self) -> str:
        """The tree in Graphviz's language."""
        fitted = as_fitted(self)
        return tree_dot(fitted._tree, fitted._attributes, fitted.labels_)

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        values = self._values(data)
        all_values = values if everything is data else self._values(everything)
        rows = TrainingRows(values, classes, data.weights, all_values)
        confidence = None if self.unpruned else self.confidence
        tree = fit_tree(rows, self._label_counts, len(self.labels_), self.min_leaf, confidence)
        self.attributes_, self.thresholds_, self.first_children_, self.counts_, _ = tree

    def _prepare(self) -> None:
        arrays = (self.attributes_, self.thresholds_, self.first_children_, self.counts_)
        self._tree = Tree(*arrays, self._label_counts.astype(np.intc))

    def _outputs(self, data: Dataset) -> Floats:
        return self._tree.probabilities(self._values(data))

    def _describe(self) -> Learned:
        """Each tested attribute, nearest the root first. The root's depth is 0."""
        depths: dict[str, list[int]] = {}
        for node, _, depth in sorted(self._tree.walk(), key=lambda entry: entry[2]):
            if self._tree.children(node):
                depths.setdefault(self._attributes[self.attributes_[node]].name, []).append(depth)
        return [{"attribute": a, "splits": len(d), "min_depth": d[0]} for a, d in depths.items()]

    def _model_text(self) -> str:
        return tree_text(self._tree, self._attributes, self.labels_, not self.unpruned)
