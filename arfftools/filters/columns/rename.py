"""Weka's RenameAttribute."""

from collections import Counter
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from typing import Annotated

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import select
from arfftools.filters.columns.map_option import map_option
from arfftools.steps.base import Learned
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError, quoted

_RULES = map_option(r"Repeatable. OLD is a name, or a 1-based number. For = in a name, write \=.")


@dataclass(eq=False)
class Rename(ColumnFilter):
    """Give attributes other names.

    All change at once, so two can swap. The class and ids keep their roles. Streams in constant
    memory.

    Example:
      arfftools rename pots.csv --map "kiln temperature=celsius" -o renamed.arff

    Attributes:
      output_schema_: The header with the new names. Nothing is learned from the rows.
    """

    mapping: Annotated[Mapping[str, str], _RULES]

    name = "rename"

    @property
    def traits(self) -> Traits:
        return Traits(
            learns_from_rows=False, keeps_sparse=True, new_names=tuple(self.mapping.values())
        )

    def unused_input(self, unused_output: Set[str]) -> Set[str]:
        names = (attribute.name for _, attribute in self.input_schema_.listed_attributes())
        return {name for name in names if self._new_names.get(name, name) in unused_output}

    def _check_options(self) -> None:
        if not self.mapping:
            raise OptionError("say what to rename: --map OLD=NEW")
        if not all(isinstance(name, str) for pair in self.mapping.items() for name in pair):
            raise OptionError("names are text: write 1 as '1'")
        if not all(self.mapping.values()):
            raise OptionError("a new name cannot be empty")

    def _prepare(self) -> Schema:
        schema = self.input_schema_
        changed = {}
        for old, new in self.mapping.items():
            column, *others = select(schema, [old] if old in schema.positions else old)
            if others:
                raise OptionError(
                    f"renames one attribute, and {quoted(old)} names several", option="--map"
                )
            if column in changed:
                raise OptionError(f"renames {quoted(schema.names[column])} twice", option="--map")
            changed[column] = replace(schema.attributes[column], name=new)
        self._new_names = {schema.names[column]: new.name for column, new in changed.items()}
        for name, uses in Counter(self._new_names.values()).items():
            is_still_taken = name in schema.positions and name not in self._new_names
            if uses > 1 or is_still_taken:
                raise OptionError(f"two attributes would be named {quoted(name)}")
        return schema.with_attributes(changed)

    def _passed_ids(self) -> dict[int, int]:
        return {column: column for column in self.input_schema_.marked_columns("id")}

    def _apply_to_all(self, blocks: Iterator[Dataset], schema: Schema) -> Iterator[Dataset]:
        for block in blocks:
            objects = {
                self._new_names.get(name, name): cells for name, cells in block.objects.items()
            }
            yield Dataset(schema, block.values, block.weights, objects)

    def _describe(self) -> Learned:
        return [{"attribute": old, "renamed": new} for old, new in self._new_names.items()]
