"""Between Arrow's arrays and NumPy's.

pyarrow's own conversions import pandas if it is installed, which doubles a command's start-up.
"""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags
from arfftools.data.core.strings import Strings

Array: TypeAlias = Any  # pyarrow ships no types


def to_numpy(array: Array) -> NDArray[Any]:
    """View the numbers that an array stores, such as a date's ticks. A null's may be any."""
    kind = array.type
    whole_letter = "u" if pa.types.is_unsigned_integer(kind) else "i"
    letter = "f" if pa.types.is_floating(kind) else whole_letter
    dtype = np.dtype(f"{letter}{kind.bit_width // 8}")
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def filled(array: Array, filler: Any) -> NDArray[Any]:
    """Give the stored numbers with this in place of nulls. A NumPy scalar may widen them."""
    if not array.null_count:
        return to_numpy(array)
    bits = np.frombuffer(array.buffers()[0], np.uint8)
    is_valid = np.unpackbits(bits, count=array.offset + len(array), bitorder="little")
    return np.where(is_valid[array.offset :].view(bool), to_numpy(array), filler)


def to_numbers(array: Array) -> NDArray[Any]:
    """Give the stored numbers, with NaN for nulls. Floats keep their width."""
    return np.full(len(array), np.nan) if pa.types.is_null(array.type) else filled(array, np.nan)


def from_numpy(numbers: NDArray[Any], kind: Any, gaps: Flags | None = None) -> Array:
    """Make an array of a type that stores such numbers."""
    validity = None
    if gaps is not None and gaps.any():
        validity = pa.py_buffer(np.packbits(~gaps, bitorder="little"))
    data = pa.py_buffer(np.ascontiguousarray(numbers))
    return pa.Array.from_buffers(kind, len(numbers), [validity, data])


def to_short_strings(texts: Strings) -> Array:
    """Make an array with offsets of 32 bits, of texts that are not missing."""
    offsets = pa.py_buffer(matrix.starts_of(texts.lengths).astype(np.int32))
    text = pa.py_buffer(texts.packed().text)
    return pa.Array.from_buffers(pa.string(), len(texts), [None, offsets, text])
