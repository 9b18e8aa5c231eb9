"""The text of ``variance``, ``jl`` and ``rank``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from arfftools.data.core.schema import Schema
from arfftools.reports.table import count, figure, name, paragraph, table
from arfftools.support.errors import counted, quoted

if TYPE_CHECKING:
    from arfftools.evaluation.ranking import AttributeMerit
    from arfftools.filters.projections.pca import Component
    from arfftools.filters.selection.rank import AttributeScore
    from arfftools.study.jl import Bounds, Distortion

_SCORE_DECIMALS, _RANK_DECIMALS = 4, 2
_LONGEST_NAME = 48


def variance_text(components: Sequence["Component"], loadings: Sequence[dict[str, Any]]) -> str:
    rows = [[str(c.dim), f"{c.eigenvalue:.6g}", figure(c.retained_percent)] for c in components]
    lines = [table([["dim", "eigenvalue", "retained %"], *rows], left=0)]
    if loadings:
        lines += ["", "The heaviest attributes of each component, with their loadings:"]
    for component in loadings:
        terms = (f"{name(a['name'])}={a['loading']:z.3f}" for a in component["attributes"])
        lines.append(paragraph(f"{'PC' + str(component['dim']):<5} {'  '.join(terms)}", " " * 6))
    return "\n".join(lines)


def jl_text(bounds: Sequence["Bounds"], distortions: Sequence["Distortion"]) -> str:
    parts = []
    if bounds:
        parts.append(
            paragraph(
                f"Dimensions that keep every squared distance among {bounds[0].rows:,} rows within "
                f"a factor of 1 +/- epsilon. Achlioptas' bound holds with probability "
                f"1 - 1/{bounds[0].rows}^{bounds[0].beta:g}."
            )
        )
        rows = [[f"{b.epsilon:g}", count(b.dasgupta_gupta), count(b.achlioptas)] for b in bounds]
        parts.append(table([["epsilon", "Dasgupta-Gupta", "Achlioptas"], *rows], left=0))
    if distortions:
        parts.append(
            f"The epsilon that rp gives, over {counted(distortions[0].pairs, 'pair')} of rows:"
        )
        rows = [[str(d.dim), *(figure(value, 3) for value in d[2:])] for d in distortions]
        parts.append(table([["dim", "median", "95th percentile", "max"], *rows], left=0))
    return "\n\n".join(parts)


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
    """On the heading's line, so that every other line is still an attribute."""
    heading, line_end, rest = text.partition("\n")
    return f"{heading}  (the class is {quoted(schema.class_name)}){line_end}{rest}"
