"""The text of ``rank``."""

from collections.abc import Sequence

from arfftools.data.schema import Schema
from arfftools.filters.selection.rank import AttributeScore
from arfftools.reports.table import figure, name, table

_DECIMALS = 4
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
