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


def join_bits(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    of_any_byte: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    of_first_byte: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    joined: cython.uchar[::1],
) -> None:
    """Give each cell all the bits that the two tables have for its bytes."""
    row: cython.Py_ssize_t
    at: cython.Py_ssize_t
    bits: cython.uchar
    with cython.nogil:
        for row in range(starts.shape[0]):
            bits = of_first_byte[text[starts[row]]] if ends[row] > starts[row] else 0
            for at in range(starts[row], ends[row]):
                bits |= of_any_byte[text[at]]
            joined[row] = bits


def flag_by_ends(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    longest: cython.const[cython.int][:, ::1],  # type: ignore[valid-type]
    flags: cython.uchar[::1],
) -> None:
    """Flag the cells that are empty, or at most the `longest` for their first and last bytes."""
    row: cython.Py_ssize_t
    length: cython.Py_ssize_t
    with cython.nogil:
        for row in range(starts.shape[0]):
            length = ends[row] - starts[row]
            flags[row] = length == 0 or length <= longest[text[starts[row]], text[ends[row] - 1]]


def join_digits(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    numbers: cython.double[::1],
) -> None:
    """Read each cell's digits as one whole number, passing over all else."""
    row: cython.Py_ssize_t
    at: cython.Py_ssize_t
    number: cython.double
    with cython.nogil:
        for row in range(starts.shape[0]):
            number = 0
            for at in range(starts[row], ends[row]):
                if 48 <= text[at] <= 57:
                    number = 10 * number + (text[at] - 48)
            numbers[row] = number


def measure(
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
) -> tuple[bool, int]:
    """Tell whether the cells lie end to end, and count their bytes.

    It keeps the GIL, since handing that over and back would take longer.
    """
    gaps: cython.Py_ssize_t = 0
    size: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    for row in range(starts.shape[0]):
        gaps += row > 0 and starts[row] != ends[row - 1]
        size += ends[row] - starts[row]
    return gaps == 0, int(size)


def pack(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    packed: cython.uchar[::1],
    offsets: cython.Py_ssize_t[::1],
) -> None:
    """Copy the cells into `packed`, end to end."""
    at: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    length: cython.Py_ssize_t
    offsets[0] = 0
    with cython.nogil:
        for row in range(starts.shape[0]):
            length = ends[row] - starts[row]
            if cython.compiled:
                memcpy(cython.address(packed[at]), cython.address(text[starts[row]]), length)
            else:
                packed[at : at + length] = text[starts[row] : ends[row]]
            at += length
            offsets[row + 1] = at
