"""A comparison as a table: data sets down and recipes across, with Weka's marks."""

from collections.abc import Sequence

from arfftools.formats import files
from arfftools.recipes.braces import as_alternatives
from arfftools.reports.scores import numbered
from arfftools.reports.table_files import table_format, write_rows
from arfftools.scoring.uncertainty import CONFIDENCE
from arfftools.study.cells import Cell, ComparisonFindings
from arfftools.study.reporting.wording import (
    allow_option,
    best_of,
    choice_command,
    conditions_sentences,
    mean_and_sd,
    splits_text,
)
from arfftools.support.errors import printable, quoted
from arfftools.support.tables import name, paragraph, table

_MARKS = {"better": "v", "same": "", "worse": "*"}  # in the order of the tally
_TALLY = "wins/ties/losses"
_GAP = "-"


def comparison_text(comparison: ComparisonFindings, reading: Sequence[str] = ("FILE",)) -> str:
    """Write the report. `reading` is the input with its options, for the command that it gives."""
    labels, legend = numbered(comparison.recipes)
    rows = [
        [name(data), first, *map(_with_room_for_a_mark, others)]
        for data, first, *others in _rows(comparison, labels)
    ]
    parts = [paragraph(_heading(comparison)), legend, table(rows)]
    if len(labels) > 1:
        key = (
            f"v is better than {labels[0]} and * is worse, by the corrected paired t-test at "
            f"{1 - CONFIDENCE:.0%}."
        )
        options = [*reading, *allow_option(comparison.allowed)]
        if comparison.regression:
            options.append("--regression")
        recipes = as_alternatives(comparison.recipes)
        command = choice_command(recipes, comparison.splitter, comparison.scorer, options)
        parts += [paragraph(key), f"{paragraph(best_of(len(labels), 'recipe'))}\n  {command}"]
    return "\n\n".join(filter(None, parts))


def write_comparison_table(comparison: ComparisonFindings, path: files.Location) -> None:
    """Write whole recipes for a spreadsheet, and short names for a paper."""
    labels = comparison.recipes if table_format(path) == ".csv" else comparison.short_names
    write_rows(_rows(comparison, labels), path)


def _heading(comparison: ComparisonFindings) -> str:
    title = comparison.scorer.measure.title
    sentences = [
        f"Mean {title} (standard deviation), over {splits_text(comparison.splitter)}.",
        _naming_the_classes(comparison.classes),
    ]
    names_by_sentence: dict[str, list[str]] = {}
    for data, conditions in comparison.conditions.items():
        for sentence in conditions_sentences(conditions, comparison.splitter):
            names_by_sentence.setdefault(sentence, []).append(name(data))
    for sentence, names in names_by_sentence.items():
        is_of_all = len(names) == len(comparison.conditions)
        sentences.append(sentence if is_of_all else f"{', '.join(names)}: {sentence}")
    return " ".join(sentences)


def _naming_the_classes(classes: dict[str, str]) -> str:
    data_by_class: dict[str, list[str]] = {}
    for data, class_name in classes.items():
        data_by_class.setdefault(quoted(class_name), []).append(name(data))
    if len(data_by_class) == 1:
        return f"The class is {next(iter(data_by_class))}."
    clauses = [f"{label} in {', '.join(names)}" for label, names in data_by_class.items()]
    return f"The class is {'; '.join(clauses)}."


def _with_room_for_a_mark(text: str) -> str:
    """Pad a cell that has no mark, so that the figures stay in line."""
    return text if text.endswith(("v", "*")) else f"{text}  "


def _rows(comparison: ComparisonFindings, labels: Sequence[str]) -> list[list[str]]:
    decimals = comparison.scorer.measure.decimals
    rows = [["data", *labels]]
    for data, cells in comparison.cells_by_data().items():
        rows.append([data, *(_cell_text(cell, decimals) for cell in cells)])
    if len(labels) > 1:
        tallies = [_tally(comparison.cells, recipe) for recipe in comparison.recipes[1:]]
        rows.append([_TALLY, "", *tallies])
    return [list(map(printable, row)) for row in rows]


def _tally(cells: Sequence[Cell], recipe: str) -> str:
    verdicts = [cell.verdict for cell in cells if cell.recipe == recipe]
    return "/".join(str(verdicts.count(verdict)) for verdict in _MARKS)


def _cell_text(cell: Cell, decimals: int) -> str:
    if cell.error:
        return _GAP
    return f"{mean_and_sd(cell.mean, cell.sd, decimals)} {_MARKS[cell.verdict or 'same']}".rstrip()
