"""What a reader is asked for, and how it names the option that would settle a doubt."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from arfftools.data.marks import with_ids
from arfftools.data.schema import Schema
from arfftools.data.selection import Selection, with_class
from arfftools.formats import files
from arfftools.support.checks import whole_number
from arfftools.support.errors import shell_line


@dataclass(frozen=True)
class CsvOptions:
    """The options of `convert` for cells without types: CSV's, and a workbook's."""

    delimiter: str | None = None
    quote: str | None = None
    skip_lines: int = 0
    header: bool | None = None
    skip_rows: int = 0
    decimal_comma: bool = False
    thousands: str | None = None
    date_format: str | None = None
    missing: Sequence[str] | None = None
    keep_na: bool = False
    numeric: Selection | None = None
    nominal: Selection | None = None
    string: Selection | None = None

    def __post_init__(self) -> None:
        whole_number(self.skip_lines, "--skip-lines", least=0)
        whole_number(self.skip_rows, "--skip-rows", least=0)


@dataclass(frozen=True)
class Request:
    source: files.Location
    format: str | None = None
    class_attribute: str | None = "last"
    encoding: str = "utf-8"
    id_attributes: Selection | None = None
    like: Schema | None = None  # gives the types, where the format has none
    sheet: str | None = None
    csv: CsvOptions = field(default_factory=CsvOptions)
    raw_text: bool = False
    takes_options: bool = False  # can the caller pass `sheet` and `csv`?

    @property
    def name(self) -> str:
        return files.input_name(self.source)

    def given_options(self) -> list[str]:
        defaults = vars(CsvOptions()) | {"sheet": None}
        given = vars(self.csv) | {"sheet": self.sheet, "missing": self.csv.missing or None}
        return [name for name, default in defaults.items() if given[name] != default]

    def with_roles(self, schema: Schema, declared_class: int | None = None) -> Schema:
        """The class and ids that were asked for. A class that the file declares is the default."""
        trained = self.like.class_attribute if self.like else None
        if self.class_attribute != "last":
            schema = with_class(schema, self.class_attribute)
        elif trained:
            schema = replace(schema, class_index=schema.positions.get(trained.name, declared_class))
        elif declared_class is not None:
            schema = replace(schema, class_index=declared_class)
        else:
            schema = with_class(schema, "last")
        return with_ids(schema, self.id_attributes)

    def advice(self, *choices: tuple[str, str]) -> str:
        """Words for each choice, which is a purpose and the options of `convert` that serve it."""
        text = "; ".join(f"{purpose}, pass {options}" for purpose, options in choices)
        if self.takes_options:
            return text
        words = ["arfftools", "convert", os.fspath(self.source)]
        if self.format:
            words += ["--from", self.format]
        if self.sheet is not None:
            words += ["--sheet", self.sheet]
        if self.encoding != "utf-8":
            words += ["--encoding", self.encoding]
        line = f"{shell_line(words)} {choices[0][1]}"
        like = ", and --like with the training file" if self.like else ""
        return f"{text}; convert takes such options{like}: `{line}`"
