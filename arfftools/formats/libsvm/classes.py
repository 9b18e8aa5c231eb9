"""The numbers that stand for a class's labels, in writing and in reading new data."""

from dataclasses import replace

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.texts import format_exactly
from arfftools.formats.arff.tokens import parse_number


def label_numbers(labels: tuple[str, ...]) -> Floats:
    """Give each label the number that it spells, if all do, or else its place in sorted order.

    Its index would not do: a CSV's labels are declared in the order that its rows show them.
    """
    spelt = np.array([parse_number(label) for label in labels], dtype=float)
    if np.isfinite(spelt).all() and len(set(spelt)) == len(labels):
        return spelt
    places = {label: place for place, label in enumerate(sorted(labels))}
    return np.array([places[label] for label in labels], dtype=float)


def with_unseen_labels(trained: Attribute, numbers: set[float]) -> Attribute:
    """Add a label to the trained class for each of the numbers that stands for none of its own."""
    unseen = sorted(numbers.difference(label_numbers(trained.labels).tolist()))
    labels = dict.fromkeys([*trained.labels, *map(format_exactly, unseen)])
    return replace(trained, labels=tuple(labels))


def label_codes(labels: tuple[str, ...], trained_labels: tuple[str, ...]) -> dict[float, int]:
    """Give the index among `labels`, which start with the trained ones, for each number."""
    by_text = {parse_number(label): code for code, label in enumerate(labels)}
    as_trained = {number: code for code, number in enumerate(label_numbers(trained_labels))}
    return {number: code for number, code in by_text.items() if number is not None} | as_trained
