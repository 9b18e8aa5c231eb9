"""Counting terms as the documents pass, and choosing those that become columns."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.labels import MAX_CLASSES, is_continuous
from arfftools.data.core.matrix import Flags, Floats, Indices, Matrix
from arfftools.data.core.schema import Attribute
from arfftools.data.core.strings import StringIndex, Strings
from arfftools.support.errors import warn

_HAN_AND_KANA = "[\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
_THAI_TO_KHMER = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"  # with Lao and Burmese
_UNSPACED_LETTER = f"{_HAN_AND_KANA}|{_THAI_TO_KHMER}"
_TOO_LONG_FOR_A_WORD = f"{_HAN_AND_KANA}{{4,}}|{_THAI_TO_KHMER}{{10,}}"
_STRAY_SHARE = 0.01  # of all characters: a quoted name or two
_FIRST_UNSPACED_BYTE = 0xE0  # in UTF-8, all those letters start with this or a greater one
_MOST_PENDING = 4  # terms held, as a multiple of those that are added up
_SORTED_BYTES = 16


class TermCounts(NamedTuple):
    """Distinct terms, how often each occurs, and in how many documents."""

    terms: Strings
    occurrences: Indices
    documents: Indices

    @classmethod
    def of(cls, terms: Strings, counts: Matrix) -> "TermCounts":
        """Add up rows that have a count for each of these terms."""
        occurrences = matrix.column_sums(counts, counts.data).astype(np.intp)
        documents = np.bincount(counts.indices, minlength=len(terms))
        return cls(terms, occurrences, documents).take(np.flatnonzero(documents))

    @classmethod
    def total(cls, parts: Sequence["TermCounts"]) -> "TermCounts":
        """Add up the counts of equal terms, which keep the order in which they first come."""
        if len(parts) == 1:
            return parts[0]
        if not parts:
            return cls(Strings.of([]), np.zeros(0, np.intp), np.zeros(0, np.intp))
        terms = Strings.concatenate([part.terms for part in parts])
        codes, firsts = terms.codes()
        occurrences = np.bincount(codes, np.concatenate([part.occurrences for part in parts]))
        documents = np.bincount(codes, np.concatenate([part.documents for part in parts]))
        return cls(terms[firsts], occurrences.astype(np.intp), documents.astype(np.intp))

    def take(self, places: Indices | Flags) -> "TermCounts":
        return TermCounts(self.terms[places], self.occurrences[places], self.documents[places])


@dataclass
class Group:
    """The documents of one label, and their counts in parts that are yet to be added up."""

    rows: int = 0
    parts: list[TermCounts] = field(default_factory=list)

    def add(self, rows: int, counts: TermCounts) -> None:
        self.rows += rows
        self.parts.append(counts)
        # Adding up costs by all the terms, so it waits until most of them are in new parts.
        if sum(len(part.terms) for part in self.parts) > _MOST_PENDING * len(self.parts[0].terms):
            self.parts = [self.counts()]

    def counts(self) -> TermCounts:
        return TermCounts.total(self.parts)


class CountsByLabel:
    """Counts for each label of `target`. One serves all rows if it has no labels, or is None."""

    def __init__(self, target: Attribute | None) -> None:
        self._is_numeric = target is not None and target.kind == "numeric"
        self._has_labels = target is not None and target.kind in ("nominal", "numeric")
        self._by_label: defaultdict[float, Group] = defaultdict(Group)
        self._unlabelled = Group()

    def of_rows(self, labels: Floats) -> Iterator[tuple[Group, Flags]]:
        """Yield the counts that rows with these labels belong to, each with its rows."""
        distinct = np.unique(labels[~np.isnan(labels)])
        is_whole = (distinct == np.floor(distinct)).all()
        if self._is_numeric and (not is_whole or len({*self._by_label, *distinct}) > MAX_CLASSES):
            self._merge()
        if not self._has_labels:
            yield self._unlabelled, np.ones(len(labels), dtype=bool)
            return
        yield self._unlabelled, np.isnan(labels)
        for label in distinct.tolist():
            yield self._by_label[label], labels == label

    def groups(self) -> list[Group]:
        """List the counts in the order of the labels. As in Weka, rows without one are left out."""
        labels = sorted(self._by_label)
        rows = sum(group.rows for group in self._by_label.values())
        if self._is_numeric and (not labels or is_continuous(np.array(labels), rows)):
            self._merge()
        return [self._by_label[c] for c in labels] if self._has_labels else [self._unlabelled]

    def _merge(self) -> None:
        self._has_labels = False
        while self._by_label:
            _, group = self._by_label.popitem()
            self._unlabelled.add(group.rows, group.counts())


def most_frequent(counts: TermCounts, frequencies: Indices, most: int | None) -> TermCounts:
    """Keep the `most` frequent, in alphabetical order, which also breaks a tie at the cut."""
    most = most or len(frequencies)
    least = _least_among_largest(frequencies, most)
    places = np.flatnonzero(frequencies >= least)
    places = places[_alphabetical_order(counts.terms[places])]
    is_tied = frequencies[places] == least
    room_for_tied = most - (~is_tied).sum()
    return counts.take(places[~is_tied | (np.cumsum(is_tied) <= room_for_tied)])


def commonest(words: Strings, occurrences: Indices, most: int) -> dict[str, int]:
    """Count the `most` frequent of these words, the commonest first."""
    top = np.argsort(-occurrences, kind="stable")[:most]
    return dict(zip(words[top].tolist(), occurrences[top].tolist(), strict=True))


def wekas_words(groups: list[TermCounts], most: int, min_count: int) -> TermCounts:
    """Choose each group's most frequent words, with all that tie.

    Weka counts a word's documents only in the groups that keep it. Its occurrences are from all.
    """
    kept = []
    for group in groups:
        least = max(_least_among_largest(group.occurrences, most), min_count)
        frequent = group.take(group.occurrences >= least)
        keys = matrix.objects(list(map(_java_order, frequent.terms.tolist())))
        kept.append(frequent.take(np.argsort(keys)))
    words = TermCounts.total(kept)
    everything = TermCounts.total(groups)
    places = StringIndex(everything.terms).rows_of(words.terms)
    return words._replace(occurrences=everything.occurrences[places])


def _least_among_largest(frequencies: Indices, most: int) -> int:
    if most >= len(frequencies):
        return 0
    return int(np.sort(frequencies)[-most])


def _alphabetical_order(terms: Strings) -> Indices:
    """Sort by the first bytes, which UTF-8 orders as Python does, and then those that tie."""
    terms = terms.packed()
    padded = np.append(terms.text, np.zeros(_SORTED_BYTES, np.uint8))
    heads = np.lib.stride_tricks.sliding_window_view(padded, _SORTED_BYTES)[terms.starts]
    heads[np.arange(_SORTED_BYTES) >= terms.lengths[:, None]] = 0
    order = np.lexsort(heads.view(">u8").astype(np.uint64).T[::-1])
    sorted_heads = heads.view(np.uint64)[order]
    ties_with_next = (sorted_heads[1:] == sorted_heads[:-1]).all(axis=1)
    is_tied = np.zeros(len(order), bool)
    is_tied[1:] = ties_with_next
    is_tied[:-1] |= ties_with_next
    tied = order[is_tied]
    order[is_tied] = tied[np.argsort(np.asarray(terms[tied]), kind="stable")]
    return order


def _java_order(word: str) -> bytes:
    return word.encode("utf-16-be", "surrogatepass")


def warn_if_unspaced(groups: list[TermCounts]) -> None:
    """Warn of long runs of letters from scripts that are written without spaces."""
    if all(group.terms.text.max(initial=0) < _FIRST_UNSPACED_BYTE for group in groups):
        return
    words = [word for group in groups for word in group.terms.tolist()]
    foreign = " ".join(itertools.filterfalse(str.isascii, words))
    in_runs = sum(map(len, re.findall(_TOO_LONG_FOR_A_WORD, foreign)))
    letters = len(re.findall(_UNSPACED_LETTER, foreign))
    if in_runs > max(letters / 2, _STRAY_SHARE * sum(map(len, words))):
        warn(
            "text written without spaces, such as Chinese, makes whole phrases into words",
            advice="count runs of characters with --chars 2-3",
        )
