"""Weka's ``Instances append``, for files whose headers differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute, Schema, label_codes
from arfftools.data.core.stream import Stream
from arfftools.data.core.texts import format_exactly
from arfftools.data.matching.alignment import Alignment
from arfftools.filters.width import require_few_unused
from arfftools.formats.dates import date_format
from arfftools.formats.files import Location, input_name, path_text
from arfftools.formats.io import read_new_rows
from arfftools.formats.table import format_unless_named
from arfftools.steps.filter import RowFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError, OptionError, blaming, first_few, quoted
from arfftools.support.input_file import InputFile
from arfftools.support.options import Option

_ROWS_COMPARED = 5  # inputs that begin alike for this long are taken for the same rows
_FINEST_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss.SSS"


def _listed(files: Location | Sequence[Location]) -> Sequence[Any]:
    return files if isinstance(files, Sequence) and not isinstance(files, str) else [files]


def _paths(files: Location | Sequence[Location]) -> list[str]:
    return [path_text(path, "append") for path in _listed(files)]


_FILES = Option("The files to add.", "FILE...", is_bare=True, is_repeatable=True, format=_paths)


@dataclass(eq=False)
class Append(RowFilter):
    """Add the rows of other files, in any format, after these.

    Attributes are matched by name, and labels are united. The files are read when the rows are,
    so a saved model does not need them.
    """

    files: Annotated[Location | Sequence[Location], _FILES]
    encoding: str = "utf-8"
    format: str | None = None  # of those whose extension names none

    name = "append"
    _has_a_repeat = False  # known once the files are open

    def _check_options(self) -> None:
        if not _paths(self.files):
            raise OptionError("name a file to append")

    @property
    def traits(self) -> Traits:
        return Traits(
            learns_from_rows=False,
            copies_rows=self._has_a_repeat,
            chooses_rows=True,
            files=tuple(_paths(self.files)),
        )

    def _preview(self, stream: Stream) -> None:
        require_few_unused(stream, self.name)

    def _rows(self, stream: Stream) -> Stream:
        paths = [InputFile.of(path, self.encoding) for path in _listed(self.files)]
        inputs = [stream]
        for path in paths:
            format = format_unless_named(path, self.format)
            inputs.append(read_new_rows(path, stream.schema, format))
        names = [stream.schema.relation, *map(input_name, paths)]
        for other, name in zip(inputs[1:], names[1:], strict=True):
            _require_same_names(stream.schema, other.schema, name)
        starts = [repr(each.first_block().take(slice(_ROWS_COMPARED)).to_rows()) for each in inputs]
        self._has_a_repeat = len(set(starts)) < len(starts)
        differing = [
            name
            for name in stream.schema.names
            if len({_type(_attribute(each.schema, name)) for each in inputs}) > 1
        ]
        inputs = [stream.rereadable() for stream in inputs] if differing else inputs
        schema = _united(inputs, names, differing)
        parts = []
        for each, name in zip(inputs, names, strict=True):
            with blaming(name):
                parts.append(Alignment(each.schema, schema).of_stream(each).with_schema(schema))

        def blocks() -> Iterator[Dataset]:
            for part in parts:
                yield from part

        return Stream(
            schema, blocks(), blocks if all(stream.can_restart for stream in inputs) else None
        )


def _attribute(schema: Schema, name: str) -> Attribute:
    return schema.attributes[schema.positions[name]]


def _type(attribute: Attribute) -> tuple[str, str]:
    return attribute.kind, attribute.date_format


def _require_same_names(first: Schema, other: Schema, source: str) -> None:
    for verb, having, lacking in (("lacks", first, other), ("adds", other, first)):
        if unmatched := [quoted(name) for name in having.names if name not in lacking.positions]:
            raise DataError(
                f"it {verb} {first_few(unmatched, 3)}, and the inputs need the same attributes",
                source,
                advice="`arfftools remove` drops some",
            )


def _united(inputs: list[Stream], sources: list[str], differing: list[str]) -> Schema:
    first = inputs[0].schema
    cells = [_distinct_cells(stream, differing) for stream in inputs]
    attributes = []
    for name in first.names:
        versions = [_attribute(stream.schema, name) for stream in inputs]
        mark = next((version.mark for version in versions if version.mark), None)
        if name in differing:
            versions = _common_type(versions, [by_name[name] for by_name in cells], sources)
        labels = versions[0].labels
        for version in versions[1:]:
            known = label_codes(labels)
            labels += tuple(label for label in version.labels if label not in known)
        attributes.append(replace(versions[0], labels=labels, mark=mark))
    # The others' comments hold their credits, and what was fitted on them.
    united = replace(first, attributes=tuple(attributes))
    for other in inputs[1:]:
        united = united.with_past_of(other.schema)
    return united.with_provenance(empty_columns=())


def _distinct_cells(stream: Stream, names: list[str]) -> dict[str, set[Any]]:
    """Give the known values of these attributes."""
    distinct: dict[str, set[Any]] = {name: set() for name in names}
    for block in stream if names else ():
        for name in names:
            distinct[name].update(cell for cell in block.column(name) if cell is not None)
    return distinct


def _can_hold(date: Attribute, moments: set[float]) -> bool:
    try:
        return all(map(date_format(date.date_format).format, moments))
    except DataError:
        return False


def _common_type(
    versions: list[Attribute], cells: list[set[Any]], sources: list[str]
) -> list[Attribute]:
    """Choose one type for an attribute. An empty column's type was a guess, and does not count."""
    filled = [index for index, distinct in enumerate(cells) if distinct] or [0]
    kinds = {versions[index].kind for index in filled}
    if kinds == {"date"}:
        dates = [version for version in versions if version.kind == "date"]
        moments = set().union(*cells)
        finest = replace(dates[0], date_format=_FINEST_DATE_FORMAT)
        return [next((date for date in dates if _can_hold(date, moments)), finest)]
    if len(kinds) == 1:
        return [version for version in versions if version.kind in kinds]
    is_id = any(version.mark == "id" for version in versions)
    if kinds == {"nominal", "string"} or (is_id and kinds == {"numeric", "string"}):
        return [replace(versions[0], kind="string", labels=())]
    if kinds == {"nominal", "numeric"}:
        nominal = [version for version in versions if version.kind == "nominal"]
        declared = {label for version in nominal for label in version.labels}
        numbers = (cell for distinct in cells for cell in distinct if isinstance(cell, float))
        if declared.issuperset(map(format_exactly, numbers)):
            return nominal
    first = versions[filled[0]]
    other = next(index for index in filled if versions[index].kind != first.kind)
    raise DataError(
        f"attribute {quoted(first.name)} is {versions[other].kind} here, but {first.kind} in an "
        "earlier input",
        sources[other],
        advice="`arfftools nominal` turns numbers into labels",
    )
