"""Conditions such as ``age>=18``: an attribute, a comparison and a value. Nothing is evaluated."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import no_such_label
from arfftools.data.core.matrix import Flags, Floats
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import select
from arfftools.data.core.texts import parse_number
from arfftools.filters import ids
from arfftools.filters.ids import parse_moment
from arfftools.support.errors import OptionError, quoted

# Longer ones first, so that <= is not read as <.
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_SIGN = re.compile("|".join(_COMPARISONS))
_MISSING = "?"


def check_condition(text: object) -> None:
    if not isinstance(text, str) or not _SIGN.search(text):
        raise OptionError(
            f"takes an attribute, one of = != < <= > >=, and a value, not {quoted(str(text))}; in "
            'a shell, quote it: "age>=18"',
            option="--where",
        )


class Condition:
    """One comparison, read against a header."""

    def __init__(self, text: str, schema: Schema) -> None:
        self._column, sign, value = _parts(text, schema)
        self._attribute = schema.attributes[self._column]
        self.name = self._attribute.name
        self._id_pattern = ids.date_pattern(schema)
        self._compare = _COMPARISONS[sign]
        self._is_ordering = self._compare not in (operator.eq, operator.ne)
        self._tests_missing = value == _MISSING
        if self._tests_missing and self._is_ordering:
            raise OptionError(
                f"a missing value has no order: write {self.name}=? or {self.name}!=?"
            )
        if not self._tests_missing:
            self._holds = self._comparison_with(_unquoted(value))

    def test(self, block: Dataset) -> tuple[Flags, Flags]:
        """Flag the rows where it is true, and those where a missing value leaves it undecided."""
        numbers = matrix.column(block.values, self._column)
        is_missing = np.isnan(numbers)
        if self._tests_missing:
            return self._compare(is_missing, True), np.zeros(len(block), dtype=bool)
        return self._holds(block.objects.get(self.name, numbers)) & ~is_missing, is_missing

    def _comparison_with(self, value: str) -> Callable[[Any], Any]:
        """Build the function that compares a column's cells with the typed value."""
        attribute = self._attribute
        if attribute.kind == "nominal":
            by_label = np.append(self._by_label(value), False)
            return lambda codes: by_label[np.nan_to_num(codes, nan=-1).astype(np.intp)]
        if attribute.kind == "string" and not self._is_ordering:
            return lambda texts: self._compare(texts, value)
        if attribute.kind == "string" and attribute.mark == "id":
            return self._ordering_of_ids(value)
        if attribute.kind == "date":
            wanted = parse_moment(attribute.date_format, value)
        elif attribute.kind == "numeric":
            wanted = parse_number(value)
        else:
            raise self._has_no_order()
        if math.isnan(wanted):
            raise OptionError(
                f"{quoted(self.name)} is a {attribute.kind} attribute, and {quoted(value)} is no "
                "such value",
                advice="each --where takes one comparison",
            )
        return lambda numbers: self._compare(numbers, wanted)

    def _ordering_of_ids(self, value: str) -> Callable[[Any], Any]:
        """Order ids as numbers or as dates, whichever the typed value is."""
        number = parse_number(value)
        if not math.isnan(number):
            return lambda texts: self._compare(ids.as_numbers(texts, self.name), number)
        moment = parse_moment(self._id_pattern, value)
        if not math.isnan(moment):
            return lambda texts: self._compare(
                ids.as_moments(texts, self.name, self._id_pattern), moment
            )
        raise self._has_no_order()

    def _by_label(self, value: str) -> Any:
        labels = self._attribute.labels
        if value in labels and not self._is_ordering:
            return self._compare(matrix.objects(labels), value)
        # A class of whole numbers has become labels by the time that a recipe sees it.
        numbers: Floats = np.array([parse_number(text) for text in (*labels, value)])
        if not np.isnan(numbers).any():
            return self._compare(numbers[:-1], numbers[-1])
        if self._is_ordering:
            raise self._has_no_order()
        raise no_such_label(value, labels, quoted(self.name))

    def _has_no_order(self) -> OptionError:
        kind = self._attribute.kind
        usable = "=? or !=?" if kind == "relational" else "= or !="
        return OptionError(f"{quoted(self.name)} is a {kind} attribute: compare it with {usable}")


def _parts(text: str, schema: Schema) -> tuple[int, str, str]:
    """Split at the sign after the longest name, since names hold signs too: ``sky=clear=1``."""
    signs = list(_SIGN.finditer(text))
    for sign in reversed(signs):
        name = _unquoted(text[: sign.start()].strip())
        if name in schema.positions:
            return schema.positions[name], sign[0], text[sign.end() :].strip()
    columns = select(schema, text[: signs[0].start()].strip())
    if len(columns) > 1:
        raise OptionError(
            f"takes one attribute, and {quoted(text)} names {len(columns)}", option="--where"
        )
    return columns[0], signs[0][0], text[signs[0].end() :].strip()


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
