"""Counting terms as the documents pass, and choosing those that become columns."""

import heapq
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.labels import MAX_CLASSES, is_continuous
from arfftools.data.core.matrix import Flags, Floats, Matrix, Objects
from arfftools.data.core.schema import Attribute
from arfftools.support.errors import warn

_HAN_AND_KANA = "[\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
_THAI_TO_KHMER = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"  # with Lao and Burmese
_UNSPACED_LETTER = f"{_HAN_AND_KANA}|{_THAI_TO_KHMER}"
_TOO_LONG_FOR_A_WORD = f"{_HAN_AND_KANA}{{4,}}|{_THAI_TO_KHMER}{{10,}}"
_STRAY_SHARE = 0.01  # of all characters: a quoted name or two


@dataclass
class TermCounts:
    """Of a group of documents: how often each term occurs, and in how many of them."""

    rows: int = 0
    occurrences: Counter[str] = field(default_factory=Counter)
    documents: Counter[str] = field(default_factory=Counter)

    def add(self, terms: Objects, counts: Matrix, *, by_document: bool) -> None:
        self.rows += counts.shape[0]
        occurrences = matrix.column_sums(counts, counts.data).astype(int)
        present = np.flatnonzero(occurrences)
        self.occurrences.update(
            dict(zip(terms[present], occurrences[present].tolist(), strict=True))
        )
        if by_document:
            documents = np.bincount(counts.indices)[present]
            self.documents.update(dict(zip(terms[present], documents.tolist(), strict=True)))


class CountsByLabel:
    """Counts for each label of `target`. One serves all rows if it has no labels, or is None."""

    def __init__(self, target: Attribute | None) -> None:
        self._is_numeric = target is not None and target.kind == "numeric"
        self._has_labels = target is not None and target.kind in ("nominal", "numeric")
        self._by_label: defaultdict[float, TermCounts] = defaultdict(TermCounts)
        self._unlabelled = TermCounts()

    def of_rows(self, labels: Floats) -> Iterator[tuple[TermCounts, Flags]]:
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

    def groups(self) -> list[TermCounts]:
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
            self._unlabelled.rows += group.rows
            self._unlabelled.occurrences.update(group.occurrences)
            self._unlabelled.documents.update(group.documents)


def most_frequent(candidates: Iterable[str], counts: Counter[str], most: int | None) -> list[str]:
    """Keep the `most` frequent, in alphabetical order, which also breaks a tie at the cut."""
    words = sorted(candidates)
    return words if most is None else sorted(heapq.nlargest(most, words, key=counts.__getitem__))


def commonest(groups: list[TermCounts], words: list[str], most: int) -> dict[str, int]:
    """Count the `most` frequent of these words over all the groups, the commonest first."""
    totals = Counter[str]()
    for group in groups:
        totals.update(group.occurrences)
    return {word: totals[word] for word in heapq.nlargest(most, words, key=totals.__getitem__)}


def wekas_words(groups: list[TermCounts], most: int, min_count: int) -> dict[str, int]:
    """Choose each group's most frequent words, with all that tie, and count their documents.

    Weka counts a word's documents only in the groups that keep it.
    """
    documents: dict[str, int] = {}
    for group in groups:
        least = min(heapq.nlargest(most, group.occurrences.values()), default=0)
        kept = (word for word, count in group.occurrences.items() if count >= max(least, min_count))
        for word in sorted(kept, key=_java_order):
            documents[word] = documents.get(word, 0) + group.documents[word]
    return documents


def _java_order(word: str) -> bytes:
    return word.encode("utf-16-be", "surrogatepass")


def warn_if_unspaced(groups: Iterable[TermCounts]) -> None:
    """Warn of long runs of letters from scripts that are written without spaces."""
    words = list(itertools.chain.from_iterable(group.occurrences for group in groups))
    foreign = " ".join(itertools.filterfalse(str.isascii, words))
    if not foreign:
        return
    in_runs = sum(map(len, re.findall(_TOO_LONG_FOR_A_WORD, foreign)))
    letters = len(re.findall(_UNSPACED_LETTER, foreign))
    if in_runs > max(letters / 2, _STRAY_SHARE * sum(map(len, words))):
        warn(
            "text written without spaces, such as Chinese, makes whole phrases into words",
            advice="count runs of characters with --chars 2-3",
        )
