"""Braces, which make one recipe a set of recipes. They expand as in a shell.

``pca --dim {5,10} | ibk:{1..3}`` is six recipes. A ``choose`` or ``vote`` takes the braces to its
left that no earlier one took, and the rest are free.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arfftools.recipes.syntax import Braces, Stage, Stages, step_name
from arfftools.recipes.table import SET_STEPS, STEPS, step_class
from arfftools.support.options import Declared, declared_options
from arfftools.support.quoting import split_outside

# The last flag, in a text that ends inside its value or just before it.
_LAST_FLAG = re.compile(r"(?:^|\s)(--[\w-]+)(?:=|\s+(?!--))\S*$")
_OVER = re.compile(r"\s--over[=\s]+['\"]?-*([\w-]+)")


class Site(NamedTuple):
    """A pair of braces that expands, and where it stands."""

    braces: Braces
    stage: int
    piece: int
    option: str | None  # the name of the option whose value it is in


def expansions(stages: Stages) -> Iterator[Stages]:
    """Give a recipe for each combination of the free braces, the last varying fastest."""
    site = first_free_site(stages)
    if site is None:
        yield stages
        return
    for alternative in site.braces.alternatives():
        chosen = _with_alternative(stages[site.stage], site.piece, alternative)
        yield from expansions((*stages[: site.stage], *chosen, *stages[site.stage + 1 :]))


def first_free_site(stages: Stages) -> Site | None:
    """Find the first braces that no later choose or vote takes."""
    for site in _sites(stages):
        takers = (stage for stage in stages[site.stage + 1 :] if stage.name in SET_STEPS)
        if not any(option_voted_over(taker) in (None, site.option) for taker in takers):
            return site
    return None


def option_voted_over(stage: Stage) -> str | None:
    over = _OVER.search(stage.text)
    return over[1] if over else None


def options_with_braces(stages: Stages) -> Iterator[str | None]:
    """Give the option of each pair of braces, at any depth."""
    for site in _sites(stages):
        yield site.option
        if not isinstance(site.braces.choices, range):
            for alternative in site.braces.choices:
                yield from options_with_braces(alternative)


def as_alternatives(recipes: Iterable[str]) -> str:
    """Write the text that expands to these recipes."""
    quoted = ["','".join(split_outside(recipe, ",")) for recipe in recipes]
    return "{" + ",".join(quoted) + "}" if len(quoted) > 1 else quoted[0]


def _sites(stages: Stages) -> Iterator[Site]:
    """Give the braces that expand: all but those in a file's name or another text of the user's."""
    for stage_index, stage in enumerate(stages):
        for piece_index, piece in enumerate(stage.pieces):
            if not isinstance(piece, Braces):
                continue
            before = Stage(stage.pieces[:piece_index]).text
            last_flag = _LAST_FLAG.search(before)
            flag = last_flag[1] if last_flag else None
            declared = _option_at(before, flag)
            if declared is not None:
                if _keeps_braces(declared):
                    continue
                flag = declared.flag
            option = None if flag is None else flag.removeprefix("--")
            yield Site(piece, stage_index, piece_index, option)


def _option_at(before: str, flag: str | None) -> Declared | None:
    """Find the option whose value follows `before`, the start of a step. `flag` is its last."""
    name = step_name(before)
    if name not in STEPS:
        return None
    options = [entry for entry in declared_options(step_class(name)) if entry.kind is not bool]
    if flag:
        return next((entry for entry in options if entry.flag == flag), None)
    if before.endswith(":"):
        return next((entry for entry in options if entry.option.is_in_name), None)
    if " " in before.lstrip():
        return next((entry for entry in options if entry.option.is_bare), None)
    return None


def _keeps_braces(declared: Declared) -> bool:
    return declared.option.keeps_braces or "FILE" in (declared.option.metavar or "")


def _with_alternative(stage: Stage, piece: int, alternative: Stages) -> Stages:
    """Put an alternative in place of the braces that are this piece of the stage."""
    if len(stage.pieces) == 1:  # the members of Weka's Vote, which are steps already
        return alternative
    before = Stage(stage.pieces[:piece])
    parts = [list(part.pieces) for part in alternative]
    if before.text.endswith((":", "=")):  # as in ibk:{1, 3}
        parts[0][0] = str(parts[0][0]).lstrip()
        parts[-1][-1] = str(parts[-1][-1]).rstrip()
    if len(alternative) == 1 and not (before.text + alternative[0].text).strip():
        return ()  # an empty alternative in place of a step's name drops the step
    parts[0][:0] = before.pieces
    parts[-1] += stage.pieces[piece + 1 :]
    return tuple(Stage(tuple(part), stage.encoding) for part in parts)
