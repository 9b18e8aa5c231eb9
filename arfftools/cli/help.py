"""Laying out --help: options under headings, in lines that fit and break no word."""

import inspect
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from arfftools.cli import catalogue
from arfftools.recipes.table import STEPS, step_class
from arfftools.support.options import declared_options
from arfftools.support.tables import line_width, wrapped

Row = tuple[str, str]  # what is typed, and what it does

# In the order shown. An option that is in none, or is a step's own, comes first.
_HEADINGS = {
    "What the columns are for": "--class --id --regression",
    "How to split the rows": "--folds --fold --split --test-rows --test --repeats --seed "
    "--split-seed --group --time --no-stratify --no-shuffle",
    "What to score": "--metric --positive --error-costs --shuffles",
    "What to show or write": "--output --train-out --test-out --out-dir --to --decimals --save "
    "--sparse --dense --class-last --details --show-model --show-tree --tree --tree-dot --roc "
    "--plot --predictions --probabilities --table --raw-text --json",
    "How to read the input": "--from --encoding --like --sheet",
    "How to read a CSV file or a sheet": "--delimiter --quote --skip-lines --header --skip-rows "
    "--skip-footer --decimal-comma --thousands --date-format --missing --keep-na --numeric "
    "--nominal --string",
    "Other options": "--allow --jobs --scheduler --quiet --help",
}
_WIDEST = 120
_WIDEST_TERM = 26
_INDENT = "  "


def command_help(command: Any, context: Any) -> str:
    records = {
        max(parameter.opts, key=len): parameter.get_help_record(context)
        for parameter in command.get_params(context)
    }
    rows = {flag: record for flag, record in records.items() if record}
    arguments = [rows.pop(name) for name in list(rows) if not name.startswith("-")]
    own_flags = _own_flags(command.name, rows)
    sections = {}
    for heading, flags in _HEADINGS.items():
        shared = [flag for flag in flags.split() if flag in rows and flag not in own_flags]
        sections[heading] = [rows.pop(flag) for flag in shared]
    return _page(
        command, context, {"Arguments": arguments, "Options": [*rows.values()], **sections}
    )


def overview(group: Any, context: Any) -> str:
    sections = {
        heading: [
            (name, command.get_short_help_str(sys.maxsize))
            for name, command in group.commands.items()
            if catalogue.group_of(name) == key
        ]
        for key, heading in catalogue.GROUPS.items()
    }
    options = [parameter.get_help_record(context) for parameter in group.get_params(context)]
    return _page(group, context, {**sections, "Options": options})


def _own_flags(name: str, rows: Mapping[str, Row]) -> set[str]:
    """Name the flags that mean something of the command's own, though others share the word."""
    flags = {entry.flag for entry in declared_options(step_class(name))} if name in STEPS else set()
    if "--split-seed" in rows:
        flags.add("--seed")
    return flags


def _page(command: Any, context: Any, sections: Mapping[str, Sequence[Row]]) -> str:
    width = min(line_width(), _WIDEST)
    usage = " ".join(["Usage:", context.command_path, *command.collect_usage_pieces(context)])
    terms = [len(term) for rows in sections.values() for term, _ in rows]
    term_width = max((length for length in terms if length <= _WIDEST_TERM), default=0)
    parts = ["\n".join(wrapped(usage, width, _INDENT)), *_paragraphs(command.help or "", width)]
    for heading, rows in sections.items():
        if rows:
            parts.append("\n".join([f"{heading}:", *_lines(rows, term_width, width)]))
    return "\n\n".join(parts) + "\n"


def _paragraphs(text: str, width: int) -> Iterable[str]:
    r"""Wrap each paragraph. One that starts with \b, as the examples do, keeps its lines."""
    for paragraph in inspect.cleandoc(text).split("\n\n"):
        if paragraph.startswith("\b"):
            lines = paragraph.splitlines()[1:]
        else:
            lines = wrapped(" ".join(paragraph.split()), width - len(_INDENT))
        yield "\n".join(_INDENT + line for line in lines)


def _lines(rows: Sequence[Row], term_width: int, width: int) -> Iterable[str]:
    margin = len(_INDENT) + term_width + len(_INDENT)
    for term, meaning in rows:
        lines = wrapped(" ".join(meaning.split()), max(width - margin, _WIDEST_TERM))
        if len(term) > term_width:
            yield _INDENT + term
        else:
            yield (_INDENT + term).ljust(margin) + (lines.pop(0) if lines else "")
        yield from (" " * margin + line for line in lines)
