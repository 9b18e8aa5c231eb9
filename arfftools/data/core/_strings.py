# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""The loops of `strings.py`. Compiled where possible. A cell is `text[starts[row] : ends[row]]`."""

import cython

if cython.compiled:
    from cython.cimports.libc.string import memcpy


def decode(
    text: bytes,
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
) -> list[str]:
    cells = []
    row: cython.Py_ssize_t
    for row in range(starts.shape[0]):
        cells.append(text[starts[row] : ends[row]].decode("utf-8", "surrogatepass"))
    return cells


def pack(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    packed: cython.uchar[::1],
) -> None:
    """Copy the cells into `packed`, end to end."""
    at: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    length: cython.Py_ssize_t
    with cython.nogil:
        for row in range(starts.shape[0]):
            length = ends[row] - starts[row]
            if cython.compiled:
                memcpy(cython.address(packed[at]), cython.address(text[starts[row]]), length)
            else:
                packed[at : at + length] = text[starts[row] : ends[row]]
            at += length
