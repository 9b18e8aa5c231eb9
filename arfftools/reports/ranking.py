"""The text of ``rank``."""

from collections.abc import Sequence

from arfftools.data.schema import Schema
from arfftools.evaluation.ranking import AttributeMerit
from arfftools.filters.selection.rank import AttributeScore
from arfftools.reports.table import figure, name, table

_DECIMALS = 4
_RANK_DECIMALS = 2
_LONGEST_NAME = 48


def ranking_text(scores: Sequence[AttributeScore], by: str, schema: Schema) -> str:
    lines = [
        [
            str(place),
            name(text, _LONGEST_NAME),
            str(schema.positions[text] + 1),
            figure(score, _DECIMALS),
        ]
        for place, (text, score) in enumerate(scores, start=1)
    ]
    return table([["rank", "attribute", "#", by], *lines], left=2)


def merits_text(merits: Sequence[AttributeMerit], by: str, schema: Schema) -> str:
    lines = [
        [
            name(merit.name, _LONGEST_NAME),
            str(schema.positions[merit.name] + 1),
            *(figure(value, _DECIMALS) for value in (merit.score, merit.score_sd)),
            *(figure(value, _RANK_DECIMALS) for value in (merit.rank, merit.rank_sd)),
        ]
        for merit in merits
    ]
    return table([["attribute", "#", f"mean {by}", "sd", "mean rank", "sd"], *lines], left=1)
