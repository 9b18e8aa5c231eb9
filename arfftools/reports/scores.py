"""The text of ``evaluate`` and ``rp --runs``."""

import re

from arfftools.evaluation.metrics import Result
from arfftools.evaluation.runs import Runs, spread
from arfftools.evaluation.scoring import Evaluation
from arfftools.reports.table import count, figure, name, printable, table

_UNDEFINED = "\nAn F-measure of ? is undefined: some class was never predicted."


def evaluation_text(evaluation: Evaluation) -> str:
    if evaluation.folds:
        sizes = f"{evaluation.folds}-fold cross-validation on {evaluation.test_rows:,} rows."
    else:
        sizes = f"Trained on {evaluation.train_rows:,} rows, tested on {evaluation.test_rows:,}."
    if evaluation.baseline_percent is None:
        return f"{sizes}\nNo test row has a class, so there are predictions but no scores."
    baseline = f"Always guessing the majority class scores {evaluation.baseline_percent:.2f}%."
    baseline += _UNDEFINED * any(result.f_measure is None for result in evaluation.results)
    overview = [["classifier", "correct", "percent", "F-measure", "kappa", "train s", "test s"]]
    overview += [
        [
            *(result.classifier, count(result.correct), figure(result.percent_correct)),
            *(figure(result.f_measure, 3), figure(result.kappa, 4)),
            *(figure(result.train_seconds, 3), figure(result.test_seconds, 3)),
        ]
        for result in evaluation.results
    ]
    return "\n\n".join(
        [f"{sizes}\n{baseline}", table(overview), *map(_details, evaluation.results)]
    )


def tree_for_terminal(tree: str) -> str:
    return "".join(
        part if part in "\t\n" else printable(part) for part in re.split("([\t\n])", tree)
    )


def _details(result: Result) -> str:
    labels = [name(score.label, 24) for score in result.per_class]
    per_class = [[f"{result.classifier} by class", "precision", "recall", "F-measure"]]
    per_class += [
        [label, *(figure(value, 3) for value in score[1:])]
        for label, score in zip(labels, result.per_class, strict=True)
    ]
    confusion = [["actual \\ predicted", *labels]]
    confusion += [
        [label, *map(count, row)] for label, row in zip(labels, result.confusion, strict=True)
    ]
    parts = [table(per_class), table(confusion)]
    if result.support_vectors is not None:
        parts.append(f"{count(result.support_vectors)} support vectors")
    return "\n\n".join(parts)


def runs_text(runs: Runs) -> str:
    written = "Wrote:\n" + "\n".join(f"  {printable(run.file)}" for run in runs.runs)
    if not runs.full:
        return written
    header = ["seed", "rp s"]
    for result in runs.full:
        header += [f"{result.classifier} %", "F", "s"]
    decimals = [3, *[2, 3, 3] * len(runs.full)]
    figures = [[run.seconds, *_figures(run.results)] for run in runs.runs]
    spreads = [spread(list(column)) for column in zip(*figures, strict=True)]
    rows = [
        *((str(run.seed), row) for run, row in zip(runs.runs, figures, strict=True)),
        *((kind, [column[kind] for column in spreads]) for kind in ("min", "mean", "max")),
    ]
    lines = [header, *([label, *map(figure, row, decimals)] for label, row in rows)]
    lines.append(["unreduced", "", *map(figure, _figures(runs.full), decimals[1:])])
    lines.insert(1 + len(runs.runs), [""] * len(header))
    caption = (
        f"Trained on {runs.train_rows:,} rows, tested on {runs.test_rows:,}.\n"
        "For each classifier: percent correct, F-measure, seconds to train and test."
    )
    caption += _UNDEFINED * any(None in row for row in (*figures, _figures(runs.full)))
    return "\n\n".join([caption, table(lines, left=2, group=3), written])


def _figures(results: list[Result]) -> list[float | None]:
    return [
        value
        for result in results
        for value in (
            result.percent_correct,
            result.f_measure,
            result.train_seconds + result.test_seconds,
        )
    ]
