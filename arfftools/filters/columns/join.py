"""Adding another table's columns: by key, or side by side as Weka's ``Instances merge`` does."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, pieces
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.selection import Selection, attribute_list, select_in_order
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.data.core.strings import Strings
from arfftools.data.matching.alignment import MismatchError
from arfftools.filters.columns.lookup import Lookup, side_by_side
from arfftools.filters.new_columns import insert_columns, with_new_attributes
from arfftools.filters.width import require_listable_width
from arfftools.formats.files import Location, input_name, path_text
from arfftools.formats.io import read_lookup_table
from arfftools.formats.table import format_unless_named
from arfftools.steps.base import Learned
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits
from arfftools.support.errors import (
    DataError,
    OptionError,
    blaming,
    counted,
    first_few,
    quoted,
    warn,
)
from arfftools.support.input_file import InputFile
from arfftools.support.options import Option

ON_HELP = "The key: attributes that both tables have. [default: pair the rows by position]"


def _one_file(files: list[Location]) -> Location:
    if len(files) > 1:
        raise OptionError("it takes one file; for more, join again")
    return files[0]


_FILE = Option(
    "The table whose columns to add.",
    "FILE",
    is_bare=True,
    is_repeatable=True,
    read=_one_file,
    format=lambda file: path_text(file, "join"),
)


@dataclass(eq=False)
class Join(ColumnFilter):
    """Add the columns of another file, in any format, before the class.

    With `on`, each row gets those of the file's row that has its key, or missing values if none
    has. The file's table is held, and saved with the filter. Without `on`, rows are paired by
    position, which cannot be scored or saved.

    Attributes:
      keys_: The names of the key's attributes.
      header_: The file's attributes, each as its name, type, labels, date format, weight and role.
      comments_: The file's comments, which hold its credits and what was fitted on it.
      values_: The file's values, as in a Dataset. None without `on`.
      strings_: The cells of its string attributes, by name.
    """

    file: Annotated[Location, _FILE]
    on: Annotated[Selection | None, attribute_list(ON_HELP)] = None
    encoding: str = "utf-8"
    format: str | None = None  # if its extension names none

    name = "join"
    _learned = ("keys_", "header_", "comments_", "values_", "strings_")
    _leaks_class = False
    _needs_a_match = False

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the rows of a join by position, since its stream holds an open file."""
        state = dict(vars(self))
        if isinstance(state.get("_right"), Stream):
            state["_right"] = state["_right"].collect()
        return state

    def forgetting(self, unused: Container[str]) -> Self:
        """Copy the fitted step, without the cells and labels of these added columns."""
        smaller = self.as_fitted()
        if not self.keys_:
            return smaller
        attributes = list(map(_attribute, self.header_))
        names = {added.name for added in self._added if added.name in unused}
        columns = [c for c, attribute in enumerate(attributes) if attribute.name in names]
        for column in columns:
            attributes[column] = replace(attributes[column], labels=())
        rows = self.values_.shape[0]
        gaps = np.full((rows, len(columns)), np.nan)
        smaller.header_ = list(map(_entry, attributes))
        smaller.values_ = matrix.replace_columns(self.values_, columns, gaps)
        smaller.strings_ = {
            name: [None] * rows if name in names else cells for name, cells in self.strings_.items()
        }
        smaller.finish()
        return smaller

    def _check_options(self) -> None:
        path_text(self.file, "join")

    @property
    def traits(self) -> Traits:
        return Traits(
            learns_from_rows=False,
            uses_class=self._leaks_class,
            leaks_class=self._leaks_class,
            pairs_by_position=self.on is None,
            keeps_sparse=True,
            holds_training_rows=self.on is not None,
            files=(path_text(self.file, "join"),),
        )

    def _learn(self, stream: Stream) -> None:
        left = stream.schema
        keys = [] if self.on is None else select_in_order(left, self.on)
        if self.on is not None and not keys:
            raise OptionError("names no attribute", option="--on")
        self.keys_ = [left.names[column] for column in keys]
        right = self._open([left.attributes[column] for column in keys])
        require_listable_width(right.schema, "the table that is joined")
        self.header_ = list(map(_entry, right.schema.attributes))
        self.comments_ = Schema("", (Attribute(""),)).with_past_of(right.schema).header_comments()
        self.values_: Any = None
        self.strings_: dict[str, list[str | None]] = {}
        if not keys:
            self._right: Stream | Dataset = right.rereadable()
            return
        table = right.collect()
        self.values_ = table.values
        self.strings_ = {name: cells.tolist() for name, cells in table.objects.items()}

    def _open(self, keys: list[Attribute]) -> Stream:
        texts = [key.name for key in keys if _may_be_any_text(key)]
        dates = (key.date_format for key in keys if key.kind == "date" and key.mark == "id")
        format = format_unless_named(self.file, self.format)
        try:
            return read_lookup_table(
                InputFile.of(self.file, self.encoding), texts, format, next(dates, None)
            )
        except OptionError as error:  # it lacks a key, and the message must say which side does
            source = input_name(self.file)
            raise DataError(error.cause, source, advice=error.advice, option=error.option) from None

    def _restore(self, record: Record) -> None:
        if not record.learned["keys_"]:
            raise OptionError("a saved join has no key")
        super()._restore(record)

    def _prepare(self) -> Schema:
        left = self.input_schema_
        source = input_name(self.file)
        with blaming(source):
            if self.keys_:
                right = Schema(source, tuple(map(_attribute, self.header_)), None)
                strings = {name: Strings.of(cells) for name, cells in self.strings_.items()}
                weights = np.ones(self.values_.shape[0])
                self._lookup = Lookup(Dataset(right, self.values_, weights, strings), self.keys_)
                self._added = self._lookup.added
            else:
                self._added = self._right.schema.attributes
        self._check_left(left)
        self._leaks_class = bool(left.class_attribute and left.class_attribute.name in self.keys_)
        return with_new_attributes(left, self._added)

    def _check_left(self, left: Schema) -> None:
        source = input_name(self.file)
        if both := [quoted(a.name) for a in self._added if a.name in left.positions]:
            key = "" if self.keys_ else "; a key goes after --on"
            raise DataError(
                f"both this and {source} have {first_few(both, 3)}",
                advice=f"`arfftools rename` or `arfftools remove` changes one side{key}",
            )
        for name in self.keys_:
            if name not in left.positions:
                raise MismatchError(f"the key {quoted(name)} is absent here")
            # New rows need not say again that the key is an id.
            trained = self.input_schema_.attributes[self.input_schema_.positions[name]]
            given = left.attributes[left.positions[name]]
            self._lookup.require_same_kind(replace(given, mark=given.mark or trained.mark))

    def _required_input(self) -> tuple[Schema, set[int]]:
        """Ask for rows that are joined already, so that a key which training lacks still works."""
        return self.output_schema_, set()

    def _input_read(self) -> list[str]:
        return self.keys_

    def _open_nominals(self) -> list[str]:
        """Let new keys pass. A later step may join on them too, and warns if it cannot."""
        return list(self.keys_)

    def _transform_training(self, stream: Stream) -> Stream:
        self._needs_a_match = True  # among a few new rows, it is no surprise if none has one
        return super()._transform_training(stream)

    def _transform(self, stream: Stream, is_training: bool) -> Stream:
        self._check_left(stream.schema)
        left = stream.schema
        joined = with_new_attributes(left, self._added)
        schema = joined.with_past_of(joined.with_header_comments(self.comments_))

        def blocks() -> Iterator[Dataset]:
            source = input_name(self.file)
            pairs = (
                self._matched(stream)
                if self.keys_
                else side_by_side(stream, as_stream(self._right), source)
            )
            for block, added in pairs:
                values = insert_columns(block, added.values)
                yield Dataset(schema, values, block.weights, {**block.objects, **added.objects})

        return super()._transform(derived(stream, schema, blocks), is_training)

    def _matched(self, stream: Stream) -> Iterator[tuple[Dataset, Dataset]]:
        """Yield each block, and the columns that it gains."""
        rows = unmatched = 0
        example = ""
        for block in (piece for whole in stream for piece in pieces(whole, len(self._added))):
            added, is_unmatched = self._lookup.rows_for(block)
            if is_unmatched.any() and not example:
                example = self._lookup.key_text(block, int(is_unmatched.argmax()))
            rows += len(block)
            unmatched += int(is_unmatched.sum())
            yield block, added
        source = input_name(self.file)
        if self._needs_a_match and rows and unmatched == rows:
            raise DataError(
                f"no row has a match in {source}: the first key here is {example}, "
                f"and there {self._lookup.first_key}"
            )
        if unmatched:
            warn(
                f"{unmatched:,} of {counted(rows, 'row')} found no match in {source}, such as "
                f"{example}; the new columns are missing there",
                f"some rows found no match in {source}; the new columns are missing there",
            )

    def _records(self) -> list[Record]:
        if not self.keys_:
            raise OptionError(
                "a join by position cannot be saved for new rows", advice="give it --on KEY"
            )
        return super()._records()

    def _describe(self) -> Learned:
        keys = [{"attribute": name, "role": "key"} for name in self.keys_]
        return keys + [{"attribute": added.name, "role": "added"} for added in self._added]


def _may_be_any_text(key: Attribute) -> bool:
    """Tell whether the right table's key is text. An id that is a number here may be X9 there."""
    return key.kind in ("nominal", "string") or (key.kind == "numeric" and key.mark == "id")


def _entry(attribute: Attribute) -> list[Any]:
    labels = list(attribute.labels)
    pattern = attribute.date_format
    return [attribute.name, attribute.kind, labels, pattern, attribute.weight, attribute.mark]


def _attribute(entry: list[Any]) -> Attribute:
    name, kind, labels, pattern, weight, mark = entry
    return Attribute(name, kind, tuple(labels), pattern, (), weight, mark)
