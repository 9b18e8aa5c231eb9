"""The options that commands share, so that each has one name and one meaning.

A command that takes one of the dataclasses here gets each of its fields as an option.
"""

import os
import re
import sys
from dataclasses import dataclass, replace
from typing import Annotated, Any

import typer
from typer import Argument, Option

from arfftools.cli import console
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import REGRESSION_HELP
from arfftools.data.core.roles import NO_COLUMN, warn_if_predictors, with_ids
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import UNNAMED_CLASS
from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.io import read_converted, read_new_rows
from arfftools.formats.request import ReadRequest
from arfftools.formats.table import FORMATS
from arfftools.support.allow import KINDS
from arfftools.support.checks import numbers
from arfftools.support.errors import OptionError
from arfftools.support.input_file import InputFile

_LONGEST_STEM = 80
_READING_FLAGS = {
    "class_attribute": "--class",
    "id_attributes": "--id",
    "encoding": "--encoding",
    "from_format": "--from",
}


def picture_option(help: str, *flags: str) -> Any:
    """Declare an option that names a picture. A wrong extension is refused before any work."""
    return Option(*flags, metavar="FILE", help=f"{help}: .png, .pdf or .svg.", callback=_picture)


def _picture(path: str | None) -> str | None:
    if path is not None:
        from arfftools.reports.plots.canvas import image_format

        image_format(path)
    return path


Dims = Annotated[str | None, Option(metavar="LIST", help="The dimensions to try, such as 5,10,20.")]
Json = Annotated[bool, Option("--json", help="Print the report as JSON.")]
Plot = Annotated[str | None, picture_option("Draw a plot")]
TreePicture = Annotated[str | None, picture_option("Draw J48's tree of all the rows")]
RawText = Annotated[
    bool,
    Option("--raw-text", help="In CSV, put no ' before text that a spreadsheet would run."),
]
Recipes = Annotated[
    list[str] | None,
    Option(
        "--recipe",
        metavar="RECIPE",
        help='Filters, then perhaps a classifier: "pca --dim 20 | j48". Repeatable.',
    ),
]
Expand = Annotated[
    bool,
    Option("--expand", help="Score each recipe that braces make on its own, and choose none."),
]
Jobs = Annotated[
    int | None, Option(metavar="N", help="How many processes to run. [default: one a core]")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster: tcp://HOST:PORT.")
]
Probabilities = Annotated[
    bool, Option("--probabilities", help="Add a column p_LABEL for each label.")
]
TableFile = Annotated[
    str | None, Option(metavar="FILE", help="Write the table too: .csv, .md or .tex.")
]
Regression = Annotated[bool, Option("--regression", help=REGRESSION_HELP)]
Decimals = Annotated[
    int | None, Option(metavar="N", help="Round to N decimals. [default: write exactly]")
]


@dataclass(eq=False, repr=False)
class Source:
    """The input, with the options that say how to read it."""

    context: typer.Context
    file: Annotated[
        str | None,
        Argument(metavar="[FILE]", help="The file to read. With - or none, stdin."),
    ] = None
    class_attribute: Annotated[
        str,
        Option(
            "--class",
            metavar="WHICH",
            help="The class: a name, number, first, last or none; or a list of labels. "
            "[default: as an earlier command chose, or last]",
            show_default=False,
        ),
    ] = UNNAMED_CLASS
    id_attributes: Annotated[
        str | None,
        Option(
            "--id", metavar="LIST", help="Attributes that name a row and predict nothing, or none."
        ),
    ] = None
    from_format: Annotated[
        str | None,
        Option(
            "--from",
            metavar="FORMAT",
            help=f"The input's format: {', '.join(FORMATS)}. [default: by extension]",
        ),
    ] = None
    encoding: Annotated[str, Option(metavar="NAME", help="The input's text encoding.")] = "utf-8"
    allow: Annotated[
        list[str] | None,
        Option(metavar="KIND", help=f"Go on past a refusal: {', '.join(KINDS)}. Repeatable."),
    ] = None
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print no notes or progress.")] = False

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

    def input_file(self, path: str | None = None) -> files.Location:
        """Bind --encoding to the input, or to another file that the command reads."""
        return InputFile.of(self.location if path is None else path, self.encoding)

    def request(self) -> ReadRequest:
        return ReadRequest(
            self.input_file(),
            self.from_format,
            self.class_attribute,
            self.id_attributes,
            takes_ids=True,
        )

    def stream(self) -> Stream:
        return read_converted(self.request())

    def with_group(self, group: str | None) -> "Source":
        """Read a group as an id is read: exactly as written."""
        if NO_COLUMN in (group, self.id_attributes):
            return self
        ids = ",".join(filter(None, [self.id_attributes, group]))
        return replace(self, id_attributes=ids or None)

    def words(self) -> list[str]:
        """Give the words that make another command read the input as this one does."""
        words = ["FILE" if self.location == files.STANDARD else self.location]
        for field, flag in _READING_FLAGS.items():
            value = getattr(self, field)
            default = getattr(Source, field)
            if value != default:
                words += [flag, value]
        return words

    def read(self) -> Dataset:
        return self.stream().collect()

    def stem(self, schema: Schema) -> str:
        """Name the data, for the files made from it: by its own file, or piped, by its relation."""
        if self.location != files.STANDARD:
            return files.stem(os.path.normpath(self.location))
        name = schema.relation.partition("-weka.filters.")[0]
        return re.sub(r"[^\w.-]+", "_", name)[:_LONGEST_STEM].strip("._-") or "data"

    def new_rows(self, trained: Schema) -> Stream:
        """Read the input as rows for something that was fitted on data with this header."""
        stream = read_new_rows(self.input_file(), trained, self.from_format)
        warn_if_predictors(stream.schema, trained, self.id_attributes)
        classless = replace(stream.schema, class_index=None)
        return stream.with_schema(with_ids(classless, self.id_attributes))


def dims_of(text: str | None) -> list[int] | None:
    return None if text is None else numbers(text, int, "--dims")
