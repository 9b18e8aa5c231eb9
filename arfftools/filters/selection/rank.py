"""Scoring each predictor on its own, and ordering them as Weka's Ranker does."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import columns_in_use, narrowed
from arfftools.data.core.labels import with_known_class, with_nominal_class, with_scorable_class
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, as_stream
from arfftools.data.statistics.features import no_predictors
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.filters.selection import tables
from arfftools.filters.selection.correlations import Correlations
from arfftools.filters.width import require_modest_width
from arfftools.steps.filter import with_true_predictors
from arfftools.support.checks import dimension, one_of
from arfftools.support.errors import DataError
from arfftools.support.ordering import weka_order

_ROUNDING = 1e-12


class RankingMethod(NamedTuple):
    title: str
    score: Callable[[Dataset, Indices], Floats]
    needs_labels: bool = True


def _from_tables(title: str, measure: tables.Measure) -> RankingMethod:
    def score(data: Dataset, columns: Indices) -> Floats:
        scores = tables.Tables(data, columns).with_class(measure)
        # Without weights, Weka's own rounding orders the scores near 0, and ours is the same.
        is_weighted = (data.weights != 1).any()
        return np.where(np.abs(scores) < _ROUNDING, 0, scores) if is_weighted else scores

    return RankingMethod(title, score)


def _correlation(data: Dataset, columns: Indices) -> Floats:
    # As in Weka, weights count only towards what fills a gap.
    return Correlations(data, columns, np.ones(len(data))).with_class()


SCORERS = {
    "infogain": _from_tables("Information gain, in bits", tables.information_gain),
    "gainratio": _from_tables("Gain ratio", tables.gain_ratio),
    "chi2": _from_tables("Chi-squared", tables.chi_squared),
    "correlation": RankingMethod("Absolute correlation", _correlation, needs_labels=False),
}


def candidates(schema: Schema) -> Indices:
    columns = schema.predictors("numeric", "nominal", "date")
    if not len(columns):
        raise no_predictors(schema, "this needs")
    return columns


def scorable_rows(data: Dataset, by: str) -> Dataset:
    """Keep the rows that have a class, with whole numbers as its labels."""
    if by in SCORERS and SCORERS[by].needs_labels:
        data = with_nominal_class(data, f"--by {by}", "use --by correlation")
    else:
        data = with_scorable_class(data, takes_codes=True)
    data = with_known_class(data)
    require_usable_weights(data.weights)
    if not data.weights.any():
        raise DataError("no row has a class and a weight, so there is nothing to score by")
    return data


def ranking(data: Dataset, by: str, top: int | None = None) -> tuple[Indices, Floats]:
    """Give the predictors' columns and their scores, best first.

    Of very wide data, the columns of zeros that cannot be among the `top` are left out.
    """
    is_very_wide = data.schema.is_too_wide_to_list
    if is_very_wide and top is not None:
        first = matrix.as_indices(data.schema.predictor_span("numeric")[:top])
        kept = np.union1d(columns_in_use(data), first)
        columns, scores = _scores(narrowed(data, kept), by)
        columns = kept[columns]
    else:
        require_modest_width(data.schema, "ranking them all")
        columns, scores = _scores(data, by)
    if is_very_wide:
        order = np.argsort(-np.maximum(scores, 0), kind="stable")
    else:
        order = np.array(weka_order(scores.tolist())[::-1])
    return columns[order], np.maximum(scores[order], 0) + 0.0  # rounding can go below 0


def _scores(data: Dataset, by: str) -> tuple[Indices, Floats]:
    """Give the predictors' columns and their scores, in the order of the header."""
    columns = candidates(data.schema)
    data = scorable_rows(data, by)
    score = SCORERS[by].score
    if data.schema.is_wide:
        return columns, _in_use_only(score, data, columns)
    return columns, score(data, columns)


def _in_use_only(
    score: Callable[[Dataset, Indices], Floats], data: Dataset, columns: Indices
) -> Floats:
    """Score `columns`. Of those that hold only zeros, one is scored for all."""
    used = columns_in_use(data)
    is_scored = np.isin(columns, used)
    first_unused = is_scored.argmin()
    is_scored[first_unused] = True
    kept = np.union1d(used, columns[first_unused])
    narrow = narrowed(data, kept)
    narrow_scores = score(narrow, candidates(narrow.schema))
    scores = np.full(len(columns), narrow_scores[np.count_nonzero(is_scored[:first_unused])])
    scores[is_scored] = narrow_scores
    return scores


class AttributeScore(NamedTuple):
    """What `rank` says of one attribute."""

    name: str
    score: float


def rank(
    data: Dataset | Stream,
    by: str = "infogain",
    top: int | None = None,
    *,
    regression: bool = False,
) -> list[AttributeScore]:
    """List the predictors, or the `top` of them, best first, as `Select` keeps them."""
    one_of(by, SCORERS, "--by")
    if top is not None:
        dimension(top, "--top")
    rows = with_true_predictors(as_stream(data)).collect()
    rows = with_scorable_class(rows, regression=True) if regression else rows
    columns, scores = ranking(rows, by, top)
    pairs = zip(columns[:top].tolist(), scores[:top].tolist(), strict=True)
    return [AttributeScore(rows.schema.names[column], score) for column, score in pairs]
