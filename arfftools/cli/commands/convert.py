from dataclasses import asdict, dataclass
from typing import Annotated, Any

from typer import Option

from arfftools.cli.options import RawText, Source
from arfftools.cli.sinks import Sink
from arfftools.data.alignment import Alignment, with_class_last
from arfftools.data.stream import as_stream, map_blocks
from arfftools.formats.csv.reader import read_csv
from arfftools.formats.io import format_of, read_stream
from arfftools.support.errors import OptionError


@dataclass
class CsvOptions:
    delimiter: Annotated[
        str | None, Option(metavar="CHAR", help="CSV's delimiter. [default: comma, ; or tab]")
    ] = None
    skip_lines: Annotated[int, Option(metavar="N", help="Lines above the CSV's header.")] = 0
    header: Annotated[bool | None, Option(help="Does the CSV's first row hold names?")] = None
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
        str | None, Option(metavar="LIST", help="CSV columns of numbers; drops a % or $.")
    ] = None
    nominal: Annotated[str | None, Option(metavar="LIST", help="CSV columns of labels.")] = None
    string: Annotated[str | None, Option(metavar="LIST", help="CSV columns of free text.")] = None


def convert(
    csv: CsvOptions,
    source: Source,
    sink: Sink,
    from_format: Annotated[
        str | None, Option("--from", metavar="FORMAT", help="arff or csv. [default: by extension]")
    ] = None,
    to_format: Annotated[
        str | None, Option("--to", metavar="FORMAT", help="arff or csv. [default: by extension]")
    ] = None,
    sparse: Annotated[bool, Option("--sparse", help="Write sparse ARFF rows.")] = False,
    dense: Annotated[bool, Option("--dense", help="Write dense ARFF rows.")] = False,
    class_last: Annotated[
        bool, Option("--class-last", help="Move --class to the end, where Weka expects it.")
    ] = False,
    like: Annotated[
        str | None, Option(metavar="FILE", help="Use this ARFF file's attributes and labels.")
    ] = None,
    raw_text: RawText = False,
) -> None:
    """Convert between CSV and ARFF, or tidy an ARFF file.

    ARFF to ARFF streams in constant memory; CSV, in or out, is held in memory. Where a CSV is
    ambiguous, the message names the cell and the option that settles it.

    \b
    Example:
      arfftools convert pots.csv -o pots.arff
    """
    if sparse and dense:
        raise OptionError("give --sparse or --dense, not both")
    model = (
        None if like is None else read_stream(like, class_attribute=source.class_attribute).schema
    )
    if format_of(source.location, from_format, "--from") == "csv":
        shared: dict[str, Any] = {
            "class_attribute": source.class_attribute,
            "encoding": source.encoding,
        }
        data = as_stream(
            read_csv(source.location, like=model, raw_text=raw_text, **shared | asdict(csv))
        )
    elif asdict(csv) | {"missing": csv.missing or None} != asdict(CsvOptions()):
        raise OptionError("an option for reading CSV is given, but the input is ARFF; see --from")
    else:
        data = source.stream()
        if model is not None:
            alignment = Alignment(data.schema, model)
            data = map_blocks(data, alignment.schema, alignment)
    if class_last:
        data = with_class_last(data)
    sink.write(
        data.to_sparse() if sparse else data.to_dense() if dense else data, to_format, raw_text
    )
