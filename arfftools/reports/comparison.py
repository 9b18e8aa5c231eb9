"""A comparison as a table: data sets down and recipes across, with Weka's marks."""

from collections.abc import Sequence
from dataclasses import replace

from arfftools.evaluation.metrics import Scorer, scorer_of
from arfftools.evaluation.splits import Splitter
from arfftools.evaluation.uncertainty import CONFIDENCE
from arfftools.formats import files
from arfftools.recipes.braces import as_alternatives
from arfftools.reports.scores import numbered
from arfftools.reports.table import figure, name, paragraph, table
from arfftools.reports.table_files import write_rows
from arfftools.study.comparison import Cell, Comparison, splitter_of
from arfftools.support.errors import counted, printable, quoted, shell_line
from arfftools.support.options import option_arguments, option_words

_MARKS = {"better": "v", "same": "", "worse": "*"}
_TALLY = "wins/ties/losses"
_GAP = "-"


def comparison_text(comparison: Comparison, reading: Sequence[str] = ("FILE",)) -> str:
    labels, legend = numbered(comparison.recipes)
    header, *lines = _rows(comparison, labels)
    # A place is kept for the mark, so that the figures stay in line.
    rows = [
        [name(line[0]), line[1], *(c if c[-1] in "v*" else f"{c}  " for c in line[2:])]
        for line in [header, *lines]
    ]
    splitter, scorer = splitter_of(comparison), scorer_of(comparison)
    heading = f"Mean {scorer.measure.title} (standard deviation), over {splits_text(splitter)}."
    key = (
        f"v is better than {labels[0]} and * is worse, by the corrected paired t-test at "
        f"{1 - CONFIDENCE:.0%}."
    )
    parts = [paragraph(f"{heading} {_classes(comparison.classes)}"), legend, table(rows)]
    if len(labels) > 1:
        recipe, options = as_alternatives(comparison.recipes), [*reading]
        options += ["--regression"] * comparison.regression
        command = choice_command(recipe, splitter, scorer, options)
        parts += [paragraph(key), f"{paragraph(best_of(len(labels), 'recipe'))}\n  {command}"]
    return "\n\n".join(filter(None, parts))


def _classes(classes: dict[str, str]) -> str:
    """A sentence that names the class of each data set."""
    by_class: dict[str, list[str]] = {}
    for data, class_name in classes.items():
        by_class.setdefault(quoted(class_name), []).append(name(data))
    each = [f"{class_name} in {', '.join(names)}" for class_name, names in by_class.items()]
    return f"The class is {'; '.join(each if len(each) > 1 else by_class)}." if each else ""


def splits_text(splitter: Splitter) -> str:
    repeats = splitter.repeats or 1
    if splitter.time is not None:
        windows = counted(splitter.folds, "growing window") if splitter.folds else "1 split"
        return f"{windows} in the order of {quoted(splitter.time)}"
    whole = "" if splitter.group is None else f", with each {quoted(splitter.group)} on one side"
    if splitter.folds:
        return f"{counted(repeats, 'repeat')} of {splitter.folds}-fold cross-validation{whole}"
    return counted(repeats, "split") + whole


def best_of(count: int, noun: str) -> str:
    return (
        f"A score that is the best of {counted(count, noun)} is optimistic. To score the choosing "
        "itself, on rows that it never saw:"
    )


def choice_command(recipes: str, splitter: Splitter, scorer: Scorer, options: Sequence[str]) -> str:
    """The `evaluate` that picks among the `recipes` in each split. `options` begin with FILE."""
    choosing = option_words(replace(scorer, metric=None) if scorer.metric == "percent" else scorer)
    scoring = (replace(scorer, metric=None), replace(splitter, repeats=None))
    words = [word for options in scoring for word in option_arguments(options)]
    recipe = " ".join([f"{recipes} | choose", *choosing])
    return printable(shell_line(["arfftools", "evaluate", *options, *words, "--recipe", recipe]))


def mean_and_sd(mean: float | None, sd: float | None, decimals: int) -> str:
    return figure(mean, decimals) + ("" if sd is None else f" ({figure(sd, decimals)})")


def write_table(comparison: Comparison, path: files.Location) -> None:
    write_rows(_rows(comparison, comparison.recipes), path)


def _rows(comparison: Comparison, labels: list[str]) -> list[list[str]]:
    cells, width = comparison.cells, len(labels)
    decimals = scorer_of(comparison).measure.decimals
    rows = [["data", *labels]]
    for start in range(0, len(cells), width):
        rows.append(
            [cells[start].data, *(_cell(c, decimals) for c in cells[start : start + width])]
        )
    if width > 1:
        verdicts = ([cell.verdict for cell in cells[column::width]] for column in range(1, width))
        rows.append(
            [_TALLY, "", *("/".join(str(own.count(v)) for v in _MARKS) for own in verdicts)]
        )
    return [list(map(printable, row)) for row in rows]


def _cell(cell: Cell, decimals: int) -> str:
    if cell.error:
        return _GAP
    return f"{mean_and_sd(cell.mean, cell.sd, decimals)} {_MARKS[cell.verdict or 'same']}".rstrip()
