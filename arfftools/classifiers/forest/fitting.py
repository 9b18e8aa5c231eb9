"""Prepare the arrays for the compiled loops, and grow the trees on all cores."""

from typing import Any, NamedTuple

import numpy as np

from arfftools.classifiers.forest import _grow
from arfftools.classifiers.forest.bags import Bags
from arfftools.classifiers.forest.nodes import Nodes, joined
from arfftools.classifiers.trees.runs import sorted_runs
from arfftools.classifiers.trees.workspace import NUMERIC, TrainingBuffers, in_column_order
from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.support.errors import DataError
from arfftools.support.limits import require_cells, require_memory
from arfftools.support.parallel import cores, map_ahead
from arfftools.support.progress import note_if_uncompiled

_LARGEST_EXACT_SUM = 2**53
# Trees that share one grower's buffers: many enough to spread that cost, few enough for the cores.
_MOST_TREES_AT_ONCE = 10
_BATCHES_PER_CORE = 4


class GrowthLimits(NamedTuple):
    max_features: int
    max_depth: int
    min_leaf: float
    min_variance: float


class ForestProblem:
    """What all the trees read: the rows that have a class. `targets` is empty for labels."""

    def __init__(
        self,
        values: Matrix,
        classes: Indices,
        targets: Floats,
        label_counts: Indices,
        bag_size: int,
        limits: GrowthLimits,
    ) -> None:
        values = in_column_order(values) if matrix.is_sparse(values) else np.asfortranarray(values)
        self.buffers = TrainingBuffers(values, classes, np.ones(len(classes)), label_counts)
        require_cells(
            self.buffers.most_branches, self.buffers.class_count, "a split's class counts"
        )
        self.targets = np.array(targets).data
        self.bag_size = bag_size
        self.limits = limits
        # A bag's weights are whole numbers, and stay so unless a missing value divides them.
        self.is_exact = bool(
            not np.isnan(matrix.stored(values)).any()
            and (targets == np.rint(targets)).all()
            and (targets**2).max(initial=0) * bag_size < _LARGEST_EXACT_SUM
        )
        self.runs = _runs(values, np.flatnonzero((label_counts == NUMERIC) & self.is_exact))


def grow_forest(problem: ForestProblem, bags: Bags, trees: int) -> Nodes:
    """Grow the trees. Each has its own random numbers, so the threads change nothing."""
    note_if_uncompiled(_grow)

    def grow(numbers: range) -> Nodes:
        grower = _grow.TreeGrower(problem)
        roots = [grower.grow(*bag) for bag in map(bags.draw, numbers) if bag]
        return Nodes(np.array(roots, dtype=np.intc), *grower.arrays())

    step = min(max(trees // (_BATCHES_PER_CORE * cores()), 1), _MOST_TREES_AT_ONCE)
    batches = [range(start, min(start + step, trees)) for start in range(0, trees, step)]
    parts = []
    size = 0
    for batch, part in zip(batches, map_ahead(grow, batches, cores()), strict=True):
        parts.append(part)
        size += sum(array.nbytes for array in part)
        require_memory(size * trees / batch.stop, f"a forest of {trees:,} such trees")
    nodes = joined(parts)
    if not len(nodes.roots):
        raise DataError(
            "no tree drew a row that has a class", advice="raise --trees or --bag-percent"
        )
    return nodes


def _runs(values: Matrix, attributes: Indices) -> tuple[Any, ...]:
    """Give the rows and values of `sorted_runs`, and where each attribute's start and end."""
    rows, cells, used = sorted_runs(values, attributes)
    starts, ends = np.zeros((2, values.shape[1]), dtype=np.longlong)
    header = 0
    while header < used:
        attribute = int(cells[header])
        starts[attribute] = header + 1
        header += 1 + int(rows[header])
        ends[attribute] = header
    return rows.data, cells.data, starts.data, ends.data
