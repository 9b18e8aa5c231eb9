"""A Weka filter as our fitted steps, with Weka's relation name, labels and column order."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.stream import Stream, map_blocks
from arfftools.steps.filter import Filter, RowFilter
from arfftools.weka.fitting.steps import apply_step, built, checked, unfitted_steps
from arfftools.weka.table.ranges import position
from arfftools.weka.table.scheme import FilterWays, Scheme, Storage


@dataclass
class Link:
    """One filter of Weka's, and the fitted steps that do its work."""

    scheme: Scheme
    members: list["Link"] = field(default_factory=list)  # a MultiFilter's, which are fitted first
    steps: list[Filter] = field(default_factory=list)
    relation: str = ""  # of its output

    @property
    def _ways(self) -> FilterWays:
        return self.scheme.row.ways

    def fit_transform(self, stream: Stream) -> Stream:
        """Fit on the first batch, and give its output."""
        schema = stream.schema
        if self.scheme.needs_class:
            self.scheme.require_class(schema)
        self.relation = schema.relation
        if self._ways.added_to_relation:
            self.relation += self._ways.added_to_relation(self.scheme, schema)
        if self._ways.resolved:
            self.scheme = self._ways.resolved(self.scheme, schema)
        if self.members:
            fitted_members = [member.scheme for member in self.members]
            self.scheme = self.scheme.with_values({self._ways.members_flag: fitted_members})
        self.relation += self.scheme.relation_suffix
        return self._as_weka_gives(stream, self._fit_steps)

    def transform(self, stream: Stream) -> Stream:
        """Give the output for a later batch."""
        if not self._ways.takes_second_batch:
            raise self.scheme.refusal("on a second batch")
        return self._as_weka_gives(stream, self._apply_steps)

    def _fit_steps(self, stream: Stream) -> Stream:
        stream = _with_check(checked(self.scheme, stream), self._check_input)
        for step in unfitted_steps(self.scheme, stream.schema):
            stream = step.fit_transform(stream)
            self.steps.append(step)
        if self._ways.finishing and self.steps:
            for step in map(built, self._ways.finishing(self.scheme, self.steps[-1])):
                stream = step.fit_transform(stream)
                self.steps.append(step)
        return stream

    def _apply_steps(self, stream: Stream) -> Stream:
        drops_rows = self.scheme.drops_test_rows
        if drops_rows or not self.scheme.row.is_row_filter:
            stream = _with_check(stream, self._check_input)
        for step in self.steps:
            if drops_rows:
                stream = step.clone().fit_transform(stream)
            elif not isinstance(step, RowFilter):
                stream = step.transform(stream)
        return stream

    @property
    def _check_input(self) -> Callable[[Dataset], None] | None:
        check = self._ways.check_input
        return None if check is None else lambda block: check(self.scheme, block, apply_step)

    def _as_weka_gives(self, stream: Stream, run_steps: Callable[[Stream], Stream]) -> Stream:
        """Run the steps, and give their output Weka's relation name, class and storage."""
        was_sparse = stream.first_block().is_sparse
        if self.scheme.unsets_class:
            class_index = stream.schema.class_index  # such filters move no column
            output = run_steps(with_class_index(stream, None))
        else:
            output = run_steps(stream)
            class_index = output.schema.class_index
        if self._ways.class_flag:
            width = len(output.schema.attributes)
            class_index = position(self.scheme[self._ways.class_flag], width)
        if self._ways.check_output:
            output = _with_check(output, partial(self._ways.check_output, self.scheme))
        schema = replace(output.schema, relation=self.relation, class_index=class_index)
        output = output.with_schema(schema)
        return output.to_sparse() if self._gives_sparse(was_sparse) else output.to_dense()

    def _gives_sparse(self, was_sparse: bool) -> bool:
        match self._ways.storage:
            case Storage.SPARSE:
                return True
            case Storage.DENSE:
                return False
            case Storage.SPARSE_IF_CHANGED:
                return was_sparse or bool(self.steps)
            case Storage.AS_INPUT:
                return was_sparse


def links_of(scheme: Scheme) -> list[Link]:
    """Make an unfitted link for the filter, after those of a MultiFilter's members."""
    links: list[Link] = []
    members = []
    for member in scheme.members:
        links += links_of(member)
        members.append(links[-1])
    return [*links, Link(scheme, members)]


def with_class_index(stream: Stream, class_index: int | None) -> Stream:
    return stream.with_schema(replace(stream.schema, class_index=class_index))


def _with_check(stream: Stream, check: Callable[[Dataset], None] | None) -> Stream:
    if check is None:
        return stream

    def checked_block(block: Dataset) -> Dataset:
        check(block)
        return block

    return map_blocks(stream, stream.schema, checked_block)
