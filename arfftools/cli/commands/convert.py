from dataclasses import asdict, dataclass
from typing import Annotated

from typer import Option

from arfftools.cli.options import RawText, Source
from arfftools.cli.paths import Role
from arfftools.cli.sinks import Sink
from arfftools.data.alignment import with_class_last
from arfftools.formats.io import read_converted, read_stream
from arfftools.formats.request import CsvOptions, Request
from arfftools.support.errors import OptionError

GROUP = "look"


@dataclass
class CsvFlags:
    delimiter: Annotated[
        str | None, Option(metavar="CHAR", help="Or tab, or space. [default: comma, ; or tab]")
    ] = None
    quote: Annotated[
        str | None, Option(metavar="CHAR", help='What encloses a CSV cell, or none. [default: "]')
    ] = None
    skip_lines: Annotated[int, Option(metavar="N", help="Lines above the header.")] = 0
    header: Annotated[bool | None, Option(help="Does the first row hold names?")] = None
    skip_rows: Annotated[int, Option(metavar="N", help="Rows below the header, such as units.")] = 0
    decimal_comma: Annotated[bool, Option("--decimal-comma", help="Read 1,5 as 1.5.")] = False
    thousands: Annotated[
        str | None, Option(metavar="CHAR", help="The mark between thousands, as in 1,200.")
    ] = None
    date_format: Annotated[
        str | None, Option(metavar="PATTERN", help="For dates that are not ISO: dd/MM/yyyy.")
    ] = None
    missing: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="Also means missing. Repeatable."),
    ] = None
    keep_na: Annotated[
        bool, Option("--keep-na", help="NA, null and the like are text, not missing.")
    ] = False
    numeric: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS", help="These hold numbers; drops a % or currency. Repeatable."),
    ] = None
    nominal: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="These hold labels. Repeatable.")
    ] = None
    string: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="These hold free text. Repeatable.")
    ] = None

    def options(self) -> CsvOptions:
        given = asdict(self)
        for kind in ("numeric", "nominal", "string"):
            given[kind] = ",".join(given[kind] or ()) or None
        return CsvOptions(**given)


def convert(
    csv: CsvFlags,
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
        Role.INPUT,
    ] = None,
    raw_text: RawText = False,
) -> None:
    """Convert between formats, or tidy an ARFF file.

    Streams in constant memory, but holds a workbook or a libsvm file. Where a CSV or a sheet is
    ambiguous, the message names the cell and the option that settles it.

    Example:
      arfftools convert pots.csv -o pots.arff
    """
    if sparse and dense:
        raise OptionError("give --sparse or --dense, not both")
    request = Request(
        source.location,
        source.from_format,
        source.class_attribute,
        source.encoding,
        source.id_attributes,
        like=None if like is None else read_stream(like).schema,
        sheet=sheet,
        csv=csv.options(),
        raw_text=raw_text,
        takes_options=True,
    )
    data = read_converted(request)
    if class_last:
        data = with_class_last(data)
    sink.write(data.to_sparse() if sparse else data.to_dense() if dense else data, raw_text)
