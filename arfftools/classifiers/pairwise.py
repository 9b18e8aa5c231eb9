"""Linear support vector machines, one for each pair of classes. LIBSVM solves them."""

import itertools
from typing import NamedTuple

import numpy as np

from arfftools.data import matrix
from arfftools.data.features import require_no_overflow
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.support.limits import require_cells
from arfftools.support.parallel import interruptibly

# With this many columns, BLAS makes the whole kernel faster than LIBSVM makes the parts it needs.
_COLUMNS_FOR_BLAS = 40
_MOST_ROWS_FOR_BLAS = 5000


class Machines(NamedTuple):
    """A plane for each pair of the `present` classes. Above it, the earlier class gets the vote."""

    present: Indices
    planes: Floats
    intercepts: Floats
    support_vectors: int


def fit_machines(rows: Matrix, classes: Indices, weights: Floats, cost: float) -> Machines:
    from sklearn.svm import SVC

    present = np.unique(classes)
    pairs = list(itertools.combinations(range(len(present)), 2))
    require_cells(len(pairs), rows.shape[1], "a plane for each pair of classes")
    planes = np.empty((len(pairs), rows.shape[1]))
    if not pairs:
        return Machines(present, planes, np.empty(0), 0)
    is_short = rows.shape[1] >= _COLUMNS_FOR_BLAS and len(classes) <= _MOST_ROWS_FOR_BLAS
    solver = SVC(C=cost, kernel="precomputed" if is_short else "linear")
    inputs = matrix.dense(rows @ rows.T) if is_short else matrix.with_short_indices(rows)
    interruptibly(lambda: solver.fit(inputs, classes, sample_weight=weights))
    # scikit-learn turns the signs round where there are just two classes.
    sign = -1 if len(pairs) == 1 else 1
    duals, ends = sign * matrix.dense(solver.dual_coef_), np.cumsum([0, *solver.n_support_])
    spans = [slice(start, end) for start, end in itertools.pairwise(ends)]
    vectors = [rows[solver.support_[span]] for span in spans]
    for plane, (first, second) in zip(planes, pairs, strict=True):
        plane[:] = duals[second - 1, spans[first]] @ vectors[first]
        plane += duals[first, spans[second]] @ vectors[second]
    return Machines(present, planes, sign * solver.intercept_, len(solver.support_))


def votes(rows: Matrix, present: Indices, planes: Floats, intercepts: Floats) -> Floats:
    """For each row, how many pairs each present class wins."""
    earlier, later = np.triu_indices(len(present), 1)
    counts = np.zeros((rows.shape[0], len(present)))
    for part in matrix.row_slices(rows.shape[0], len(planes)):
        with np.errstate(over="ignore", invalid="ignore"):
            heights = np.asarray(rows[part] @ planes.T) + intercepts
        require_no_overflow(heights)
        winners = np.where(heights > 0, earlier, later)
        np.add.at(counts[part], (np.arange(len(winners))[:, None], winners), 1)
    return counts
