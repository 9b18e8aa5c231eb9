"""The text of ``variance`` and ``rank``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from arfftools.data.core.schema import Schema
from arfftools.support.errors import quoted
from arfftools.support.tables import figure, name, paragraph, table

if TYPE_CHECKING:
    from arfftools.filters.projections.pca import Component
    from arfftools.filters.selection.rank import AttributeScore
    from arfftools.scoring.results import AttributeMerit

_SCORE_DECIMALS = 4
_RANK_DECIMALS = 2
_LOADING_DECIMALS = 3
_LONGEST_NAME = 48


def variance_text(components: Sequence["Component"]) -> str:
    rows = [["dim", "eigenvalue", "its own %", "retained %"]]
    for component in components:
        shares = [figure(component.percent), figure(component.retained_percent)]
        rows.append([str(component.dim), f"{component.eigenvalue:.6g}", *shares])
    return table(rows, left=0)


def heaviest_loadings_text(loadings: Sequence[dict[str, Any]]) -> str:
    lines = ["The heaviest attributes of each component, with their loadings:"]
    for component in loadings:
        label = f"PC{component['dim']}"
        terms = [
            f"{name(attribute['name'])}={figure(attribute['loading'], _LOADING_DECIMALS)}"
            for attribute in component["attributes"]
        ]
        lines.append(paragraph(f"{label:<5} {'  '.join(terms)}", indent=" " * 6))
    return "\n".join(lines)


def all_loadings_text(loadings: Sequence[dict[str, Any]]) -> str:
    """Lay the loadings out as textbooks do: attributes down, and components across."""
    rows = [["loadings", *(f"PC{component['dim']}" for component in loadings)]]
    for in_each_component in zip(*(component["attributes"] for component in loadings), strict=True):
        figures = [figure(entry["loading"], _LOADING_DECIMALS) for entry in in_each_component]
        rows.append([name(in_each_component[0]["name"]), *figures])
    return table(rows)


def ranking_text(scores: Sequence["AttributeScore"], by: str, schema: Schema) -> str:
    lines = [
        [
            str(place),
            name(text, _LONGEST_NAME),
            str(schema.positions[text] + 1),
            figure(score, _SCORE_DECIMALS),
        ]
        for place, (text, score) in enumerate(scores, start=1)
    ]
    return _naming_the_class(table([["rank", "attribute", "#", by], *lines], left=2), schema)


def merits_text(merits: Sequence["AttributeMerit"], by: str, schema: Schema) -> str:
    lines = [
        [
            name(merit.name, _LONGEST_NAME),
            str(schema.positions[merit.name] + 1),
            *(figure(value, _SCORE_DECIMALS) for value in (merit.score, merit.score_sd)),
            *(figure(value, _RANK_DECIMALS) for value in (merit.rank, merit.rank_sd)),
        ]
        for merit in merits
    ]
    return _naming_the_class(
        table([["attribute", "#", f"mean {by}", "sd", "mean rank", "sd"], *lines], left=1), schema
    )


def _naming_the_class(text: str, schema: Schema) -> str:
    """Name it on the heading's line, so that every other line is still an attribute."""
    heading, line_end, rest = text.partition("\n")
    return f"{heading}  (the class is {quoted(schema.class_name)}){line_end}{rest}"
