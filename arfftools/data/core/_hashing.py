# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Hashes and hash tables for cells of text and for rows. Compiled where possible.

A table's `slots` are a power of two in number, and more than its entries. A slot holds an entry's
number plus one, or 0 if it is free.
"""

import cython

if cython.compiled:
    from cython.cimports.arfftools.support._spans import are_same, key_of
    from cython.cimports.libc.string import memcpy
else:
    from arfftools.support._spans import are_same, key_of

COMPILED = cython.compiled
# An entry's fields lie side by side, for the cache's sake.
ENTRY_FIELDS = 5
FIRST_ROW = 3
COUNT = 4

_KEY = cython.declare(cython.int, 0)
_START = cython.declare(cython.int, 1)
_LENGTH = cython.declare(cython.int, 2)
_ROW = cython.declare(cython.int, FIRST_ROW)
_COUNT = cython.declare(cython.int, COUNT)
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
    """The different cells of a column, as entries in order of appearance."""

    text: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    slots: cython.int[::1]
    entries: cython.ulonglong[:, ::1]

    def __init__(self, text: object, slots: object, entries: object) -> None:
        self.text = text
        self.slots = slots
        self.entries = entries

    def fill(
        self,
        starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
        ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
        is_missing: cython.const[cython.uchar][:],  # type: ignore[valid-type]
        group_offsets: cython.const[cython.Py_ssize_t][::1],  # type: ignore[valid-type]
        codes: cython.Py_ssize_t[::1],
    ) -> cython.Py_ssize_t:
        """Give each cell its number, or -1, and count the numbers. Each group has its own."""
        count: cython.Py_ssize_t = 0
        earlier: cython.Py_ssize_t
        group: cython.Py_ssize_t
        row: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        key: cython.ulonglong
        with cython.nogil:
            for group in range(group_offsets.shape[0] - 1):
                earlier = count
                for row in range(group_offsets[group], group_offsets[group + 1]):
                    if is_missing[row]:
                        codes[row] = -1
                        continue
                    key = key_of(self.text, starts[row], ends[row])
                    slot = self._slot(self.text, starts[row], ends[row], key, earlier)
                    if self.slots[slot] <= earlier:
                        self.entries[count, _KEY] = key
                        self.entries[count, _START] = starts[row]
                        self.entries[count, _LENGTH] = ends[row] - starts[row]
                        self.entries[count, _ROW] = row
                        self.entries[count, _COUNT] = 0
                        count += 1
                        self.slots[slot] = count
                    codes[row] = self.slots[slot] - 1
                    self.entries[codes[row], _COUNT] += 1
        return count

    def find(
        self,
        text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
        starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
        ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
        rows: cython.Py_ssize_t[::1],
    ) -> None:
        """Give each of these cells the first row that equals it, or -1."""
        cell: cython.Py_ssize_t
        key: cython.ulonglong
        entry: cython.Py_ssize_t
        with cython.nogil:
            for cell in range(rows.shape[0]):
                key = key_of(text, starts[cell], ends[cell])
                entry = self.slots[self._slot(text, starts[cell], ends[cell], key, 0)]
                rows[cell] = -1
                if entry:
                    rows[cell] = self.entries[entry - 1, _ROW]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _slot(
        self,
        text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        key: cython.ulonglong,
        earlier: cython.Py_ssize_t,
    ) -> cython.Py_ssize_t:
        """Find this cell's slot, or else a free one, as those of `earlier` groups' entries are."""
        last_slot: cython.ulonglong = self.slots.shape[0] - 1
        slot: cython.Py_ssize_t = key & last_slot
        length: cython.ulonglong = end - start
        entry: cython.Py_ssize_t
        while self.slots[slot] > earlier:
            entry = self.slots[slot] - 1
            if (
                self.entries[entry, _KEY] == key
                and self.entries[entry, _LENGTH] == length
                and are_same(text, start, self.text, self.entries[entry, _START], length)
            ):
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
