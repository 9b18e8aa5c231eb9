"""Reading and writing files of any format."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema, with_real_tuples
from arfftools.data.core.selection import UNNAMED_CLASS, Selection, selection_text
from arfftools.data.core.stream import Stream, as_stream
from arfftools.data.guessing.named_class import with_named_class
from arfftools.data.matching.alignment import Alignment
from arfftools.data.provenance.facts import Leak
from arfftools.formats import files
from arfftools.formats.numbers import check_decimals
from arfftools.formats.output import Style
from arfftools.formats.request import CsvOptions, ReadRequest
from arfftools.formats.table import Format, output_format, reader_of, recognize, writer_of
from arfftools.support.allow import Allowed, allowing
from arfftools.support.errors import (
    DataError,
    OptionError,
    blaming,
    first_few,
    note,
    quoted,
    shell_line,
    warn,
)
from arfftools.support.input_file import InputFile


class _Output(NamedTuple):
    schema: Schema
    format: Format
    target: files.Location

    @property
    def goes_to_weka(self) -> bool:
        return self.format.is_for_weka and files.is_stored(self.target)


def read(
    source: files.Location,
    *,
    class_attribute: str | None = UNNAMED_CLASS,
    encoding: str = "utf-8",
    id_attributes: Selection | None = None,
    format: str | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read a file, compressed or not, into memory. "-" is standard input.

    The extension gives the format unless `format` does, and if it says nothing, the text does.

    In Python:
      >>> arfftools.read("ionosphere.arff").shape
      (351, 35)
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
    """Read only the header now, and the rows in blocks as they are asked for; see `read`.

    A format without a header, such as CSV, is gone over once to find its types.

    In Python:
      >>> sum(len(block) for block in arfftools.read_stream("ionosphere.arff"))
      351
    """
    file = InputFile.of(source, encoding)
    request = ReadRequest(file, format, class_attribute, id_attributes, sheet=sheet)
    return _for_python(_open(request))


def read_new_rows(source: files.Location, trained: Schema, format: str | None = None) -> Stream:
    """Read a second file, such as a test set. A format without types takes `trained`'s.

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
    """Read a table with no class. Where it has no types, the columns `texts` are text, even 007."""
    recognized, source = recognize(source, format)
    request = ReadRequest(source, format, None)
    if "string" in recognized.options:
        request = replace(request, csv=CsvOptions(string=texts or None, date_format=date_format))
    return _open_as(recognized, request)


def read_converted(request: ReadRequest) -> Stream:
    """Read as `convert` does: with `like`, the rows come under that header."""
    if request.like is None:
        return _open(request)
    like = replace(request, like=None).with_roles(request.like, request.like.class_index)
    format, source = recognize(request.source, request.format)
    if not format.has_header:
        # A fingerprint there says nothing of these rows.
        like = replace(like, comments=(), provenance=like.provenance.only_reading())
    # A model keeps no labels of the columns that it does not use, so these rows bring their own.
    unused_names = request.like.provenance.unused_columns
    unused = [like.positions[name] for name in unused_names if name in like.positions]
    like = like.with_attributes({c: replace(like.attributes[c], labels=()) for c in unused})
    without_roles = replace(request, class_attribute=UNNAMED_CLASS, id_attributes=None)
    data = _open_as(format, replace(without_roles, source=source, like=like))
    absent = (name for name in unused_names if name not in data.schema.positions)
    like = like.with_provenance(unused_columns=tuple(absent))
    # New ids are new labels, or may be text such as 1.10, which a number cannot hold.
    kinds = ("numeric", "nominal")
    ids = [c for c in like.marked_columns("id") if like.attributes[c].kind in kinds]
    with blaming(request.name):
        return Alignment(data.schema, like, as_given=[*ids, *unused]).of_stream(data)


def _for_python(data: Stream) -> Stream:
    return data.with_schema(with_real_tuples(data.schema))


def _open(request: ReadRequest) -> Stream:
    format, source = recognize(request.source, request.format)
    return _open_as(format, replace(request, source=source))


def _open_as(format: Format, request: ReadRequest) -> Stream:
    for option in request.given_options():
        if option not in format.options:
            flag = "--" + option.replace("_", "-")
            cause = f"does not apply, as the input is {format.title}"
            raise OptionError(cause, option=flag, advice="see --from")
    with blaming(request.name):
        data = reader_of(format)(request.as_in_training(format.options))
        if request.like is None and request.class_attribute == UNNAMED_CLASS:
            return with_named_class(data)
        return data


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

    In Python:
      >>> arfftools.write(arfftools.read("ionosphere.arff"), "copy.csv")
      >>> arfftools.read("copy.csv").shape
      (351, 35)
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
    """Write several outputs, of which no file takes its place until all are written."""
    check_decimals(decimals)
    written: list[_Output] = []
    with ExitStack() as stack:
        for data, target in outputs:
            chosen = output_format(target, format)
            stream = as_stream(data)
            _require_room(stream.schema, chosen)
            file = stack.enter_context(files.writing(target))
            writer_of(chosen)(stream, file, Style(decimals, raw_text))
            file.flush()
            written.append(_Output(stream.schema, chosen, target))
    # Only now, so that a refusal stands alone. The outputs are parts of one data set.
    if headless := next((output for output in written if not output.format.has_header), None):
        _remark_on_lost_history(headless.schema, headless.format.title)
    if for_weka := next((output for output in written if output.goes_to_weka), None):
        _remark_on_ids(for_weka.schema, for_weka.target)


def _require_room(schema: Schema, format: Format) -> None:
    width = len(schema.attributes)
    if width > format.most_attributes:
        raise DataError(
            f"{width:,} attributes are past the limit of {format.most_attributes:,} for "
            f"{format.title}",
            advice="write libsvm, or first run `arfftools prune --min 1`",
        )


def _remark_on_ids(schema: Schema, target: files.Location) -> None:
    """Say how to drop the ids, which most of Weka's learners refuse as strings."""
    ids = [schema.names[column] for column in schema.marked_columns("id")]
    if ids:
        name = "FILE" if files.is_standard(target) else os.fspath(target)
        command = ["arfftools", "remove", name, "--attributes", selection_text(ids)]
        note(
            f"Weka knows no ids; before giving it this file, drop "
            f"{first_few(list(map(quoted, ids)), 3)} with `{shell_line(command)}`"
        )


def _remark_on_lost_history(schema: Schema, target: str) -> None:
    """Name the steps that would have a later score refused, if the format could record them."""
    history = schema.provenance.history
    leaky = dict.fromkeys(step.name for step in history if step.leak in (Leak.CLASS, Leak.COPIES))
    if leaky:
        warn(
            f"{target} cannot record that {first_few(list(leaky), 3)} saw all these rows",
            advice="to score or train on them, use --recipe on the unfiltered data",
        )
