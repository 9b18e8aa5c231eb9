"""Ranking the attributes on each fold's training rows, to see how stable the ranking is."""

from typing import NamedTuple

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import with_scorable_class
from arfftools.data.core.stream import Stream, as_stream
from arfftools.evaluation.splits import DEFAULT_SPLIT_SEED, Splitter
from arfftools.filters.selection.rank import SCORERS, candidates, ranking, scorable_rows
from arfftools.support.checks import dimension, one_of
from arfftools.support.errors import silenced
from arfftools.support.limits import require_cells
from arfftools.support.ordering import weka_order


class AttributeMerit(NamedTuple):
    """An attribute's mean score and rank over the folds, each with its population deviation."""

    name: str
    score: float
    score_sd: float
    rank: float
    rank_sd: float


def cross_validate_rank(
    data: Dataset | Stream,
    by: str = "infogain",
    top: int | None = None,
    *,
    folds: int = 10,
    seed: int = DEFAULT_SPLIT_SEED,
    group: str | None = None,
    time: str | None = None,
    regression: bool = False,
) -> list[AttributeMerit]:
    """The predictors, or the `top` of them, by mean rank: Weka's attribute selection with -x."""
    one_of(by, SCORERS, "--by")
    if top is not None:
        dimension(top, "--top")
    splitter = Splitter(folds=folds, seed=seed, group=group, time=time)
    rows = splitter.prepared(as_stream(data).collect())
    rows.schema.require_listable("ranking in each fold")
    rows = with_scorable_class(rows, regression=regression, hint="")
    scorable_rows(rows, by)  # for its warnings, once
    columns = candidates(rows.schema)
    scores, ranks = [], []
    for split in splitter.splits(rows):
        require_cells(2 * folds, len(columns), "ranking in each fold")
        with silenced():
            ranked, found = ranking(rows.take(split.train), by)
        places = np.argsort(ranked)
        scores.append(found[places])
        ranks.append(places + 1)
    figures = [summary(each, axis=0) for each in (scores, ranks) for summary in (np.mean, np.std)]
    # Weka sorts the class along with them, as rank 0, and that decides the order of ties.
    mean_ranks = np.zeros(len(rows.schema.attributes))
    mean_ranks[columns] = np.mean(ranks, axis=0)
    order = np.searchsorted(columns, weka_order(mean_ranks.tolist())[-len(columns) :][:top])
    return [
        AttributeMerit(rows.schema.names[columns[place]], *(float(f[place]) for f in figures))
        for place in order
    ]
