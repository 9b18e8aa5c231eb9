"""Reading and writing files of any format."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema, with_real_tuples
from arfftools.data.core.selection import UNNAMED_CLASS, Selection
from arfftools.data.core.stream import Stream, as_stream
from arfftools.data.matching.alignment import Alignment
from arfftools.data.provenance.facts import Leak
from arfftools.formats import files
from arfftools.formats.numbers import check_decimals
from arfftools.formats.output import Style
from arfftools.formats.request import CsvOptions, ReadRequest
from arfftools.formats.table import input_format, output_format, reader_of, writer_of
from arfftools.support.allow import Allowed, allowing
from arfftools.support.errors import DataError, OptionError, blaming, first_few, note, warn
from arfftools.support.input_file import InputFile


def read(
    source: files.Location,
    *,
    class_attribute: str | None = UNNAMED_CLASS,
    encoding: str = "utf-8",
    id_attributes: Selection | None = None,
    format: str | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read a file, gzipped or not, into memory. "-" is standard input.

    The extension gives the format unless `format` does, and an unknown one means ARFF.
    """
    file = InputFile.of(source, encoding)
    request = ReadRequest(file, format, class_attribute, id_attributes, sheet=sheet)
    return _for_python(_open(request)).collect()


def read_stream(
    source: files.Location,
    *,
    class_attribute: str | None = UNNAMED_CLASS,
    encoding: str = "utf-8",
    id_attributes: Selection | None = None,
    format: str | None = None,
    sheet: str | None = None,
) -> Stream:
    """Like `read`, but only the header is read now, and the rows in blocks as they are asked for.

    A format without a header, such as CSV, is gone over once to find its types.
    """
    file = InputFile.of(source, encoding)
    request = ReadRequest(file, format, class_attribute, id_attributes, sheet=sheet)
    return _for_python(_open(request))


def read_new_rows(source: files.Location, trained: Schema, format: str | None = None) -> Stream:
    """A second file, such as a test set. A format without types takes them from `trained`.

    The codes for missing and the number format are those that `trained` was read with.
    The columns and labels are still the file's own: `Alignment` makes them fit.
    """
    return _open(ReadRequest(source, format, like=trained))


def read_lookup_table(
    source: files.Location,
    texts: Sequence[str],
    format: str | None = None,
    date_format: str | None = None,
) -> Stream:
    """A table with no class. In a format without types, the columns `texts` are text, even 007."""
    request = ReadRequest(source, format, None)
    if "string" in input_format(source, format).options:
        request = replace(request, csv=CsvOptions(string=texts or None, date_format=date_format))
    return _open(request)


def read_converted(request: ReadRequest) -> Stream:
    """What `convert` reads: with `like`, the rows come under that header."""
    if request.like is None:
        return _open(request)
    like = replace(request, like=None).with_roles(request.like, request.like.class_index)
    if not input_format(request.source, request.format).has_header:
        # A fingerprint there says nothing of these rows.
        like = replace(like, comments=(), provenance=like.provenance.only_reading())
    data = _open(replace(request, like=like, class_attribute=UNNAMED_CLASS, id_attributes=None))
    # New ids may be text such as 1.10, which a number cannot hold.
    ids = [c for c in like.marked_columns("id") if like.attributes[c].kind == "numeric"]
    with blaming(request.name):
        return Alignment(data.schema, like, as_given=ids).of_stream(data)


def _for_python(data: Stream) -> Stream:
    return data.with_schema(with_real_tuples(data.schema))


def _open(request: ReadRequest) -> Stream:
    format = input_format(request.source, request.format)
    for option in request.given_options():
        if option not in format.options:
            flag = "--" + option.replace("_", "-")
            raise OptionError(f"{flag} does not apply, as the input is {format.title}; see --from")
    with blaming(request.name):
        return reader_of(format)(request.as_in_training(format.options))


def write(
    data: Dataset | Stream,
    target: files.Location,
    *,
    decimals: int | None = None,
    format: str | None = None,
    raw_text: bool = False,
    allow: Allowed = (),
) -> None:
    """Write ARFF, or the format that `format` or the extension names. "-" is standard output.

    A file appears whole or not at all. `raw_text` leaves CSV cells that look like formulas alone.
    """
    with allowing(allow):
        write_all([(data, target)], decimals=decimals, format=format, raw_text=raw_text)


def write_all(
    outputs: Sequence[tuple[Dataset | Stream, files.Location]],
    *,
    decimals: int | None = None,
    format: str | None = None,
    raw_text: bool = False,
) -> None:
    """No file takes its place until all are written."""
    check_decimals(decimals)
    with ExitStack() as stack:
        for data, target in outputs:
            chosen, data = output_format(target, format), as_stream(data)
            if (width := len(data.schema.attributes)) > chosen.most_attributes:
                raise DataError(
                    f"{width:,} attributes are past the limit of {chosen.most_attributes:,} for "
                    f"{chosen.title}; write libsvm, or first run `arfftools prune --min 1`"
                )
            if not chosen.has_header:
                _remark_on_lost_history(data.schema, chosen.title)
            file = stack.enter_context(files.writing(target))
            writer_of(chosen)(data, file, Style(decimals, raw_text))
            file.flush()


def _remark_on_lost_history(schema: Schema, target: str) -> None:
    """Say which leaks go unrecorded when the data is written to a format without comments."""
    history = schema.provenance.history
    leaks = {step.name: step.leak for step in history if step.leak is not Leak.NOTHING}
    if leaks:
        say = note if set(leaks.values()) == {Leak.VALUES} else warn
        say(
            f"{target} cannot record that {first_few(list(leaks), 3)} saw all these rows; "
            "to score or train on them, use --recipe on the unfiltered data"
        )
