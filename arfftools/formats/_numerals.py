# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Reading decimal numbers exactly, for the scanners of ARFF and CSV. Compiled where possible."""

import functools
from typing import Any

import cython
import numpy as np

_LARGEST_EXACT_POWER = 22
_POWER_RANGE = cython.declare(cython.int, 200)  # the tables cover 10**-200 to 10**200
_LARGEST_EXACT_WHOLE = cython.declare(cython.double, 2.0**53)
_LOW_HALF = cython.declare(cython.ulonglong, 0xFFFFFFFF)

# The bytes, as numbers so that C sees constants: 43 +, 45 -, 46 ., 48-57 digits, 69 E, 101 e.


@functools.cache
def _power_tables() -> tuple[Any, ...]:
    """Build `tens`, `power_bits` and `power_scales`."""
    bits = []
    scales = []
    powers = list(range(-_POWER_RANGE, _POWER_RANGE + 1))  # as Python's integers, which are exact
    for power in powers:
        size = 10 ** abs(power)
        shift = 64 - size.bit_length() if power >= 0 else 63 + size.bit_length()
        bits.append((size << 64) >> (64 - shift) if power >= 0 else (1 << shift) // size)
        scales.append(2.0 ** (64 - shift))
    tens = [float(10**exponent) for exponent in range(_LARGEST_EXACT_POWER + 1)]
    return np.array(tens).data, np.array(bits, np.uint64).data, np.array(scales).data


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _high_product(a: cython.ulonglong, b: cython.ulonglong) -> cython.ulonglong:
    """Give the upper 64 bits of a * b."""
    first: cython.ulonglong = (a >> 32) * (b & _LOW_HALF) + (
        ((a & _LOW_HALF) * (b & _LOW_HALF)) >> 32
    )
    second: cython.ulonglong = (a & _LOW_HALF) * (b >> 32) + (first & _LOW_HALF)
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32)


class NumberScanner:
    """Reads numbers from `text`, which must end with a line end, into `number`.

    `point` is the byte before the decimals. `tens` are the exact powers of ten, `power_bits` the
    leading 64 bits of each power of ten, and `power_scales` the powers of two that go with them.
    """

    def __init__(self, text: Any, point: cython.int = 46) -> None:
        self.text = text
        self.point = point
        self.tens, self.power_bits, self.power_scales = _power_tables()

    def read_number(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Read a decimal number exactly and return where it ends, or -1 if that is too hard."""
        is_negative: cython.bint = self.text[at] == 45
        at += is_negative
        begin: cython.Py_ssize_t = at
        digits: cython.ulonglong = 0
        power: cython.Py_ssize_t = 0
        point: cython.Py_ssize_t = 0
        most: cython.ulonglong = 1_000_000_000_000_000_000  # one more digit still fits 64 bits
        byte: cython.int = self.text[at]
        while 48 <= byte <= 57 and digits < most:
            digits = 10 * digits + (byte - 48)
            at += 1
            byte = self.text[at]
        if byte == self.point:
            at += 1
            begin += 1
            point = at
            byte = self.text[at]
            while 48 <= byte <= 57 and digits < most:
                digits = 10 * digits + (byte - 48)
                at += 1
                byte = self.text[at]
            power = point - at
        if at == begin:
            return -1
        if byte in (69, 101):
            sign: cython.int = -1 if self.text[at + 1] == 45 else 1
            at += 2 if self.text[at + 1] in (43, 45) else 1
            begin = at
            exponent: cython.Py_ssize_t = 0
            while 48 <= self.text[at] <= 57 and exponent < 1000:
                exponent = 10 * exponent + self.text[at] - 48
                at += 1
            if at == begin:
                return -1
            power += sign * exponent
        value: cython.double
        if digits >> 53 == 0 and -22 <= power <= 22:
            # Both are exact doubles, so the one operation rounds correctly.
            small: cython.longlong = digits
            value = small / self.tens[-power] if power < 0 else small * self.tens[power]
        else:
            value = self._long_number(digits, power)
            # A long whole number may be a code, whose digits Python must check.
            if value < 0 or (power <= 0 and value >= _LARGEST_EXACT_WHOLE):
                return -1
        self.number = value * (1 - 2 * is_negative)
        return at

    def _long_number(self, digits: cython.ulonglong, power: cython.Py_ssize_t) -> cython.double:
        """Give digits * 10**power as Eisel and Lemire do, or -1 if too near a halfway case."""
        if digits == 0 or not -_POWER_RANGE <= power <= _POWER_RANGE:
            return -1
        scale: cython.double = self.power_scales[power + _POWER_RANGE]
        while digits >> 63 == 0:
            digits <<= 1
            scale *= 0.5
        # The true product lies less than 2 above this, and has 11 or 10 bits too many.
        product: cython.ulonglong = _high_product(digits, self.power_bits[power + _POWER_RANGE])
        surplus: cython.int = 10 + (product >> 63)
        half: cython.ulonglong = 1 << (surplus - 1)
        dropped: cython.ulonglong = product & (2 * half - 1)
        if half - 1 <= dropped <= half:
            return -1
        rounded: cython.longlong = (product >> surplus) + (dropped > half)
        return rounded * (scale * (1 << surplus))
