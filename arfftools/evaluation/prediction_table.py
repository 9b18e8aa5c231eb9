"""The table in which predictions are written, a column at a time."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core.matrix import Floats
from arfftools.data.core.strings import Strings
from arfftools.formats import files
from arfftools.formats.csv.writer import column_bytes
from arfftools.formats.output import label_texts, number_texts
from arfftools.formats.table import has_known_extension
from arfftools.support.errors import OptionError

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_LEAST_PLAIN_PROBABILITY = 1e-4  # Python writes those below it with an exponent


class PredictionTable:
    """Turns columns of text into the lines of a .csv or .tsv file."""

    def __init__(self, target: files.Location, raw_text: bool) -> None:
        extension = files.extension(target)
        if has_known_extension(target) and extension not in _DELIMITERS:
            raise OptionError(
                f"predictions are written as .csv or .tsv, not {extension}",
                advice="`predict --all-columns` writes any format",
            )
        self._delimiter = _DELIMITERS.get(extension, ",")
        self._raw_text = raw_text

    def header(self, before: list[str], ids: Iterable[str], after: list[str]) -> bytes:
        """Name all the columns. An id with the name of another column gets id_ in front."""
        names = list(ids)
        for index, name in enumerate(names):
            while name in (*before, *after, *names[:index], *names[index + 1 :]):
                name = f"id_{name}"
            names[index] = name
        return self.lines([Strings.of([name]) for name in (*before, *names, *after)])

    def lines(self, columns: Sequence[Strings]) -> bytes:
        return column_bytes(columns, self._delimiter, self._raw_text)


def value_cells(values: NDArray[Any], labels: Sequence[str] = ()) -> Strings:
    """Give the labels for their indices or, with no labels, the numbers."""
    if not labels:
        return number_texts(np.asarray(values, dtype=float))
    return label_texts(values, tuple(labels))


def probability_cells(numbers: Floats) -> Strings:
    """Write them as Python does: 1.0 keeps its point, so that pandas reads floats."""
    is_special = (numbers < _LEAST_PLAIN_PROBABILITY) | (numbers == 1)
    special = Strings.of(map(repr, numbers[is_special].tolist()))
    return number_texts(np.where(is_special, np.nan, numbers)).replaced(is_special, special)
