"""Weka's NominalToString."""

from dataclasses import dataclass, replace

from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import Attributes
from arfftools.data.core.stream import Stream
from arfftools.filters.column_choice import named_or_class
from arfftools.steps.base import Learned
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError
from arfftools.support.weka_mode import is_weka_mode


@dataclass(eq=False)
class String(ColumnFilter):
    """Turn labels into strings.

    Only the class changes, unless --attributes names others. New rows may then hold any text
    there, and `vectorize` can read it. Streams in constant memory.

    Example:
      arfftools string pots.csv --attributes clay -o texts.arff

    Attributes:
      columns_: The indices of the attributes that become strings.
    """

    attributes: Attributes = None

    name = "string"
    traits = Traits(learns_from_rows=False, keeps_sparse=True)
    _learned = ("columns_",)

    def _learn(self, stream: Stream) -> None:
        schema = stream.schema
        chosen = named_or_class(schema, self.attributes)
        self.columns_ = [c for c in chosen if schema.attributes[c].kind == "nominal"]
        has_strings = any(schema.attributes[column].kind == "string" for column in chosen)
        if not (self.columns_ or has_strings or is_weka_mode()):
            raise OptionError(
                "no chosen attribute has labels",
                advice="`arfftools nominal` first turns numbers into them",
            )

    def _prepare(self) -> Schema:
        schema = self.input_schema_
        old = {column: schema.attributes[column] for column in self.columns_}
        return schema.with_attributes({c: replace(old[c], kind="string", labels=()) for c in old})

    def _required_input(self) -> tuple[Schema, set[int]]:
        """Ask for the output's header: matching rows to it is all the work, and loses no label."""
        return self.output_schema_, set()

    def _input_read(self) -> list[str]:
        return self._names_of(self.columns_)

    def _passed_ids(self) -> dict[int, int]:
        return {c: place for c, place in super()._passed_ids().items() if c not in self.columns_}

    def _describe(self) -> Learned:
        attributes = (self.input_schema_.attributes[column] for column in self.columns_)
        return [{"attribute": old.name, "labels": len(old.labels)} for old in attributes]
