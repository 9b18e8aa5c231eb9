# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""The number formatter: a matrix in, rows of text out, without the GIL. Compiled where possible.

A number gets the fewest digits that read back as it, as from `repr`. They are found by Schubfach
(Giulietti 2020, "The Schubfach way to render doubles"). The functions that take `text` and `at`
write there, and return where they stopped unless the length is fixed.
"""

import cython

COMPILED = cython.compiled

_LONGEST_NUMBER = len("-0.000012345678901234567")
_INFINITY = cython.declare(cython.double, float("inf"))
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

# The bytes, as numbers so that C sees constants: 43 +, 45 -, 46 ., 48 zero, 101 e.


def rows(
    values: cython.const[cython.double][:, :],  # type: ignore[valid-type]
    bits: cython.const[cython.ulonglong][:, :],  # type: ignore[valid-type]
    ends: cython.Py_ssize_t[::1],
    missing: bytes,
    delimiter: cython.uchar,
) -> list[bytes]:
    """Write each row of `values`, of which `bits` is a view. `ends` is room to work in."""
    held = bytearray(values.shape[0] * values.shape[1] * (max(_LONGEST_NUMBER, len(missing)) + 1))
    text: cython.p_uchar = held
    gap: cython.p_uchar = missing
    gap_length: cython.Py_ssize_t = len(missing)
    at: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    value: cython.double
    ends[0] = 0
    with cython.nogil:
        for row in range(values.shape[0]):
            for column in range(values.shape[1]):
                value = values[row, column]
                if value == value:
                    at = _number(text, at, abs(value), bits[row, column])
                else:
                    at = _word(text, at, gap, gap_length)
                text[at] = delimiter
                at += 1
            ends[row + 1] = at
    return [bytes(text[ends[row] : ends[row + 1] - 1]) for row in range(values.shape[0])]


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
