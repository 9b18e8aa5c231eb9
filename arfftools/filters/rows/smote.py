"""SMOTE, with SMOTE-NC for mixed attributes and SMOTE-N for nominal ones (Chawla et al. 2002)."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values, with_known_class
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.search.nearest import Search
from arfftools.data.statistics.features import no_predictors, require_no_overflow, typical_values
from arfftools.data.statistics.moments import Moments
from arfftools.data.statistics.nominals import CrossCounter, Indicators, label_counts
from arfftools.filters.rows import draws
from arfftools.filters.width import require_listable_width
from arfftools.support.errors import warn
from arfftools.support.java_random import JavaRandom
from arfftools.support.limits import require_cells

NEIGHBOURS = 5
_CACHED_CELLS = 2**16


class Smote:
    """Makes rows for one class of `data` at a time."""

    def __init__(self, data: Dataset, neighbours: int) -> None:
        require_listable_width(data.schema, "smote")
        self._data = data
        self._neighbours = neighbours
        self._numeric = data.schema.predictors("numeric")
        self._nominal = data.schema.predictors("nominal")
        self._labels = label_counts(data.schema, self._nominal)
        if not len(self._numeric) + len(self._nominal):
            raise no_predictors(data.schema, "smote needs")

    def new_rows(self, rows: Indices, count: int, random: JavaRandom) -> Dataset:
        """Each row is the base of equally many; those left over go to rows drawn at random."""
        own, places = self._data.take(rows), np.arange(len(rows))
        rounds, rest = divmod(count, len(rows))
        bases = np.concatenate([np.tile(places, rounds), draws.by_swapping(places, rest, random)])
        if len(rows) == 1:
            return _copies(own, bases)
        neighbours = _nearest(self._points(own), min(self._neighbours, len(rows) - 1))
        partners = neighbours[bases, random.integers(np.full(count, neighbours.shape[1]))]
        numbers = matrix.take_columns(own.values, self._numeric)
        between = _between(numbers[bases], numbers[partners], random.uniforms(count)[:, None])
        values = matrix.replace_columns(own.values[bases], self._numeric, between)
        values = matrix.replace_columns(values, self._nominal, self._votes(own, neighbours)[bases])
        return _without_ids(replace(own.take(bases), values=values))

    def wekas_rows(self, rows: Indices, percent: float, random: JavaRandom) -> Dataset:
        """As Weka's SMOTE makes them: each number goes its own random part of the way."""
        own = self._data.take(rows).to_dense()
        rounds = math.floor(percent / 100)
        repeats = np.full(len(own), rounds)
        if rest := int((percent / 100 - rounds) * len(own)):
            repeats[random.shuffled(len(own))[:rest]] += 1
        bases = np.arange(len(own)).repeat(repeats)
        if len(own) == 1:
            return _copies(self._data.take(rows), bases)
        filled = self._filled(own).values
        neighbours = self._wekas_nearest(filled, min(self._neighbours, len(own) - 1))
        ranks, steps = np.empty_like(bases), np.empty((len(bases), len(self._numeric)))
        for row in range(len(bases)):
            (ranks[row],) = random.integers(np.array([neighbours.shape[1]]))
            steps[row] = random.uniforms(len(self._numeric))
        values, numbers = own.values[bases], own.values[:, self._numeric]
        values[:, self._numeric] = _between(
            numbers[bases], numbers[neighbours[bases, ranks]], steps
        )
        voters = np.column_stack([np.arange(len(own)), neighbours])
        for column in self._nominal:  # the commonest label; the first on a tie
            votes = filled[:, column].astype(np.intp)[voters]
            winners = np.array([np.bincount(row).argmax() for row in votes])
            values[:, column] = np.where(np.isnan(values[:, column]), np.nan, winners[bases])
        new = replace(own.take(bases), values=values, weights=np.ones(len(bases)))
        return _without_ids(new.to_sparse() if self._data.is_sparse else new)

    def _wekas_nearest(self, filled: Floats, count: int) -> Indices:
        """Squared differences of numbers, plus the absolute ones of labels' class distributions."""
        rows, columns = len(filled), np.union1d(self._numeric, self._nominal).tolist()
        require_no_overflow(np.ptp(filled[:, self._numeric], axis=0) ** 2)
        label_distances = {}
        for place, column in enumerate(self._nominal.tolist()):
            present, codes = np.unique(filled[:, column].astype(np.intp), return_inverse=True)
            starts, distributions = self._class_distributions
            own = distributions[starts[place] + present]
            require_cells(len(own), own.size, "comparing labels")
            label_distances[column] = codes, np.abs(own[:, None] - own).sum(axis=2)
        nearest, by_column = np.empty((rows, count), dtype=np.intp), filled.T.copy()
        for part in matrix.row_slices(rows, rows, _CACHED_CELLS):
            total = np.zeros((part.stop - part.start, rows))
            for column in columns:  # in Weka's order, since rounding decides ties
                if column in label_distances:
                    codes, apart = label_distances[column]
                    total += apart[codes[part]][:, codes]
                else:
                    total += np.square(by_column[column, part, None] - by_column[column])
            total[np.arange(len(total)), np.arange(part.start, part.stop)] = np.nan  # sorts last
            nearest[part] = np.sqrt(total).argsort(axis=1, kind="stable")[:, :count]
        return nearest

    def _filled(self, own: Dataset) -> Dataset:
        """For measuring distances, a gap is at the class's mean or mode."""
        typical = typical_values(own.schema, [own], np.append(self._numeric, self._nominal))
        return replace(own, values=matrix.fill_missing(own.values, np.nan_to_num(typical)))

    def _points(self, own: Dataset) -> Matrix:
        """Rows whose plain distances are the paper's."""
        filled = self._filled(own)
        numbers = matrix.take_columns(filled.values, self._numeric)
        if not len(self._numeric):
            return self._class_shares(
                matrix.dense(matrix.take_columns(filled.values, self._nominal))
            )
        variances = Moments(len(self._numeric)).add(numbers, np.ones(len(own))).variance
        require_no_overflow(variances)
        if not len(self._nominal):
            return numbers
        # Each label that differs costs the median deviation, half of it in each of two columns.
        scale = (float(np.median(np.sqrt(variances))) or 1) / math.sqrt(2)
        flags = Indicators(self._labels).of(matrix.take_columns(filled.values, self._nominal))
        return matrix.stack([numbers, flags * scale], axis=1)

    def _class_shares(self, codes: Floats) -> Floats:
        """The value difference metric: labels are as far apart as their shares of the classes."""
        starts, distributions = self._class_distributions
        require_cells(len(codes), codes.shape[1] * distributions.shape[1], "comparing labels")
        return np.asarray(distributions[starts + codes.astype(np.intp)].reshape(len(codes), -1))

    @cached_property
    def _class_distributions(self) -> tuple[Indices, Floats]:
        """Where each nominal's labels start, and for each label the fraction in each class."""
        known = with_known_class(self._data)
        present, classes = np.unique(class_values(known), return_inverse=True)
        everything = matrix.take_columns(known.values, self._nominal)
        counter = CrossCounter(everything, self._labels, np.ones(len(classes)))
        counts = counter.by(classes, len(present))
        return counter.starts[:-1], counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    def _votes(self, own: Dataset, neighbours: Indices) -> Matrix:
        """Each row's new labels: the commonest among its neighbours, the nearest winning a tie."""
        voters = neighbours
        if not len(self._numeric):  # then the row itself has a vote too
            voters = np.column_stack([np.arange(len(own)), neighbours])
        codes, winners = matrix.take_columns(own.values, self._nominal), []
        for part in matrix.row_slices(len(own), len(self._nominal) * voters.shape[1]):
            votes = np.array([matrix.dense(codes[rank]) for rank in voters[part].T])
            support = np.array([(votes == vote).sum(axis=0) for vote in votes])
            won = np.take_along_axis(votes, support.argmax(axis=0)[None], axis=0)[0]
            winners.append(matrix.sparse(won) if own.is_sparse else won)
        return matrix.stack(winners, axis=0)


def _nearest(points: Matrix, count: int) -> Indices:
    """For each row, the other rows that are nearest to it, the nearest and earliest first."""
    nearest = np.empty((points.shape[0], count), dtype=np.intp)
    search = Search(points, np.full(points.shape[1], -1), constant_below=None)
    for rows, queries, found, _ in search.nearest(points, count + 1):
        is_other = rows.start + queries != found
        queries, found = rows.start + queries[is_other], found[is_other]
        distances = np.empty(len(found))
        for part in matrix.row_slices(len(found), points.shape[1]):
            distances[part] = ((points[queries[part]] - points[found[part]]) ** 2).sum(axis=1)
        ranked = found[np.lexsort((distances, queries))]
        firsts = np.searchsorted(queries, np.arange(rows.start, rows.stop))
        nearest[rows] = ranked[firsts[:, None] + np.arange(count)]
    return nearest


def _between(bases: Matrix, partners: Matrix, fractions: Floats) -> Matrix:
    """A base's gap stays a gap. At a partner's gap, the base's value stands."""
    steps = matrix.fill_missing(partners - bases, np.zeros(bases.shape[1]))
    return matrix.as_matrix(bases + steps * fractions)


def _copies(own: Dataset, bases: Indices) -> Dataset:
    warn("a class with one row has no neighbour, so smote copies that row")
    return _without_ids(own.take(bases))


def _without_ids(data: Dataset) -> Dataset:
    """A made-up row is none of the rows that the ids name."""
    ids = data.schema.marked_columns("id")
    values = matrix.replace_columns(data.values, ids, np.full((len(data), len(ids)), np.nan))
    names = {data.schema.names[column] for column in ids}.intersection(data.objects)
    blanks = dict.fromkeys(names, matrix.objects([None] * len(data)))
    return replace(data, values=values, objects={**data.objects, **blanks})
