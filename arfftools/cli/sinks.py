"""Where a filter's output goes, with the options that say so."""

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Decimals, Source
from arfftools.cli.paths import FileUse
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.io import write
from arfftools.formats.table import WRITABLE
from arfftools.steps.filter import Filter

if TYPE_CHECKING:
    from arfftools.recipes.pipeline import Pipeline


@dataclass(eq=False, repr=False)
class Sink:
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write here, not to stdout. .gz, .bz2 and .xz pack it.",
        ),
        FileUse.FILTERED,
    ] = None
    to_format: Annotated[
        str | None,
        Option(
            "--to",
            metavar="FORMAT",
            help=f"The output's format: {', '.join(WRITABLE)}. [default: by extension]",
        ),
    ] = None
    decimals: Decimals = None

    def write(self, data: Dataset | Stream, raw_text: bool = False) -> None:
        target = files.STANDARD if self.output is None else self.output
        if target == files.STANDARD and sys.stdout.isatty():
            console.stop_progress()
        write(data, target, decimals=self.decimals, format=self.to_format, raw_text=raw_text)

    def run(self, step: "Filter | Pipeline", source: Source) -> None:
        self.write(step.fit_transform(source.stream()))


@dataclass(eq=False, repr=False)
class SavingSink(Sink):
    save: Annotated[
        str | None, Option(metavar="FILE", help="Keep the fitted filter, for `arfftools apply`.")
    ] = None

    def run(self, step: "Filter | Pipeline", source: Source) -> None:
        if self.save is None:
            super().run(step, source)
            return
        # Both files appear, or neither does. A reader that leaves early is no failure.
        with files.writing(self.save) as file:
            data = step.fit_transform(source.stream())
            file.write(step.saved_bytes())
            file.flush()
            with files.until_reader_leaves():
                self.write(data)
