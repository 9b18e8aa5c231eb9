"""The list that Weka's Ranker prints."""

from typing import NamedTuple

from arfftools.data.dataset import Dataset
from arfftools.data.labels import with_scorable_class
from arfftools.data.stream import Stream, as_stream
from arfftools.filters.selection.ranking import SCORERS, ranking
from arfftools.support.checks import dimension, one_of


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
    """The predictors, or the `top` of them, best first: the order in which `Select` keeps them."""
    one_of(by, SCORERS, "--by")
    if top is not None:
        dimension(top, "--top")
    rows = as_stream(data).collect()
    rows = with_scorable_class(rows, regression=True) if regression else rows
    columns, scores = ranking(rows, by)
    pairs = zip(columns[:top].tolist(), scores[:top].tolist(), strict=True)
    return [AttributeScore(rows.schema.names[column], score) for column, score in pairs]
