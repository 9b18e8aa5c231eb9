"""The text of ``rp --runs``."""

from arfftools.filters.projections.rp import STANDARDIZE_ADVICE
from arfftools.reports.scores import UNDEFINED
from arfftools.scoring.results import Result
from arfftools.scoring.runs import Runs, spread
from arfftools.support.errors import printable, quoted
from arfftools.support.tables import figure, paragraph, table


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
        f"Trained on {runs.train_rows:,} rows, tested on {runs.test_rows:,}. "
        f"The class is {quoted(runs.class_name or '')}."
    )
    caption = paragraph(" ".join([caption, *runs.conditions.sentences()]))
    caption += "\nFor each classifier: percent correct, F-measure, seconds to train and test."
    if any(None in row for row in (*figures, _figures(runs.full))):
        caption += f"\n{UNDEFINED}"
    parts = [caption, table(lines, left=2, group=3)]
    if runs.dominance:
        parts.append(paragraph(f"{runs.dominance}; {STANDARDIZE_ADVICE}."))
    return "\n\n".join([*parts, written])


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
