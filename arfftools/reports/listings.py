"""The text of ``variance`` and ``jl``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from arfftools.reports.table import count, figure, name, paragraph, table
from arfftools.support.errors import counted

if TYPE_CHECKING:
    from arfftools.filters.projections.pca import Component
    from arfftools.study.jl import Bounds, Distortion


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
