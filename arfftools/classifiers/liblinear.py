"""A linear SVM by LIBLINEAR's dual coordinate descent, for data with many rows and columns.

A pass costs by the stored values. A few dozen are enough, unless the cost is high for their size.
"""

import math
import threading
import warnings

import numpy as np

from arfftools.classifiers.interior_point import Plane
from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.support.parallel import interruptibly

_TOLERANCE = 0.03  # of a row's score, where the margin is 1
# All of LIBLINEAR's fits draw from one random stream, so two at once would not be repeatable.
_ONE_AT_A_TIME = threading.Lock()


def fit_plane(rows: Matrix, signs: Floats, costs: Floats, most_passes: int) -> Plane | None:
    """Minimise ½|w|² + Σ cost·max(0, 1 - sign·(w·row + b)). None if that does not converge."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    # LIBLINEAR penalises b, as the weight of a constant column. Centring keeps b small, and with
    # a constant this large the penalty pulls no harder than a few rows. A larger one is slower.
    centre = np.zeros(rows.shape[1])
    if not matrix.is_sparse(rows):
        centre = rows.mean(axis=0)
        rows = rows - centre
    cells = matrix.stored(rows)
    typical_length = math.sqrt(np.vdot(cells, cells) / len(signs))
    constant = max(typical_length / 2, 1 / math.sqrt(costs.mean()))
    solver = LinearSVC(
        loss="hinge",
        dual=True,
        tol=_TOLERANCE,
        max_iter=most_passes,
        intercept_scaling=constant,
        random_state=0,
    )
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        interruptibly(lambda: solver.fit(matrix.with_short_indices(rows), signs, costs))
    if solver.n_iter_ >= most_passes:
        return None
    weights = solver.coef_[0]
    intercept = solver.intercept_[0]
    is_support = signs * (rows @ weights + intercept) < 1 + _TOLERANCE
    return Plane(weights, intercept - weights @ centre, is_support)
