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

# The values alone cannot tell a component that is only rounding from a real column in a tiny
# unit, such as metres beside a wavelength. The history can.
_PROJECTIONS = ("pca", "kpca", "rp", "dct")


@dataclass(eq=False)
class J48(J48Options, Classifier):
    """A C4.5 decision tree, the same as Weka's J48.

    Attributes:
        size_, leaves_: The number of nodes, and of leaves.
        attributes_, thresholds_: For each node, the predictor that it tests (-1: none), and where.
        first_children_, counts_: For each node, its first child and its weight of each class.
        weights_, branch_weights_: For each node, its weight as it sums it, and as its parent does.
            They differ only by rounding.
        rescaled_: The predictors whose values lie so close that Weka could hardly cut them.
        arithmetic_: "weka" adds a row's answers where it divides, and "flat sums" all at once.

    In Python:
        >>> data = arfftools.Dataset.from_arrays([[1], [2], [8], [9]], ["a", "a", "b", "b"])
        >>> tree = arfftools.J48().fit(data)
        >>> tree.describe()
        [{'attribute': 'x1', 'splits': 1, 'min_depth': 0}]
        >>> tree.predict(data)
        ['a', 'a', 'b', 'b']
    """

    name = "j48"
    traits = classifier_traits(is_shift_invariant=True, is_tree=True)
    _takes_infinity = True
    _kinds = ("numeric", "nominal", "date")
    _learned = (
        "attributes_",
        "thresholds_",
        "first_children_",
        "counts_",
        "weights_",
        "branch_weights_",
        "rescaled_",
        "arithmetic_",
    )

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
        are_components = any(step.name in _PROJECTIONS for step in data.schema.provenance.history)
        rows = TrainingRows(values, classes, data.weights, all_values, are_components)
        tree = fit_tree(rows, self._label_counts, len(self.labels_), self)
        self.attributes_ = tree.attributes
        self.thresholds_ = tree.thresholds
        self.first_children_ = tree.first_children
        self.counts_ = tree.counts
        self.rescaled_ = tree.rescaled
        self.arithmetic_ = "weka"
        self.weights_ = tree.weights
        self.branch_weights_ = tree.branch_weights

    def _prepare(self) -> None:
        self._tree = Tree(
            self.attributes_,
            self.thresholds_,
            self.first_children_,
            self.counts_,
            self.weights_,
            self.branch_weights_,
            self._label_counts.astype(np.intc),
            self.binary_splits,
            self.rescaled_,
        )

    def _outputs(self, data: Dataset) -> Floats:
        is_nested = self.arithmetic_ == "weka"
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
