"""The text of ``info`` for a saved filter or model."""

from typing import Any

from arfftools.reports.table import name, paragraph
from arfftools.support.errors import counted, first_few, printable

_NAMES_SHOWN = 12


def saved_text(saved: dict[str, Any]) -> str:
    rows = f", {counted(saved['train_rows'], 'row')}" if saved["train_rows"] else ""
    lines = [
        f"A saved {saved['kind']}: {printable(saved['recipe'])}",
        f"Fitted on: {name(saved['relation'], 60)}{rows}",
    ]
    for role in ("predictor", "id", "class"):
        if names := [name(a["name"]) for a in saved["attributes"] if a["role"] == role]:
            heading = "Class" if role == "class" else counted(len(names), role)
            lines.append(f"{heading}: {first_few(names, _NAMES_SHOWN)}")
    if saved["labels"]:
        lines.append(f"Predicts: {first_few(list(map(name, saved['labels'])), _NAMES_SHOWN)}")
    if saved["holds_training_rows"]:
        lines.append("It holds the training rows, so share it only as you would them.")
    return "\n".join(paragraph(line, indent="  ") for line in lines)
