"""A comparison as a table: data sets down and recipes across, with Weka's marks."""

import re
from collections.abc import Callable

from arfftools.evaluation.metrics import METRICS
from arfftools.formats import files
from arfftools.reports.scores import numbered
from arfftools.reports.table import figure, name, paragraph, table
from arfftools.study.comparison import Cell, Comparison
from arfftools.study.significance import CONFIDENCE
from arfftools.study.storage.folder import table_bytes
from arfftools.support.checks import one_of
from arfftools.support.errors import counted, printable

_MARKS = {"better": "v", "same": "", "worse": "*"}
_TALLY = "wins/ties/losses"
_GAP = "-"
_MARKDOWN_SPECIALS = re.compile(r"[\\`*_\[\]<>|&~$]")
_LATEX_SPECIALS = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
    }
)


def comparison_text(comparison: Comparison) -> str:
    labels, legend = numbered(comparison.recipes)
    header, *lines = _rows(comparison, labels)
    # A place is kept for the mark, so that the figures stay in line.
    rows = [
        [name(line[0]), line[1], *(c if c[-1] in "v*" else f"{c}  " for c in line[2:])]
        for line in [header, *lines]
    ]
    heading = (
        f"Mean {METRICS[comparison.metric].title} (standard deviation), over "
        f"{counted(comparison.repeats, 'repeat')} of {comparison.folds}-fold cross-validation."
    )
    key = (
        f"v is better than {labels[0]} and * is worse, by the corrected paired t-test at "
        f"{1 - CONFIDENCE:.0%}."
    )
    parts = [paragraph(heading), legend, table(rows), paragraph(key) if len(labels) > 1 else ""]
    return "\n\n".join(filter(None, parts))


def mean_and_sd(mean: float | None, sd: float | None, decimals: int) -> str:
    return figure(mean, decimals) + ("" if sd is None else f" ({figure(sd, decimals)})")


def table_format(path: files.Location) -> str:
    return one_of(files.extension(path), _WRITERS, "--table's extension")


def write_table(comparison: Comparison, path: files.Location) -> None:
    contents = _WRITERS[table_format(path)](_rows(comparison, comparison.recipes))
    with files.writing(path) as file:
        file.write(contents)


def _rows(comparison: Comparison, labels: list[str]) -> list[list[str]]:
    cells, width = comparison.cells, len(labels)
    decimals = METRICS[comparison.metric].decimals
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


def _markdown(rows: list[list[str]]) -> bytes:
    header, *body = ([_MARKDOWN_SPECIALS.sub(r"\\\g<0>", cell) for cell in row] for row in rows)
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *body]).encode()


def _latex(rows: list[list[str]]) -> bytes:
    def line(row: list[str]) -> str:
        texts = [cell.translate(_LATEX_SPECIALS).replace("--", "-{}-") for cell in row]
        # The end of the line before would take a leading * or [ for its own.
        guard = "{}" if texts[0].startswith(("*", "[")) else ""
        return guard + " & ".join(texts) + r" \\"

    opening = r"\begin{tabular}{l" + "r" * (len(rows[0]) - 1) + "}"
    header = [r"\hline", line(rows[0]), r"\hline"]
    return "\n".join(
        [opening, *header, *map(line, rows[1:]), r"\hline", "\\end{tabular}\n"]
    ).encode()


_WRITERS: dict[str, Callable[[list[list[str]]], bytes]] = {
    ".csv": table_bytes,
    ".md": _markdown,
    ".tex": _latex,
}
