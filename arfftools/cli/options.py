"""The options that commands share, so that each has one name and one meaning.

A command that takes one of the dataclasses here gets each of its fields as an option.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

import typer
from typer import Argument, Option

from arfftools.cli import console
from arfftools.data.dataset import Dataset
from arfftools.data.stream import Stream
from arfftools.formats import files
from arfftools.formats.io import read_stream
from arfftools.support.errors import OptionError, quoted

_Number = TypeVar("_Number", int, float)

CLASSIFIER_HELP = "Any of j48, ib1, ibk:K, knn:K, nb and svm, with commas between."
MATRIX_HELP = "RP's entries: gaussian, sign (+1 or -1) or sparse (Weka's default)."

Attributes = Annotated[
    str | None,
    Option(metavar="LIST", help="Names, or 1-based numbers and ranges: 1,3-5,last."),
]
ClassifierNames = Annotated[str, Option("--classifier", metavar="LIST", help=CLASSIFIER_HELP)]
Covariance = Annotated[bool, Option("--covariance", help="Centre the data, but do not scale it.")]
NoCenter = Annotated[bool, Option("--no-center", help="Neither centre nor scale: this is LSI.")]
Dims = Annotated[str | None, Option(metavar="LIST", help="Dimensions, such as 5,10,20.")]
Json = Annotated[bool, Option("--json", help="Print the report as JSON.")]
Matrix = Annotated[str, Option(metavar="KIND", help=MATRIX_HELP)]
Plot = Annotated[str | None, Option(metavar="FILE", help="Draw a plot: .png, .pdf or .svg.")]
RawText = Annotated[
    bool,
    Option("--raw-text", help="In CSV, put no ' before text that a spreadsheet would run."),
]
Seed = Annotated[int, Option(metavar="N", help="The random seed, as in Weka.")]
SplitSeed = Annotated[
    int, Option("--seed", "--split-seed", metavar="N", help="The split's seed: Weka's -s.")
]
Split = Annotated[str, Option(metavar="PERCENT", help="The share of rows to train on.")]
Standardize = Annotated[
    bool, Option("--standardize", help="First give each numeric attribute mean 0, deviation 1.")
]
Decimals = Annotated[
    int | None, Option(metavar="N", help="Round to N decimals. [default: write exactly]")
]


@dataclass
class Source:
    context: typer.Context
    file: Annotated[
        str | None,
        Argument(metavar="[FILE]", help="The input, gzipped or not. With - or none, stdin."),
    ] = None
    class_attribute: Annotated[
        str,
        Option("--class", metavar="WHICH", help="The class: a name, number, first, last or none."),
    ] = "last"
    id_attributes: Annotated[
        str | None,
        Option("--id", metavar="LIST", help="Attributes that name a row, and predict nothing."),
    ] = None
    encoding: Annotated[str, Option(metavar="NAME", help="The input's text encoding.")] = "utf-8"
    quiet: Annotated[bool, Option("--quiet", "-q", help="No notes or progress, only warnings.")] = (
        False
    )

    def __post_init__(self) -> None:
        if self.quiet:
            console.be_quiet()

    @property
    def name(self) -> str:
        return files.input_name(self.file or files.STANDARD)

    @property
    def location(self) -> str:
        if self.file is None and sys.stdin.isatty():
            print(self.context.get_help(), file=sys.stderr)
            raise OptionError("name an input file, or pipe data in")
        return files.STANDARD if self.file is None else self.file

    def stream(self) -> Stream:
        return read_stream(
            self.location,
            class_attribute=self.class_attribute,
            encoding=self.encoding,
            id_attributes=self.id_attributes,
        )

    def read(self) -> Dataset:
        return self.stream().collect()


def numbers(text: str, kind: Callable[[str], _Number], option: str) -> list[_Number]:
    try:
        return [kind(item) for item in text.split(",")]
    except ValueError:
        raise OptionError(
            f"{option} takes numbers with commas between, not {quoted(text)}"
        ) from None


def dims_of(text: str | None) -> list[int] | None:
    return None if text is None else numbers(text, int, "--dims")
