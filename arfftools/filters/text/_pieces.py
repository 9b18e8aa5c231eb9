# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
"""Cutting texts into pieces and numbering them, in one pass. Used only if compiled."""

import cython

if cython.compiled:
    from cython.cimports.libc.string import memcmp

COMPILED = cython.compiled
FULL = -1

_GOLDEN_RATIO = cython.declare(cython.ulonglong, 0x9E37_79B9_7F4A_7C15)
# A piece's key is its bytes as the digits of a number in base 257, with 1 added to each. Up to
# this length, no other piece of that length has the same.
_LONGEST_UNIQUE = cython.declare(cython.int, 7)


def number(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    text_starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    text_ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    is_in_piece: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    slots: cython.int[::1],
    keys: cython.ulonglong[::1],
    starts: cython.Py_ssize_t[::1],
    ends: cython.Py_ssize_t[::1],
    numbers: cython.Py_ssize_t[::1],
    piece_counts: cython.Py_ssize_t[::1],
) -> cython.Py_ssize_t:
    """Give equal pieces equal numbers, from 0 up, and return how many differ, or FULL.

    `slots` is a hash table of zeros, of a power of 2 in size. Each distinct piece gets an entry in
    `keys`, `starts` and `ends`, which are shorter than that. Each piece's number goes in
    `numbers`, and each text's count of pieces in `piece_counts`.
    """
    last_slot: cython.Py_ssize_t = slots.shape[0] - 1
    distinct: cython.Py_ssize_t = 0
    pieces: cython.Py_ssize_t = 0
    key: cython.ulonglong
    row: cython.Py_ssize_t
    at: cython.Py_ssize_t
    stop: cython.Py_ssize_t
    start: cython.Py_ssize_t
    slot: cython.Py_ssize_t
    entry: cython.Py_ssize_t
    size: cython.Py_ssize_t
    theirs: cython.p_const_uchar
    with cython.nogil:
        for row in range(piece_counts.shape[0]):
            piece_counts[row] = -pieces
            at = text_starts[row]
            stop = text_ends[row]
            while at < stop:
                start = at
                key = 0
                while at < stop and is_in_piece[text[at]]:
                    key = key * 257 + text[at] + 1
                    at += 1
                size = at - start
                if size:
                    slot = (key * _GOLDEN_RATIO) >> 36
                    while slots[slot & last_slot]:
                        entry = slots[slot & last_slot] - 1
                        if keys[entry] == key and ends[entry] - starts[entry] == size:
                            if size <= _LONGEST_UNIQUE:
                                break
                            theirs = cython.address(text[starts[entry]])
                            if not memcmp(cython.address(text[start]), theirs, size):
                                break
                        slot += 1
                    else:
                        if distinct == keys.shape[0]:
                            with cython.gil:
                                return FULL
                        entry = distinct
                        distinct += 1
                        slots[slot & last_slot] = distinct
                        keys[entry] = key
                        starts[entry] = start
                        ends[entry] = at
                    numbers[pieces] = entry
                    pieces += 1
                at += 1
            piece_counts[row] += pieces
    return distinct
