"""A Weka filter as our fitted steps, with Weka's relation name, labels and column order."""

import itertools
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, map_blocks
from arfftools.recipes.parser import parse_steps
from arfftools.schemes.formulas import TURNS_A_COMPARISON, condition_of, kept_by_name
from arfftools.schemes.parsing import parse_scheme
from arfftools.schemes.ranges import chosen, position, range_text
from arfftools.schemes.scheme import Scheme
from arfftools.schemes.translation import steps_of
from arfftools.steps.filter import Filter, RowFilter
from arfftools.support.errors import OptionError, silenced
from arfftools.weka.capabilities import checked
from arfftools.weka.headers import FINISHING_STEPS

# What can make a number of an infinite or undefined term: a choice, a power, or a division by it.
_MAY_RECOVER = re.compile(r"ifelse|exp|\^|/[-+\sa-z]*\(.*\bA\b")


@dataclass(frozen=True)
class _Quirks:
    """What one of Weka's filters does that its steps do not. `_QUIRKS` has the rows."""

    # Whether its rows come out sparse, given whether any step ran. None: as they went in.
    gives_sparse: Callable[[bool], bool | None] = lambda has_steps: None
    # What its inner workings add to the relation's name, ahead of its own name.
    added_to_relation: Callable[[Scheme, Schema], str] = lambda scheme, schema: ""
    # Its options as it rewrites them once it has seen the header.
    resolved: Callable[[Scheme, Schema], Scheme] = lambda scheme, schema: scheme
    # The option that names the output's class.
    class_flag: str = ""
    # Gives back a block of the output, or refuses it.
    check: Callable[[Scheme, Dataset], Dataset] | None = None
    # The same for a block of the input that its steps will work on.
    check_input: Callable[[Scheme, Dataset], Dataset] | None = None


@dataclass
class Link:
    """One filter of Weka's, and the fitted steps that do its work."""

    scheme: Scheme
    members: list["Link"] = field(default_factory=list)  # a MultiFilter's, which are fitted first
    steps: list[Filter] = field(default_factory=list)
    relation: str = ""

    @property
    def _quirks(self) -> _Quirks:
        return _QUIRKS.get(self.scheme.name, _Quirks())

    def fit_transform(self, stream: Stream) -> Stream:
        """Fit on the first batch, and give its output."""
        if ".supervised." in self.scheme.row.name:
            self.scheme.require_class(stream.schema)
        added = self._quirks.added_to_relation(self.scheme, stream.schema)
        self.relation = stream.schema.relation + added
        self.scheme = self._quirks.resolved(self.scheme, stream.schema)
        if self.members:
            self.scheme = self.scheme.with_values({"-F": [m.scheme for m in self.members]})
        self.relation += relation_suffix(self.scheme)
        return self._through(stream, self._fit_steps)

    def transform(self, stream: Stream) -> Stream:
        """The output for a later batch."""
        if not self.scheme.row.takes_second_batch:
            raise self.scheme.refusal("on a second batch")

        def apply(stream: Stream) -> Stream:
            if ".attribute." in self.scheme.row.name or self.scheme.row.drops_test_rows(
                self.scheme
            ):
                stream = self._with_input_checked(stream)
            for step in self.steps:
                if self.scheme.row.drops_test_rows(self.scheme):
                    stream = step.clone().fit_transform(stream)
                elif not isinstance(step, RowFilter):
                    stream = step.transform(stream)
            return stream

        return self._through(stream, apply)

    def _fit_steps(self, stream: Stream) -> Stream:
        stream, given = self._with_input_checked(checked(self.scheme, stream)), stream.schema
        finishing = FINISHING_STEPS.get(self.scheme.name)
        for step in unfitted_steps(self.scheme, stream.schema):
            stream = self._added(step, stream)
        if finishing and self.steps:
            for step in finishing(self.scheme, self.steps[-1], given):
                stream = self._added(step, stream)
        return stream

    def _with_input_checked(self, stream: Stream) -> Stream:
        check = self._quirks.check_input
        return map_blocks(stream, stream.schema, partial(check, self.scheme)) if check else stream

    def _added(self, step: Any, stream: Stream) -> Stream:
        self.steps.append(step)
        output: Stream = step.fit_transform(stream)
        return output

    def _through(self, stream: Stream, run: Callable[[Stream], Stream]) -> Stream:
        is_sparse = stream.first_block().is_sparse
        if self.scheme.values.get("-unset-class-temporarily"):
            index = stream.schema.class_index  # the filters that take this option move no column
            stream = run(stream.with_schema(replace(stream.schema, class_index=None)))
        else:
            stream = run(stream)
            index = stream.schema.class_index
        if self._quirks.class_flag:
            index = position(self.scheme[self._quirks.class_flag], len(stream.schema.attributes))
        if self._quirks.check:
            stream = map_blocks(stream, stream.schema, partial(self._quirks.check, self.scheme))
        schema = replace(stream.schema, relation=self.relation, class_index=index)
        stream = stream.with_schema(schema)
        if (own := self._quirks.gives_sparse(bool(self.steps))) is not None:
            is_sparse = own
        return stream.to_sparse() if is_sparse else stream.to_dense()


def unfitted_steps(scheme: Scheme, schema: Schema | None) -> list[Any]:
    """The steps of a class that holds no other. Values that they do not take are refused."""
    texts = steps_of(scheme, schema)
    try:
        return [step for text in texts for step in parse_steps(text)]
    except OptionError as error:
        raise scheme.refusal(f"with these values ({error})") from None


def links_of(scheme: Scheme) -> list[Link]:
    """An unfitted link for the filter, after those of a MultiFilter's members."""
    inner = list(map(links_of, scheme["-F"])) if scheme.name == "MultiFilter" else []
    return [*itertools.chain(*inner), Link(scheme, [links[-1] for links in inner])]


def kept_rows(step: Any, data: Dataset) -> list[int]:
    """The indices of the rows that a row filter lets through."""
    numbered = replace(data, weights=np.arange(len(data), dtype=float))
    return list(map(int, step.clone().fit_transform(numbered).weights))


def relation_suffix(scheme: Scheme) -> str:
    return f"-{scheme.row.full_name}" + "".join(word.strip() for word in scheme.words())


def read_by(scheme: Scheme) -> list[int]:
    """The columns that an expression names by number."""
    return [int(number) - 1 for number in re.findall(r"\b(?:[aA]|ATT)([0-9]+)", scheme["-E"])]


def _with_finite_results(scheme: Scheme, block: Dataset) -> Dataset:
    """`derive` makes a gap of what Weka would write as Infinity."""
    if block.schema.attributes[-1].kind != "numeric":
        raise scheme.refusal("with a result that is not a number")
    read = read_by(scheme)
    *inputs, result = (
        np.isnan(matrix.column(block.values, c)) for c in [*read, block.values.shape[1] - 1]
    )
    if (result & ~np.any(inputs, axis=0)).any():
        raise scheme.refusal("with an infinite or undefined result")
    return block


def _with_finite_terms(scheme: Scheme, block: Dataset) -> Dataset:
    """Weka computes on with infinity and NaN, so 1/(1/0) is 0 where `derive` has a gap."""
    if _MAY_RECOVER.search(scheme["-E"]):
        for step in unfitted_steps(scheme, block.schema):
            with silenced():
                output = step.fit_transform(block)
            if (matrix.missing_counts(output.values) > matrix.missing_counts(block.values)).any():
                raise scheme.refusal("with an infinite or undefined term")
    return block


def _with_decided_condition(scheme: Scheme, block: Dataset) -> Dataset:
    """`rows` drops a row whose condition is missing. Weka may find it true."""
    condition = condition_of(scheme, block.schema)
    (step,) = parse_steps(f"rows --if {shlex.quote(f'missing(if({condition}, 1, 0))')}")
    with silenced():
        undecided = block.take(kept_rows(step, block))
    if len(undecided) and TURNS_A_COMPARISON.search(scheme["-E"]):
        raise scheme.refusal("with missing values or undefined terms under `not` or `ifelse`")
    read = read_by(scheme) + [block.schema.class_index or 0] * ("CLASS" in scheme["-E"])
    if not np.isnan(matrix.dense(undecided.values)[:, read]).any(axis=1).all():
        raise scheme.refusal("with an infinite or undefined term")
    return block


def _with_strings_listed(scheme: Scheme, schema: Schema) -> Scheme:
    """Rewrite the range to the string attributes in it; with -V, to all others."""
    if not len(schema.columns("string")):
        return scheme
    texts = {c for c in chosen(scheme, schema) if schema.attributes[c].kind == "string"}
    if not texts:
        raise scheme.refusal("with -R that leaves out every string attribute")
    listed = (c + 1 for c in range(len(schema.names)) if (c in texts) != scheme["-V"])
    return scheme.with_values({"-R": ",".join(map(str, listed))})


def _inner_remove(scheme: Scheme, schema: Schema) -> str:
    kept = kept_by_name(scheme, schema)
    listed = kept if scheme["-V"] else sorted(set(range(len(schema.names))) - set(kept))
    return relation_suffix(parse_scheme(f'Remove {"-V" * scheme["-V"]} -R "{range_text(listed)}"'))


def _inner_preparation(scheme: Scheme, schema: Schema) -> str:
    inner = ["ReplaceMissingValues"] if scheme["-M"] else []
    if len(schema.columns("nominal")):
        package = "unsupervised" if schema.class_index is None else "supervised"
        inner.append(f"{package}.attribute.NominalToBinary")
    return "".join(relation_suffix(parse_scheme(text)) for text in inner)


_QUIRKS = {
    "AddExpression": _Quirks(check=_with_finite_results),
    "ClassAssigner": _Quirks(class_flag="-C"),
    "MathExpression": _Quirks(check_input=_with_finite_terms),
    "MergeInfrequentNominalValues": _Quirks(gives_sparse=lambda _: False),
    "NonSparseToSparse": _Quirks(gives_sparse=lambda _: True),
    "PrincipalComponents": _Quirks(added_to_relation=lambda *_: "_principal components"),
    "RandomProjection": _Quirks(gives_sparse=lambda _: False, added_to_relation=_inner_preparation),
    "RemoveByName": _Quirks(added_to_relation=_inner_remove),
    "SparseToNonSparse": _Quirks(gives_sparse=lambda _: False),
    # It has no step if it finds no text.
    "StringToWordVector": _Quirks(
        gives_sparse=lambda has_steps: has_steps or None, resolved=_with_strings_listed
    ),
    "SubsetByExpression": _Quirks(check_input=_with_decided_condition),
}
