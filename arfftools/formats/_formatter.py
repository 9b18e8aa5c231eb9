# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""The row formatter: a matrix in, lines of text out, without the GIL. Compiled where possible.

A number gets the fewest digits that read back as it, as from `repr`. They are found by Schubfach
(Giulietti 2020, "The Schubfach way to render doubles"). The functions that take `text` and `at`
write there, and return where they stopped unless the length is fixed.
"""

import cython
import orjson

if cython.compiled:
    from cython.cimports.libc.string import memcpy

# What a column holds.
NUMBER, LABEL, TEXT = range(3)
# What writing a text takes, as bits. An escape comes with quotes.
QUOTES, ESCAPES, MISSING = 1, 2, 4
SLACK = 32  # bytes that may be written past the end of the rows, as `_copy` has in its numbers
ESCAPE_ROOM = 8  # in the table, each byte has its escape's length, then the escape

_NUMBER = cython.declare(cython.int, NUMBER)
_LABEL = cython.declare(cython.int, LABEL)
_ESCAPES = cython.declare(cython.int, ESCAPES)
_MISSING = cython.declare(cython.int, MISSING)
_ESCAPE_ROOM = cython.declare(cython.int, ESCAPE_ROOM)

LONGEST_NUMBER = len("-0.000012345678901234567")
_INFINITY = cython.declare(cython.double, float("inf"))
_BITS_OF_ONE = cython.declare(cython.ulonglong, 0x3FF0_0000_0000_0000)
_LOW_32 = cython.declare(cython.ulonglong, 0xFFFF_FFFF)
_LOW_52 = cython.declare(cython.ulonglong, 0xF_FFFF_FFFF_FFFF)
_LOW_63 = cython.declare(cython.ulonglong, 0x7FFF_FFFF_FFFF_FFFF)


def _leading_bits(power: int) -> tuple[int, int]:
    """Give the first 126 bits of 10**-power, plus one, in two halves."""
    size = 10 ** abs(power)
    length = size.bit_length()
    leading = (size << 126) >> length if power <= 0 else (1 << (125 + length)) // size
    return (leading + 1) >> 63, (leading + 1) & _LOW_63


# A double's last digit stands for one of the 617 powers of ten from this one up.
_LEAST_POWER = cython.declare(cython.int, -324)
_POWER_BITS = cython.declare(
    cython.ulonglong[1234], [half for n in range(617) for half in _leading_bits(_LEAST_POWER + n)]
)
_TENS = cython.declare(cython.ulonglong[19], [int("1" + "0" * n) for n in range(19)])
_PAIRS = cython.declare(cython.uchar[200], list(b"%02d" * 100 % tuple(range(100))))

# The bytes, as numbers so that C sees constants:
# 10 LF, 32 space, 43 +, 45 -, 46 ., 48 zero, 63 ?, 101 e, 123 {, 125 }.


def numbers(
    values: cython.const[cython.double][:, :],  # type: ignore[valid-type]
    bits: cython.const[cython.ulonglong][:, :],  # type: ignore[valid-type]
    delimiter: cython.uchar,
    room: cython.uchar[::1],
) -> cython.Py_ssize_t:
    """Write a line for each row of `values`, of which `bits` is a view, and give the length."""
    text: cython.p_uchar = cython.address(room[0]) if cython.compiled else room
    at: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    with cython.nogil:
        for row in range(values.shape[0]):
            for column in range(values.shape[1]):
                at = _value(text, at, values[row, column], bits[row, column])
                text[at] = delimiter
                at += 1
            text[at - 1] = 10
    return at


@cython.final
@cython.cclass
class Formatter:
    """Writes one block into `room`, which the caller sizes. Each line ends with LF.

    A column's labels are `counts[column]` words from `firsts[column]` on, in their written form.
    Its texts are those from `firsts[column] * rows` on.
    """

    kinds: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    firsts: cython.const[cython.Py_ssize_t][::1]  # type: ignore[valid-type]
    counts: cython.const[cython.Py_ssize_t][::1]  # type: ignore[valid-type]
    label_text: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    label_offsets: cython.const[cython.Py_ssize_t][::1]  # type: ignore[valid-type]
    cell_text: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    cell_starts: cython.const[cython.Py_ssize_t][:]  # type: ignore[valid-type]
    cell_ends: cython.const[cython.Py_ssize_t][:]  # type: ignore[valid-type]
    needs: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    escapes: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    weights: cython.const[cython.double][:]  # type: ignore[valid-type]
    weight_bits: cython.const[cython.ulonglong][:]  # type: ignore[valid-type]
    room: cython.uchar[::1]
    delimiter: cython.uchar
    quote_mark: cython.uchar
    marks_missing: cython.bint  # with a ?
    has_bad_label: cython.bint

    def __init__(
        self,
        columns: tuple,  # type: ignore[type-arg]
        texts: tuple,  # type: ignore[type-arg]
        marks: tuple,  # type: ignore[type-arg]
        weights: tuple,  # type: ignore[type-arg]
        room: object,
    ) -> None:
        self.kinds, self.firsts, self.counts, self.label_text, self.label_offsets = columns
        self.cell_text, self.cell_starts, self.cell_ends, self.needs = texts
        self.delimiter, self.marks_missing, self.quote_mark, self.escapes = marks
        self.weights, self.weight_bits = weights
        self.room = room
        self.has_bad_label = False

    def dense_rows(
        self,
        values: cython.const[cython.double][:, :],  # type: ignore[valid-type]
        bits: cython.const[cython.ulonglong][:, :],  # type: ignore[valid-type]
    ) -> cython.Py_ssize_t:
        """Write `values`, of which `bits` is a view. Give the length, or -1 for a bad label."""
        text: cython.p_uchar = cython.address(self.room[0]) if cython.compiled else self.room
        width: cython.Py_ssize_t = values.shape[1]
        delimiter: cython.uchar = self.delimiter
        at: cython.Py_ssize_t = 0
        start: cython.Py_ssize_t
        row: cython.Py_ssize_t
        column: cython.Py_ssize_t
        with cython.nogil:
            for row in range(values.shape[0]):
                start = at
                for column in range(width):
                    at = self._cell(text, at, row, column, values[row, column], bits[row, column])
                    text[at] = delimiter
                    at += 1
                if at - start == width:  # a row of empty cells would be skipped as blank
                    at = start
                    while at < start + 2 * width:
                        text[at] = 63
                        text[at + 1] = delimiter
                        at += 2
                at = self._line_end(text, at - 1, row)
        return -1 if self.has_bad_label else at

    def sparse_rows(
        self,
        values: cython.const[cython.double][::1],  # type: ignore[valid-type]
        bits: cython.const[cython.ulonglong][::1],  # type: ignore[valid-type]
        columns: cython.const[cython.Py_ssize_t][::1],  # type: ignore[valid-type]
        row_starts: cython.const[cython.Py_ssize_t][::1],  # type: ignore[valid-type]
    ) -> cython.Py_ssize_t:
        """Do as `dense_rows` does for the parts of a CSR matrix, in ARFF's braces."""
        text: cython.p_uchar = cython.address(self.room[0]) if cython.compiled else self.room
        at: cython.Py_ssize_t = 0
        row: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        column: cython.Py_ssize_t
        with cython.nogil:
            for row in range(row_starts.shape[0] - 1):
                text[at] = 123
                at += 1
                for slot in range(row_starts[row], row_starts[row + 1]):
                    column = columns[slot]
                    at = _digits(text, at, column, _digit_count(column))
                    text[at] = 32
                    at = self._cell(text, at + 1, row, column, values[slot], bits[slot])
                    text[at] = self.delimiter
                    at += 1
                at -= row_starts[row + 1] > row_starts[row]
                text[at] = 125
                at = self._line_end(text, at + 1, row)
        return -1 if self.has_bad_label else at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _cell(
        self,
        text: cython.p_uchar,
        at: cython.Py_ssize_t,
        row: cython.Py_ssize_t,
        column: cython.Py_ssize_t,
        value: cython.double,
        bits: cython.ulonglong,
    ) -> cython.Py_ssize_t:
        kind: cython.int = self.kinds[column]
        if kind > _LABEL:
            return self._text(text, at, self.firsts[column] * self.weights.shape[0] + row)
        if (kind == _NUMBER) & ((bits == 0) | (bits == _BITS_OF_ONE)):  # as indicators are
            text[at] = 48 + (bits != 0)
            return at + 1
        if value != value and not self.marks_missing:
            return at
        if kind == _NUMBER or value != value:
            return _value(text, at, value, bits)
        if not 0 <= value < self.counts[column] or value != cython.cast(cython.Py_ssize_t, value):
            self.has_bad_label = True
            return at
        label: cython.Py_ssize_t = self.firsts[column] + cython.cast(cython.Py_ssize_t, value)
        return _copy(
            text, at, self.label_text, self.label_offsets[label], self.label_offsets[label + 1]
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _text(
        self, text: cython.p_uchar, at: cython.Py_ssize_t, cell: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        start: cython.Py_ssize_t = self.cell_starts[cell]
        end: cython.Py_ssize_t = self.cell_ends[cell]
        if not self.needs[cell]:
            return _copy(text, at, self.cell_text, start, end)
        if self.needs[cell] == _MISSING:
            text[at] = 63
            return at + self.marks_missing
        text[at] = self.quote_mark
        at += 1
        place: cython.Py_ssize_t
        escape: cython.Py_ssize_t
        length: cython.Py_ssize_t
        if self.needs[cell] & _ESCAPES:
            for place in range(start, end):
                escape = self.cell_text[place] * _ESCAPE_ROOM
                length = self.escapes[escape]
                if length:
                    at = _copy(text, at, self.cell_text, start, place)
                    at = _copy(text, at, self.escapes, escape + 1, escape + 1 + length)
                    start = place + 1
        at = _copy(text, at, self.cell_text, start, end)
        text[at] = self.quote_mark
        return at + 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _line_end(
        self, text: cython.p_uchar, at: cython.Py_ssize_t, row: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Write the row's weight, unless it is 1, and LF."""
        if self.weights[row] != 1:
            at = _word(text, at, b",{", 2)
            at = _value(text, at, self.weights[row], self.weight_bits[row])
            at = _word(text, at, b"}", 1)
        text[at] = 10
        return at + 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _value(
    text: cython.p_uchar, at: cython.Py_ssize_t, value: cython.double, bits: cython.ulonglong
) -> cython.Py_ssize_t:
    """Write a number, or ? for NaN."""
    if value != value:
        text[at] = 63
        return at + 1
    if not cython.compiled and abs(value) != _INFINITY:
        return _by_orjson(text, at, value)
    return _number(text, at, abs(value), bits)


def _by_orjson(text: memoryview, at: int, number: float) -> int:
    """Write what `_number` does, which uncompiled is many times slower."""
    written = orjson.dumps(number).removesuffix(b".0")
    text[at : at + len(written)] = written
    return at + len(written)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy(
    text: cython.p_uchar,
    at: cython.Py_ssize_t,
    source: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    """Copy the span, and perhaps some more, up to SLACK bytes in all."""
    if cython.compiled:
        if end - start <= 32 and start + 32 <= source.shape[0]:
            memcpy(text + at, cython.address(source[start]), 32)  # a literal size takes no call
        else:
            memcpy(text + at, cython.address(source[start]), end - start)
    else:
        text[at : at + end - start] = source[start:end]
    return at + end - start


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _number(
    text: cython.p_uchar, at: cython.Py_ssize_t, size: cython.double, bits: cython.ulonglong
) -> cython.Py_ssize_t:
    """Write a number of this absolute `size` as 12 or 0.00001, and beyond as 1e-6 or 1e+16."""
    text[at] = 45  # written over unless the sign bit is set
    at += bits >> 63
    if size >= 1e16 or (size < 1e-5 and size != 0):
        return _word(text, at, b"Infinity", 8) if size == _INFINITY else _scientific(text, at, bits)
    whole: cython.longlong = cython.cast(cython.longlong, size)
    at = _digits(text, at, whole, _digit_count(whole))
    if whole == size:
        return at
    if size < 1e9:
        # Most data has six decimals at most. No two numbers of 15 digits are the same double.
        millionths: cython.longlong = cython.cast(cython.longlong, size * 1e6 + 0.5)
        if millionths / 1e6 == size:
            return _fraction(text, at, millionths - whole * 1_000_000, 6)
    digits: cython.ulonglong
    power: cython.int
    digits, power = _shortest(bits)
    digits -= whole * _TENS[min(-power, 18)]  # with more decimals, `whole` is 0
    return _fraction(text, at, digits, -power)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _scientific(
    text: cython.p_uchar, at: cython.Py_ssize_t, bits: cython.ulonglong
) -> cython.Py_ssize_t:
    digits: cython.ulonglong
    power: cython.int
    digits, power = _shortest(bits)
    decimals: cython.int = _digit_count(digits) - 1
    at = _digits(text, at, digits // _TENS[decimals], 1)
    if digits % _TENS[decimals]:
        at = _fraction(text, at, digits % _TENS[decimals], decimals)
    power += decimals
    text[at] = 101
    text[at + 1] = 45 if power < 0 else 43
    digits = -power if power < 0 else power
    return _digits(text, at + 2, digits, _digit_count(digits))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _fraction(
    text: cython.p_uchar, at: cython.Py_ssize_t, number: cython.ulonglong, count: cython.int
) -> cython.Py_ssize_t:
    """Write a point and `count` digits, less the zeros at their end. `number` is not 0."""
    text[at] = 46
    at = _digits(text, at + 1, number, count)
    at -= text[at - 1] == 48  # the first zero is too common to be worth a branch
    while text[at - 1] == 48:
        at -= 1
    return at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _digits(
    text: cython.p_uchar, at: cython.Py_ssize_t, number: cython.ulonglong, count: cython.int
) -> cython.Py_ssize_t:
    """Write a whole number as `count` digits, from the right."""
    place: cython.Py_ssize_t = at + count
    while place >= at + 8:  # so that a division need not wait for the one before
        place -= 8
        _eight(text, place, number % 100_000_000)
        number //= 100_000_000
    while place >= at + 2:
        place -= 2
        _pair(text, place, number % 100)
        number //= 100
    if place > at:
        text[at] = 48 + number
    return at + count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _eight(text: cython.p_uchar, at: cython.Py_ssize_t, number: cython.uint) -> cython.void:
    _pair(text, at, number // 1_000_000)
    _pair(text, at + 2, number // 10_000 % 100)
    _pair(text, at + 4, number % 10_000 // 100)
    _pair(text, at + 6, number % 100)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _pair(text: cython.p_uchar, at: cython.Py_ssize_t, number: cython.Py_ssize_t) -> cython.void:
    text[at], text[at + 1] = _PAIRS[2 * number], _PAIRS[2 * number + 1]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _word(
    text: cython.p_uchar, at: cython.Py_ssize_t, word: cython.p_uchar, length: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    letter: cython.Py_ssize_t
    for letter in range(length):
        text[at + letter] = word[letter]
    return at + length


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _digit_count(number: cython.ulonglong) -> cython.int:
    count: cython.int = 1 + (number >= 10) + (number >= 100)
    while number >= _TENS[count]:
        count += 1
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _shortest(bits: cython.ulonglong) -> tuple[cython.ulonglong, cython.int]:
    """Find a double's digits, which may end in zeros, and the last one's power of ten."""
    exponent: cython.int = (bits >> 52) & 0x7FF
    stored: cython.ulonglong = bits & _LOW_52
    # The double is significand * 2**twos. Below a power of two, doubles lie twice as close.
    significand: cython.ulonglong = stored + _LOW_52 + 1 if exponent else stored
    twos: cython.longlong = max(exponent, 1) - 1075
    is_uneven: cython.bint = stored == 0 and exponent > 1
    # The greatest power of ten that fits in the interval of the numbers that round to the double.
    # The factors are log10(2), log10(4/3) and log2(10), in units of 2**-20.
    power: cython.int = (twos * 315_653 - is_uneven * 131_008) >> 20
    shift: cython.int = twos + ((-power * 3_483_294) >> 20) + 2
    # The double and that interval, in quarters of 10**power. An odd double does not own its ends.
    exact: cython.ulonglong = _scaled((4 * significand) << shift, power)
    least: cython.ulonglong = _scaled((4 * significand - 2 + is_uneven) << shift, power)
    most: cython.ulonglong = _scaled((4 * significand + 2) << shift, power)
    least += significand & 1
    most -= significand & 1
    # The interval holds at least one whole number, and at most one multiple of ten.
    below: cython.ulonglong = exact >> 2
    is_nearer_above: cython.bint = (exact & 3) + (below & 1) > 2  # a tie goes to the even one
    rounds_up: cython.bint = (4 * below < least) | (is_nearer_above & (4 * below + 4 <= most))
    shorter: cython.ulonglong = most // 40 * 10
    return shorter if 4 * shorter >= least else below + rounds_up, power


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _scaled(x: cython.ulonglong, power: cython.int) -> cython.ulonglong:
    """Multiply an even x by 10**-power's bits over 2**127. Rounded to odd, it compares exactly."""
    high: cython.ulonglong = _POWER_BITS[2 * (power - _LEAST_POWER)]
    low: cython.ulonglong = _POWER_BITS[2 * (power - _LEAST_POWER) + 1]
    fraction: cython.ulonglong = ((high * (x >> 1)) & _LOW_63) + _high_product(low, x)
    return (_high_product(high, x) + (fraction >> 63)) | ((fraction & _LOW_63) != 0)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _high_product(a: cython.ulonglong, b: cython.ulonglong) -> cython.ulonglong:
    """Give the upper 64 bits of a * b, both below 2**63."""
    middle: cython.ulonglong = (a >> 32) * (b & _LOW_32) + (a & _LOW_32) * (b >> 32)
    return (a >> 32) * (b >> 32) + ((middle + (((a & _LOW_32) * (b & _LOW_32)) >> 32)) >> 32)
