# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""The loops of `strings.py`. Compiled where possible. A cell is `text[starts[row] : ends[row]]`."""

import cython

if cython.compiled:
    from cython.cimports.libc.string import memcmp, memcpy

_ALL_BITS = cython.declare(cython.ulonglong, 0xFFFF_FFFF_FFFF_FFFF)  # Python's ints do not wrap
_GOLDEN_RATIO = cython.declare(cython.ulonglong, 0x9E37_79B9_7F4A_7C15)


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


def hash_each(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    hashes: cython.ulonglong[::1],
) -> None:
    row: cython.Py_ssize_t
    at: cython.Py_ssize_t
    end: cython.Py_ssize_t
    word: cython.ulonglong = 0
    state: cython.ulonglong
    with cython.nogil:
        for row in range(starts.shape[0]):
            at = starts[row]
            end = ends[row]
            state = _mixed(end - at + 1)
            while at + 8 <= end:
                if cython.compiled:
                    memcpy(cython.address(word), cython.address(text[at]), 8)
                else:
                    word = int.from_bytes(text[at : at + 8], "little")
                state = _mixed(state ^ word)
                at += 8
            word = 0
            while at < end:
                word = (word << 8) | text[at]
                at += 1
            hashes[row] = _mixed(state ^ word)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mixed(bits: cython.ulonglong) -> cython.ulonglong:
    """Scramble the bits, so that each changes about half of the result's."""
    bits = ((bits ^ (bits >> 32)) * _GOLDEN_RATIO) & _ALL_BITS
    bits = ((bits ^ (bits >> 29)) * _GOLDEN_RATIO) & _ALL_BITS
    return bits ^ (bits >> 32)


def number_distinct(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    hashes: cython.ulonglong[::1],
    slots: cython.int[::1],
    codes: cython.Py_ssize_t[::1],
    first_rows: cython.Py_ssize_t[::1],
) -> cython.Py_ssize_t:
    """Number the different cells as they first appear, and count them. A code of -1 stays.

    `slots` is an empty hash table, all zeros, whose size is a power of two above the rows. A slot
    that is taken holds a row plus one.
    """
    last_slot: cython.ulonglong = slots.shape[0] - 1
    count: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    other: cython.Py_ssize_t
    slot: cython.Py_ssize_t
    ours: cython.Py_ssize_t
    theirs: cython.Py_ssize_t
    length: cython.Py_ssize_t
    is_equal: cython.bint
    with cython.nogil:
        for row in range(starts.shape[0]):
            if codes[row] < 0:
                continue
            ours = starts[row]
            length = ends[row] - ours
            slot = hashes[row] & last_slot
            while slots[slot]:
                other = slots[slot] - 1
                if hashes[other] == hashes[row] and ends[other] - starts[other] == length:
                    theirs = starts[other]
                    if cython.compiled:
                        is_equal = not memcmp(
                            cython.address(text[ours]), cython.address(text[theirs]), length
                        )
                    else:
                        is_equal = text[ours : ours + length] == text[theirs : theirs + length]
                    if is_equal:
                        codes[row] = codes[other]
                        break
                slot = (slot + 1) & last_slot
            else:
                slots[slot] = row + 1
                codes[row] = count
                first_rows[count] = row
                count += 1
    return count
