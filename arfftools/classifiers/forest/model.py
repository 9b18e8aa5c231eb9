"""RandomForest: its options, and the trees that it holds."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from arfftools.classifiers.forest.bags import Bags
from arfftools.classifiers.forest.fitting import ForestProblem, GrowthLimits, grow_forest
from arfftools.classifiers.forest.nodes import (
    ForestPredictor,
    Nodes,
    splits_by_depth,
)
from arfftools.classifiers.forest.targets import TargetScale
from arfftools.classifiers.trees.workspace import NUMERIC
from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.texts import format_as_java
from arfftools.data.statistics.features import Features, require_no_overflow
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.classifier import Classifier, classifier_traits, for_all_labels
from arfftools.support.checks import not_negative, whole_number
from arfftools.support.errors import DataError
from arfftools.support.java_random import as_java_int
from arfftools.support.limits import MAX_TREES
from arfftools.support.options import Option, Seed
from arfftools.support.weka_mode import is_weka_mode

# The attributes that hold the fields of `Nodes`.
_NODE_ARRAYS = (
    "roots_",
    "features_",
    "thresholds_",
    "children_",
    "fractions_",
    "answer_starts_",
    "answer_classes_",
    "answers_",
)


_from_zero = partial(whole_number, least=0)


@dataclass(eq=False)
class RandomForest(Classifier):
    """A random forest for labels or amounts, the same as Weka's RandomForest.

    Attributes:
        roots_: Each tree's first node.
        features_, thresholds_: For each node, the predictor that it tests (-1: none), and where.
        children_, fractions_: Its first child (at a leaf, its answer), and its part of its parent.
        answer_starts_, answer_classes_, answers_: The leaves' answers, as a CSR matrix's arrays.
        present_: The label that each of those classes stands for.
        arithmetic_, fill_: "weka" and None. Or "single precision": the trees test 0/1 columns and
            numbers of that precision, with these values in place of missing ones.
    """

    trees: Annotated[
        int,
        Option("How many trees vote. Weka's -I.", "N", check=partial(whole_number, most=MAX_TREES)),
    ] = 100
    seed: Seed = 1
    max_features: Annotated[
        int,
        Option(
            "Attributes tried at a node; 0 is log2 of all, plus 1. Weka's -K.",
            "N",
            check=_from_zero,
        ),
    ] = 0
    min_leaf: Annotated[
        float,
        Option("A node needs twice this weight to split. Weka's -M.", "X", check=not_negative),
    ] = 1.0
    max_depth: Annotated[
        int,
        Option("The most levels of a tree; 0 is no limit. Weka's -depth.", "N", check=_from_zero),
    ] = 0
    bag_percent: Annotated[
        int,
        Option(
            "Rows drawn for a tree, per 100. Weka's -P.", "N", check=partial(whole_number, most=100)
        ),
    ] = 100
    min_variance: Annotated[
        float,
        Option(
            "The part of all variance that a node needs to split. Weka's -V.",
            "X",
            check=not_negative,
        ),
    ] = 0.001

    name = "forest"
    traits = classifier_traits(predicts_amounts=True, is_random=True)
    _takes_infinity = True
    _kinds = ("numeric", "nominal", "date")
    _learned = ("arithmetic_", "fill_", "present_", *_NODE_ARRAYS)

    @property
    def _needs_every_column(self) -> bool:
        return True  # each node draws its attributes from them all

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        self.arithmetic_ = "weka"
        self.fill_: Any = None
        if self.labels_:  # the loops take time for each class, so they see only those that occur
            self.present_, codes = np.unique(classes, return_inverse=True)
            nodes = self._grow(data, everything, codes, targets=np.empty(0))
        else:
            self.present_ = np.zeros(1, np.intp)
            scale = TargetScale.of(classes)
            codes = np.zeros(len(data), np.intp)
            nodes = scale.undo(self._grow(data, everything, codes, scale.apply(classes)))
        vars(self).update(zip(_NODE_ARRAYS, nodes, strict=True))

    def _grow(self, data: Dataset, everything: Dataset, codes: Indices, targets: Floats) -> Nodes:
        """Grow the trees, for the labels `codes` or else for the numbers `targets`."""
        bag_size = int(len(everything) * (self.bag_percent / 100))
        if not bag_size:
            cause = f"{self.bag_percent} of {len(everything)} rows is no row"
            raise DataError(cause, option="--bag-percent")
        with np.errstate(over="ignore"):
            require_no_overflow((targets * bag_size) ** 2)
        tried = self.max_features or len(self._columns).bit_length()
        limits = GrowthLimits(tried, self.max_depth, self.min_leaf, self.min_variance)
        values = self._values(data)
        problem = ForestProblem(values, codes, targets, self._label_counts, bag_size, limits)
        has_class = np.flatnonzero(~np.isnan(class_values(everything)))
        columns = np.sort(np.append(self._columns, self.schema_.class_index or 0))
        bags = Bags(everything, has_class, columns, bag_size, self.trees, self.seed)
        return grow_forest(problem, bags, self.trees)

    def _prepare(self) -> None:
        self._nodes = Nodes(*(getattr(self, name) for name in _NODE_ARRAYS))
        self._sources = self._columns  # the attribute behind each of `features_`
        if self.arithmetic_ != "weka":
            self._features = Features(self.schema_)
            self._columns = self._features.columns
            self._sources = self._features.sources
            self._label_counts = np.full(len(self._sources), NUMERIC)
        self._predictor = ForestPredictor(self._nodes, self._label_counts, len(self.present_))

    def _values(self, data: Dataset) -> Matrix:
        if self.arithmetic_ == "weka":
            return super()._values(data)
        with np.errstate(over="ignore"):
            single = matrix.fill_missing(self._features.of(data), self.fill_).astype(np.float32)
        require_no_overflow(single)
        return single.astype(float)

    def _outputs(self, data: Dataset) -> Floats:
        sums = self._predictor.sums(self._values(data))
        if not self.labels_:
            return sums / len(self._nodes.roots)
        totals = sums.cumsum(axis=1)[:, -1:] if self.arithmetic_ == "weka" else self.trees
        probabilities = sums / totals
        if not is_weka_mode():  # rounding leaves some at -1e-17
            probabilities = np.maximum(probabilities, 0)
        return for_all_labels(probabilities, self.present_, len(self.labels_))

    def _describe(self) -> Learned:
        """List each tested attribute, the most often tested first. A root's depth is 0."""
        splits, depths = np.zeros((2, len(self.schema_.attributes)))
        for depth, tested in enumerate(splits_by_depth(self._nodes, self._label_counts)):
            counts = np.bincount(self._sources[tested], minlength=len(splits))
            splits += counts
            depths += depth * counts
        used = np.argsort(-splits, kind="stable")[: np.count_nonzero(splits)]
        return learned_table(
            attribute=[self.schema_.names[column] for column in used],
            splits=splits[used].astype(int),
            mean_depth=depths[used] / splits[used],
        )

    def _model_text(self) -> str | None:
        if self.arithmetic_ != "weka":
            return None
        depth = f" -depth {self.max_depth}" if self.max_depth else ""
        return (
            f"RandomForest\n\nBagging with {self.trees} iterations and base learner\n\n"
            f"weka.classifiers.trees.RandomTree -K {self.max_features} "
            f"-M {format_as_java(self.min_leaf)} -V {format_as_java(self.min_variance)} "
            f"-S {as_java_int(self.seed)}{depth} -do-not-check-capabilities"
        )
