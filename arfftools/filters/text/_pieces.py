# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
"""Numbering the pieces of a text, with no Python object for each. Compiled where possible."""

import cython

COMPILED = cython.compiled
FULL = -1

_SPACE = cython.declare(cython.uchar, 32)
_NEWLINE = cython.declare(cython.uchar, 10)
_FNV_PRIME = cython.declare(cython.ulonglong, 16777619)
_LOW_HALF = cython.declare(cython.ulonglong, 0xFFFFFFFF)


def number(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    seed: cython.uint,
    slots: cython.int[::1],
    spellings: cython.uchar[::1],
    starts: cython.longlong[::1],
    numbers: cython.int[::1],
    row_ends: cython.longlong[::1],
) -> cython.Py_ssize_t:
    """Give equal pieces equal numbers, from 0 up, and return how many differ, or FULL.

    Spaces part the pieces of `text`, and a newline ends each row. `slots` is a hash table of
    zeros, of a power of 2 in size, that may be half filled. Each piece's number goes in `numbers`,
    and their count so far in `row_ends`. Distinct piece n goes in `spellings`, at `starts[n]`,
    with a space after it.
    """
    mask: cython.Py_ssize_t = len(slots) - 1
    distinct: cython.Py_ssize_t = 0
    pieces: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t = 0
    start: cython.Py_ssize_t = 0
    digest: cython.ulonglong = seed
    end: cython.Py_ssize_t
    slot: cython.Py_ssize_t
    at: cython.Py_ssize_t
    same: cython.Py_ssize_t
    size: cython.Py_ssize_t
    starts[0] = 0
    for end in range(len(text)):
        if text[end] != _SPACE and text[end] != _NEWLINE:
            digest = ((digest ^ text[end]) * _FNV_PRIME) & _LOW_HALF
            continue
        size = end - start
        if size:
            slot = (digest ^ (digest >> 16)) & mask
            while slots[slot]:
                at = starts[slots[slot] - 1]
                same = 0
                while same < size and spellings[at + same] == text[start + same]:
                    same += 1
                if same == size and spellings[at + size] == _SPACE:
                    break
                slot = (slot + 1) & mask
            if not slots[slot]:
                if 2 * distinct > mask:
                    return FULL
                at = starts[distinct]
                for same in range(size):
                    spellings[at + same] = text[start + same]
                spellings[at + size] = _SPACE
                distinct += 1
                starts[distinct] = at + size + 1
                slots[slot] = distinct
            numbers[pieces] = slots[slot] - 1
            pieces += 1
        if text[end] == _NEWLINE:
            row_ends[row] = pieces
            row += 1
        start = end + 1
        digest = seed
    return distinct
