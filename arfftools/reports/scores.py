"""The text of ``evaluate``."""

from collections import Counter
from string import ascii_lowercase

import numpy as np

from arfftools.reports import several_labels
from arfftools.scoring.figures import weighted_average
from arfftools.scoring.metrics import METRICS, Scorer
from arfftools.scoring.results import Result, Scores
from arfftools.support.errors import counted, printable, quoted
from arfftools.support.tables import (
    count,
    distinct_names,
    figure,
    grid,
    line_width,
    paragraph,
    table,
    text_width,
)

UNDEFINED = "An F-measure of ? is undefined: some class was never predicted."
_AVERAGES = "F-measure and ROC area are weighted by class size; macro-F is not."
_LONGEST_LABEL = len("classifier")  # longer recipes are listed above the table, by number
_MOST_CLASSES_LISTED = 100
_MOST_CLASSES_IN_MATRIX = 30
_LONGEST_CLASS = 28
_CORNER = "actual \\ predicted"
_LETTERS = [*ascii_lowercase, *(f"a{letter}" for letter in ascii_lowercase)]

# A heading, a field of Result or ClassScore, and its decimals.
_TIMES = [("train s", "train_seconds", 3), ("test s", "test_seconds", 3)]
_FOR_LABELS = [
    ("percent", "percent_correct", 2),
    ("F-measure", "f_measure", 3),
    ("kappa", "kappa", 4),
    ("macro-F", "macro_f", 3),
    ("ROC", "auc", 3),
    *_TIMES,
]
_FOR_NUMBERS = [
    ("correlation", "correlation", 4),
    ("MAE", "mae", 4),
    ("RMSE", "rmse", 4),
    ("RAE %", "relative_absolute_error", 2),
    ("RRSE %", "root_relative_squared_error", 2),
    *_TIMES,
]
_WITH_DEVIATIONS = ("percent_correct", "f_measure", "correlation", "mae", "rmse")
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


def evaluation_text(evaluation: Scores, details: bool = False) -> str:
    sizes = paragraph(_protocol(evaluation))
    if not evaluation.has_scores:
        return f"{sizes}\nNo test row has a class, so there are predictions but no scores."
    labels, legend = numbered([result.recipe for result in evaluation.results])
    if evaluation.per_label:
        heading = "\n".join([sizes, *several_labels.baseline_lines(evaluation)])
        tables = several_labels.tables(evaluation, labels)
        return "\n\n".join(filter(None, [heading, legend, *tables]))
    parts = [
        "\n".join([sizes, *_baseline(evaluation)]),
        legend,
        table(_overview_rows(evaluation, labels)),
    ]
    if evaluation.labels:
        is_undefined = any(result.f_measure is None for result in evaluation.results)
        averages = _AVERAGES
        if evaluation.positive is not None:
            averages = (
                f"F-measure and ROC area are those of the class {quoted(evaluation.positive)}."
            )
        parts.append(f"{averages}\n{UNDEFINED}" if is_undefined else averages)
    parts += _uncertainty(evaluation, labels)
    for label, result in zip(labels, evaluation.results, strict=True):
        if result.chosen:
            counts = Counter(result.chosen).most_common()
            lines = (f"{times:>4} x  {printable(recipe)}" for recipe, times in counts)
            parts.append("\n".join([f"{label} chose, on its training rows alone:", *lines]))
        if details:
            parts.append(_summary(label, result, evaluation))
        if evaluation.labels:
            parts += [_by_class(label, result, details), _confusion(result)]
        if result.support_vectors is not None:
            parts.append(f"{count(result.support_vectors)} support vectors")
    return "\n\n".join(filter(None, parts))


def _protocol(evaluation: Scores) -> str:
    folds = evaluation.folds
    rows = evaluation.test_rows
    time = evaluation.time
    text = f"Trained on {evaluation.train_rows:,} rows, tested on {rows:,}"
    if folds:
        kind = f"{folds} growing windows, tested" if time else f"{folds}-fold cross-validation"
        text = f"{kind} on {rows:,} rows"
    if time:
        text += f", later in {quoted(time)} than those trained on"
    if evaluation.group:
        text += f", with each {quoted(evaluation.group)} on one side"
    if evaluation.repeats > 1:
        text += f". The figures are means of {evaluation.repeats:,} repeats"
    sentences = [f"{text}.", f"The class is {quoted(evaluation.class_name)}."]
    if evaluation.per_label:
        sentences[-1] = f"Each of {len(evaluation.per_label):,} labels has its own classifier."
    elif unscored := int(np.isnan(evaluation.actual).sum()) // evaluation.repeats:
        sentences.append(f"It is missing in {counted(unscored, 'row')}, which no figure counts.")
    return " ".join([*sentences, *evaluation.conditions.sentences(with_split=False)])


def _uncertainty(evaluation: Scores, labels: list[str]) -> list[str]:
    rows = _uncertainty_rows(evaluation, labels)
    if len(rows[0]) == 1:
        return []
    if not evaluation.shuffles:
        return [table(rows)]
    key = (
        f"The p-value is how often the {METRICS[evaluation.metric or 'percent'].title} is as good "
        f"with the class shuffled, in {counted(evaluation.shuffles, 'shuffle')}."
    )
    return [table(rows), paragraph(key)]


def _uncertainty_rows(evaluation: Scores, labels: list[str]) -> list[list[str]]:
    """Give a header and each recipe's interval, deviations, metric, cost and p-value."""
    overview = _FOR_LABELS if evaluation.labels else _FOR_NUMBERS
    metric = None
    if evaluation.metric:
        metric = Scorer(metric=evaluation.metric, positive=evaluation.positive).measure

    def cells(result: Result) -> dict[str, str]:
        by_heading = {}
        if result.interval:
            by_heading["95% interval"] = " to ".join(map(figure, result.interval))
        for heading, key, places in overview:
            if result.sd and key in _WITH_DEVIATIONS:
                by_heading[f"{heading} sd"] = figure(result.sd.get(key), places)
        if metric and metric.field not in {"cost", *(field for _, field, _ in overview)}:
            by_heading[metric.title] = figure(getattr(result, metric.field), metric.decimals)
        if result.cost is not None:
            by_heading["cost"] = count(result.cost)
        if result.p_value is not None:
            by_heading["p-value"] = figure(result.p_value, 4)
        return by_heading

    each = list(map(cells, evaluation.results))
    lines = ([label, *row.values()] for label, row in zip(labels, each, strict=True))
    return [["classifier", *each[0]], *lines]


def table_rows(evaluation: Scores) -> list[list[str]]:
    """Give what --table writes: both tables of figures as one."""
    recipes = [result.recipe for result in evaluation.results]
    if evaluation.per_label:
        return several_labels.overview_rows(evaluation, recipes)
    halves = (_overview_rows(evaluation, recipes), _uncertainty_rows(evaluation, recipes))
    return [left + right[1:] for left, right in zip(*halves, strict=True)]


def numbered(recipes: list[str]) -> tuple[list[str], str]:
    """Give each recipe a short label, and a legend that says what any numbers stand for."""
    if max(map(len, recipes)) <= _LONGEST_LABEL:
        return list(map(printable, recipes)), ""
    labels = [f"({number})" for number in range(1, len(recipes) + 1)]
    lines = (f"{label} {printable(text)}" for label, text in zip(labels, recipes, strict=True))
    return labels, "\n".join(paragraph(line, indent="    ") for line in lines)


def _baseline(evaluation: Scores) -> list[str]:
    guess = evaluation.baseline
    if evaluation.labels:
        lines = [f"Always guessing the majority class scores {figure(guess.percent_correct)}%."]
        if guess.cost is not None:
            lines.append(f"Always guessing the cheapest label costs {count(guess.cost)}.")
        return lines
    mae = figure(guess.mae, 4)
    rmse = figure(guess.rmse, 4)
    return [
        f"Always guessing the mean gives MAE {mae} and RMSE {rmse}.",
        "RAE and RRSE are the errors as shares of those.",
    ]


def _overview_rows(evaluation: Scores, labels: list[str]) -> list[list[str]]:
    columns = _FOR_LABELS if evaluation.labels else _FOR_NUMBERS
    rows = [["classifier", *(heading for heading, _, _ in columns)]]
    for label, result in zip(labels, evaluation.results, strict=True):
        rows.append([label, *(figure(getattr(result, key), places) for _, key, places in columns)])
    if evaluation.labels:
        counts = ["correct", *(count(result.correct) for result in evaluation.results)]
        rows = [[row[0], cell, *row[1:]] for row, cell in zip(rows, counts, strict=True)]
    return rows


def _summary(label: str, result: Result, evaluation: Scores) -> str:
    rows = [[f"{label} in full", "", ""]]
    total = float(evaluation.weights[~np.isnan(evaluation.actual)].sum())
    total /= evaluation.repeats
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
    """List only the classes that occur or are predicted: a header may declare thousands."""
    columns = _BY_CLASS_IN_FULL if details else _BY_CLASS
    scores = [result.per_class[code] for code in result.tally.classes]
    if len(scores) > _MOST_CLASSES_LISTED:
        return f"The figures of the {len(scores):,} classes are in --json."
    rows = [[f"{label} by class", *columns]]
    names = distinct_names([score.label for score in scores], 20 if details else _LONGEST_CLASS)
    for text, score in zip(names, scores, strict=True):
        cells = (figure(getattr(score, key), 3) for key in columns.values())
        rows.append([text, *cells])
    if details:
        averages = (weighted_average(result.per_class, result.tally, k) for k in columns.values())
        rows.append(["weighted average", *(figure(average, 3) for average in averages)])
    return table(rows)


def _confusion(result: Result) -> str:
    """Draw one grid. Where the labels do not fit above the columns, letters stand for them."""
    labels = [result.per_class[code].label for code in result.tally.classes]
    if len(labels) > _MOST_CLASSES_IN_MATRIX:
        return "The confusion matrix is too large to show, and is in --json."
    counts = [list(map(count, line)) for line in result.tally.counts.tolist()]

    names = distinct_names(labels, _LONGEST_CLASS)
    letters = _LETTERS[: len(labels)]
    keyed = [f"{letter} = {label}" for letter, label in zip(letters, names, strict=True)]
    digits = max((len(cell) for line in counts for cell in line), default=0)
    even = [letter.rjust(digits) for letter in letters]
    # From the roomiest layout to the tightest, which is used however wide it is.
    layouts = [(names, names, "  "), (even, keyed, "  "), (even, keyed, " "), (letters, keyed, " ")]
    for across, down, gap in layouts:
        lines = ([label, *line] for label, line in zip(down, counts, strict=True))
        text = grid([[_CORNER, *across], *lines], gap=gap)
        if text_width(text) <= line_width():
            break
    return text
