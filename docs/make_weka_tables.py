"""Write weka.md's tables of classes from the translator's: python docs/make_weka_tables.py"""

import re
from pathlib import Path

from arfftools.weka.printing.listing import translated
from arfftools.weka.table.catalogue import CLASSES

PAGE = Path(__file__).with_name("weka.md")
TABLE = re.compile(r"(<!-- make_weka_tables: (.*) -->\n)(?:\n?\|.*\n)*")


def counterpart(row) -> str:
    """Give our command; or our options, for a part such as a kernel, which has no -h."""
    if row.instead or row.step:
        return row.instead or f"`{row.step}`"
    return "; ".join(f"`{flag}`: `{ours}`" for flag, ours in translated(row))


def line(row) -> str:
    name = f"{row.short_name} (supervised)" if row.is_supervised else row.short_name
    return f"| {name} | {counterpart(row)} |"


def table(families: str) -> str:
    rows = [row for row in CLASSES if row.family in families.split(", ")]
    rows.sort(key=lambda row: (families.index(row.family), row.short_name))
    lines = [line(row) for row in rows if counterpart(row)]
    return "\n".join(["", "| Weka | arfftools |", "|---|---|", *lines, ""])


def page() -> str:
    return TABLE.sub(lambda match: match[1] + table(match[2]), PAGE.read_text("utf-8"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
