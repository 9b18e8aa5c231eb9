"""A table of figures as a file for a spreadsheet, Markdown or LaTeX: what --table writes."""

import re
from collections.abc import Callable

from arfftools.formats import files
from arfftools.formats.csv.writer import table_bytes
from arfftools.support.checks import one_of
from arfftools.support.errors import printable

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


def table_format(path: files.Location) -> str:
    return one_of(files.extension(path), _WRITERS, "--table's extension")


def write_rows(rows: list[list[str]], path: files.Location) -> None:
    """Write a table whose first row is the header."""
    contents = _WRITERS[table_format(path)]([list(map(printable, row)) for row in rows])
    with files.writing(path) as file:
        file.write(contents)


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
    closing = [r"\hline", r"\end{tabular}"]
    lines = [opening, *header, *map(line, rows[1:]), *closing]
    return "".join(f"{text}\n" for text in lines).encode()


_WRITERS: dict[str, Callable[[list[list[str]]], bytes]] = {
    ".csv": table_bytes,
    ".md": _markdown,
    ".tex": _latex,
}
