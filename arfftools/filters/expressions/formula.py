"""NAME=EXPRESSION: what one formula of `derive` does to a header and to its rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Matrix, Objects
from arfftools.data.core.schema import Attribute, Schema
from arfftools.filters.expressions.expression import Expression
from arfftools.filters.expressions.parser import BACKTICKED, unquoted
from arfftools.filters.expressions.terms import Cells, Inputs, Term, decoded, encoded
from arfftools.filters.new_columns import insert_columns, with_new_attributes
from arfftools.support.errors import OptionError, quoted

_TARGET = re.compile(rf"\s*+((?!``\s*=){BACKTICKED}|\w[\w .-]*+)\s*+=(?!=)")


def split_formula(text: object) -> tuple[str, int]:
    """Give the name before the =, and where the expression starts."""
    match = _TARGET.match(text) if isinstance(text, str) else None
    if not match:
        raise OptionError(
            f"derive takes NAME=EXPRESSION, such as 'bmi=kg/m^2', not {quoted(str(text))}; "
            "a NAME with signs in it goes in `backticks`"
        )
    return unquoted(match[1]) if match[1][0] == "`" else match[1].rstrip(), match.end()


class Formula:
    """It sets the column NAME or, given `each`, those columns, for each of which NAME stands.

    `schema` is the output's header. `reads` has, for each column that it sets, those that it reads.
    """

    def __init__(self, text: str, schema: Schema, each: Sequence[str] | None = None) -> None:
        self.text = text
        self._name, start = split_formula(text)
        self._is_each = each is not None
        self._is_new = each is None and self._name not in schema.positions
        # Columns of one type are computed together, as one long column.
        alike: dict[Attribute, list[str]] = defaultdict(list)
        for name in each or ():
            alike[replace(schema.attributes[schema.positions[name]], name="")].append(name)
        self._groups = [
            (_expression_for(text, schema, start, self._name, names[0]), names)
            for names in alike.values()
        ] or [(Expression(text, schema, start), [self._name])]
        self.reads = {
            name: {name if read == self._name and each else read for read in expression.names}
            for expression, names in self._groups
            for name in names
        }
        self.schema = self._output_schema(schema)
        self._keeps_zeros = [self._is_zero_at_zero(*group, schema) for group in self._groups]
        # How many dense columns it makes of a sparse row.
        self.dense_width = 1 if all(self._keeps_zeros) else len(self.reads)

    def apply(
        self, block: Dataset, rows_before: int, ids: Mapping[str, Cells], impossible: Counter[str]
    ) -> Dataset:
        """Compute a block. `ids` has the cells of the ids that it reads, as the rows gave them."""
        objects = {name: cells for name, cells in block.objects.items() if name not in self.reads}
        parts = []
        for (expression, names), keeps_zeros in zip(self._groups, self._keeps_zeros, strict=True):
            others = expression.names - {self._name} if self._is_each else expression.names
            inputs = Inputs.of(block, others - ids.keys(), rows_before)
            inputs.columns.update({name: ids[name] for name in others & ids.keys()})
            if self._is_each:
                old_values = matrix.take_columns(
                    block.values, [block.schema.positions[n] for n in names]
                )
                layout = old_values if keeps_zeros else matrix.dense(old_values)
                inputs = self._for_each(block, names, layout, inputs)
            else:
                layout = np.empty((len(block), 1))
            cells = expression.compute(inputs, impossible).reshape(matrix.stored(layout).shape)
            if expression.term.kind == "string":
                objects.update(zip(names, cells.T, strict=True))
            numbers = encoded(self._attribute(names[0]), cells.ravel()).reshape(cells.shape)
            parts.append(matrix.with_stored(layout, numbers))
        new = matrix.stack(parts, axis=1)
        if self._is_new:
            values = insert_columns(block, new)
        else:
            columns = [self.schema.positions[name] for name in self.reads]
            values = matrix.replace_columns(block.values, columns, new)
        return Dataset(self.schema, values, block.weights, objects)

    def _for_each(self, block: Dataset, names: list[str], values: Matrix, others: Inputs) -> Inputs:
        """Make a line of inputs for each stored cell of `values`, the columns `names`."""
        attribute = block.schema.attributes[block.schema.positions[names[0]]]
        cells: Cells | Objects = decoded(attribute, matrix.stored(values).ravel())
        if attribute.kind == "string":
            cells = np.column_stack([block.objects[name] for name in names]).ravel()
        repeats = np.diff(values.indptr) if matrix.is_sparse(values) else len(names)
        columns = {name: column.repeat(repeats) for name, column in others.columns.items()}
        return Inputs(columns | {self._name: cells}, others.row_numbers.repeat(repeats))

    def _output_schema(self, schema: Schema) -> Schema:
        if self._is_new:
            term = self._groups[0][0].term
            return with_new_attributes(schema, [_of_kind(Attribute(self._name), term)])
        changed = {
            column: _of_kind(schema.attributes[column], expression.term)
            for expression, names in self._groups
            for column in map(schema.positions.__getitem__, names)
        }
        return schema.with_attributes(changed)

    def _is_zero_at_zero(self, expression: Expression, names: list[str], schema: Schema) -> bool:
        """Tell whether the zeros that sparse rows leave out can be left out of the work too."""
        if not self._is_each or expression.counts_rows or expression.names - {self._name}:
            return False
        old = schema.attributes[schema.positions[names[0]]]
        new = self._attribute(names[0])
        if "string" in (old.kind, new.kind):
            return False
        inputs = Inputs({self._name: decoded(old, np.zeros(1))}, np.ones(1))
        return bool(encoded(new, expression.compute(inputs, Counter()))[0] == 0)

    def _attribute(self, name: str) -> Attribute:
        return self.schema.attributes[self.schema.positions[name]]


def _expression_for(text: str, schema: Schema, start: int, alias: str, name: str) -> Expression:
    try:
        return Expression(text, schema, start, {alias: schema.attributes[schema.positions[name]]})
    except OptionError as error:
        raise OptionError(f"with {quoted(name)} for {quoted(alias)}, {error}") from None


def _of_kind(attribute: Attribute, term: Term) -> Attribute:
    """Give the attribute, with the type of what the term gives."""
    kind = term.kind
    if kind == "missing" or kind == "duration":
        kind = "numeric"
    labels = term.labels if kind == "nominal" else ()
    return replace(attribute, kind=kind, labels=labels, date_format=term.date_format, attributes=())
