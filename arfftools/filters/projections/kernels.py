"""Kernels as scikit-learn defines them, worked out in place. Its import outlasts most fits."""

from collections.abc import Callable

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats
from arfftools.filters.row_lengths import with_length

_DEGREE = 3


class Kernel:
    """Measures how alike any rows are to these training rows."""

    def __init__(self, name: str, training_rows: Floats, gamma: float) -> None:
        self._finish = KERNELS[name]
        self._has_unit_rows = name == "cosine"
        self._rows = with_length(training_rows) if self._has_unit_rows else training_rows
        self._squares = matrix.squared_lengths(self._rows)
        self._gamma = gamma

    def __call__(self, rows: Floats, out: Floats | None = None) -> Floats:
        rows = with_length(rows) if self._has_unit_rows else rows
        with np.errstate(over="ignore", invalid="ignore"):  # callers check what they derive
            products: Floats = np.matmul(rows, self._rows.T, out=out)
            if self._finish:
                self._finish(self, rows, products)
        return products

    def _rbf(self, rows: Floats, products: Floats) -> None:
        products *= -2
        products += matrix.squared_lengths(rows)[:, None]
        products += self._squares
        np.maximum(products, 0, out=products)
        products *= -self._gamma
        np.exp(products, out=products)

    def _poly(self, rows: Floats, products: Floats) -> None:
        products *= self._gamma
        products += 1
        products *= products ** (_DEGREE - 1)


# What turns the products of rows into each kernel's values, if they are not those already.
KERNELS: dict[str, Callable[[Kernel, Floats, Floats], None] | None] = {
    "rbf": Kernel._rbf,
    "poly": Kernel._poly,
    "linear": None,
    "cosine": None,
}
