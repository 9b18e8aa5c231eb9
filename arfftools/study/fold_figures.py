"""The figures of one small split, made fit to be averaged over all the splits.

A recipe that never predicts a class has no precision, F or MCC for it. Those are its poor splits,
so a mean of the others would flatter it. They count as 0, as in scikit-learn.
"""

from typing import Any

from arfftools.scoring.figures import weighted_average
from arfftools.scoring.metrics import Scorer
from arfftools.scoring.outcomes import Outcome

_ZERO_IF_UNDEFINED = ("precision", "f_measure", "mcc")


def fold_figures(outcome: Outcome, scorer: Scorer) -> dict[str, Any]:
    """Compute every figure, by the name of its field in a Result."""
    figures = scorer.figures(outcome.tested, outcome.outputs)
    for field in _ZERO_IF_UNDEFINED:
        if field not in figures or figures[field] is not None:
            continue
        if scorer.positive is not None:
            figures[field] = 0.0
            continue
        per_class = [
            score._replace(**{field: getattr(score, field) or 0.0})
            for score in figures["per_class"]
        ]
        figures[field] = weighted_average(per_class, figures["tally"], field)
    return figures


def fold_score(outcome: Outcome, scorer: Scorer) -> float | None:
    """Compute the scorer's metric alone."""
    field = scorer.measure.field
    if field in _ZERO_IF_UNDEFINED:
        return fold_figures(outcome, scorer).get(field)
    return scorer.score(outcome.tested, outcome.outputs)
