"""The one codec between a header's facts and its comments, which docs/outputs.md lists.

ARFF, Parquet's metadata, saved steps and data frames all carry these same lines. A line that is
not quite one of ours, perhaps after an edit, stays an ordinary comment.
"""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Literal, get_args

import orjson

from arfftools.data.provenance.facts import (
    GUESSED_ROLES,
    HistoryEntry,
    Leak,
    Provenance,
    Roles,
    WekaModel,
)

Mark = Literal["id", "label"]
MARKS: tuple[Mark, ...] = get_args(Mark)

_PREFIX = " arfftools "
# Spreadsheets pad a line with commas.
_LINE = re.compile(_PREFIX + r"(?P<topic>[a-z ]+?)(?:: (?P<text>.*?))?[ ,]*")
_FIRST_ROW = "first row before shuffling"
_SHUFFLED_TRAINING = "training rows in another order"
_STEP_TRAITS = "step traits"


@dataclass
class HeaderFacts:
    """All that a header's comments say. Columns are given by name."""

    comments: list[str] = field(default_factory=list)
    marks: dict[str, Mark] = field(default_factory=dict)
    chosen_class: str | None = None
    roles: Roles = field(default_factory=Roles)
    provenance: Provenance = field(default_factory=Provenance)


def encode(facts: HeaderFacts) -> list[str]:
    """Write the facts as comments, after the user's own."""
    lines = [*_provenance_lines(facts.provenance), *_role_lines(facts)]
    return [*facts.comments, *(_PREFIX + line for line in lines)]


def decode(comments: Iterable[str], columns: Mapping[str, int]) -> HeaderFacts:
    """Read what `encode` wrote. A role of a column that is not among `columns` stays a comment."""
    decoder = _Decoder(columns)
    for comment in comments:
        if not decoder.takes(comment):
            decoder.facts.comments.append(comment)
    return decoder.facts


def _provenance_lines(provenance: Provenance) -> Iterator[str]:
    yield from _line("read with", dict(provenance.read_with))
    yield from _line("missing numbers", provenance.missing_numbers)
    yield from _line("empty columns", provenance.empty_columns)
    yield from _line("unused columns", provenance.unused_columns)
    yield from _line("ranges", dict(provenance.ranges))
    if provenance.weka_model:
        yield from _line("weka", astuple(provenance.weka_model))
    for first_row in provenance.first_rows:
        yield f"{_FIRST_ROW}: {first_row}"
    if provenance.is_shuffled_training:
        yield _SHUFFLED_TRAINING
    for step in provenance.history:
        yield f"{step.leak.value}: {' '.join(step.text.splitlines())}"
        traits = {
            "chooses_rows": step.chooses_rows,
            "sets_weights": step.sets_weights,
            "new_names": step.new_names,
            "hidden_groups": step.hidden_groups,
        }
        yield from _line(_STEP_TRAITS, {name: value for name, value in traits.items() if value})
    if provenance.fingerprint:
        yield f"fingerprint: {provenance.fingerprint}"


def _role_lines(facts: HeaderFacts) -> Iterator[str]:
    roles = facts.roles
    yield from _line("class", facts.chosen_class)
    yield from _line("labels to predict", roles.chosen_labels)
    yield from _line("amounts", roles.amounts)
    yield from _line("group", roles.group)
    yield from _line("time", roles.time)
    yield from _line("none", sorted(roles.declined))
    for name, mark in facts.marks.items():
        yield f"{mark}: {_json(name)}"


def _line(topic: str, value: Any) -> Iterator[str]:
    """Give the topic's line, or none if there is nothing to say."""
    if value:
        yield f"{topic}: {_json(value)}"


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()


class _Decoder:
    """Gathers facts, a comment at a time."""

    def __init__(self, columns: Mapping[str, int]) -> None:
        self.facts = HeaderFacts(provenance=Provenance(is_from_header=True))
        self._columns = columns

    def takes(self, comment: str) -> bool:
        """Take in the comment and give True, if it is one of ours."""
        line = _LINE.fullmatch(comment) if comment.startswith(_PREFIX) else None
        if line is None:
            return False
        try:
            self._read(line["topic"], line["text"])
        except (AttributeError, IndexError, KeyError, SyntaxError, TypeError, ValueError):
            return False
        return True

    def _read(self, topic: str, text: str) -> None:
        """Raise one of the errors that `takes` catches if the text does not suit the topic."""
        provenance = self.facts.provenance
        if topic in _PROVENANCE_FIELDS:
            name, parse = _PROVENANCE_FIELDS[topic]
            self._set_provenance(**{name: parse(text)})
        elif topic in _ROLE_FIELDS:
            name, parse = _ROLE_FIELDS[topic]
            self.facts.roles = replace(self.facts.roles, **{name: parse(text)})
        elif topic in MARKS:
            self.facts.marks[self._column_name(text)] = MARKS[MARKS.index(topic)]
        elif topic == "class":
            self.facts.chosen_class = self._column_name(text)
        elif topic == _FIRST_ROW:
            self._set_provenance(first_rows=(*provenance.first_rows, _checked(text, str)))
        elif topic == _STEP_TRAITS:
            last = _with_traits(provenance.history[-1], orjson.loads(text))
            self._set_provenance(history=(*provenance.history[:-1], last))
        else:
            step = HistoryEntry(_checked(text, str), Leak(topic))
            step = _IMPLIED_TRAITS.get(step.name, _unchanged)(step)
            self._set_provenance(history=(*provenance.history, step))

    def _set_provenance(self, **changes: Any) -> None:
        self.facts.provenance = replace(self.facts.provenance, **changes)

    def _column_name(self, text: str) -> str:
        name = _name(text)
        if name not in self._columns:
            raise KeyError(name)
        return name


def _checked(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _name(text: str) -> str:
    # In single quotes, it is a Python literal, as stored files have it for `amounts`.
    name: str = _checked(ast.literal_eval(text) if text[0] == "'" else orjson.loads(text), str)
    return name


def _items(value: Any, kind: type) -> tuple[Any, ...]:
    return tuple(_checked(item, kind) for item in _checked(value, list))


def _ranges(text: str) -> dict[str, tuple[float, float]]:
    pairs = orjson.loads(text).items()
    return {name: (float(low), float(high)) for name, (low, high) in pairs if low < high}


def _weka_model(text: str) -> WekaModel:
    class_name, printed, dropping = orjson.loads(text)
    printed = None if printed is None else _checked(printed, str)
    return WekaModel(_checked(class_name, str), printed, _items(dropping, int))


def _with_traits(step: HistoryEntry, traits: dict[str, Any]) -> HistoryEntry:
    return replace(
        step,
        chooses_rows=bool(traits.get("chooses_rows")),
        sets_weights=bool(traits.get("sets_weights")),
        new_names=_items(traits.get("new_names", []), str),
        hidden_groups=_items(traits.get("hidden_groups", []), str),
    )


def _unchanged(step: HistoryEntry) -> HistoryEntry:
    return step


def _as_drawn(step: HistoryEntry) -> HistoryEntry:
    return replace(step, leak=Leak.NOTHING) if step.leak is Leak.CLASS else step


def _as_balanced(step: HistoryEntry) -> HistoryEntry:
    if "--method undersample" in step.text:
        return _as_drawn(step)
    return replace(step, sets_weights="--method" not in step.text)


# What stored files leave unsaid of a step: they have no line of traits, and call a draw a leak.
_IMPLIED_TRAITS = {"sample": _as_drawn, "balance": _as_balanced}

# For each topic: the field that it sets, and what reads its text.
_Fields = dict[str, tuple[str, Callable[[str], Any]]]
_PROVENANCE_FIELDS: _Fields = {
    "fingerprint": ("fingerprint", lambda text: _checked(text, str)),
    _SHUFFLED_TRAINING: ("is_shuffled_training", lambda text: True),
    "read with": ("read_with", lambda text: _checked(orjson.loads(text), dict)),
    "missing numbers": ("missing_numbers", lambda text: _items(orjson.loads(text), float)),
    "empty columns": ("empty_columns", lambda text: _items(orjson.loads(text), str)),
    "unused columns": ("unused_columns", lambda text: _items(orjson.loads(text), str)),
    "ranges": ("ranges", _ranges),
    "weka": ("weka_model", _weka_model),
}
_ROLE_FIELDS: _Fields = {
    "labels to predict": ("chosen_labels", lambda text: _items(orjson.loads(text), str)),
    "amounts": ("amounts", _name),
    "group": ("group", _name),
    "time": ("time", _name),
    "none": ("declined", lambda text: frozenset(orjson.loads(text)) & frozenset(GUESSED_ROLES)),
}
