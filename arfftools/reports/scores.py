"""The text of ``evaluate``."""

import numpy as np

from arfftools.evaluation.figures import weighted_average
from arfftools.evaluation.results import Evaluation, Result
from arfftools.reports.table import count, figure, name, paragraph, table
from arfftools.support.errors import printable

UNDEFINED = "An F-measure of ? is undefined: some class was never predicted."
_AVERAGES = "F-measure and ROC area are weighted by class size; macro-F is not."
_LONGEST_LABEL = len("classifier")  # longer recipes are listed above the table, by number
_MOST_CLASSES_LISTED, _MOST_CLASSES_IN_MATRIX = 100, 30

# A heading, a field of Result or ClassScore, and its decimals.
_TIMES = [("train s", "train_seconds", 3), ("test s", "test_seconds", 3)]
_FOR_LABELS = [
    *(("percent", "percent_correct", 2), ("F-measure", "f_measure", 3), ("kappa", "kappa", 4)),
    *(("macro-F", "macro_f", 3), ("ROC", "auc", 3), *_TIMES),
]
_FOR_NUMBERS = [
    *(("correlation", "correlation", 4), ("MAE", "mae", 4), ("RMSE", "rmse", 4)),
    *(("RAE %", "relative_absolute_error", 2), ("RRSE %", "root_relative_squared_error", 2)),
    *_TIMES,
]
_BY_CLASS = {"precision": "precision", "recall": "recall", "F-measure": "f_measure", "ROC": "auc"}
_BY_CLASS_IN_FULL = _BY_CLASS | {"PRC": "prc", "MCC": "mcc", "FP rate": "false_positive_rate"}
_SUMMARY = [
    ("Kappa statistic", "kappa", ""),
    ("Correlation coefficient", "correlation", ""),
    ("Mean absolute error", "mae", ""),
    ("Root mean squared error", "rmse", ""),
    ("Relative absolute error", "relative_absolute_error", "%"),
    ("Root relative squared error", "root_relative_squared_error", "%"),
]


def evaluation_text(evaluation: Evaluation, details: bool = False) -> str:
    if evaluation.folds:
        sizes = f"{evaluation.folds}-fold cross-validation on {evaluation.test_rows:,} rows."
    else:
        sizes = f"Trained on {evaluation.train_rows:,} rows, tested on {evaluation.test_rows:,}."
    if not evaluation.has_scores:
        return f"{sizes}\nNo test row has a class, so there are predictions but no scores."
    labels, legend = numbered([result.recipe for result in evaluation.results])
    parts = ["\n".join([sizes, *_baseline(evaluation)]), legend, _overview(evaluation, labels)]
    if evaluation.labels:
        is_undefined = any(result.f_measure is None for result in evaluation.results)
        parts.append(f"{_AVERAGES}\n{UNDEFINED}" if is_undefined else _AVERAGES)
    for label, result in zip(labels, evaluation.results, strict=True):
        if details:
            parts.append(_summary(label, result, evaluation))
        if evaluation.labels:
            parts += [_by_class(label, result, details), _confusion(result)]
        if result.support_vectors is not None:
            parts.append(f"{count(result.support_vectors)} support vectors")
    return "\n\n".join(filter(None, parts))


def numbered(recipes: list[str]) -> tuple[list[str], str]:
    """A short label for each recipe, and the legend that says what any numbers stand for."""
    if max(map(len, recipes)) <= _LONGEST_LABEL:
        return list(map(printable, recipes)), ""
    labels = [f"({number})" for number in range(1, len(recipes) + 1)]
    lines = (f"{label} {printable(text)}" for label, text in zip(labels, recipes, strict=True))
    return labels, "\n".join(paragraph(line, indent="    ") for line in lines)


def _baseline(evaluation: Evaluation) -> list[str]:
    guess = evaluation.baseline
    if evaluation.labels:
        return [f"Always guessing the majority class scores {figure(guess.percent_correct)}%."]
    mae, rmse = figure(guess.mae, 4), figure(guess.rmse, 4)
    return [
        f"Always guessing the mean gives MAE {mae} and RMSE {rmse}.",
        "RAE and RRSE are the errors as shares of those.",
    ]


def _overview(evaluation: Evaluation, labels: list[str]) -> str:
    columns = _FOR_LABELS if evaluation.labels else _FOR_NUMBERS
    rows = [["classifier", *(heading for heading, _, _ in columns)]]
    for label, result in zip(labels, evaluation.results, strict=True):
        rows.append([label, *(figure(getattr(result, key), places) for _, key, places in columns)])
    if evaluation.labels:
        counts = ["correct", *(count(result.correct) for result in evaluation.results)]
        rows = [[row[0], cell, *row[1:]] for row, cell in zip(rows, counts, strict=True)]
    return table(rows)


def _summary(label: str, result: Result, evaluation: Evaluation) -> str:
    rows = [[f"{label} in full", "", ""]]
    total = float(evaluation.weights[~np.isnan(evaluation.actual)].sum())
    if evaluation.labels:
        wrong = float(result.tally.counts.sum()) - result.correct
        for words, weight in (("Correctly", result.correct), ("Incorrectly", wrong)):
            share = f"{100 * weight / total:.4f} %"
            rows.append([f"{words} classified instances", count(weight), share])
    for words, key, unit in _SUMMARY:
        if getattr(result, key) is not None:
            rows.append([words, f"{getattr(result, key):.4f} {unit}".rstrip(), ""])
    return table([*rows, ["Total number of instances", count(total), ""]])


def _by_class(label: str, result: Result, details: bool) -> str:
    """Only the classes that occur or are predicted: a header may declare thousands."""
    columns = _BY_CLASS_IN_FULL if details else _BY_CLASS
    scores = [result.per_class[code] for code in result.tally.classes]
    if len(scores) > _MOST_CLASSES_LISTED:
        return f"The figures of the {len(scores):,} classes are in --json."
    rows = [[f"{label} by class", *columns]]
    for score in scores:
        cells = (figure(getattr(score, key), 3) for key in columns.values())
        rows.append([name(score.label, 20), *cells])
    if details:
        averages = (weighted_average(result.per_class, result.tally, k) for k in columns.values())
        rows.append(["weighted average", *(figure(average, 3) for average in averages)])
    return table(rows)


def _confusion(result: Result) -> str:
    labels = [name(result.per_class[code].label, 24) for code in result.tally.classes]
    if len(labels) > _MOST_CLASSES_IN_MATRIX:
        return "The confusion matrix is too large to show, and is in --json."
    lines = zip(labels, result.tally.counts.tolist(), strict=True)
    rows = [[label, *map(count, line)] for label, line in lines]
    return table([["actual \\ predicted", *labels], *rows])
