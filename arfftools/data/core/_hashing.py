# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Hashes and hash tables for cells of text and for rows. Compiled where possible.

A table's `slots` are a power of two in number, and more than its entries. A slot holds an entry's
row plus one, or 0 if it is free.
"""

import cython

if cython.compiled:
    from cython.cimports.libc.string import memcmp, memcpy

COMPILED = cython.compiled

_ALL_BITS = cython.declare(cython.ulonglong, 0xFFFF_FFFF_FFFF_FFFF)  # Python's ints do not wrap
_GOLDEN_RATIO = cython.declare(cython.ulonglong, 0x9E37_79B9_7F4A_7C15)


def hash_each(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    seed: cython.ulonglong,
    hashes: cython.ulonglong[::1],
) -> None:
    row: cython.Py_ssize_t
    at: cython.Py_ssize_t
    end: cython.Py_ssize_t
    last: cython.ulonglong
    state: cython.ulonglong
    with cython.nogil:
        for row in range(starts.shape[0]):
            at = starts[row]
            end = ends[row]
            state = _mixed((seed << 32) + end - at + 1)
            # The last bytes are taken in reads that overlap. A loop's end would be mispredicted.
            if end - at >= 8:
                while at + 8 < end:
                    state = _mixed(state ^ _word(text, at))
                    at += 8
                last = _word(text, end - 8)
            elif end - at >= 4:
                last = (_half_word(text, at) << 32) | _half_word(text, end - 4)
            elif end > at:
                last = (text[at] << 16) | (text[(at + end) >> 1] << 8) | text[end - 1]
            else:
                last = 0
            hashes[row] = _mixed(state ^ last)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _word(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    at: cython.Py_ssize_t,
) -> cython.ulonglong:
    word: cython.ulonglong = 0
    if cython.compiled:
        memcpy(cython.address(word), cython.address(text[at]), 8)
    else:
        word = int.from_bytes(text[at : at + 8], "little")
    return word


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _half_word(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    at: cython.Py_ssize_t,
) -> cython.ulonglong:
    half: cython.uint = 0
    if cython.compiled:
        memcpy(cython.address(half), cython.address(text[at]), 4)
    else:
        half = int.from_bytes(text[at : at + 4], "little")
    return half


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mixed(bits: cython.ulonglong) -> cython.ulonglong:
    """Scramble the bits, so that each changes about half of the result's."""
    bits = ((bits ^ (bits >> 32)) * _GOLDEN_RATIO) & _ALL_BITS
    bits = ((bits ^ (bits >> 29)) * _GOLDEN_RATIO) & _ALL_BITS
    return bits ^ (bits >> 32)


@cython.final
@cython.cclass
class Table:
    """The first row of each different cell of a column."""

    text: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    starts: cython.const[cython.Py_ssize_t][:]  # type: ignore[valid-type]
    ends: cython.const[cython.Py_ssize_t][:]  # type: ignore[valid-type]
    hashes: cython.ulonglong[::1]
    slots: cython.int[::1]

    def __init__(self, cells: tuple, hashes: object, slots: object) -> None:  # type: ignore[type-arg]
        self.text, self.starts, self.ends = cells
        self.hashes = hashes
        self.slots = slots

    def fill(
        self, codes: cython.Py_ssize_t[::1], first_rows: cython.Py_ssize_t[::1]
    ) -> cython.Py_ssize_t:
        """Number the different cells as they first appear, and count them. A code of -1 stays."""
        count: cython.Py_ssize_t = 0
        row: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        with cython.nogil:
            for row in range(codes.shape[0]):
                if codes[row] < 0:
                    continue
                slot = self._slot(self.text, self.starts[row], self.ends[row], self.hashes[row])
                if self.slots[slot]:
                    codes[row] = codes[self.slots[slot] - 1]
                else:
                    self.slots[slot] = row + 1
                    codes[row] = count
                    first_rows[count] = row
                    count += 1
        return count

    def find(
        self,
        text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
        starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
        ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
        hashes: cython.ulonglong[::1],
        rows: cython.Py_ssize_t[::1],
    ) -> None:
        """Give each of these cells the first row that equals it, or -1."""
        cell: cython.Py_ssize_t
        with cython.nogil:
            for cell in range(rows.shape[0]):
                rows[cell] = (
                    self.slots[self._slot(text, starts[cell], ends[cell], hashes[cell])] - 1
                )

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _slot(
        self,
        text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        cell_hash: cython.ulonglong,
    ) -> cython.Py_ssize_t:
        """Find the slot that holds this cell, or the free one where it belongs."""
        last_slot: cython.ulonglong = self.slots.shape[0] - 1
        slot: cython.Py_ssize_t = cell_hash & last_slot
        row: cython.Py_ssize_t
        theirs: cython.Py_ssize_t
        while self.slots[slot]:
            row = self.slots[slot] - 1
            if self.hashes[row] == cell_hash and self.ends[row] - self.starts[row] == end - start:
                theirs = self.starts[row]
                if cython.compiled:
                    if not memcmp(
                        cython.address(text[start]), cython.address(self.text[theirs]), end - start
                    ):
                        break
                elif text[start:end] == self.text[theirs : self.ends[row]]:
                    break
            slot = (slot + 1) & last_slot
        return slot


def digest_rows(
    bits: cython.const[cython.ulonglong][::1],  # type: ignore[valid-type]
    columns: cython.const[cython.Py_ssize_t][::1],  # type: ignore[valid-type]
    row_starts: cython.const[cython.Py_ssize_t][::1],  # type: ignore[valid-type]
    digests: cython.ulonglong[:, ::1],
) -> None:
    """Give each row of a CSR matrix two unrelated hashes, to which a stored 0 adds nothing."""
    row: cython.Py_ssize_t
    cell: cython.Py_ssize_t
    key: cython.ulonglong
    first: cython.ulonglong
    second: cython.ulonglong
    with cython.nogil:
        for row in range(digests.shape[0]):
            first = second = 0
            for cell in range(row_starts[row], row_starts[row + 1]):
                if bits[cell]:
                    key = _mixed(columns[cell] + 1)
                    first += _mixed(bits[cell] ^ key)
                    second += _mixed((bits[cell] + key * _GOLDEN_RATIO) & _ALL_BITS)
            digests[row, 0] = first & _ALL_BITS
            digests[row, 1] = second & _ALL_BITS


def add_digests(
    digests: cython.ulonglong[:, ::1],
    count: cython.Py_ssize_t,
    slots: cython.uint[::1],
    is_new: cython.uchar[::1],
) -> cython.Py_ssize_t:
    """Put the digests from row `count` on in the table, which has those before. Give its new count.

    The new ones are flagged, and move up over the others.
    """
    last_slot: cython.ulonglong = slots.shape[0] - 1
    start: cython.Py_ssize_t = count
    row: cython.Py_ssize_t
    slot: cython.Py_ssize_t
    first: cython.ulonglong
    second: cython.ulonglong
    with cython.nogil:
        for row in range(start, digests.shape[0]):
            first = digests[row, 0]
            second = digests[row, 1]
            slot = first & last_slot
            while slots[slot] and (
                digests[slots[slot] - 1, 0] != first or digests[slots[slot] - 1, 1] != second
            ):
                slot = (slot + 1) & last_slot
            is_new[row - start] = not slots[slot]
            if not slots[slot]:
                digests[count, 0] = first
                digests[count, 1] = second
                count += 1
                slots[slot] = count
    return count
