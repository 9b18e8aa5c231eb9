"""Attribute lists as people type them: names, and Weka's 1-based ranges."""

import re
from collections import ChainMap
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Annotated

from arfftools.data.core.numbered import Numbered
from arfftools.data.core.schema import Schema
from arfftools.support.errors import OptionError, counted, nearest, quoted
from arfftools.support.limits import MAX_ARFF_ATTRIBUTES
from arfftools.support.options import Option

# Text such as "1,3-5,last" or "width,depth", or a list of exact names.
Selection = str | Sequence[str]

# As a `class_attribute`: the class that the file names, or else its last attribute.
UNNAMED_CLASS = ""

_ITEM = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)"|([^,]*?))\s*(?:,|$)""")
_WORD = re.compile(r"\w[\w.-]*")
_RANGE = re.compile(r"(first|last|[0-9]{1,18})(?:-(first|last|[0-9]{1,18}))?")


def select(schema: Schema, selection: Selection, spared: Container[int] = ()) -> list[int]:
    """List the columns that a selection names, ascending. A range passes over `spared` ones."""
    return sorted(select_in_order(schema, selection, spared))


def select_in_order(schema: Schema, selection: Selection, spared: Container[int] = ()) -> list[int]:
    """Do as `select` does, but in the order that they are first named."""
    if not isinstance(selection, Iterable):
        raise OptionError(f"name attributes with text such as '1,3-5', not {selection!r}")
    if not isinstance(selection, str):
        return list(dict.fromkeys(_named(schema, name) for name in selection))
    if selection in schema.positions and not _RANGE.fullmatch(selection):
        return [schema.positions[selection]]
    columns: list[int] = []
    items = [groups for groups in _ITEM.findall(selection) if any(groups)]
    if not items:
        raise OptionError("the list of attributes is empty")
    for in_single_quotes, in_double_quotes, bare in items:
        if not bare:
            columns.append(_named(schema, in_single_quotes or in_double_quotes))
            continue
        named = _item(schema, bare)
        is_range = len(named) > 1
        columns += [column for column in named if column not in spared] if is_range else named
    return list(dict.fromkeys(columns))


def selection_text(selection: Selection) -> str:
    """Write a selection as people would type it: a name is quoted only if it would be misread."""
    if isinstance(selection, str):
        return selection
    return ",".join(name if _reads_as_itself(name) else _in_quotes(name) for name in selection)


def _text_in_recipe(selection: Selection) -> str:
    """Quote each name that is not one word. Stored trials are keyed by this text."""
    if isinstance(selection, str):
        return selection
    return ",".join(name if _is_one_word(name) else _in_quotes(name) for name in selection)


def _reads_as_itself(name: str) -> bool:
    """Tell whether a name without quotes is taken for no list, range, flag or keyword."""
    if not name or name != name.strip() or not name.isprintable():
        return False
    if "," in name or name.startswith(("'", '"', "-")):
        return False
    return not _RANGE.fullmatch(name) and name != "none"


def _is_one_word(name: str) -> bool:
    return bool(_WORD.fullmatch(name)) and _reads_as_itself(name)


def _in_quotes(name: str) -> str:
    return f'"{name}"' if "'" in name else f"'{name}'"


def with_class(schema: Schema, choice: Selection | None) -> Schema:
    """Take for the class a name, a number, first, last or none; or a list, as several labels."""
    if schema.roles.has_several_labels:
        schema = schema.with_roles(has_several_labels=False, chosen_labels=())
    if choice is None or choice == "none":
        return replace(schema, class_index=None)
    if choice == "last":  # an id at the end of the row is not what is meant
        ids = set(schema.marked_columns("id"))
        backwards = reversed(range(len(schema.attributes)))
        columns = list(islice((column for column in backwards if column not in ids), 1))
    else:
        columns = select(schema, choice if isinstance(choice, Sequence) else str(choice))
    if len(columns) > 1:
        return _with_chosen_labels(schema, columns)
    class_index = columns[0] if columns else None
    return schema if class_index == schema.class_index else replace(schema, class_index=class_index)


def _with_chosen_labels(schema: Schema, columns: list[int]) -> Schema:
    """Predict these columns. Any other labels of the file are still no predictors."""
    has_others = not set(schema.marked_columns("label")) <= set(columns)
    names = tuple(schema.names[column] for column in columns) if has_others else ()
    return schema.with_labels(columns).with_roles(chosen_labels=names)


def span_ends(item: str, count: int) -> tuple[int, int] | None:
    """Read 3, 2-5 or first-last, among `count` things, as its two ends from 1. None if it is none.

    The ends are as they were written: the caller checks them.
    """
    span = _RANGE.fullmatch(item)
    if not span:
        return None
    words = {"first": 1, "last": count}
    first = span[1]
    last = span[2] or first
    return int(words.get(first, first)), int(words.get(last, last))


def _item(schema: Schema, item: str) -> list[int]:
    width = len(schema.attributes)
    ends = span_ends(item, width)
    if ends is None:
        return _between_names(schema, item) or [_named(schema, item)]
    first, last = ends
    is_name = item in schema.positions and item not in ("first", "last")
    if not 1 <= first <= last <= width:
        if is_name:
            return [schema.positions[item]]
        raise OptionError(f"no attribute {item}: the data has {counted(width, 'attribute')}")
    columns = _listed(first - 1, last - 1)
    if is_name and columns != [schema.positions[item]]:
        raise OptionError(
            f"{item} is both a position and an attribute's name: "
            f"write 0{item} for the position or \"'{item}'\" for the name"
        )
    return columns


def _between_names(schema: Schema, item: str) -> list[int]:
    """List the columns of a range such as age-height or age-last, or none if it is no range."""
    if item in schema.positions:
        return []
    ends = ChainMap({"first": 0, "last": len(schema.attributes) - 1}, schema.positions)
    spans = []
    for hyphen in re.finditer("-", item):  # a name may have hyphens of its own
        left = item[: hyphen.start()].strip()
        right = item[hyphen.end() :].strip()
        if left in ends and right in ends:
            spans.append((ends[left], ends[right]))
    if not spans:
        return []
    if len(spans) > 1:
        raise OptionError(f"{quoted(item)} could be several ranges of names: write it in numbers")
    ((first, last),) = spans
    if first > last:
        raise OptionError(
            f"the range {quoted(item)} runs backwards, from attribute {first + 1} to {last + 1}"
        )
    return _listed(first, last)


def _listed(first: int, last: int) -> list[int]:
    if (count := last - first + 1) > MAX_ARFF_ATTRIBUTES:
        raise OptionError(
            f"a range of {count:,} attributes is past the limit of {MAX_ARFF_ATTRIBUTES:,}",
            advice="`arfftools prune --min 1` drops those that are never used",
        )
    return list(range(first, last + 1))


def _named(schema: Schema, name: str) -> int:
    if name in schema.positions:
        return schema.positions[name]
    hint = name_hint(str(name), schema.names, "`arfftools info` lists them")
    raise OptionError(f"no attribute is named {quoted(str(name))}; {hint}")


def name_hint(name: str, names: Iterable[str], otherwise: str) -> str:
    """Give a hint for a misspelt name. c=a is no misspelling of c=b, nor x1 of x2."""

    def parts(text: str) -> tuple[list[str], str]:
        """Give what must be equal: its numbers, and its label after any =."""
        return re.findall(r"\d+", text), text.partition("=")[2].casefold()

    numbers, label = parts(name)
    if isinstance(names, Numbered):  # only the one with the same number can be near
        numbered = (names.prefix + digits for digits in numbers)
        names = [*names.others.values(), *(n for n in numbered if names.place_of(n) is not None)]
    candidates = (other for other in names if parts(other) == (numbers, label))
    return nearest(name, candidates, otherwise)


def attribute_list(help: str) -> Option:
    return Option(help, "LIST", format=_text_in_recipe)


Attributes = Annotated[
    Selection | None,
    attribute_list("Names, 1-based numbers, and ranges of either: 1,3-5,age-last."),
]
