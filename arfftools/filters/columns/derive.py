"""Weka's AddExpression and MathExpression, with names in place of numbers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import Selection, attribute_list, select
from arfftools.data.core.stream import Stream
from arfftools.data.matching.alignment import MismatchError
from arfftools.filters.column_choice import columns_outside
from arfftools.filters.expressions.expression import warn_of_impossible
from arfftools.filters.expressions.formula import Formula, split_formula
from arfftools.filters.expressions.parser import parse
from arfftools.filters.expressions.terms import cells_of
from arfftools.filters.width import require_few_unused
from arfftools.steps.base import Learned
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError, quoted
from arfftools.support.options import Option

EACH_HELP = (
    "Change each of these, for which NAME stands: --each 1-9 'x=log1p(x)'. "
    "A range takes only its numeric predictors."
)
_FORMULAS = Option(
    "What to compute.", "NAME=EXPRESSION...", is_bare=True, is_repeatable=True, is_private=True
)


@dataclass(eq=False)
class Derive(ColumnFilter):
    """Compute columns from others, by formulas such as ``"bmi=kg/m^2"``.

    A new name goes before the class, and an old one is replaced in place. Each formula sees the
    results of those before it. docs/expressions.md has the language.

    Attributes:
      output_schema_: The header with the computed columns. Nothing is learned from the rows.
    """

    formulas: Annotated[str | Sequence[str], _FORMULAS]
    each: Annotated[Selection | None, attribute_list(EACH_HELP)] = None

    name = "derive"
    _leaks_class = False

    @property
    def traits(self) -> Traits:
        leaks = self._leaks_class
        return Traits(
            learns_from_rows=False,
            keeps_sparse=True,
            renames_labels=True,
            computes_values=True,
            uses_class=leaks,
            leaks_class=leaks,
            new_names=() if self.each else tuple(split_formula(text)[0] for text in self._texts()),
        )

    def _texts(self) -> Sequence[str]:
        return [self.formulas] if isinstance(self.formulas, str) else self.formulas

    def _check_options(self) -> None:
        if not self._texts():
            raise OptionError("say what to compute, such as 'bmi=kg/m^2'")
        for text in self._texts():
            parse(text, split_formula(text)[1])

    def _preview(self, stream: Stream) -> None:
        if self.each is not None:
            require_few_unused(stream, "derive --each")

    def _prepare(self) -> Schema:
        schema = self.input_schema_
        each_names = self._each()
        self._formulas: list[Formula] = []
        for text in self._texts():
            self._formulas.append(Formula(text, schema, each_names))
            schema = self._formulas[-1].schema
        reads = [pair for formula in self._formulas for pair in formula.reads.items()]
        self._changed = {name for name, _ in reads}
        self._read = {name for _, sources in reads for name in sources}
        if target := schema.class_attribute:
            self._leaks_class = any(
                name != target.name and target.name in sources for name, sources in reads
            )
        return schema

    def _each(self) -> list[str] | None:
        if self.each is None:
            return None
        schema = self.input_schema_
        spared = set(columns_outside(schema, schema.predictor_span("numeric")).tolist())
        if columns := select(schema, self.each, spared):
            return [schema.names[column] for column in columns]
        raise OptionError("the ranges of --each hold no numeric predictor; name others one by one")

    def _passed_ids(self) -> dict[int, int]:
        names = self.input_schema_.names
        ids = super()._passed_ids()
        return {column: ids[column] for column in ids if names[column] not in self._changed}

    def _input_read(self) -> set[str]:
        return self._read | self._changed

    def _dense_width(self) -> int:
        return max(formula.dense_width for formula in self._formulas)

    def _transform(self, stream: Stream, is_training: bool) -> Stream:
        for _, attribute in self.input_schema_.listed_attributes():
            if attribute.mark and attribute.name in self._read:
                _require_like(attribute.name, self.input_schema_, stream.schema)
        return super()._transform(stream, is_training)

    def _apply_to_all(self, blocks: Iterator[Dataset], schema: Schema) -> Iterator[Dataset]:
        ids_read = self._read.intersection(self.input_schema_.names[c] for c in self._passed_ids())
        impossible: Counter[str] = Counter()
        rows = 0
        for block in blocks:
            ids = {name: cells_of(block, name) for name in ids_read}
            for formula in self._formulas:
                block = formula.apply(block, rows, ids, impossible)
            rows += len(block)
            yield replace(block, schema=schema)
        warn_of_impossible(impossible)

    def _describe(self) -> Learned:
        return [
            {
                "attribute": name,
                "type": formula.schema.attributes[formula.schema.positions[name]].kind,
                "formula": formula.text,
            }
            for formula in self._formulas
            for name in formula.reads
        ]


def _require_like(name: str, trained: Schema, given: Schema) -> None:
    """Refuse new rows that lack an id which a formula reads, or give it another type."""
    if name not in given.positions:
        raise MismatchError(f"attribute {quoted(name)}, which derive reads, is absent here")
    given_kind = given.attributes[given.positions[name]].kind
    trained_kind = trained.attributes[trained.positions[name]].kind
    if given_kind != trained_kind and {given_kind, trained_kind} != {"nominal", "string"}:
        raise MismatchError(
            f"attribute {quoted(name)} is {given_kind} here, "
            f"but {trained_kind} in the training data"
        )
