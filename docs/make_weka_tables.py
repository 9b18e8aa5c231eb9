"""Write weka.md's tables of classes from the translator's: python docs/make_weka_tables.py"""

import re
from pathlib import Path

from arfftools.weka.printing.listing import translated
from arfftools.weka.table.catalogue import CLASSES

PAGE = Path(__file__).with_name("weka.md")
TABLE = re.compile(r"(<!-- make_weka_tables: (.*) -->\n)(?:\n?\|.*\n)*")
EVERYWHERE = ("-unset-class-temporarily",)


def code(ours: str) -> str:
    """Put our options in backticks, unless the text has its own."""
    return ours if "`" in ours else f"`{ours}`"


def line(row) -> str:
    name = f"{row.short_name} (supervised)" if row.is_supervised else row.short_name
    options = [
        f"`{flag}`: {code(ours)}" for flag, ours in translated(row) if flag not in EVERYWHERE
    ]
    ours = row.instead or (row.step and f"`{row.step}`")
    return f"| {name} | {ours} | {'; '.join(options)} |".replace("|  |", "| |")


def table(families: str) -> str:
    rows = [row for row in CLASSES if row.family in families.split(", ")]
    rows.sort(key=lambda row: (families.index(row.family), row.short_name))
    lines = [line(row) for row in rows if row.step or row.instead or translated(row)]
    return "\n".join(["", "| Weka | arfftools | Options |", "|---|---|---|", *lines, ""])


def page() -> str:
    return TABLE.sub(lambda match: match[1] + table(match[2]), PAGE.read_text("utf-8"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
