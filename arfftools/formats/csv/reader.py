"""`read_csv`, which gives Python the options of `arfftools convert`."""

from typing import Any

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import UNNAMED_CLASS, Selection
from arfftools.formats import files
from arfftools.formats.io import read_converted
from arfftools.formats.request import CsvOptions, ReadRequest
from arfftools.support.input_file import InputFile
from arfftools.support.options import show_options


def read_csv(
    source: files.Location,
    *,
    class_attribute: str | None = UNNAMED_CLASS,
    encoding: str = "utf-8",
    id_attributes: Selection | None = None,
    like: Schema | None = None,
    raw_text: bool = False,
    **options: Any,
) -> Dataset:
    """Read a CSV file. The options are those of ``arfftools convert``; `help` lists them.

    In Python:
        >>> pots = arfftools.read_csv("pots.csv", nominal="kiln temperature")
        >>> pots.to_rows()[0]
        [12.5, 4.0, 'stoneware', '1220', 'no']
    """
    request = ReadRequest(
        InputFile.of(source, encoding),
        "csv",
        class_attribute,
        id_attributes,
        like,
        csv=CsvOptions(**options),
        raw_text=raw_text,
        takes_options=True,
    )
    return read_converted(request).collect()


show_options(read_csv, CsvOptions)
