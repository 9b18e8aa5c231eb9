"""An evaluation as Weka prints it: the summary, the figures by class, the confusion matrix."""

import math
import string
from collections.abc import Iterator

import numpy as np

from arfftools.data.core.texts import format_aligned
from arfftools.scoring.figures import areas, curve, weighted_average
from arfftools.scoring.results import ClassScore, Scores
from arfftools.weka.printing.numbers import format_fixed, matrix_decimals

# The heading, the field of ClassScore and the width of each column of the figures by class.
_COLUMNS = (
    ("TP Rate", "recall", 9),
    ("FP Rate", "false_positive_rate", 9),
    ("Precision", "precision", 11),
    ("Recall", "recall", 9),
    ("F-Measure", "f_measure", 11),
    ("MCC", "mcc", 9),
    ("ROC Area", "auc", 10),
    ("PRC Area", "prc", 10),
)
_SMALLEST_DOUBLE = 5e-324  # stands in for a probability of 0, whose logarithm is needed


def summary_text(evaluation: Scores, has_priors: bool, with_entropy: bool) -> str:
    """Write the summary. `has_priors`: there is training data, which the relative errors need."""
    (result,) = evaluation.results
    is_known = ~np.isnan(evaluation.actual)
    total = float(evaluation.weights[is_known].sum())
    lines = []
    unclassified = total - float(result.tally.counts.sum()) if evaluation.labels else 0
    if total > 0:
        if evaluation.labels:
            wrong = total - unclassified - result.correct
            lines.append(_count("Correctly Classified Instances", result.correct, total))
            lines.append(_count("Incorrectly Classified Instances", max(wrong, 0), total))
            lines.append(_line("Kappa statistic", result.kappa))
            if with_entropy:
                lines += _entropy_lines(evaluation, total)
        else:
            lines.append(_line("Correlation coefficient", result.correlation))
        lines.append(_line("Mean absolute error", result.mae))
        lines.append(_line("Root mean squared error", result.rmse))
        if has_priors:
            absolute, root_squared = _relative_errors(evaluation, 1 - unclassified / total)
            lines.append(_line("Relative absolute error", absolute, " %"))
            lines.append(_line("Root relative squared error", root_squared, " %"))
    if unclassified > 1e-6:
        lines.append(_count("UnClassified Instances", unclassified, total))
    lines.append(_line("Total Number of Instances", total))
    if ignored := float(evaluation.weights[~is_known].sum()):
        lines.append(f"{'Ignored Class Unknown Instances':43}{format_aligned(ignored, 12, 4)}")
    return "\n".join(lines) + "\n"


def class_text(evaluation: Scores, with_areas: bool) -> str:
    (result,) = evaluation.results
    scores = [
        _with_wekas_areas(evaluation, code) if with_areas else score._replace(auc=None, prc=None)
        for code, score in enumerate(result.per_class)
    ]
    lines = [" " * 17 + "".join(name.ljust(width) for name, _, width in _COLUMNS) + "Class"]
    for score in scores:
        cells = (format_fixed(getattr(score, key), 3).ljust(width) for _, key, width in _COLUMNS)
        lines.append(" " * 17 + "".join(cells) + score.label)
    averages = (
        format_fixed(weighted_average(scores, result.tally, key), 3).ljust(width)
        for _, key, width in _COLUMNS
    )
    lines.append("Weighted Avg.    " + "".join(averages))
    return "=== Detailed Accuracy By Class ===\n\n" + "\n".join(lines) + "\n"


def confusion_text(evaluation: Scores) -> str:
    counts = np.array(evaluation.results[0].confusion, float)
    labels = evaluation.labels
    decimals = matrix_decimals(counts - np.rint(counts))  # Weka overlooks those that round up
    point = decimals + 1 if decimals else 0  # the width of the point and what follows it
    digits = int(math.log10(counts.max()) + point) if counts.max() else 0
    width = 1 + max(digits, int(math.log(len(labels), len(string.ascii_lowercase))))
    names = list(map(_letters, range(len(labels))))
    lines = ["".join(f" {name:>{width - point}}{' ' * point}" for name in names)]
    lines[0] += "   <-- classified as"
    for name, label, row in zip(names, labels, counts.tolist(), strict=True):
        cells = "".join(" " + format_aligned(count, width, decimals) for count in row)
        lines.append(f"{cells} | {name:>{width}} = {label}")
    return "=== Confusion Matrix ===\n\n" + "\n".join(lines) + "\n"


def _line(title: str, value: float | None, unit: str = "") -> str:
    return f"{title:35}{format_aligned(value, 12, 4)}{unit}"


def _count(title: str, weight: float, total: float) -> str:
    return _line(title, weight, f"     {format_aligned(100 * weight / total, 12, 4)} %")


def _relative_errors(evaluation: Scores, classified: float) -> tuple[float | None, float | None]:
    """Rescale our two figures: Weka's prior is scored on the unclassified rows too."""
    (result,) = evaluation.results
    absolute = result.relative_absolute_error
    root_squared = result.root_relative_squared_error
    undefined = math.inf if result.mae else None
    return (
        undefined if absolute is None else absolute / classified,
        undefined if root_squared is None else root_squared / classified**0.5,
    )


def _entropy_lines(evaluation: Scores, total: float) -> Iterator[str]:
    """Yield Kononenko and Bratko's information score, and the prior's and the model's entropy."""
    (result,) = evaluation.results
    rows = np.flatnonzero(~np.isnan(evaluation.actual) & (result.predicted >= 0))
    actual = evaluation.actual[rows].astype(np.intp)
    weights = evaluation.weights[rows]
    predicted = np.maximum(result.probabilities[rows, actual], _SMALLEST_DOUBLE)
    prior = np.maximum(evaluation.baseline.probabilities[rows, actual], _SMALLEST_DOUBLE)
    with np.errstate(divide="ignore", invalid="ignore"):
        bits_if_worse = np.log2(1 - prior) - np.log2(1 - predicted)
    bits_if_better = np.log2(predicted) - np.log2(prior)
    score = float(weights @ np.where(predicted >= prior, bits_if_better, bits_if_worse))
    prior_bits = float(-weights @ np.log2(prior))
    model_bits = float(-weights @ np.log2(predicted))
    classified = float(weights.sum()) or math.nan
    # Only the prior's mean is over the unclassified rows too.
    relative = 100 * (score / classified) / (prior_bits / total) if prior_bits else None
    yield _line("K&B Relative Info Score", relative, " %")
    yield _bits("K&B Information Score", score, classified)
    yield _bits("Class complexity | order 0", prior_bits, total)
    yield _bits("Class complexity | scheme", model_bits, classified)
    yield _bits("Complexity improvement     (Sf)", prior_bits - model_bits, classified)


def _bits(title: str, bits: float, weight: float) -> str:
    bits += 0.0  # turns -0 into 0
    return _line(title, bits, f" bits{format_aligned(bits / weight, 12, 4)} bits/instance")


def _with_wekas_areas(evaluation: Scores, code: int) -> ClassScore:
    """Count the rows without a class as negatives, as Weka does. We leave them out."""
    (result,) = evaluation.results
    actual = evaluation.actual
    if not np.isnan(actual).any():
        return result.per_class[code]
    auc, prc = areas(*curve(result.probabilities[:, code], actual == code, evaluation.weights))
    return result.per_class[code]._replace(auc=auc, prc=prc)


def _letters(index: int) -> str:
    """Count a to z, then aa, ab and so on."""
    before, last = divmod(index, len(string.ascii_lowercase))
    return (_letters(before - 1) if before else "") + string.ascii_lowercase[last]
