"""Braces, which make one text a set of recipes. They expand as in a shell.

``pca --dim {5,10} | ibk:{1..3}`` is six recipes. A ``choose`` or ``vote`` takes the braces to its
left that no earlier one took, and the rest are free.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from arfftools.recipes.table import SET_STEPS, STEPS, step_class
from arfftools.support.options import declared_options

_QUOTED_OR_DELIMITER = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|[{}|,]""", re.DOTALL)
_RANGE = re.compile(r"(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})(?:\.\.([1-9][0-9]{0,17}))?")
# The last flag, in a text that ends inside its value or just before it.
_LAST_FLAG = re.compile(r"(?:^|\s)(--[\w-]+)(?:=|\s+(?!--))\S*$")
_OVER = re.compile(r"\s--over[=\s]+['\"]?-*([\w-]+)")


class Braces(NamedTuple):
    """One pair in a step's text. `option` is the name of the option whose value it is in."""

    start: int
    end: int
    alternatives: Iterable[object]
    option: str | None


def split_outside(text: str, separator: str) -> list[str]:
    """Like `str.split`, but not inside quotes or braces."""
    cuts = [start for start, _ in _top_level_spans(text) if text[start] == separator]
    return [text[before + 1 : after] for before, after in pairwise([-1, *cuts, len(text)])]


def _top_level_spans(text: str) -> list[tuple[int, int]]:
    """The spans of the bars, commas and pairs of braces that are in no quotes and no braces."""
    found: list[tuple[int, int]] = []
    opened: list[int] = []
    for match in _QUOTED_OR_DELIMITER.finditer(text):
        if match[0] == "{":
            opened.append(match.start())
        elif match[0] == "}" and opened:
            start = opened.pop()
            while found and found[-1][0] > start:
                found.pop()
            found.append((start, match.end()))
        elif match[0] in "|,":
            found.append(match.span())
    return found


def braces_in(step: str) -> Iterator[Braces]:
    """The pairs that expand: those with a comma or a range, unless their option keeps braces."""
    for start, end in _top_level_spans(step):
        inside = step[start + 1 : end - 1]
        alternatives: Sequence[object] = split_outside(inside, ",")
        if match := _RANGE.fullmatch(inside):
            first, last, stride = int(match[1]), int(match[2]), int(match[3] or 1)
            sign = 1 if last >= first else -1
            alternatives = range(first, last + sign, sign * stride)
        if match or len(alternatives) > 1:
            option, is_text = _option_at(step[:start])
            if not is_text:
                yield Braces(start, end, alternatives, option)


def _option_at(before: str) -> tuple[str | None, bool]:
    """From a step's text up to a brace: which option that is in, and whether it keeps braces."""
    name, flag = step_name(before), _LAST_FLAG.search(before)
    declared = declared_options(step_class(name)) if name in STEPS else []
    if flag is None and before.endswith(":"):
        return next((entry.name for entry in declared if entry.option.is_in_name), None), False
    for entry in declared:
        is_current = (
            entry.flag == flag[1] if flag else entry.option.is_bare and " " in before.lstrip()
        )
        if is_current and entry.kind is not bool:
            is_file = "FILE" in (entry.option.metavar or "")
            return entry.flag.removeprefix("--"), is_file or entry.option.keeps_braces
    return flag and flag[1].removeprefix("--"), False


def step_name(step: str) -> str:
    match = re.match(r"\s*(?:arfftools\s+)?(\w*)", step)
    return match[1].lower() if match else ""


def expanded(recipe: str) -> Iterator[str]:
    """A recipe for each combination of the free braces, the last varying fastest."""
    steps = split_outside(recipe, "|")
    for index, step in enumerate(steps):
        for braces in braces_in(step):
            if any(_takes_pair(later, braces) for later in steps[index + 1 :]):
                continue
            before, after = step[: braces.start], step[braces.end :]
            for alternative in map(str, braces.alternatives):
                if before.endswith((":", "=")):  # as in ibk:{1, 3}
                    alternative = alternative.strip()
                # An empty alternative in place of a step's name drops the step.
                own = [before + alternative + after] if (before + alternative).strip() else []
                yield from expanded("|".join([*steps[:index], *own, *steps[index + 1 :]]))
            return
    yield recipe


def _takes_pair(step: str, braces: Braces) -> bool:
    return step_name(step) in SET_STEPS and option_voted_over(step) in (None, braces.option)


def option_voted_over(step: str) -> str | None:
    over = _OVER.search(step)
    return over[1] if over else None


def options_with_braces(recipe: str) -> Iterator[str | None]:
    """The option of each pair of braces, at any depth."""
    for braces in (own for step in split_outside(recipe, "|") for own in braces_in(step)):
        yield braces.option
        for inside in braces.alternatives if isinstance(braces.alternatives, list) else ():
            yield from options_with_braces(inside)


def as_alternatives(recipes: Iterable[str]) -> str:
    """The text that expands to these recipes: the inverse of `expanded`."""
    quoted = ["','".join(split_outside(recipe, ",")) for recipe in recipes]
    return "{" + ",".join(quoted) + "}" if len(quoted) > 1 else quoted[0]
