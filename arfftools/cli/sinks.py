"""Where a filter's output goes, with the options that say so."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Decimals, Source
from arfftools.data.dataset import Dataset
from arfftools.data.stream import Stream
from arfftools.formats import files
from arfftools.formats.io import write
from arfftools.formats.table import WRITABLE
from arfftools.steps.base import Step, files_read_by, saved_bytes
from arfftools.steps.filter import Filter
from arfftools.support.errors import OptionError, note, quoted

if TYPE_CHECKING:
    from arfftools.recipes.pipeline import Pipeline


@dataclass
class Sink:
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE", help="Write here, not to stdout; .gz packs it."),
    ] = None
    to_format: Annotated[
        str | None,
        Option("--to", metavar="FORMAT", help=f"{', '.join(WRITABLE)}. [default: by extension]"),
    ] = None
    decimals: Decimals = None

    def write(self, data: Dataset | Stream, raw_text: bool = False) -> None:
        target = files.STANDARD if self.output is None else self.output
        if target == files.STANDARD and sys.stdout.isatty():
            console.stop_progress()
        write(data, target, decimals=self.decimals, format=self.to_format, raw_text=raw_text)
        target_class = data.schema.class_attribute
        if target_class and target_class is not data.schema.attributes[-1]:
            note(
                f"the class {quoted(target_class.name)} is not last: give later commands --class "
                "too, or move it with `arfftools convert --class-last`"
            )

    def run(self, step: "Filter | Pipeline", source: Source) -> None:
        self.write(step.fit_transform(source.stream()))


@dataclass
class SavingSink(Sink):
    save: Annotated[
        str | None, Option(metavar="FILE", help="Keep the fitted filter, for `arfftools apply`.")
    ] = None

    def run(self, step: "Filter | Pipeline", source: Source) -> None:
        if self.save is None:
            super().run(step, source)
            return
        require_distinct({"--save": self.save, "the input": source.file})
        require_distinct({"--save": self.save, "the output": self.output or files.STANDARD})
        # Both files appear, or neither does. A reader that leaves early is no failure.
        with files.writing(self.save) as file:
            data = step.fit_transform(source.stream())
            file.write(saved_bytes(step))
            file.flush()
            with files.until_reader_leaves():
                self.write(data)


def require_distinct(paths: dict[str, str | None]) -> None:
    """Refuse to let one file take the place of another that is still needed."""
    named = [os.path.realpath(path) for path in paths.values() if path not in (None, os.devnull)]
    if len(set(named)) < len(named):
        raise OptionError(f"{' and '.join(paths)} name the same file")


def require_apart(steps: Iterable[Step], tested: str | None) -> None:
    """A recipe that appends the tested file would train on every test row."""
    for path in files_read_by(steps):
        require_distinct({"a step of the recipe": path, "the tested data": tested})
