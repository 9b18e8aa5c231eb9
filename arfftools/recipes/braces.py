"""Braces, which make one text a set of recipes. They expand as in a shell.

``pca --dim {5,10} | ibk:{1..3}`` is six recipes. A ``choose`` or ``vote`` takes the braces to its
left that no earlier one took, and the rest are free.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arfftools.recipes.table import SET_STEPS, STEPS, step_class
from arfftools.support.options import declared_options

_QUOTED_OR_MARK = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|[{}|,]""", re.DOTALL)
_RANGE = re.compile(r"(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})(?:\.\.([1-9][0-9]{0,17}))?")
# The flag whose value the text ends in, or is about to give.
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
    marks = _outer_marks(text)
    cuts = [-1, *(start for start, _ in marks if text[start] == separator), len(text)]
    return [text[cuts[index] + 1 : cuts[index + 1]] for index in range(len(cuts) - 1)]


def _outer_marks(text: str) -> list[tuple[int, int]]:
    """The spans of the bars, commas and pairs of braces that are in no quotes and no braces."""
    found: list[tuple[int, int]] = []
    opened: list[int] = []
    for match in _QUOTED_OR_MARK.finditer(text):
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
    """Those that expand. With no comma or range, and in a file name or a test, they are text."""
    for start, end in _outer_marks(step):
        inside = step[start + 1 : end - 1]
        alternatives: Sequence[object] = split_outside(inside, ",")
        if match := _RANGE.fullmatch(inside):
            first, last, stride = int(match[1]), int(match[2]), int(match[3] or 1)
            sign = 1 if last >= first else -1
            alternatives = range(first, last + sign, sign * stride)
        if match or len(alternatives) > 1:
            option, is_text = _context(step[:start])
            if not is_text:
                yield Braces(start, end, alternatives, option)


def _context(before: str) -> tuple[str | None, bool]:
    """The option that this start of a step has got to, and whether its braces are plain text."""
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
            if any(_takes(later, braces) for later in steps[index + 1 :]):
                continue
            before, after = step[: braces.start], step[braces.end :]
            for alternative in map(str, braces.alternatives):
                # An empty alternative in place of a step's name drops the step.
                own = [before + alternative + after] if (before + alternative).strip() else []
                yield from expanded("|".join([*steps[:index], *own, *steps[index + 1 :]]))
            return
    yield recipe


def _takes(step: str, braces: Braces) -> bool:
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
