"""A random forest with Weka's settings. scikit-learn grows it, and it is kept as plain arrays."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from arfftools.classifiers.on_features import OnFeatures
from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import require_no_overflow
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.steps.classifier import classifier_traits
from arfftools.support.checks import random_seed, whole_number
from arfftools.support.limits import MAX_TREES
from arfftools.support.options import Option
from arfftools.support.parallel import cores, interruptibly

_SEEDS = 2**32  # that scikit-learn takes


def _check_trees(value: int, flag: str) -> None:
    whole_number(value, flag, most=MAX_TREES)


@dataclass(eq=False)
class RandomForest(OnFeatures):
    """A random forest, set up as Weka's RandomForest. Its random draws are not Weka's."""

    trees: Annotated[int, Option("RandomForest's -I.", "N", check=_check_trees)] = 100
    seed: Annotated[int, Option("The random seed.", "N", check=random_seed)] = 1

    name = "forest"
    _traits = classifier_traits(predicts_amounts=True, is_random=True, is_shift_invariant=True)
    # The trees' nodes stand one after another. A leaf's children are -1.
    _learned = ("fill_", "present_", "roots_", "children_", "features_", "thresholds_", "answers_")
    _imports = ("sklearn.ensemble",)

    def _fit_rows(self, rows: Matrix, classes: Any, weights: Floats) -> None:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        options = {
            "max_features": min(len(self._columns).bit_length(), rows.shape[1]),  # log2, plus one
            "random_state": self.seed % _SEEDS,
            "n_jobs": cores(),
        }
        if self.labels_:
            forest = RandomForestClassifier(self.trees, criterion="entropy", **options)
        else:
            forest = RandomForestRegressor(self.trees, **options)
        inputs = _single(matrix.with_short_indices(rows))
        interruptibly(lambda: forest.fit(inputs, classes, weights if np.ptp(weights) else None))
        trees = [estimator.tree_ for estimator in forest.estimators_]
        self.present_ = forest.classes_ if self.labels_ else np.zeros(1, np.intp)
        self.roots_ = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        pairs = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
        shifted = zip(pairs, self.roots_, strict=True)
        self.children_ = np.concatenate([np.where(p < 0, -1, p + root) for p, root in shifted])
        self.features_ = np.concatenate([tree.feature for tree in trees])
        self.thresholds_ = np.concatenate([tree.threshold for tree in trees])
        self.answers_ = np.concatenate([tree.value[:, 0] for tree in trees])

    def _outputs(self, data: Dataset) -> Floats:
        rows = _single(self._rows(data))
        outputs = np.zeros((len(data), max(1, len(self.labels_))))
        width = max(rows.shape[1], self.trees * len(self.present_))
        for part in matrix.row_slices(len(data), width):
            leaves = self._leaves(matrix.dense(rows[part]))
            outputs[part, self.present_] = self.answers_[leaves].mean(axis=1)
        return outputs

    def _leaves(self, values: Floats) -> Indices:
        """Each row's leaf in each tree. They all go down together, a level at a time."""
        nodes = np.tile(self.roots_, len(values))
        moving = np.arange(len(nodes))
        while len(moving := moving[self.children_[nodes[moving], 0] >= 0]):
            at = nodes[moving]
            goes_right = values[moving // self.trees, self.features_[at]] > self.thresholds_[at]
            nodes[moving] = self.children_[at, goes_right.astype(np.intp)]
        return nodes.reshape(len(values), -1)


def _single(rows: Matrix) -> Matrix:
    """scikit-learn's trees see values in single precision."""
    with np.errstate(over="ignore"):
        single = rows.astype(np.float32)
    require_no_overflow(single)
    return single
