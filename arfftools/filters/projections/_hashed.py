# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""The inner loop of the hashed projection. Compiled where possible.

The hash is part of the saved format: a saved filter holds only the seed.
"""

import cython

COMPILED = cython.compiled
BLOCKS = 8

_BLOCKS = cython.declare(cython.int, BLOCKS)
_ALL_BITS = cython.declare(cython.ulonglong, 2**64 - 1)  # uncompiled, whole numbers do not wrap
# The constants of SplitMix64 (Steele, Lea and Flood 2014).
_STEP = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)
_FIRST = cython.declare(cython.ulonglong, 0xBF58476D1CE4E5B9)
_SECOND = cython.declare(cython.ulonglong, 0x94D049BB133111EB)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mixed(bits: cython.ulonglong) -> cython.ulonglong:
    bits = ((bits ^ (bits >> 30)) * _FIRST) & _ALL_BITS
    bits = ((bits ^ (bits >> 27)) * _SECOND) & _ALL_BITS
    return bits ^ (bits >> 31)


def add_rows(
    cells: cython.const[cython.double][::1],  # type: ignore[valid-type]
    columns: cython.const[cython.Py_ssize_t][::1],  # type: ignore[valid-type]
    row_starts: cython.const[cython.Py_ssize_t][::1],  # type: ignore[valid-type]
    seed: cython.ulonglong,
    dim: cython.Py_ssize_t,
    sums: cython.double[::1],
) -> None:
    """Add each cell of a CSR matrix, with a sign, to a place in each block of its row of `sums`."""
    blocks: cython.Py_ssize_t = min(dim, _BLOCKS)
    rows: cython.Py_ssize_t = len(row_starts) - 1
    start: cython.ulonglong = _mixed(seed)
    row: cython.Py_ssize_t
    block: cython.Py_ssize_t
    cell: cython.Py_ssize_t
    first: cython.Py_ssize_t
    size: cython.ulonglong
    draw: cython.ulonglong
    bits: cython.ulonglong
    sign: cython.int
    with cython.nogil:
        for row in range(rows):
            for block in range(blocks):
                first = row * dim + block * dim // blocks
                size = (block + 1) * dim // blocks - block * dim // blocks
                for cell in range(row_starts[row], row_starts[row + 1]):
                    draw = columns[cell] * _BLOCKS + block + 1
                    bits = _mixed((start + draw * _STEP) & _ALL_BITS)
                    sign = bits & 1
                    sums[first + (((bits >> 32) * size) >> 32)] += (1 - 2 * sign) * cells[cell]
