"""ROC curves."""

import numpy as np
from matplotlib.figure import Figure

from arfftools.data.core.labels import label_index
from arfftools.reports.plots.canvas import DASHES, LOOKS, drawing
from arfftools.scoring.figures import curve
from arfftools.scoring.results import Scores
from arfftools.support.errors import DataError, note
from arfftools.support.tables import distinct_names, name

_MOST_PANELS = 12
_PANELS_ACROSS = 3
_PANEL_INCHES = (4.5, 4.5)
_LONGEST_RECIPE = 36
_LONGEST_LABEL = 24


def roc_plot(evaluation: Scores) -> Figure:
    """Draw a panel for each class, with a curve for each recipe.

    Of two classes, only the rarer is drawn; with a positive class, only that one.
    """
    scores = evaluation.results[0].per_class
    codes = [code for code, score in enumerate(scores) if score.auc is not None]
    if evaluation.positive is not None:
        positive = label_index(evaluation.positive, evaluation.labels)
        codes = [code for code in codes if code == positive]
    if not codes:
        raise DataError("a ROC curve needs test rows of at least two labels")
    known = ~np.isnan(evaluation.actual)
    actual = evaluation.actual[known]
    weights = evaluation.weights[known]
    by_size = sorted(codes, key=lambda code: -weights[actual == code].sum())
    if len(codes) > _MOST_PANELS:
        note(f"the ROC plot shows the {_MOST_PANELS} largest of {len(codes)} classes")
    codes = by_size[1:] if len(codes) == 2 else sorted(by_size[:_MOST_PANELS])
    recipes = distinct_names([result.recipe for result in evaluation.results], _LONGEST_RECIPE)
    labels = distinct_names(evaluation.labels, _LONGEST_LABEL)
    with drawing(len(codes), _PANELS_ACROSS, _PANEL_INCHES) as (figure, panels):
        for axes, code in zip(panels, codes, strict=True):
            for index, result in enumerate(evaluation.results):
                ranking = result.probabilities if result.margins is None else result.margins
                true, false = curve(ranking[known, code], actual == code, weights)
                axes.plot(
                    false / false[-1],
                    true / true[-1],
                    label=f"{recipes[index]} (area {result.per_class[code].auc:.3f})",
                    color=LOOKS[index % len(LOOKS)]["color"],
                    ls=DASHES[index % len(DASHES)],
                )
            axes.plot([0, 1], [0, 1], color="#bbbbbb", lw=1, zorder=1, label="chance")
            axes.set(xlabel="False positive rate", ylabel="True positive rate")
            axes.set_title(f"ROC of {name(evaluation.class_name, 14)} = {labels[code]}")
            axes.legend(loc="lower right", frameon=True, edgecolor="none", framealpha=0.9)
    return figure
