"""Reading data under the header of another file, or of a saved filter or model."""

from dataclasses import replace

from arfftools.formats.io import read_converted
from arfftools.formats.request import CsvOptions, ReadRequest
from arfftools.formats.table import input_format
from arfftools.steps.store import is_stored


def with_header_of(like: str, request: ReadRequest) -> ReadRequest:
    """Make the request read its rows under the header of the file `like`."""
    if is_stored(like):
        from arfftools.recipes.loading import load_steps  # slow, and rarely needed

        return replace(request, like=load_steps(like, "filter or model").input_schema_)
    declares_types = "string" not in input_format(like, None).options
    if declares_types:
        return replace(request, like=read_converted(ReadRequest(like)).schema)
    # The ids and the options for types then decide that file's types, and through them the rows'.
    csv = request.csv
    types = CsvOptions(
        numeric=csv.numeric, nominal=csv.nominal, string=csv.string, date_format=csv.date_format
    )
    other = ReadRequest(like, id_attributes=request.id_attributes, csv=types, takes_ids=True)
    without_types = replace(csv, numeric=None, nominal=None, string=None)
    return replace(request, like=read_converted(other).schema, csv=without_types)
