"""The text for fitted steps: what they learned, and what ``info`` says of a saved file."""

from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Any

from arfftools.fitting.chain import Chain
from arfftools.steps.base import Learned
from arfftools.support.errors import counted, first_few, printable
from arfftools.support.tables import name, paragraph, table

_NAMES_SHOWN = 12
_ROWS_SHOWN = 40
_LONGEST_CELL = 60


def saved_text(saved: dict[str, Any]) -> str:
    rows = f", {counted(saved['train_rows'], 'row')}" if saved["train_rows"] else ""
    lines = [
        f"A saved {saved['kind']}: {printable(saved['recipe'])}",
        f"Fitted on: {name(saved['relation'], 60)}{rows}",
    ]
    unlisted = saved["attribute_count"] - len(saved["attributes"])
    for role in ("predictor", "id", "group", "class"):
        if names := [name(a["name"]) for a in saved["attributes"] if a["role"] == role]:
            total = len(names) + unlisted if role == "predictor" else len(names)
            heading = "Class" if role == "class" else counted(total, role)
            lines.append(f"{heading}: {first_few(names, _NAMES_SHOWN, total)}")
    if saved["labels"]:
        lines.append(f"Predicts: {first_few(list(map(name, saved['labels'])), _NAMES_SHOWN)}")
    if saved["holds_training_rows"]:
        lines.append("It holds rows of your data, so share it only as you would them.")
    heading = "\n".join(paragraph(line, indent="  ") for line in lines)
    return "\n\n".join([heading, *learned_tables(saved["learned"])])


def learned_tables(learned: Learned) -> Iterator[str]:
    """Write a table for each step, from a Pipeline's `describe`."""
    # A row's first key is "step". Rows of one step with the same other keys make one table.
    for (step, keys), run in groupby(learned, lambda row: (row["step"], list(row)[1:])):
        rows = list(run)
        cells = [[_cell(row[key]) for key in keys] for row in rows[:_ROWS_SHOWN]]
        first_row = (rows[0][key] for key in keys)
        leading_texts = list(takewhile(lambda value: not isinstance(value, int | float), first_row))
        lines = [f"{printable(step)} learned:", table([keys, *cells], left=len(leading_texts))]
        if len(rows) > len(cells):
            lines.append(f"... and {len(rows) - len(cells):,} more, in --json")
        yield "\n".join(lines)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return name(", ".join(map(_cell, value)), _LONGEST_CELL)
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else name(str(value), _LONGEST_CELL)


def model_texts(model: Chain) -> list[str]:
    """Give what --show-model prints of a fitted recipe: a table for each step, and its model."""
    text = model.model.model_text()
    # A classifier that has a text of its own, as in Weka, needs no table.
    printed_step = model.plain_recipes()[0].steps[-1].recipe_text() if text else None
    rows = [row for row in model.describe() if row["step"] != printed_step]
    tables = [f"{learned}\n" for learned in learned_tables(rows)]
    return [*tables, text] if text else tables
