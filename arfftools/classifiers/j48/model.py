"""J48 as a classifier: it holds the tree, and predicts with it."""

from dataclasses import dataclass

import numpy as np

from arfftools.classifiers.j48.fitting import TrainingRows, fit_tree
from arfftools.classifiers.j48.options import J48Options
from arfftools.classifiers.j48.text import NodeText, outline, tree_dot, tree_text
from arfftools.classifiers.j48.tree import Tree
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, classifier_traits


@dataclass(eq=False)
class J48(J48Options, Classifier):
    """A C4.5 decision tree, the same as Weka's J48.

    Attributes:
        size_, leaves_: The number of nodes, and of leaves.
        attributes_, thresholds_: For each node, the predictor that it tests (-1: none), and where.
        first_children_, counts_: For each node, its first child and its weight of each class.
        weights_, branch_weights_: For each node, its weight as it sums it, and as its parent does.
            They differ only by rounding.
    """

    name = "j48"
    traits = classifier_traits(is_shift_invariant=True, is_tree=True)
    _takes_infinity = True
    _kinds = ("numeric", "nominal", "date")
    _learned = (
        *("attributes_", "thresholds_", "first_children_", "counts_"),
        *("weights_", "branch_weights_"),
    )
    weights_ = branch_weights_ = np.empty(0)  # for files of releases 1.0.0 and 1.1.0

    @property
    def size_(self) -> int:
        return len(self._tree.nodes())

    @property
    def leaves_(self) -> int:
        return self._tree.leaf_count()

    def to_dot(self) -> str:
        """Write the tree in Graphviz's language."""
        return tree_dot(outline_of(self))

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        values = self._values(data)
        all_values = values if everything is data else self._values(everything)
        rows = TrainingRows(values, classes, data.weights, all_values)
        tree = fit_tree(rows, self._label_counts, len(self.labels_), self)
        self.attributes_, self.thresholds_, self.first_children_, self.counts_, *_ = tree
        self.weights_ = tree.weights
        self.branch_weights_ = tree.branch_weights

    def _prepare(self) -> None:
        arrays = (self.attributes_, self.thresholds_, self.first_children_, self.counts_)
        weights = self.weights_, self.branch_weights_
        if not len(self.weights_):
            weights = (self.counts_.sum(axis=1),) * 2
        self._tree = Tree(*arrays, *weights, self._label_counts.astype(np.intc), self.binary_splits)

    def _outputs(self, data: Dataset) -> Floats:
        # An older file keeps the order of sums that its release had.
        is_nested = len(self.weights_) > 0
        return self._tree.probabilities(self._values(data), self.laplace, is_nested)

    def _describe(self) -> Learned:
        """List each tested attribute, nearest the root first. The root's depth is 0."""
        depths_by_name: dict[str, list[int]] = {}
        for node, _, depth in sorted(self._tree.walk(), key=lambda entry: entry[2]):
            if self._tree.children(node):
                name = self._attributes[self.attributes_[node]].name
                depths_by_name.setdefault(name, []).append(depth)
        return [
            {"attribute": name, "splits": len(depths), "min_depth": depths[0]}
            for name, depths in depths_by_name.items()
        ]

    def _model_text(self) -> str:
        return tree_text(outline_of(self), not self.unpruned)


def outline_of(model: J48) -> list[NodeText]:
    fitted = model.as_fitted()
    return outline(fitted._tree, fitted._attributes, fitted.labels_)
