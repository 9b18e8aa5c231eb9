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
from arfftools.support.errors import warn
from arfftools.support.java_random import JavaRandom
from arfftools.support.limits import require_cells

NEIGHBOURS = 5
_MOST_DENSE_LABELS = 100  # of a nominal, on average
_CACHED_CELLS = 2**16


class Smote:
    """Makes rows for one class of `data` at a time."""

    def __init__(self, data: Dataset, neighbours: int) -> None:
        self._data = data
        self._neighbours = neighbours
        self._numeric = data.schema.predictors("numeric")
        self._nominal = data.schema.predictors("nominal")
        self._labels = label_counts(data.schema, self._nominal)
        if not len(self._numeric) + len(self._nominal):
            raise no_predictors(data.schema, "smote needs")

    def new_rows(self, rows: Indices, count: int, random: JavaRandom) -> Dataset:
        """Make rows, equally many from each base; those left over come from random bases."""
        members = self._data.take(rows)
        places = np.arange(len(rows))
        rounds, rest = divmod(count, len(rows))
        bases = np.concatenate([np.tile(places, rounds), draws.by_swapping(places, rest, random)])
        if len(rows) == 1:
            return _copies(members, bases)
        neighbours = _nearest(self._points(members), min(self._neighbours, len(rows) - 1))
        partners = neighbours[bases, random.integers(np.full(count, neighbours.shape[1]))]
        numbers = matrix.take_columns(members.values, self._numeric)
        between = _between(numbers[bases], numbers[partners], random.uniforms(count)[:, None])
        values = matrix.replace_columns(members.values[bases], self._numeric, between)
        values = matrix.replace_columns(
            values, self._nominal, self._votes(members, neighbours)[bases]
        )
        return _without_ids(replace(members.take(bases), values=values))

    def wekas_rows(self, rows: Indices, percent: float, random: JavaRandom) -> Dataset:
        """Make rows as Weka's SMOTE does: each number goes its own random part of the way."""
        members = self._data.take(rows).to_dense()
        rounds = math.floor(percent / 100)
        repeats = np.full(len(members), rounds)
        if rest := int((percent / 100 - rounds) * len(members)):
            repeats[random.shuffled(len(members))[:rest]] += 1
        bases = np.arange(len(members)).repeat(repeats)
        if len(members) == 1:
            return _copies(self._data.take(rows), bases)
        filled = self._filled(members).values
        neighbours = self._wekas_nearest(filled, min(self._neighbours, len(members) - 1))
        ranks = np.empty_like(bases)
        steps = np.empty((len(bases), len(self._numeric)))
        for row in range(len(bases)):
            (ranks[row],) = random.integers(np.array([neighbours.shape[1]]))
            steps[row] = random.uniforms(len(self._numeric))
        values = members.values[bases]
        numbers = members.values[:, self._numeric]
        values[:, self._numeric] = _between(
            numbers[bases], numbers[neighbours[bases, ranks]], steps
        )
        voters = np.column_stack([np.arange(len(members)), neighbours])
        for column in self._nominal:  # the commonest label; the first on a tie
            votes = filled[:, column].astype(np.intp)[voters]
            winners = np.array([np.bincount(row).argmax() for row in votes])
            values[:, column] = np.where(np.isnan(values[:, column]), np.nan, winners[bases])
        new = replace(members.take(bases), values=values, weights=np.ones(len(bases)))
        return _without_ids(new.to_sparse() if self._data.is_sparse else new)

    def _wekas_nearest(self, filled: Floats, count: int) -> Indices:
        """Rank by numbers' squared differences, plus those of labels' class distributions."""
        rows = len(filled)
        columns = np.union1d(self._numeric, self._nominal).tolist()
        require_no_overflow(np.ptp(filled[:, self._numeric], axis=0) ** 2)
        label_distances = {}
        for place, column in enumerate(self._nominal.tolist()):
            present, codes = np.unique(filled[:, column].astype(np.intp), return_inverse=True)
            starts, distributions = self._class_distributions
            shares = distributions[starts[place] + present]
            require_cells(len(shares), shares.size, "comparing labels")
            label_distances[column] = codes, np.abs(shares[:, None] - shares).sum(axis=2)
        nearest = np.empty((rows, count), dtype=np.intp)
        by_column = filled.T.copy()
        for part in matrix.row_slices(rows, rows, _CACHED_CELLS):
            total = np.zeros((part.stop - part.start, rows))
            for column in columns:  # in Weka's order, since rounding decides ties
                if column in label_distances:
                    codes, distances = label_distances[column]
                    total += distances[codes[part]][:, codes]
                else:
                    total += np.square(by_column[column, part, None] - by_column[column])
            total[np.arange(len(total)), np.arange(part.start, part.stop)] = np.nan  # sorts last
            nearest[part] = np.sqrt(total).argsort(axis=1, kind="stable")[:, :count]
        return nearest

    def _filled(self, members: Dataset) -> Dataset:
        """Fill each gap with the class's mean or mode, for measuring distances."""
        typical = typical_values(members.schema, [members], np.append(self._numeric, self._nominal))
        return replace(members, values=matrix.fill_missing(members.values, np.nan_to_num(typical)))

    def _points(self, members: Dataset) -> Matrix:
        """Make rows whose plain distances are the paper's."""
        filled = self._filled(members)
        numbers = matrix.take_columns(filled.values, self._numeric)
        if not len(self._numeric):
            return self._class_shares(
                matrix.dense(matrix.take_columns(filled.values, self._nominal))
            )
        variances = Moments(len(self._numeric)).add(numbers, np.ones(len(members))).variance
        require_no_overflow(variances)
        if not len(self._nominal):
            return numbers
        # Each label that differs costs the median deviation, half of it in each of two columns.
        scale = (float(np.median(np.sqrt(variances))) or 1) / math.sqrt(2)
        codes = matrix.take_columns(filled.values, self._nominal)
        has_many_labels = self._labels.sum() > _MOST_DENSE_LABELS * len(self._labels)
        flags = Indicators(self._labels).of(matrix.sparse(codes) if has_many_labels else codes)
        return matrix.stack([numbers, flags * scale], axis=1)

    def _class_shares(self, codes: Floats) -> Floats:
        """Encode labels by their shares of the classes, for the value difference metric."""
        starts, distributions = self._class_distributions
        require_cells(len(codes), codes.shape[1] * distributions.shape[1], "comparing labels")
        return np.asarray(distributions[starts + codes.astype(np.intp)].reshape(len(codes), -1))

    @cached_property
    def _class_distributions(self) -> tuple[Indices, Floats]:
        """Find where each nominal's labels start, and each label's fraction in each class."""
        known = with_known_class(self._data)
        present, classes = np.unique(class_values(known), return_inverse=True)
        everything = matrix.take_columns(known.values, self._nominal)
        counter = CrossCounter(everything, self._labels, np.ones(len(classes)))
        counts = counter.by(classes, len(present))
        return counter.starts[:-1], counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    def _votes(self, members: Dataset, neighbours: Indices) -> Matrix:
        """Pick each row's new labels: its neighbours' commonest, the nearest winning a tie."""
        voters = neighbours
        if not len(self._numeric):  # then the row itself has a vote too
            voters = np.column_stack([np.arange(len(members)), neighbours])
        codes = matrix.take_columns(members.values, self._nominal)
        winners = []
        for part in matrix.row_slices(len(members), len(self._nominal) * voters.shape[1]):
            votes = np.array([matrix.dense(codes[rank]) for rank in voters[part].T])
            support = np.array([(votes == vote).sum(axis=0) for vote in votes])
            won = np.take_along_axis(votes, support.argmax(axis=0)[None], axis=0)[0]
            winners.append(matrix.sparse(won) if members.is_sparse else won)
        return matrix.stack(winners, axis=0)


def _nearest(points: Matrix, count: int) -> Indices:
    """Find, for each row, the other rows that are nearest to it, nearest and earliest first."""
    nearest = np.empty((points.shape[0], count), dtype=np.intp)
    search = Search(points, np.full(points.shape[1], -1), constant_below=None)
    for rows, queries, candidates, _ in search.nearest(points, count + 1):
        is_other = rows.start + queries != candidates
        queries = rows.start + queries[is_other]
        candidates = candidates[is_other]
        distances = np.empty(len(candidates))
        for part in matrix.row_slices(len(candidates), points.shape[1]):
            distances[part] = ((points[queries[part]] - points[candidates[part]]) ** 2).sum(axis=1)
        ranked = candidates[np.lexsort((distances, queries))]
        firsts = np.searchsorted(queries, np.arange(rows.start, rows.stop))
        nearest[rows] = ranked[firsts[:, None] + np.arange(count)]
    return nearest


def _between(bases: Matrix, partners: Matrix, fractions: Floats) -> Matrix:
    """Step from bases towards partners. A base's gap stays; a partner's moves nothing."""
    steps = matrix.fill_missing(partners - bases, np.zeros(bases.shape[1]))
    return matrix.as_matrix(bases + steps * fractions)


def _copies(members: Dataset, bases: Indices) -> Dataset:
    warn("a class with one row has no neighbour, so smote copies that row")
    return _without_ids(members.take(bases))


def _without_ids(data: Dataset) -> Dataset:
    """Blank the ids, since a made-up row is none of the rows that they name."""
    ids = data.schema.marked_columns("id")
    values = matrix.replace_columns(data.values, ids, np.full((len(data), len(ids)), np.nan))
    names = {data.schema.names[column] for column in ids}.intersection(data.objects)
    blanks = dict.fromkeys(names, matrix.objects([None] * len(data)))
    return replace(data, values=values, objects={**data.objects, **blanks})
