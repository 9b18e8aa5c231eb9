"""ROC curves."""

import numpy as np
from matplotlib.figure import Figure

from arfftools.evaluation.figures import curve
from arfftools.evaluation.results import Evaluation
from arfftools.reports.plots.canvas import LOOKS, drawing
from arfftools.reports.table import name
from arfftools.support.errors import DataError, note

_MOST_PANELS = 12
_PANELS_ACROSS = 3
_LINES = ("-", "--", "-.", ":")


def roc_plot(evaluation: Evaluation) -> Figure:
    """A panel for each class, with a curve for each recipe. Of two classes, only the rarer."""
    scores = evaluation.results[0].per_class
    codes = [code for code, score in enumerate(scores) if score.auc is not None]
    if not codes:
        raise DataError("a ROC curve needs test rows of at least two labels")
    known = ~np.isnan(evaluation.actual)
    actual, weights = evaluation.actual[known], evaluation.weights[known]
    by_size = sorted(codes, key=lambda code: -weights[actual == code].sum())
    if len(codes) > _MOST_PANELS:
        note(f"the ROC plot shows the {_MOST_PANELS} largest of {len(codes)} classes")
    codes = by_size[1:] if len(codes) == 2 else sorted(by_size[:_MOST_PANELS])
    with drawing(len(codes), across=_PANELS_ACROSS) as (figure, panels):
        for axes, code in zip(panels, codes, strict=True):
            axes.plot([0, 1], [0, 1], color="#bbbbbb", lw=1)
            for index, result in enumerate(evaluation.results):
                true, false = curve(result.probabilities[known, code], actual == code, weights)
                axes.plot(
                    false / false[-1],
                    true / true[-1],
                    label=f"{name(result.recipe, 40)} (area {result.per_class[code].auc:.3f})",
                    color=LOOKS[index % len(LOOKS)]["color"],
                    ls=_LINES[index % len(_LINES)],
                )
            axes.set(xlabel="False positive rate", ylabel="True positive rate")
            axes.set_title(f"ROC of the class {name(evaluation.labels[code])}")
            axes.legend(loc="lower right")
    return figure
