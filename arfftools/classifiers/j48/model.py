"""J48: its options, and the tree that it holds."""

from dataclasses import dataclass

from arfftools.classifiers.base import Classifier
from arfftools.classifiers.j48.fitting import Rows, fit_tree
from arfftools.classifiers.j48.text import tree_text
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Floats, Indices
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError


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
        rows = Rows(self._values(data), classes, data.weights, self._values(everything))
        confidence = None if self.unpruned else self.confidence
        self._tree = fit_tree(
            rows, self._label_counts, len(self.labels_), self.min_leaf, confidence
        )

    def _probabilities(self, data: Dataset) -> Floats:
        return self._tree.probabilities(self._values(data))
