"""What ``jl`` prints."""

from collections.abc import Sequence

from arfftools.study.jl import Bounds, Distortion
from arfftools.support.errors import counted
from arfftools.support.tables import count, figure, paragraph, table


def jl_text(bounds: Sequence[Bounds], distortions: Sequence[Distortion]) -> str:
    parts = []
    if bounds:
        parts += _bounds_text(bounds)
    if distortions:
        parts += _distortions_text(distortions)
    return "\n\n".join(parts)


def _bounds_text(bounds: Sequence[Bounds]) -> list[str]:
    heading = (
        f"Dimensions that keep every squared distance among {bounds[0].rows:,} rows within "
        f"a factor of 1 +/- epsilon. Achlioptas' bound holds with probability "
        f"1 - 1/{bounds[0].rows}^{bounds[0].beta:g}."
    )
    rows = [["epsilon", "Dasgupta-Gupta", "Achlioptas"]]
    for bound in bounds:
        rows.append([f"{bound.epsilon:g}", count(bound.dasgupta_gupta), count(bound.achlioptas)])
    return [paragraph(heading), table(rows, left=0)]


def _distortions_text(distortions: Sequence[Distortion]) -> list[str]:
    heading = f"The epsilon that rp gives, over {counted(distortions[0].pairs, 'pair')} of rows:"
    rows = [["dim", "median", "95th percentile", "max"]]
    for distortion in distortions:
        epsilons = (distortion.median, distortion.percentile_95, distortion.max)
        rows.append([str(distortion.dim), *(figure(epsilon, 3) for epsilon in epsilons)])
    return [heading, table(rows, left=0)]
