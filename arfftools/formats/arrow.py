"""Between Arrow's arrays and NumPy's.

pyarrow's own conversions import pandas if it is installed, which doubles a command's start-up.
"""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from arfftools.data.core.matrix import Flags

Array: TypeAlias = Any  # pyarrow ships no types


def to_numpy(array: Array, dtype: type) -> NDArray[Any]:
    """View an array that holds this type of number, and no nulls."""
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def from_flags(flags: Flags) -> Array:
    """Pack booleans as Arrow does, eight to a byte."""
    bits = pa.py_buffer(np.packbits(flags, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(flags), [None, bits])


def string_parts(strings: Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Give where each string starts, and then where the last one ends; and their bytes."""
    _, offsets, text = strings.buffers()
    bounds = np.frombuffer(offsets, np.int32, strings.offset + len(strings) + 1)
    return bounds[strings.offset :], np.frombuffer(text or b"", np.uint8)


def coded(strings: Array) -> tuple[list[str], NDArray[np.int32]]:
    """Give the distinct strings in order of appearance, and each string's index among them."""
    encoded = strings.dictionary_encode()
    return encoded.dictionary.to_pylist(), to_numpy(encoded.indices, np.int32)
