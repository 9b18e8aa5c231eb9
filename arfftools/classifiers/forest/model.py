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
    from_binary_trees,
    splits_by_depth,
)
from arfftools.classifiers.trees.workspace import NUMERIC
from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.texts import format_as_java
from arfftools.data.statistics.features import Features, require_no_overflow
from arfftools.steps.base import Learned, Record, learned_table
from arfftools.steps.classifier import Classifier, classifier_traits, clipped, for_all_labels
from arfftools.support.checks import not_negative, whole_number
from arfftools.support.errors import DataError, warn
from arfftools.support.java_random import as_java_int
from arfftools.support.limits import MAX_TREES
from arfftools.support.options import Option, Seed

# The attributes that hold the fields of `Nodes`.
_NODE_ARRAYS = (
    *("roots_", "features_", "thresholds_", "children_", "fractions_"),
    *("answer_starts_", "answer_classes_", "answers_"),
)
# A numeric class with a smaller deviation, in itself or over its mean, is split too seldom: Weka
# wants a split to save 1e-6 of squared error, and finds that as a difference of large sums.
_LEAST_DEVIATION = 3e-3
_LEAST_RELATIVE_DEVIATION = 1e-7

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
        fill_: None, but for a forest that 1.1.0 saved: what it puts in place of missing values.
    """

    trees: Annotated[
        int, Option("RandomForest's -I.", "N", check=partial(whole_number, most=MAX_TREES))
    ] = 100
    seed: Seed = 1
    max_features: Annotated[
        int, Option("Its -K: attributes tried at a node; 0 is log2 plus 1.", "N", check=_from_zero)
    ] = 0
    min_leaf: Annotated[
        float, Option("Its -M: a node needs twice this weight to split.", "X", check=not_negative)
    ] = 1.0
    max_depth: Annotated[int, Option("Its -depth; 0 is no limit.", "N", check=_from_zero)] = 0
    bag_percent: Annotated[
        int,
        Option("Its -P: rows drawn per 100.", "N", check=partial(whole_number, most=100)),
    ] = 100
    min_variance: Annotated[
        float,
        Option("Its -V: the part of all variance needed to split.", "X", check=not_negative),
    ] = 0.001

    name = "forest"
    traits = classifier_traits(predicts_amounts=True, is_random=True)
    _takes_infinity = True
    _kinds = ("numeric", "nominal", "date")
    _learned = ("fill_", "present_", *_NODE_ARRAYS)

    # Only in a forest that 1.1.0 saved: scikit-learn grew it, on features filled with these values.
    fill_ = None
    # Such a forest lacks these until it is loaded.
    fractions_ = answer_starts_ = answer_classes_ = None

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        bag_size = int(len(everything) * (self.bag_percent / 100))
        if not bag_size:
            raise DataError(f"--bag-percent {self.bag_percent} of {len(everything)} rows is no row")
        if self.labels_:  # the loops take time for each class, so they see only those that occur
            self.present_, classes = np.unique(classes, return_inverse=True)
            targets = np.empty(0)
        else:
            _check_spread(classes, bag_size)
            self.present_ = np.zeros(1, np.intp)
            targets = classes
            classes = np.zeros(len(data), np.intp)
        tried = self.max_features or len(self._columns).bit_length()
        limits = GrowthLimits(tried, self.max_depth, self.min_leaf, self.min_variance)
        values = self._values(data)
        problem = ForestProblem(values, classes, targets, self._label_counts, bag_size, limits)
        has_class = np.flatnonzero(~np.isnan(class_values(everything)))
        columns = np.sort([*self._columns, self.schema_.class_index])
        bags = Bags(everything, has_class, columns, bag_size, self.trees, self.seed)
        vars(self).update(zip(_NODE_ARRAYS, grow_forest(problem, bags, self.trees), strict=True))

    def _restore(self, record: Record) -> None:
        learned = dict(record.learned)
        if learned["children_"].ndim == 2:
            names = ("roots_", "children_", "features_", "thresholds_", "answers_")
            nodes = from_binary_trees(*(learned[name] for name in names))
            learned.update(zip(_NODE_ARRAYS, nodes, strict=True))
        super()._restore(record._replace(learned=learned))

    def _prepare(self) -> None:
        self._nodes = Nodes(*(getattr(self, name) for name in _NODE_ARRAYS))
        self._sources = self._columns  # the attribute behind each of `features_`
        if self.fill_ is not None:
            self._features = Features(self.schema_)
            self._columns = self._features.columns
            self._sources = self._features.sources
            self._label_counts = np.full(len(self._sources), NUMERIC)
        self._predictor = ForestPredictor(self._nodes, self._label_counts, len(self.present_))

    def _values(self, data: Dataset) -> Matrix:
        if self.fill_ is None:
            return super()._values(data)
        with np.errstate(over="ignore"):
            single = matrix.fill_missing(self._features.of(data), self.fill_).astype(np.float32)
        require_no_overflow(single)
        return single.astype(float)

    def _outputs(self, data: Dataset) -> Floats:
        sums = self._predictor.sums(self._values(data))
        if not self.labels_:
            return sums / len(self._nodes.roots)
        totals = sums.cumsum(axis=1)[:, -1:] if self.fill_ is None else self.trees
        return for_all_labels(clipped(sums / totals), self.present_, len(self.labels_))

    def _describe(self) -> Learned:
        """List each tested attribute, the most often tested first. A root's depth is 0."""
        splits, depths = np.zeros((2, len(self.schema_.attributes)))
        for depth, tested in enumerate(splits_by_depth(self._nodes, self._label_counts)):
            counts = np.bincount(self._sources[tested], minlength=len(splits))
            splits = splits + counts
            depths = depths + depth * counts
        used = np.argsort(-splits, kind="stable")[: np.count_nonzero(splits)]
        return learned_table(
            attribute=[self.schema_.names[column] for column in used],
            splits=splits[used].astype(int),
            mean_depth=depths[used] / splits[used],
        )

    def _model_text(self) -> str | None:
        if self.fill_ is not None:
            return None
        depth = f" -depth {self.max_depth}" if self.max_depth else ""
        return (
            f"RandomForest\n\nBagging with {self.trees} iterations and base learner\n\n"
            f"weka.classifiers.trees.RandomTree -K {self.max_features} "
            f"-M {format_as_java(self.min_leaf)} -V {format_as_java(self.min_variance)} "
            f"-S {as_java_int(self.seed)}{depth} -do-not-check-capabilities"
        )


def _check_spread(targets: Floats, bag_size: int) -> None:
    with np.errstate(over="ignore"):
        require_no_overflow((targets * bag_size) ** 2)
    if not np.ptp(targets):
        return
    if targets.std() < _LEAST_DEVIATION:
        warn(
            f"the class varies by less than {_LEAST_DEVIATION}, so the forest, like Weka's, makes "
            "too few splits; give the class in smaller units"
        )
    elif targets.std() < _LEAST_RELATIVE_DEVIATION * abs(targets.mean()):
        warn(
            "the class varies so little beside its size that rounding picks the forest's splits, "
            "as in Weka; subtract a typical value from it"
        )
