from dataclasses import replace
from typing import Annotated

from typer import Option

from arfftools.cli.options import RawText, Source
from arfftools.cli.paths import FileUse
from arfftools.cli.sinks import Sink
from arfftools.data.alignment import with_class_last
from arfftools.formats.io import read_converted, read_stream
from arfftools.formats.request import CsvOptions
from arfftools.support.errors import OptionError

GROUP = "look"


def convert(
    csv: CsvOptions,
    source: Source,
    sink: Sink,
    sheet: Annotated[
        str | None, Option(metavar="WHICH", help="A workbook's sheet, by name or number.")
    ] = None,
    sparse: Annotated[bool, Option("--sparse", help="Write sparse ARFF rows.")] = False,
    dense: Annotated[bool, Option("--dense", help="Write dense ARFF rows.")] = False,
    class_last: Annotated[
        bool, Option("--class-last", help="Move --class to the end, where Weka expects it.")
    ] = False,
    like: Annotated[
        str | None,
        Option(metavar="FILE", help="Use this file's attributes and labels."),
        FileUse.INPUT,
    ] = None,
    raw_text: RawText = False,
) -> None:
    """Convert between formats, or tidy an ARFF file.

    Streams in constant memory, but holds a workbook. Where a CSV or a sheet is ambiguous, the
    message names the cell and the option that resolves it.

    Example:
      arfftools convert pots.csv -o pots.arff
    """
    if sparse and dense:
        raise OptionError("give --sparse or --dense, not both")
    request = replace(
        source.request(),
        like=None if like is None else read_stream(like).schema,
        sheet=sheet,
        csv=csv,
        raw_text=raw_text,
        takes_options=True,
    )
    data = read_converted(request)
    if class_last:
        data = with_class_last(data)
    sink.write(data.to_sparse() if sparse else data.to_dense() if dense else data, raw_text)
