# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
"""Multiplying by a sparse matrix and then its transpose, in one pass. Used only if compiled."""

import cython

COMPILED = cython.compiled


def add_product(
    starts: cython.const[cython.Py_ssize_t][::1],  # type: ignore[valid-type]
    columns: cython.const[cython.int][::1],  # type: ignore[valid-type]
    cells: cython.const[cython.double][::1],  # type: ignore[valid-type]
    vectors: cython.const[cython.double][::1],  # type: ignore[valid-type]
    product: cython.double[::1],
) -> None:
    """Add `rows.T @ (rows @ vectors)` to `product`, for the CSR rows that begin at `starts`.

    `vectors` and `product` have 8 columns, and are flattened. Those are written out, and reached
    by pointers, since only then does the compiler work on several at once.
    """
    sums = cython.declare(cython.double[8])
    row: cython.Py_ssize_t
    at: cython.Py_ssize_t
    column: cython.Py_ssize_t
    cell: cython.double
    source: cython.p_const_double
    target: cython.p_double
    with cython.nogil:
        for row in range(starts.shape[0] - 1):
            sums[0] = sums[1] = sums[2] = sums[3] = sums[4] = sums[5] = sums[6] = sums[7] = 0
            for at in range(starts[row], starts[row + 1]):
                cell = cells[at]
                column = columns[at]
                source = cython.address(vectors[8 * column])
                sums[0] += cell * source[0]
                sums[1] += cell * source[1]
                sums[2] += cell * source[2]
                sums[3] += cell * source[3]
                sums[4] += cell * source[4]
                sums[5] += cell * source[5]
                sums[6] += cell * source[6]
                sums[7] += cell * source[7]
            for at in range(starts[row], starts[row + 1]):
                cell = cells[at]
                column = columns[at]
                target = cython.address(product[8 * column])
                target[0] += cell * sums[0]
                target[1] += cell * sums[1]
                target[2] += cell * sums[2]
                target[3] += cell * sums[3]
                target[4] += cell * sums[4]
                target[5] += cell * sums[5]
                target[6] += cell * sums[6]
                target[7] += cell * sums[7]
