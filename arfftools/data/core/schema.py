"""What the columns are: attributes, and the schema that lists them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Self, cast, get_args
from weakref import WeakValueDictionary

import numpy as np

from arfftools.data.core.matrix import Flags, Indices, as_indices
from arfftools.data.core.numbered import Numbered, Positions
from arfftools.data.provenance import codec
from arfftools.data.provenance.codec import HeaderFacts, Mark
from arfftools.data.provenance.facts import Provenance, Roles
from arfftools.support.errors import DataError, OptionError, quoted
from arfftools.support.limits import MAX_ATTRIBUTES, MAX_WIDTH

Kind = Literal["numeric", "nominal", "string", "date", "relational"]
KINDS: tuple[Kind, ...] = get_args(Kind)
DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"

FEWEST_NUMBERED = 10_000  # an object for each of fewer columns costs next to nothing
_NUMBERED_NAME = re.compile(r"(.*?)[0-9]+")
# True and false, each as Excel and R write it, as Python does, and as most others do.
_BOOLEANS = (("TRUE", "True", "true"), ("FALSE", "False", "false"))


def repeated(texts: Iterable[str]) -> str:
    """Find the most repeated of texts that ought to be distinct."""
    return Counter(texts).most_common(1)[0][0]


@dataclass(frozen=True, slots=True)
class Attribute:
    """One column: `labels` belong to a nominal one, `attributes` to a relational one.

    A `mark` keeps it out of the predictors: an "id" names its row, and a "label" is one of the
    other labels of a multi-label file.

    In Python:
      >>> clay = arfftools.Attribute.nominal("clay", ["stoneware", "porcelain"])
      >>> clay.kind, clay.labels
      ('nominal', ('stoneware', 'porcelain'))
    """

    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    date_format: str = DEFAULT_DATE_FORMAT
    attributes: tuple["Attribute", ...] = ()
    weight: float = 1.0
    mark: Mark | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise DataError(f"attribute {quoted(self.name)} has no such type: {self.kind!r}")
        if self.labels and len(set(self.labels)) < len(self.labels):
            label = quoted(repeated(self.labels))
            raise DataError(f"attribute {quoted(self.name)} declares the label {label} twice")

    @classmethod
    def nominal(cls, name: str, labels: Iterable[str]) -> Self:
        return cls(name, "nominal", tuple(labels))


class _Listed(NamedTuple):
    """A schema's `listed_attributes`, as arrays."""

    columns: Indices
    kinds: Indices  # into KINDS
    is_marked: Flags


class _Lookups:
    """What follows from the attributes alone. Schemas that share their attributes share this."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self._attributes = attributes

    @cached_property
    def names(self) -> Any:
        if isinstance(numbered := self._attributes, Numbered):
            others = {column: other.name for column, other in numbered.others.items()}
            return Numbered(str, numbered.prefix, numbered.numbers, others)
        return tuple(attribute.name for attribute in self._attributes)

    @cached_property
    def positions(self) -> Any:
        if isinstance(self.names, Numbered):
            return Positions(self.names)
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def is_mostly_numbered(self) -> bool:
        """True of many columns named x1, x2, ..., whether or not each has an object."""
        width = len(self._attributes)
        if width < FEWEST_NUMBERED:
            return False
        if isinstance(self._attributes, Numbered):
            return 2 * len(self._attributes.others) < width
        middle = _NUMBERED_NAME.fullmatch(self._attributes[width // 2].name)
        if middle is None:
            return False
        prefix = middle[1]
        endings = (a.name.removeprefix(prefix) for a in self._attributes if a.kind == "numeric")
        return 2 * sum(map(str.isdecimal, endings)) > width

    @cached_property
    def listed(self) -> _Listed:
        if isinstance(numbered := self._attributes, Numbered):
            attributes = list(numbered.others.values())
            columns = as_indices(list(numbered.others))
        else:
            attributes = list(self._attributes)
            columns = np.arange(len(attributes))
        kinds = np.array([KINDS.index(attribute.kind) for attribute in attributes], dtype=np.intp)
        is_marked = np.array([attribute.mark is not None for attribute in attributes], dtype=bool)
        return _Listed(columns, kinds, is_marked)


# By the id of the attributes, which stays theirs for as long as their lookups hold them.
_LOOKUPS: WeakValueDictionary[int, _Lookups] = WeakValueDictionary()


@dataclass(frozen=True)
class Schema:
    """A header. A negative `class_index` counts from the end; None means no class.

    `comments` are people's own. What arfftools knows of the data is in `roles` and `provenance`.

    Past a million numbered columns (x1, x2, ...), `attributes`, `names` and `positions` are
    read-only views that act as the tuples and the dict do, and make an item when it is asked for.

    In Python:
      >>> width = arfftools.Attribute("width")
      >>> cracked = arfftools.Attribute.nominal("cracked", ["no", "yes"])
      >>> schema = arfftools.Schema("pots", (width, cracked))
      >>> schema.names, schema.class_attribute.name
      (('width', 'cracked'), 'cracked')
    """

    relation: str
    attributes: tuple[Attribute, ...]
    class_index: int | None = -1
    comments: tuple[str, ...] = field(default=(), compare=False)
    roles: Roles = field(default_factory=Roles, compare=False, repr=False)
    provenance: Provenance = field(default_factory=Provenance, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.numbered is None or len(self.attributes) < FEWEST_NUMBERED:
            object.__setattr__(self, "attributes", tuple(self.attributes))
        width = len(self.attributes)
        if not width:
            raise DataError("no attribute is left, and ARFF needs at least one")
        if width > MAX_WIDTH:
            raise DataError(f"{width:,} attributes are past the limit of {MAX_WIDTH:,}")
        if self._repeats_a_name():
            raise DataError(f"the attribute name {quoted(repeated(self.names))} is used twice")
        if self.class_index is not None:
            if not -width <= self.class_index < width:
                raise OptionError(f"class index {self.class_index} is outside the attributes")
            object.__setattr__(self, "class_index", self.class_index % width)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return cast("tuple[str, ...]", self._lookups.names)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each attribute's index, by name."""
        return cast("dict[str, int]", self._lookups.positions)

    @property
    def class_attribute(self) -> Attribute | None:
        return None if self.class_index is None else self.attributes[self.class_index]

    @property
    def fingerprint(self) -> str | None:
        """The name of the fit, such as a projection, that these columns came from."""
        return self.provenance.fingerprint

    def with_roles(self, **changes: Any) -> Self:
        """Change these fields of `roles`."""
        return replace(self, roles=replace(self.roles, **changes))

    def with_labels(self, columns: Sequence[int]) -> "Schema":
        """Make these columns the labels of multi-label data. One of them stands as the class."""
        marked = {column: replace(self.attributes[column], mark="label") for column in columns}
        chosen = self._chosen_labels(columns)
        class_index = self.class_index if self.class_index in chosen else max(chosen)
        schema = replace(self.with_attributes(marked), class_index=class_index)
        return schema.with_roles(is_class_chosen=True, has_several_labels=len(columns) > 1)

    @property
    def predicted_labels(self) -> list[str]:
        """The names of the labels, if several are to be predicted; or else none."""
        if not self.roles.has_several_labels:
            return []
        columns = self._chosen_labels(self.marked_columns("label"))
        return [self.names[column] for column in columns] if len(columns) > 1 else []

    def _chosen_labels(self, labels: Sequence[int]) -> Sequence[int]:
        """Pick the label columns that the user chose, or all of them if none was chosen."""
        chosen = [column for column in labels if self.names[column] in self.roles.chosen_labels]
        return chosen if chosen else labels

    def with_provenance(self, **changes: Any) -> Self:
        """Change these fields of `provenance`."""
        return replace(self, provenance=replace(self.provenance, **changes))

    def for_rows_of(self, source: "Schema") -> Self:
        """Keep the columns, and take all else from the header that the rows came with."""
        roles = source.roles
        if self.roles.is_class_chosen:
            roles = replace(
                roles,
                is_class_chosen=True,
                has_several_labels=self.roles.has_several_labels,
                chosen_labels=self.roles.chosen_labels,
            )
        return replace(
            self,
            relation=source.relation,
            comments=source.comments,
            roles=roles,
            provenance=source.provenance,
        )

    def with_past_of(self, other: "Schema") -> Self:
        """Add the credits and the history of a table whose rows or columns join this one."""
        history = self.provenance.history
        new_steps = (step for step in other.provenance.history if step not in history)
        new_comments = (text for text in other.comments if text not in self.comments)
        commented = replace(self, comments=(*self.comments, *new_comments))
        return commented.with_provenance(history=(*history, *new_steps))

    def header_comments(self) -> list[str]:
        """Give the comments of a file: people's own, then the roles and the provenance."""
        listed = (attribute for _, attribute in self.listed_attributes())
        has_one_class = self.class_index is not None and not self.roles.has_several_labels
        is_chosen = has_one_class and self.roles.is_class_chosen
        facts = HeaderFacts(
            comments=list(self.comments),
            marks={attribute.name: attribute.mark for attribute in listed if attribute.mark},
            chosen_class=self.class_name if is_chosen else None,
            roles=self.roles,
            provenance=self.provenance,
        )
        return codec.encode(facts)

    def with_header_comments(self, comments: Iterable[str]) -> "Schema":
        """Take the roles, the provenance and people's own comments from a file's comments."""
        facts = codec.decode(comments, self.positions)
        marks = {self.positions[name]: mark for name, mark in facts.marks.items()}
        marked = {c: replace(self.attributes[c], mark=mark) for c, mark in marks.items()}
        schema = replace(
            self.with_attributes(marked),
            comments=tuple(facts.comments),
            roles=facts.roles,
            provenance=facts.provenance,
        )
        if facts.chosen_class is None:
            labels = [column for column, mark in marks.items() if mark == "label"]
            return schema.with_labels(labels) if labels else schema
        schema = replace(schema, class_index=self.positions[facts.chosen_class])
        return schema.with_roles(is_class_chosen=True)

    @property
    def numbered(self) -> Numbered[Attribute] | None:
        """The attributes, if they are numbered ones that have no object each."""
        attributes: Sequence[Attribute] = self.attributes
        return attributes if isinstance(attributes, Numbered) else None

    def listed_attributes(self) -> Iterator[tuple[int, Attribute]]:
        """Yield each column and its attribute, less the numbered ones: numeric, with no mark."""
        numbered = self.numbered
        return iter(numbered.others.items()) if numbered else enumerate(self.attributes)

    @property
    def is_wide(self) -> bool:
        """True if work should go by the columns in use, and not by all that there are."""
        return self.is_too_wide_to_list or self._lookups.is_mostly_numbered

    @property
    def is_too_wide_to_list(self) -> bool:
        return len(self.attributes) > MAX_ATTRIBUTES

    def require_listable(self, purpose: str) -> None:
        if self.is_too_wide_to_list:
            raise DataError(
                f"{len(self.attributes):,} attributes are past the limit of {MAX_ATTRIBUTES:,} for "
                f"{purpose}"
            )

    def columns(self, *kinds: Kind) -> Indices:
        return _chosen(self, kinds, _is_of(self, kinds), [])

    def predictors(self, *kinds: Kind) -> Indices:
        """Give the columns of these kinds, less the class, the ids and other labels."""
        target = [] if self.class_index is None else [self.class_index]
        return _chosen(self, kinds, _is_of(self, kinds) & self._is_predictor, target)

    def predictor_span(self, *kinds: Kind) -> range | Indices:
        """Give the `predictors`, as a range if they are numbered and stand side by side."""
        if self.numbered and "numeric" in kinds:
            gaps = np.union1d(self.other_columns(), self._listed[~_is_of(self, kinds)])
            bounds = [-1, *gaps.tolist(), len(self.attributes)]
            runs = [range(last + 1, end) for last, end in pairwise(bounds) if end > last + 1]
            if len(runs) == 1:
                return runs[0]
        return self.predictors(*kinds)

    def other_columns(self) -> Indices:
        """Give the columns that are no predictors: the class, the ids and other labels."""
        target = [] if self.class_index is None else [self.class_index]
        return np.array(sorted({*self._listed[~self._is_predictor].tolist(), *target}), np.intp)

    def marked_columns(self, mark: str) -> list[int]:
        return [c for c in self.other_columns().tolist() if self.attributes[c].mark == mark]

    def object_columns(self) -> list[int]:
        """List the columns whose cells are not numbers."""
        return list(map(int, self.columns("string", "relational")))

    @property
    def class_name(self) -> str:
        """The name of the class, which the schema must have."""
        assert self.class_attribute is not None
        return self.class_attribute.name

    def role(self, column: int) -> str:
        """Name the role of a column: predictor, class, id, group or label."""
        attribute = self.attributes[column]
        if column == self.class_index:
            return "class"
        if attribute.mark and attribute.name == self.roles.group:
            return "group"
        return attribute.mark or "predictor"

    def only_columns(self, columns: Iterable[int]) -> "Schema":
        kept = columns if isinstance(columns, range | np.ndarray) else as_indices(list(columns))
        attributes = _taken(self, kept)
        if self.class_index is None or self.class_index not in kept:
            narrower = replace(self, attributes=attributes, class_index=None)
            labels = narrower.marked_columns("label") if self.roles.has_several_labels else []
            return narrower.with_labels(labels) if labels else narrower
        class_index = int(np.argmax(as_indices(kept) == self.class_index))
        return replace(self, attributes=attributes, class_index=class_index)

    def all_columns_but(self, columns: Sequence[int]) -> range | Indices:
        """Give all the other columns, as a range if these are the last."""
        rest = range(len(self.attributes) - len(columns))
        if all(column >= len(rest) for column in columns):
            return rest
        return np.delete(np.arange(len(self.attributes)), columns)

    def with_attributes(self, changed: dict[int, Attribute]) -> "Schema":
        if not changed:
            return self
        if numbered := self.numbered:
            attributes = cast("tuple[Attribute, ...]", numbered.replacing(changed))
        else:
            attributes = tuple(changed.get(index, old) for index, old in enumerate(self.attributes))
        return replace(self, attributes=attributes)

    def with_fingerprint(self, fingerprint: str | None) -> "Schema":
        return self.with_provenance(fingerprint=fingerprint)

    def _repeats_a_name(self) -> bool:
        numbered = self.numbered
        if numbered is None:
            return len(self.positions) < len(self.attributes)
        names = {other.name for other in numbered.others.values()}
        is_taken = any(numbered.place_of(name) is not None for name in names)
        return is_taken or len(names) < len(numbered.others) or numbered.has_repeats

    @cached_property
    def _lookups(self) -> _Lookups:
        return _LOOKUPS.setdefault(id(self.attributes), _Lookups(self.attributes))

    @property
    def _listed(self) -> Indices:
        return self._lookups.listed.columns

    @cached_property
    def _is_predictor(self) -> Flags:
        """A flag for each of the `_listed` columns."""
        is_unmarked = ~self._lookups.listed.is_marked
        if self.class_index is None:
            return is_unmarked
        is_class: Flags = self._listed == self.class_index
        return is_unmarked & ~is_class


def numbered_attributes(
    prefix: str, numbers: range | Indices, others: dict[int, Attribute]
) -> tuple[Attribute, ...]:
    """Make a Schema's attributes: numeric, with numbered names, but for the `others`, by column."""
    return cast("tuple[Attribute, ...]", Numbered(Attribute, prefix, numbers, others))


def first_number(schema: Schema, columns: range | Indices) -> int | None:
    """Give 0 if these are libsvm's numeric x0, x1, ..., 1 if they are x1, x2, ..., or else None."""
    start = {"x0": 0, "x1": 1}.get(schema.names[columns[0]]) if len(columns) else None
    if start is None:
        return None
    expected = Numbered(Attribute, "x", range(start, start + len(columns)), {})
    return start if expected == _taken(schema, columns) else None


def with_real_tuples(schema: Schema) -> Schema:
    """Put up to a million attributes in a real tuple, as Python's callers expect."""
    if schema.numbered is None or schema.is_too_wide_to_list:
        return schema
    return replace(schema, attributes=tuple(schema.attributes))


def label_codes(labels: Iterable[str]) -> dict[str, int]:
    """Map each label to its index, to match another file's labels. TRUE and true match True."""
    codes = {label: code for code, label in enumerate(labels)}
    for spellings in _BOOLEANS:
        if known := [codes[label] for label in spellings if label in codes]:
            codes = dict.fromkeys(spellings, min(known)) | codes
    return codes


def _is_of(schema: Schema, kinds: Sequence[Kind]) -> Flags:
    """Flag the listed columns that are of these kinds."""
    is_wanted = np.array([kind in kinds for kind in KINDS])
    return is_wanted[schema._lookups.listed.kinds]


def _chosen(schema: Schema, kinds: Sequence[Kind], flags: Flags, unwanted: list[int]) -> Indices:
    """Give the listed columns that are flagged and, if numbers are wanted, the numbered ones."""
    if schema.numbered is None or "numeric" not in kinds:
        return schema._listed[flags]
    is_chosen = np.ones(len(schema.attributes), dtype=bool)
    is_chosen[unwanted] = False
    is_chosen[schema._listed] = flags
    return np.flatnonzero(is_chosen)


def _taken(schema: Schema, columns: range | Indices) -> tuple[Attribute, ...]:
    if numbered := schema.numbered:
        return cast("tuple[Attribute, ...]", numbered.take(columns))
    return tuple(schema.attributes[column] for column in as_indices(columns).tolist())
