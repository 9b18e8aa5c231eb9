from dataclasses import replace
from typing import Annotated

from typer import Option

from arfftools.cli.options import RawText, Source
from arfftools.cli.paths import FileUse
from arfftools.cli.sinks import Sink
from arfftools.data.matching.alignment import with_class_last
from arfftools.formats.io import read_converted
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
        Option(metavar="FILE", help="Use the attributes and labels of this file or model."),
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
        sheet=sheet,
        csv=csv,
        raw_text=raw_text,
        takes_options=True,
    )
    if like is not None:
        from arfftools.recipes.headers import with_header_of  # which loads the steps

        request = with_header_of(like, request)
    data = read_converted(request)
    if class_last:
        data = with_class_last(data)
    if sparse:
        data = data.to_sparse()
    elif dense:
        data = data.to_dense()
    sink.write(data, raw_text)
