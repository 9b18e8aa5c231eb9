"""Renaming and merging labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Matrix
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import Attributes
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.nominals import LabelFrequencies
from arfftools.filters.column_choice import columns_to_change, select_sparing_ids
from arfftools.filters.columns.map_option import map_option
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError, counted, first_few, nearest, note, quoted
from arfftools.support.options import Option

_RULES = map_option(
    r"Repeatable; the first that fits wins. In OLD, * is any text. For = in a label, write \=."
)


@dataclass(eq=False)
class Relabel(ColumnFilter):
    """Rename or merge labels.

    --map changes the class, unless --attributes names others. Labels that get one name merge.
    Streams in constant memory. --merge-rare changes the nominal predictors and never the class; it
    reads a file twice, and holds a pipe in memory.

    Examples:
      arfftools relabel ionosphere.arff --map "g*=good" --map b=bad -o named.arff
      arfftools relabel pots.csv --merge-rare 2 --into other -o common.arff

    Attributes:
        rare_: The labels that --merge-rare merges, by the attribute's name.
    """

    mapping: Annotated[Mapping[str, str] | None, _RULES] = None
    attributes: Attributes = None
    merge_rare: Annotated[
        int | None,
        Option(
            "Merge the labels that have fewer than N rows, if several do.", "N", check=whole_number
        ),
    ] = None
    into: Annotated[
        str | None,
        Option("The name of the merged rare labels. [default: a_or_b]", "LABEL", is_private=True),
    ] = None

    name = "relabel"
    _learned = ("rare_",)

    @property
    def traits(self) -> Traits:
        counts_labels = self.merge_rare is not None
        return Traits(learns_from_rows=counts_labels, keeps_sparse=True, renames_labels=True)

    def _check_options(self) -> None:
        if bool(self.mapping) == (self.merge_rare is not None):
            raise OptionError("say what to rename: --map OLD=NEW or --merge-rare N, one at a time")
        if self.into is not None and self.merge_rare is None:
            raise OptionError("needs --merge-rare", option="--into")
        labels = [*chain.from_iterable((self.mapping or {}).items()), self.into or ""]
        if not all(isinstance(label, str) for label in labels):
            raise OptionError("labels are text: write 0 as '0'")

    def _learn(self, stream: Stream) -> None:
        self.rare_: dict[str, list[str]] = {}
        if self.merge_rare is None:
            return
        schema = stream.schema
        labels = LabelFrequencies(schema, columns_to_change(schema, self.attributes, "nominal"))
        for block in stream:
            labels.add(block)
        for column, counts in zip(labels.columns.tolist(), labels.by_column(), strict=True):
            rare = list(compress(schema.attributes[column].labels, counts < self.merge_rare))
            if len(rare) > 1:
                self.rare_[schema.names[column]] = rare
        merged = counted(sum(map(len, self.rare_.values())), "rare label")
        note(f"merged {merged} in {counted(len(self.rare_), 'attribute')}")

    def _prepare(self) -> Schema:
        schema = self.input_schema_
        if self.mapping:
            self._columns = self._chosen(schema)
            old_labels = {label for c in self._columns for label in schema.attributes[c].labels}
            names = _new_names(self.mapping, old_labels, self._names_of(self._columns))
        else:
            self._columns = sorted(schema.positions[name] for name in self.rare_)
        changed = {}
        self._codes = []
        for column in self._columns:
            old = schema.attributes[column]
            merged = []
            if rare := self.rare_.get(old.name):
                merged = [self.into or "_or_".join(rare)]  # where Weka declares it
                names = dict.fromkeys(rare, merged[0])
            renamed = [names.get(label, label) for label in old.labels]
            codes = {label: code for code, label in enumerate(dict.fromkeys(merged + renamed))}
            changed[column] = replace(old, labels=tuple(codes))
            self._codes.append(np.array([*(codes[label] for label in renamed), np.nan]))
        return schema.with_attributes(changed)

    @property
    def _leaves_fingerprint(self) -> bool:
        return False  # the header shows which labels are left

    def _chosen(self, schema: Schema) -> list[int]:
        if self.attributes is not None:
            chosen = select_sparing_ids(schema, self.attributes)
        else:
            chosen = [] if schema.class_index is None else [schema.class_index]
        nominal = [column for column in chosen if schema.attributes[column].kind == "nominal"]
        if not nominal:
            raise OptionError(
                "only nominal attributes have labels",
                advice="pick one with --attributes, or run `arfftools nominal` first",
            )
        return nominal

    def _input_read(self) -> list[str]:
        return self._names_of(self._columns)

    def _dense_width(self) -> int:
        return len(self._columns)

    def _describe(self) -> Learned:
        labels = [list(self.output_schema_.attributes[c].labels) for c in self._columns]
        return learned_table(attribute=self._names_of(self._columns), labels=labels)

    def _apply(self, block: Dataset) -> Matrix:
        if not self._columns:
            return block.values
        old = matrix.dense(matrix.take_columns(block.values, self._columns))
        indices = np.nan_to_num(old, nan=-1).astype(np.intp)
        new = [codes[column] for codes, column in zip(self._codes, indices.T, strict=True)]
        return matrix.replace_columns(block.values, self._columns, np.column_stack(new))


def _new_names(mapping: Mapping[str, str], labels: set[str], owners: list[str]) -> dict[str, str]:
    """Give the new name of each label that a rule fits."""
    names: dict[str, str] = {}
    for pattern, new in mapping.items():
        matches = [pattern]
        if pattern not in labels:
            wildcard = re.compile(".*".join(map(re.escape, pattern.split("*"))), re.DOTALL)
            matches = list(filter(wildcard.fullmatch, labels))
        if not matches:
            hint = nearest(pattern, labels, "--attributes picks others, and `info` lists labels")
            listed = first_few(list(map(quoted, owners)), 3)
            raise OptionError(f"no label matches {quoted(pattern)} in {listed}", advice=hint)
        names |= {label: new for label in matches if label not in names}
    return names
