"""A recipe as it was written: a tree of stages and braces. Its text is read once, here."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from arfftools.steps.base import Step
from arfftools.support.errors import OptionError, quoted
from arfftools.support.input_file import UTF8
from arfftools.support.quoting import outer_braces, split_outside

MAX_BRACES = 100
MAX_STEPS = 1_000

_RANGE = re.compile(r"(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})(?:\.\.([1-9][0-9]{0,17}))?")
_STEP_NAME = re.compile(r"\s*(?:arfftools\s+)?(\w*)")


@dataclass(frozen=True)
class Stage:
    """What stands between two bars: text, and perhaps braces within it.

    Attributes:
        pieces: The text and the braces, in their order.
        encoding: That of the files which it names.
        step: The object that it stands for, if that is built already.
    """

    pieces: "tuple[str | Braces, ...]"
    encoding: str = UTF8
    step: Step | None = None

    @classmethod
    def of(cls, step: Step) -> Self:
        return cls((step.recipe_text(),), step=step)

    @cached_property
    def text(self) -> str:
        return "".join(piece if isinstance(piece, str) else piece.text for piece in self.pieces)

    @property
    def name(self) -> str:
        """The step's name, in lower case. Empty if braces stand in its place."""
        return self.step.name if self.step else step_name(self.text)

    def words(self) -> list[str]:
        """Split the text as a shell would."""
        splitter = shlex.shlex(self.text, posix=True)
        splitter.whitespace_split = True
        splitter.commenters = ""
        if os.name == "nt":
            splitter.escape = ""  # there a backslash is part of a path
        try:
            words = list(splitter)
        except ValueError:
            step = quoted(self.text.strip())
            raise OptionError(f"the step {step} has a quote that is not closed") from None
        return words[1:] if words[:1] == ["arfftools"] else words  # a pipe, pasted as it stood


Stages = tuple[Stage, ...]


class Braces(NamedTuple):
    """A pair of braces with commas or a range inside. An alternative may be several stages."""

    text: str
    choices: tuple[Stages, ...] | range

    def alternatives(self) -> Iterator[Stages]:
        for choice in self.choices:
            yield (Stage((str(choice),)),) if isinstance(choice, int) else choice


def read_stages(recipe: str, encoding: str = UTF8) -> Stages:
    if recipe.count("{") > MAX_BRACES:
        raise OptionError(f"the recipe is past the limit of {MAX_BRACES} pairs of braces")
    texts = split_outside(recipe, "|")
    if len(texts) > MAX_STEPS:
        raise OptionError(f"the recipe is past the limit of {MAX_STEPS:,} steps")
    return tuple(Stage(tuple(_pieces(text, encoding)), encoding) for text in texts)


def text_of(stages: Stages) -> str:
    return " | ".join(stage.text.strip() for stage in stages)


def step_name(text: str) -> str:
    match = _STEP_NAME.match(text)
    return match[1].lower() if match else ""


def _pieces(text: str, encoding: str) -> Iterator[str | Braces]:
    done = 0
    for start, end in outer_braces(text):
        if (choices := _choices(text[start + 1 : end - 1], encoding)) is not None:
            yield text[done:start]
            yield Braces(text[start:end], choices)
            done = end
    yield text[done:]


def _choices(inside: str, encoding: str) -> tuple[Stages, ...] | range | None:
    """Read what stands in a pair of braces. With no comma and no range, it is plain text."""
    if match := _RANGE.fullmatch(inside):
        first = int(match[1])
        last = int(match[2])
        direction = 1 if last >= first else -1
        return range(first, last + direction, direction * int(match[3] or 1))
    texts = split_outside(inside, ",")
    return tuple(read_stages(text, encoding) for text in texts) if len(texts) > 1 else None
