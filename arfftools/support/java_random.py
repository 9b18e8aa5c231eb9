"""The stream of java.util.Random, as its documentation defines it, drawn in bulk with NumPy."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from arfftools.support import _swaps

_Integer = TypeVar("_Integer", np.intp, np.uint32)

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_STATE_BITS = 48
_STATE_MASK = 2**_STATE_BITS - 1
_BATCH = 2**14  # states made at once: small enough to stay in the cache

# k steps from state s lead to _JUMP_FACTORS[k-1] * s + _JUMP_OFFSETS[k-1]. Unsigned overflow
# keeps the low 64 bits, of which the state needs only 48.
_JUMP_FACTORS = np.cumprod(np.full(_BATCH, _MULTIPLIER, dtype=np.uint64))
_JUMP_OFFSETS = (np.cumsum(_JUMP_FACTORS) - _JUMP_FACTORS + np.uint64(1)) * np.uint64(_INCREMENT)


class JavaRandom:
    """Every method continues the same stream, however the draws are grouped into calls."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _STATE_MASK
        self._spare_gaussians = np.empty(0)

    def uniforms(self, count: int) -> NDArray[np.float64]:
        states = self._states(2 * count)
        high = states[0::2] >> (_STATE_BITS - 26)
        low = states[1::2] >> (_STATE_BITS - 27)
        return np.asarray(((high << 27) + low) * 2.0**-53)

    def gaussians(self, count: int) -> NDArray[np.float64]:
        """Draw from the standard normal distribution, in pairs, by Marsaglia's polar method."""
        parts = [self._spare_gaussians]
        drawn = len(self._spare_gaussians)
        while drawn < count:
            # Never more pairs than are lacking, so that no state is used up early.
            pairs = min((count - drawn + 1) // 2, _BATCH // 4)
            points = (2 * self.uniforms(2 * pairs) - 1).reshape(pairs, 2)
            squares = points[:, 0] ** 2 + points[:, 1] ** 2
            inside = np.flatnonzero((squares > 0) & (squares < 1))
            squares = squares[inside]
            stretch = np.sqrt(-2 * np.log(squares) / squares)
            parts.append(points.take(inside, axis=0).ravel() * stretch.repeat(2))
            drawn += len(parts[-1])
        values = np.concatenate(parts)
        self._spare_gaussians = values[count:]
        return values[:count]

    def ints(self, count: int) -> NDArray[np.int32]:
        """Draw any 32 bits, read with a sign."""
        return (self._states(count) >> (_STATE_BITS - 32)).astype(np.int32)

    def integers(self, bounds: NDArray[np.intp]) -> NDArray[np.intp]:
        """Draw one number below each bound."""
        result = np.empty(len(bounds), dtype=np.intp)
        done = 0
        while done < len(bounds):
            bound = bounds[done : done + _BATCH].astype(np.int64)
            states = self._states(len(bound))
            bits = states >> (_STATE_BITS - 31)
            is_power_of_two = bound & (bound - 1) == 0
            drawn = np.where(is_power_of_two, (bound * bits) >> 31, bits % bound)
            biased = np.flatnonzero(~is_power_of_two & (bits - drawn + bound - 1 >= 2**31))
            kept = len(bound)
            if len(biased):  # Java throws that draw away, so the next batch starts after it
                kept = int(biased[0])
                self._state = int(states[kept])
            result[done : done + kept] = drawn[:kept]
            done += kept
        return result

    def shuffled(self, count: int) -> NDArray[np.intp]:
        """Give the order that Weka's shuffle gives to rows 0 to count - 1."""
        return self.shuffle_tail(np.arange(count, dtype=np.intp), count - 1)

    def shuffle_tail(self, items: NDArray[_Integer], count: int) -> NDArray[_Integer]:
        """Shuffle in place as Fisher and Yates do, until the last `count` items are drawn."""
        stop = len(items) - count
        for top in range(len(items), stop, -_BATCH):
            bounds = np.arange(top, max(stop, top - _BATCH), -1)
            _swaps.swap_down(items.data, top, self.integers(bounds).data)
        return items

    def _states(self, count: int) -> NDArray[np.int64]:
        states = np.empty(count, dtype=np.uint64)
        for start in range(0, count, _BATCH):
            batch = states[start : start + _BATCH]
            np.multiply(_JUMP_FACTORS[: len(batch)], np.uint64(self._state), out=batch)
            batch += _JUMP_OFFSETS[: len(batch)]
            batch &= np.uint64(_STATE_MASK)
            self._state = int(batch[-1])
        return states.view(np.int64)


def as_java_int(number: int) -> int:
    """Wrap the number to 32 bits, with a sign, as Java's int arithmetic leaves it."""
    return (int(number) + 2**31) % 2**32 - 2**31


def java_hash(text: str) -> int:
    """Compute String.hashCode: the UTF-16 units as the digits of a number in base 31."""
    units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")
    factors = np.full(len(units), 31, dtype=np.uint64)
    factors[:1] = 1
    return as_java_int(int(np.cumprod(factors) @ units[::-1].astype(np.uint64)))
