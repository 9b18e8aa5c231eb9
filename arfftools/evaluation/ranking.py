"""Ranking the attributes on each fold's training rows, to see how stable the ranking is."""

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import with_scorable_class
from arfftools.data.core.stream import Stream, as_stream
from arfftools.data.guessing.keys import note_keys
from arfftools.data.guessing.named_class import with_named_class
from arfftools.evaluation.gate import needs_one_label, prepare
from arfftools.filters.selection.rank import SCORERS, candidates, ranking, scorable_rows
from arfftools.scoring.results import AttributeMerit
from arfftools.scoring.splits import DEFAULT_SPLIT_SEED, Splitter
from arfftools.support.allow import Allowed, allowing
from arfftools.support.checks import dimension, one_of
from arfftools.support.errors import silenced
from arfftools.support.limits import require_cells
from arfftools.support.ordering import weka_order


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
    allow: Allowed = (),
) -> list[AttributeMerit]:
    """List the predictors, or the `top` of them, by mean rank, as Weka's selection with -x."""
    one_of(by, SCORERS, "--by")
    if top is not None:
        dimension(top, "--top")
    splitter = Splitter(folds=folds, seed=seed, group=group, time=time)
    data = as_stream(data).collect()
    data.schema.require_listable("ranking in each fold")
    with allowing(allow):
        job = prepare(data, [], splitter, None)
    if data.schema.predicted_labels:
        raise needs_one_label(data.schema, "ranking")
    note_keys(job.conditions.keys)
    rows = _with_class_resolved(job.data, by, regression)
    columns = candidates(rows.schema)
    require_cells(2 * folds, len(columns), "ranking in each fold")
    scores = []
    ranks = []
    for split in splitter.splits(rows):
        with silenced():
            best_first, their_scores = ranking(rows.take(split.train), by)
        places = np.argsort(best_first)
        scores.append(their_scores[places])
        ranks.append(places + 1)
    mean_ranks = np.mean(ranks, axis=0)
    merits = zip(
        np.mean(scores, axis=0).tolist(),
        np.std(scores, axis=0).tolist(),
        mean_ranks.tolist(),
        np.std(ranks, axis=0).tolist(),
        strict=True,
    )
    by_column = dict(zip(columns.tolist(), merits, strict=True))
    # Weka sorts the class along with them, as rank 0, and that decides the order of ties.
    all_ranks = np.zeros(len(rows.schema.attributes))
    all_ranks[columns] = mean_ranks
    order = weka_order(all_ranks.tolist())[-len(columns) :][:top]
    return [AttributeMerit(rows.schema.names[column], *by_column[int(column)]) for column in order]


def _with_class_resolved(data: Dataset, by: str, regression: bool) -> Dataset:
    """Resolve the class on all the rows, so that every fold agrees and warnings come once."""
    data = with_named_class(as_stream(data), must_be_sure=True).collect()
    data = with_scorable_class(data, regression=regression, takes_codes=by != "correlation")
    scorable_rows(data, by)
    return data
