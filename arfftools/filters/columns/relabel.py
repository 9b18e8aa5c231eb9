"""Renaming and merging labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Matrix
from arfftools.data.schema import Schema, with_attributes
from arfftools.data.selection import Attributes
from arfftools.filters.column_choice import select_sparing_ids
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError, quoted
from arfftools.support.options import Option

_BARE_EQUALS = re.compile(r"(?<!\\)=")


def _read_rules(rules: list[str], encoding: str) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for rule in rules:
        parts = [part.replace(r"\=", "=") for part in _BARE_EQUALS.split(rule)]
        if len(parts) != 2:
            raise OptionError(
                rf"--map takes OLD=NEW, not {quoted(rule)}; for = in either, write \="
            )
        mapping.setdefault(*parts)
    return mapping


def _format_rules(mapping: Mapping[str, str]) -> list[str]:
    return ["=".join(label.replace("=", r"\=") for label in pair) for pair in mapping.items()]


def map_option(help: str) -> Option:
    """--map OLD=NEW, for a field that is a mapping."""
    return Option(
        help, "OLD=NEW", flag="--map", is_repeatable=True, read=_read_rules, format=_format_rules
    )


_RULES = map_option(
    r"Repeatable; the first that fits wins. In OLD, * is any text. For = in a label, write \=."
)


@dataclass(eq=False)
class Relabel(ColumnFilter):
    """Rename or merge labels.

    Only the class changes, unless --attributes names others. Labels that get one name merge.
    Streams in constant memory.

    Example:
      arfftools relabel ionosphere.arff --map "g*=good" --map b=bad -o named.arff
    """

    mapping: Annotated[Mapping[str, str], _RULES]
    attributes: Attributes = None

    name = "relabel"
    _traits = Traits(learns_from_rows=False, keeps_sparse=True, renames_labels=True)

    def _check_options(self) -> None:
        if not self.mapping:
            raise OptionError("say what to rename: --map OLD=NEW")
        if not all(isinstance(label, str) for pair in self.mapping.items() for label in pair):
            raise OptionError("labels are text: write 0 as '0'")

    def _prepare(self) -> Schema:
        schema = self.input_schema_
        self._columns = self._chosen(schema)
        old_labels = {label for c in self._columns for label in schema.attributes[c].labels}
        names: dict[str, str] = {}
        for pattern, new in self.mapping.items():
            wildcard = re.compile(".*".join(map(re.escape, pattern.split("*"))), re.DOTALL)
            matches = (
                [pattern] if pattern in old_labels else list(filter(wildcard.fullmatch, old_labels))
            )
            if not matches:
                raise OptionError(
                    f"no label matches {quoted(pattern)}; `arfftools info` lists them"
                )
            names = dict.fromkeys(matches, new) | names
        changed, self._codes = {}, []
        for column in self._columns:
            old = schema.attributes[column]
            renamed = [names.get(label, label) for label in old.labels]
            codes = {label: code for code, label in enumerate(dict.fromkeys(renamed))}
            changed[column] = replace(old, labels=tuple(codes))
            self._codes.append(np.array([*(codes[label] for label in renamed), np.nan]))
        return with_attributes(schema, changed)

    def _chosen(self, schema: Schema) -> list[int]:
        if self.attributes is not None:
            chosen = select_sparing_ids(schema, self.attributes)
        else:
            chosen = [] if schema.class_index is None else [schema.class_index]
        nominal = [column for column in chosen if schema.attributes[column].kind == "nominal"]
        if not nominal:
            raise OptionError(
                "only nominal attributes have labels; pick one with --attributes, "
                "or run `arfftools nominal` first"
            )
        return nominal

    def _dense_width(self) -> int:
        return len(self._columns)

    def _describe(self) -> Learned:
        labels = [list(self.output_schema_.attributes[c].labels) for c in self._columns]
        return learned_table(attribute=self._names_of(self._columns), labels=labels)

    def _apply(self, block: Dataset) -> Matrix:
        old = matrix.dense(matrix.take_columns(block.values, self._columns))
        indices = np.nan_to_num(old, nan=-1).astype(np.intp)
        new = [codes[column] for codes, column in zip(self._codes, indices.T, strict=True)]
        return matrix.replace_columns(block.values, self._columns, np.column_stack(new))
