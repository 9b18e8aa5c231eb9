"""Reading CSV."""

from collections.abc import Sequence

from arfftools.data.dataset import Dataset
from arfftools.data.schema import Schema
from arfftools.data.selection import Selection
from arfftools.data.stream import Stream
from arfftools.formats import files
from arfftools.formats.io import read_converted
from arfftools.formats.request import CsvOptions, Request


def read_csv(
    source: files.Location,
    *,
    class_attribute: str | None = "last",
    encoding: str = "utf-8",
    id_attributes: Selection | None = None,
    like: Schema | None = None,
    delimiter: str | None = None,
    quote: str | None = None,
    skip_lines: int = 0,
    header: bool | None = None,
    skip_rows: int = 0,
    decimal_comma: bool = False,
    thousands: str | None = None,
    date_format: str | None = None,
    missing: Sequence[str] | None = None,
    keep_na: bool = False,
    numeric: Selection | None = None,
    nominal: Selection | None = None,
    string: Selection | None = None,
    raw_text: bool = False,
) -> Dataset:
    """Read a CSV file. The options are those of ``arfftools convert``."""
    options = CsvOptions(
        delimiter=delimiter,
        quote=quote,
        skip_lines=skip_lines,
        header=header,
        skip_rows=skip_rows,
        decimal_comma=decimal_comma,
        thousands=thousands,
        date_format=date_format,
        missing=missing,
        keep_na=keep_na,
        numeric=numeric,
        nominal=nominal,
        string=string,
    )
    request = Request(
        source,
        "csv",
        class_attribute,
        encoding,
        id_attributes,
        like,
        csv=options,
        raw_text=raw_text,
        takes_options=True,
    )
    return read_converted(request).collect()


def open_csv(request: Request) -> Stream:
    # Arrow is loaded only now, since `import arfftools` comes through this module.
    from arfftools.formats.csv.text import csv_table
    from arfftools.formats.csv.typed import typed_stream

    return typed_stream(csv_table(request))
