"""Columns named x1, x2, ... as sequences that make an item only when it is asked for."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from arfftools.data.core.matrix import Indices, as_indices, places_among, row_slices, starts_of

Item = TypeVar("Item")

_NUMBER = re.compile(r"0|[1-9][0-9]{0,17}")


def number_in(name: object, prefix: str) -> int | None:
    """Read 12 from the name x12 and the prefix x; None if the name is not of that form."""
    if not isinstance(name, str) or not name.startswith(prefix):
        return None
    return int(name[len(prefix) :]) if _NUMBER.fullmatch(name, len(prefix)) else None


def number_runs(numbers: range | Indices) -> Indices:
    """Give a row for each run of consecutive numbers: its first number, and its length."""
    if isinstance(numbers, range) and numbers.step == 1:
        return np.array([[numbers.start, len(numbers)]])
    numbers = as_indices(numbers)
    starts = np.flatnonzero(np.diff(numbers, prepend=numbers[:1]) != 1)
    return np.column_stack([numbers[starts], np.diff(starts, append=len(numbers))])


def from_runs(runs: Indices) -> range | Indices:
    """Invert `number_runs`."""
    firsts, lengths = runs.T
    if len(runs) == 1:
        return range(firsts[0], firsts[0] + lengths[0])
    starts = starts_of(lengths)
    return as_indices(np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1]))


class Numbered(Sequence[Item]):
    """Acts as the tuple whose item i is `make(f"{prefix}{numbers[i]}")`, or else `others[i]`."""

    def __init__(
        self,
        make: Callable[[str], Item],
        prefix: str,
        numbers: range | Indices,
        others: Mapping[int, Item],
    ) -> None:
        self.make = make
        self.prefix = prefix
        self.numbers = numbers
        self.others = dict(sorted(others.items()))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        if isinstance(places, range):
            return self.take(places)
        if places in self.others:
            return self.others[places]
        return self.make(f"{self.prefix}{self.numbers[places]}")

    def __iter__(self) -> Iterator[Item]:
        for part in row_slices(len(self), 1):
            numbers = enumerate(as_indices(self.numbers[part]).tolist(), part.start)
            for place, number in numbers:
                is_other = place in self.others
                yield self.others[place] if is_other else self.make(f"{self.prefix}{number}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, tuple | Numbered):
            return NotImplemented
        if self is other or len(self) != len(other):
            return self is other
        if not isinstance(other, Numbered) or (self.make, self.prefix) != (
            other.make,
            other.prefix,
        ):
            return all(map(operator.eq, self, other))
        listed = {*self.others, *other.others}
        differing = self._differing(other)
        return (
            len(differing) <= len(listed)
            and listed.issuperset(differing.tolist())
            and all(self[place] == other[place] for place in listed)
        )

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __add__(self, other: Sequence[Item]) -> tuple[Item, ...]:
        return (*self, *other)

    def __radd__(self, other: Sequence[Item]) -> tuple[Item, ...]:
        return (*other, *self)

    def __repr__(self) -> str:
        return f"({', '.join(map(repr, self[:2]))}, ... {len(self):,} in all)"

    def take(self, places: range | Indices) -> "Numbered[Item]":
        """Take the items at these places, in this order."""
        if isinstance(places, range):
            others = {places.index(old): item for old, item in self.others.items() if old in places}
            numbers = self.numbers[places.start :: places.step][: len(places)]
            return Numbered(self.make, self.prefix, numbers, others)
        listed = np.flatnonzero(np.isin(places, list(self.others))).tolist()
        others = {new: self.others[int(places[new])] for new in listed}
        if isinstance(self.numbers, range):
            numbers = self.numbers.start + self.numbers.step * places
        else:
            numbers = self.numbers[places]
        return Numbered(self.make, self.prefix, numbers, others)

    def replacing(self, changed: Mapping[int, Item]) -> "Numbered[Item]":
        return Numbered(self.make, self.prefix, self.numbers, self.others | dict(changed))

    def shared_start(self, other: "Numbered[Item]") -> int:
        """Count the first items that are the same numbered ones in both."""
        if self.prefix != other.prefix:
            return 0
        length = min(chain([len(self), len(other)], self.others, other.others))
        return int(self[:length]._differing(other[:length]).min(initial=length))

    def place_of(self, name: object) -> int | None:
        """Find the numbered item of this name, if there is one."""
        number = number_in(name, self.prefix)
        if number is None:
            return None
        if isinstance(self.numbers, range):
            place = self.numbers.index(number) if number in self.numbers else None
            return None if place in self.others else place
        ascending, places = self._lookup
        (position,) = places_among(ascending, np.array([number]))
        return None if position < 0 else int(places[position])

    @cached_property
    def has_repeats(self) -> bool:
        """Tell whether two of the numbered items have one number."""
        return not isinstance(self.numbers, range) and not np.diff(self._lookup[0]).all()

    @cached_property
    def _lookup(self) -> tuple[Indices, Indices]:
        """Give the numbers in ascending order, and their places."""
        places = np.delete(np.arange(len(self)), list(self.others))
        numbers = as_indices(self.numbers)[places]
        order = np.argsort(numbers, kind="stable")
        return numbers[order], places[order]

    def _differing(self, other: "Numbered[Item]") -> Indices:
        """Give the places at which an equally long sequence has another number."""
        numbers = self.numbers
        other_numbers = other.numbers
        if numbers is other_numbers or (
            isinstance(numbers, range) and type(other_numbers) is range and numbers == other_numbers
        ):
            return np.empty(0, np.intp)
        return np.flatnonzero(as_indices(numbers) != as_indices(other_numbers))


class Positions(Mapping[str, int]):
    """Acts as the dict from each of the names to its place."""

    def __init__(self, names: Numbered[str]) -> None:
        self._names = names
        self._others = {name: place for place, name in names.others.items()}

    def __getitem__(self, name: str) -> int:
        place = self._others[name] if name in self._others else self._names.place_of(name)
        if place is None:
            raise KeyError(name)
        return place

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
