"""A few rows as a table of text or HTML, with each column's role."""

import html
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from arfftools.data.core.schema import Attribute, Schema
from arfftools.support import tables
from arfftools.support.errors import counted

_MOST_COLUMNS = 20
_MOST_OF_OTHER_ROLES = 8
_LONGEST_CELL = 24
_EPOCH = datetime(1970, 1, 1)


class Preview:
    """The first columns of some rows, and always their class.

    `cells_of` gives a column's cells by its name, as `Dataset.column` does.
    """

    def __init__(self, schema: Schema, cells_of: Callable[[str], Sequence[Any]]) -> None:
        width = len(schema.attributes)
        others = schema.other_columns().tolist()[-_MOST_OF_OTHER_ROLES:]
        shown = sorted({*range(min(width, _MOST_COLUMNS)), *others})
        self._hidden_count = width - len(shown)
        columns = [_column(schema, column, cells_of(schema.names[column])) for column in shown]
        numbers = ["", "", *map(str, range(1, len(columns[0]) - 1))]
        self._rows = list(zip(numbers, *columns, strict=True))

    def text(self) -> str:
        return "\n\n".join(filter(None, [tables.table(self._rows), self._hidden()]))

    def html(self, caption: str) -> str:
        names, roles, *rows = self._rows
        heading = _html_row(names, "th") + _html_row(roles, "th")
        body = "".join(_html_row(row, "td") for row in rows)
        text = html.escape(" ".join(filter(None, [caption, self._hidden()])))
        # The class keeps a notebook from taking users' dollar signs for formulas.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><table><thead>{heading}</thead>'
            f"<tbody>{body}</tbody></table><p>{text}</p></div>"
        )

    def _hidden(self) -> str:
        return f"({counted(self._hidden_count, 'more attribute')})" if self._hidden_count else ""


def _column(schema: Schema, column: int, cells: Sequence[Any]) -> list[str]:
    attribute = schema.attributes[column]
    role = "label" if attribute.name in schema.predicted_labels else schema.role(column)
    kind = attribute.kind if role == "predictor" else role.upper()
    texts = (_cell_text(cell, attribute) for cell in cells)
    return [tables.name(text, _LONGEST_CELL) for text in (attribute.name, kind, *texts)]


def _cell_text(cell: Any, attribute: Attribute) -> str:
    if cell is None:
        return "?"
    if attribute.kind == "relational":
        return f"({counted(len(cell), 'row')})"
    if attribute.kind == "date":
        return _date_text(cell)
    if attribute.kind == "numeric":
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e15 else f"{cell:.6g}"
    return str(cell)


def _date_text(milliseconds: float) -> str:
    try:
        moment = _EPOCH + timedelta(milliseconds=milliseconds)
    except OverflowError:
        return f"{milliseconds:.6g} ms"
    return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def _html_row(cells: Sequence[str], tag: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"
