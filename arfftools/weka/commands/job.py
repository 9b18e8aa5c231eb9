"""What every kind of command line is parsed into."""

from collections.abc import Mapping
from typing import Protocol

from arfftools.formats import overwrites
from arfftools.weka.table.scheme import Flag, FlagUse

# One of our commands: the words after `arfftools`.
OurCommand = list[str]


class LineJob(Protocol):
    """A command line that has passed every check that needs no file."""

    def run(self) -> None:
        """Do what Weka does, and print what it prints."""

    def explain(self) -> list[OurCommand]:
        """Give the commands of ours that have the same result."""

    def wekas_flags(self) -> Mapping[str, str]:
        """Map options of ours, which an error may name, to this line's."""


def text_flags(*names: str) -> list[Flag]:
    """Make general options that take a text, such as a file's name."""
    return [Flag(name, "", FlagUse.READ) for name in names]


def switch_flags(*names: str) -> list[Flag]:
    return [Flag(name, ours=FlagUse.READ) for name in names]


def declare_outputs(targets: Mapping[str, str]) -> None:
    """Keep the files of these flags from overwriting an input, or each other."""
    for flag, target in targets.items():
        if target:
            overwrites.declare_output(flag, target)
