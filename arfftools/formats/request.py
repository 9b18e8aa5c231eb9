"""What a reader is asked for, and its messages that name the options to pass."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any, Self

from arfftools.data.core.roles import with_ids
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import UNNAMED_CLASS, Selection, selection_text, with_class
from arfftools.formats import files
from arfftools.formats.dates import date_format
from arfftools.support.checks import whole_number
from arfftools.support.errors import DataError, shell_line, warn
from arfftools.support.input_file import UTF8, encoding_of
from arfftools.support.options import Option, check_declared, option_words

Choice = tuple[str, str]  # a purpose, and the options of `convert` that serve it

_Count = partial(Option, metavar="N", check=partial(whole_number, least=0))
_Columns = partial(
    Option,
    metavar="COLUMNS",
    is_repeatable=True,
    read=lambda lists: ",".join(lists) or None,
    format=selection_text,
)
# What new data takes over from the training data. A date's pattern is in its attribute.
_NUMBER_FORMAT = ("decimal_comma", "thousands")
_REMEMBERED = {"missing": list, "keep_na": bool, "decimal_comma": bool, "thousands": str}


@dataclass(frozen=True)
class CsvOptions:
    """The options of `convert` and `read_csv` for cells without types: CSV's, and a workbook's."""

    delimiter: Annotated[
        str | None, Option("Or tab, or space. [default: comma, ; or tab]", "CHAR")
    ] = None
    quote: Annotated[
        str | None, Option('What encloses a CSV cell, or none. [default: "]', "CHAR")
    ] = None
    skip_lines: Annotated[int, _Count("Lines above the header.")] = 0
    header: Annotated[bool | None, Option("Does the first row hold names?")] = None
    skip_rows: Annotated[int, _Count("Rows below the header, such as units.")] = 0
    skip_footer: Annotated[
        int | None, _Count("Rows below the data. [default: totals and notes]")
    ] = None
    decimal_comma: Annotated[bool, Option("Read 1,5 as 1.5.")] = False
    thousands: Annotated[str | None, Option("The mark between thousands, as in 1,200.", "CHAR")] = (
        None
    )
    date_format: Annotated[
        str | None, Option("For dates that are not ISO: dd/MM/yyyy.", "PATTERN")
    ] = None
    missing: Annotated[
        Sequence[str] | None, Option("Also means missing. Repeatable.", "TEXT", is_repeatable=True)
    ] = None
    keep_na: Annotated[bool, Option("NA, null and the like are text, not missing.")] = False
    numeric: Annotated[
        Selection | None, _Columns("These hold numbers; drops a %, currency or unit. Repeatable.")
    ] = None
    nominal: Annotated[Selection | None, _Columns("These hold labels. Repeatable.")] = None
    string: Annotated[Selection | None, _Columns("These hold free text. Repeatable.")] = None

    def __post_init__(self) -> None:
        check_declared(self)
        if self.date_format:
            date_format(self.date_format)  # refuses a pattern that cannot be read
        is_one = isinstance(self.missing, str | int | float)
        codes: Any = [self.missing] if is_one else self.missing or ()
        object.__setattr__(self, "missing", list(map(str, codes)) or None)

    def to_remember(self) -> dict[str, Any]:
        """Give the options that were given and that decide what a cell means, by name."""
        return {name: getattr(self, name) for name in _REMEMBERED if getattr(self, name)}


@dataclass(frozen=True)
class ReadRequest:
    """A source, with all that the caller has said about reading it."""

    source: files.Location
    format: str | None = None
    class_attribute: str | None = UNNAMED_CLASS
    id_attributes: Selection | None = None
    like: Schema | None = None  # gives the types, where the format has none
    sheet: str | None = None
    csv: CsvOptions = field(default_factory=CsvOptions)
    raw_text: bool = False
    takes_options: bool = False  # can the caller pass `sheet` and `csv`?
    takes_ids: bool = False  # can the caller pass `id_attributes`?
    inherits_number_format: bool = False  # from `like`, so the file may well have another

    @property
    def name(self) -> str:
        return files.input_name(self.source)

    def given_options(self) -> list[str]:
        given = vars(self.csv) | {"sheet": self.sheet}
        return [name for name, value in given.items() if value != getattr(CsvOptions, name, None)]

    def as_in_training(self, applicable: Collection[str]) -> Self:
        """Add those `applicable` options that `like` was read with. Given options come first."""
        saved = self.like.provenance.read_with if self.like else None
        if not saved:
            return self
        given = self.csv.to_remember()
        overruled = _NUMBER_FORMAT if given.keys() & _NUMBER_FORMAT else ()
        options: dict[str, Any] = {
            name: saved[name]
            for name, kind in _REMEMBERED.items()
            if name in applicable and name not in overruled and isinstance(saved.get(name), kind)
        }
        if "missing" in options:
            codes = [*map(str, options["missing"]), *given.get("missing", ())]
            options["missing"] = list(dict.fromkeys(codes))
        inherits = bool(options.keys() & _NUMBER_FORMAT)
        return replace(self, csv=replace(self.csv, **options), inherits_number_format=inherits)

    def with_roles(self, schema: Schema, declared_class: int | None = None) -> Schema:
        """Set the class and ids that were asked for. The default class is the one declared."""
        trained = self.like.class_attribute if self.like else None
        if self.class_attribute != UNNAMED_CLASS:
            schema = with_class(schema, self.class_attribute).with_roles(is_class_chosen=True)
        elif trained:
            schema = replace(schema, class_index=schema.positions.get(trained.name, declared_class))
        elif schema.roles.is_class_chosen:
            pass  # by an earlier command
        elif declared_class is not None:
            schema = replace(schema, class_index=declared_class)
        else:
            schema = with_class(schema, "last")
        return with_ids(schema, self.id_attributes)

    def error(self, cause: str, line: int | None, *choices: Choice) -> DataError:
        return DataError(cause, self.name, line, advice=self._advice(choices))

    def warn(self, cause: str, line: int | None, *choices: Choice) -> None:
        warn(str(self.error(cause, line)), advice=self._advice(choices))

    def _advice(self, choices: Sequence[Choice]) -> str:
        """Word the choices, with the `convert` line to run if the caller takes no options."""
        text = "; ".join(f"{purpose}, pass {options}" for purpose, options in choices)
        if self.takes_options or not choices:
            return text
        words = ["arfftools", "convert", os.fspath(self.source)]
        if self.format:
            words += ["--from", self.format]
        if self.sheet is not None:
            words += ["--sheet", self.sheet]
        if (encoding := encoding_of(self.source)) != UTF8:
            words += ["--encoding", encoding]
        if self.id_attributes is not None:
            words += ["--id", selection_text(self.id_attributes)]
        others = [options for _, options in choices if not options.startswith("--id ")]
        line = " ".join([shell_line(words), *option_words(self.csv), others[0]])
        takes = "convert takes such options"
        if len(others) < len(choices):
            takes = "--id works on this command, and convert takes the others"
        like = ", and --like with the training file or the model" if self.like else ""
        return f"{text}; {takes}{like}: `{line}`"
