"""Reading a wide header's runs of `@attribute x1 numeric`, `x2`, ... without an object for each."""

import re
from bisect import bisect_right

import numpy as np

from arfftools.data.core.matrix import Indices, places_among
from arfftools.data.core.numbered import from_runs, number_in, number_runs
from arfftools.data.core.schema import Attribute, numbered_attributes
from arfftools.support import limits
from arfftools.support.errors import DataError

_SHORTEST_RUN = 50
_LINE = rb"(?i:@attribute) %b(?:0|[1-9][0-9]{0,17}) (?i:numeric|real|integer)\r?\n"
_RUN = re.compile(_LINE % rb"([A-Za-z_.-]*+)" + rb"(?>(?:%b)*)" % (_LINE % rb"(?:\1)"))
_NOT_NUMBERS = bytes(set(range(256)) - set(b"0123456789\n"))


def require_room(attributes: int) -> None:
    if attributes > limits.MAX_ARFF_ATTRIBUTES:
        raise DataError(f"the attributes are past the limit of {limits.MAX_ARFF_ATTRIBUTES:,}")


class NumberedDeclarations:
    """The runs so far. They share a prefix and their numbers ascend, so no name comes twice."""

    def __init__(self) -> None:
        self.count = 0
        self._prefix: str | None = None
        self._runs: list[Indices] = []
        self._listed_before: list[int] = []  # for each run, how many other attributes precede it
        self._largest = -1  # of the numbers so far, the other attributes' too
        self._passed: tuple[bytes, int] = (b"", 0)  # a chunk, and how far it holds no usable run

    def __contains__(self, name: str) -> bool:
        number = None if self._prefix is None else number_in(name, self._prefix)
        if number is None:
            return False
        run = self._runs[bisect_right(self._runs, number, key=lambda run: run[0]) - 1]
        return bool(places_among(run, np.array([number]))[0] >= 0)

    def read(self, chunk: bytes, position: int, listed: list[Attribute]) -> tuple[int, int]:
        """Take any run that starts at `position`. Give its count of lines, and where it ends."""
        is_passed = chunk is self._passed[0] and position < self._passed[1]
        run = None if is_passed else _RUN.match(chunk, position)
        if run is None or self._prefix not in (None, prefix := run[1].decode()):
            return 0, position
        self._passed = (chunk, run.end())
        if self._prefix is None and run[0].count(b"\n") < _SHORTEST_RUN:
            return 0, position
        numbers = np.fromstring(run[0].translate(None, _NOT_NUMBERS), np.intp, sep="\n")
        recent = listed[self._listed_before[-1] :] if self._runs else listed
        taken = (number_in(attribute.name, prefix) for attribute in recent)
        largest = max([self._largest, *(number for number in taken if number is not None)])
        if (np.diff(numbers, prepend=largest) <= 0).any():
            return 0, position
        self._prefix = prefix
        self._largest = int(numbers[-1])
        self._runs.append(numbers)
        self._listed_before.append(len(listed))
        self.count += len(numbers)
        require_room(self.count + len(listed))
        return len(numbers), run.end()

    def among(self, listed: list[Attribute]) -> tuple[Attribute, ...]:
        """Give all the attributes, in the order of their declarations."""
        if self._prefix is None:
            return tuple(listed)
        counts = np.diff(self._listed_before, prepend=0, append=len(listed))
        parts = [self._runs[0][0] - np.arange(counts[0], 0, -1)]
        is_listed = [np.ones(counts[0], dtype=bool)]
        for run, count in zip(self._runs, counts[1:], strict=True):
            # The others' numbers are never used. These keep a run going, where they can.
            parts += [run, run[-1] + 1 + np.arange(count)]
            is_listed += [np.zeros(len(run), dtype=bool), np.ones(count, dtype=bool)]
        places = np.flatnonzero(np.concatenate(is_listed)).tolist()
        numbers = from_runs(number_runs(np.concatenate(parts)))
        return numbered_attributes(self._prefix, numbers, dict(zip(places, listed, strict=True)))
