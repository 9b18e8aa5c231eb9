"""MEKA's -C in a relation's name: -C 6 makes labels of the first six columns, -C -6 of the last."""

import re
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.in_use import narrowed
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import span_ends
from arfftools.data.core.stream import Stream, map_blocks
from arfftools.support.weka_mode import is_weka_mode

_OPTION = re.compile(r"(?P<before>:(?:.*\s)?)-C\s+(?P<count>-?\d{1,7})(?![\w.])")
# Each of Weka's filters adds this, its name and its options to the relation's name.
_FILTER = "-weka.filters."
_REORDERING_FILTERS = re.compile(
    r"\w+\.attribute\.(Reorder|PrincipalComponents|RandomProjection|AttributeSelection"
    r"|RandomSubset|RemoveByName|RemoveType)"
)
_APPENDING_FILTERS = re.compile(
    r"\w+\.attribute\.(Add(?!Noise|Values|ID)\w*|Copy|StringToWordVector)"
)
_PREPENDING_FILTERS = re.compile(r"\w+\.attribute\.AddID")
_REMOVAL = re.compile(r"\w+\.attribute\.Remove(?P<inverted>-V)?-R(?P<ranges>[\w,-]*)")


def label_columns(schema: Schema) -> list[int]:
    """List the columns that -C names; none, if Weka has since moved or removed them."""
    name, *filters = schema.relation.split(_FILTER)
    count = _count_in(name)
    width = len(schema.attributes)
    if not 0 < abs(count) < width or any(_moves_labels(text, count) for text in filters):
        return []
    labels = list(range(count) if count > 0 else range(width + count, width))
    are_usable = all(schema.attributes[c].kind in ("nominal", "numeric") for c in labels)
    return labels if are_usable else []


def with_true_option(data: Stream) -> Stream:
    """Put the labels together at one end, and make the relation's -C say where."""
    schema = data.schema
    labels = schema.marked_columns("label")
    if is_weka_mode() or not (labels or label_columns(schema)):
        return data
    name, separator, filters = schema.relation.partition(_FILTER)
    others = matrix.as_indices(schema.all_columns_but(labels))
    if _belong_first(labels, len(schema.attributes), _count_in(name)):
        count = len(labels)
        order = np.concatenate([labels, others]).astype(np.intp)
    else:
        count = -len(labels)
        order = np.concatenate([others, labels]).astype(np.intp)
    relation = _with_count(name, count) + separator + filters
    if (np.diff(order) > 0).all():
        return data.with_schema(replace(schema, relation=relation))
    moved = replace(schema.only_columns(order), relation=relation)
    return map_blocks(data, moved, lambda block: narrowed(block, order, moved))


def _count_in(name: str) -> int:
    option = _OPTION.search(name)
    return int(option["count"]) if option else 0


def _belong_first(labels: list[int], width: int, old_count: int) -> bool:
    """Tell at which end the labels go: where they are together already, or else where they were."""
    if labels == list(range(width - len(labels), width)):
        return False
    if labels == list(range(len(labels))):
        return True
    return old_count > 0


def _with_count(name: str, count: int) -> str:
    """Write -C into a relation's name. With no labels left, take it out."""
    text = f"-C {count}" if count else ""
    if _OPTION.search(name):
        return _OPTION.sub(lambda option: option["before"] + text, name, count=1).rstrip(": ")
    return f"{name} {text}" if ":" in name else f"{name}: {text}"


def _moves_labels(filter_text: str, count: int) -> bool:
    if _REORDERING_FILTERS.match(filter_text):
        return True
    if removal := _REMOVAL.match(filter_text):
        return _removes_labels(removal, count)
    return bool((_PREPENDING_FILTERS if count > 0 else _APPENDING_FILTERS).match(filter_text))


def _removes_labels(removal: re.Match[str], count: int) -> bool:
    """Tell by Remove's ranges. The width then is unknown, so only "last" reaches the end."""
    end = 10**9
    spans = [span for item in removal["ranges"].split(",") if (span := span_ends(item, end))]
    labels = range(1, count + 1) if count > 0 else [end]
    is_named = [any(first <= label <= last for first, last in spans) for label in labels]
    return not all(is_named) if removal["inverted"] else any(is_named)
