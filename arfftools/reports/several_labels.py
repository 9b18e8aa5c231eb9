"""The tables of ``evaluate`` for several labels."""

from arfftools.scoring.results import Result, Scores
from arfftools.support.tables import distinct_names, figure, paragraph, table

# By heading: a field of Result, and its decimals.
Columns = dict[str, tuple[str, int]]

_LONGEST_LABEL = 28
_MOST_LABELS_LISTED = 100
_KEY = (
    "Hamming loss is the share of wrong cells, and exact match that of rows with none wrong. "
    "Micro-F counts all labels together, and macro-F is the mean over them."
)
_IN_COMMON = {
    "Hamming loss": ("hamming_loss", 4),
    "exact match": ("exact_match", 4),
    "micro-F": ("micro_f", 3),
    "macro-F": ("macro_f", 3),
}
_TIMES = {"train s": ("train_seconds", 3), "test s": ("test_seconds", 3)}
_FOR_LABELS = {
    "percent": ("percent_correct", 2),
    "precision": ("precision", 3),
    "recall": ("recall", 3),
    "F-measure": ("f_measure", 3),
    "ROC": ("auc", 3),
}
_FOR_NUMBERS = {
    "correlation": ("correlation", 4),
    "MAE": ("mae", 4),
    "RMSE": ("rmse", 4),
    "RRSE %": ("root_relative_squared_error", 2),
}


def tables(evaluation: Scores, names: list[str]) -> list[str]:
    """Give the recipes' overview and each one's labels. Numbers have only their times in common."""
    overview = table(overview_rows(evaluation, names))
    if evaluation.baseline.hamming_loss is None:
        return [*_label_tables(evaluation, names, _FOR_NUMBERS), overview]
    return [overview, paragraph(_KEY), *_label_tables(evaluation, names, _FOR_LABELS)]


def overview_rows(evaluation: Scores, names: list[str]) -> list[list[str]]:
    columns = _TIMES if evaluation.baseline.hamming_loss is None else _IN_COMMON | _TIMES
    return _rows("classifier", dict(zip(names, evaluation.results, strict=True)), columns)


def baseline_lines(evaluation: Scores) -> list[str]:
    loss = evaluation.baseline.hamming_loss
    if loss is None:
        return []
    return [f"Always guessing each label's majority has a Hamming loss of {figure(loss, 4)}."]


def _label_tables(evaluation: Scores, names: list[str], columns: Columns) -> list[str]:
    """Give a table of the labels for each recipe."""
    if len(evaluation.per_label) > _MOST_LABELS_LISTED:
        return [f"The figures of the {len(evaluation.per_label):,} labels are in --json."]
    labels = distinct_names(list(evaluation.per_label), _LONGEST_LABEL)
    parts = []
    for name, result in zip(names, evaluation.results, strict=True):
        by_label = dict(zip(labels, result.per_label.values(), strict=True))
        parts.append(table(_rows(f"{name} by label", by_label, columns)))
    return parts


def _rows(corner: str, results: dict[str, Result], columns: Columns) -> list[list[str]]:
    rows = [[corner, *columns]]
    for name, result in results.items():
        cells = (figure(getattr(result, field), decimals) for field, decimals in columns.values())
        rows.append([name, *cells])
    return rows
