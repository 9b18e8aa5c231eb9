"""What the columns are: attributes, and the schema that lists them."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np

from arfftools.data.matrix import Flags, Indices
from arfftools.support.errors import DataError, OptionError, quoted
from arfftools.support.limits import MAX_ATTRIBUTES

Kind = Literal["numeric", "nominal", "string", "date", "relational"]
KINDS: tuple[Kind, ...] = get_args(Kind)
OtherRole = Literal["id", "label"]
OTHER_ROLES: tuple[OtherRole, ...] = get_args(OtherRole)
DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"

_SPLIT_COMMENT = re.compile(
    r' arfftools (group|time): ("(?:[ !#-\[\]-~]|\\["\\bfnrt]|\\u[0-9a-f]{4})*")'
)
_FINGERPRINT_COMMENT = " arfftools fingerprint: "
# As Excel and R, Python, and most others write them.
_BOOLEANS = (("TRUE", "True", "true"), ("FALSE", "False", "false"))


def repeated(texts: Iterable[str]) -> str:
    """The most repeated of texts that ought to be distinct."""
    return Counter(texts).most_common(1)[0][0]


@dataclass(frozen=True, slots=True)
class Attribute:
    """One column: `labels` belong to a nominal one, `attributes` to a relational one.

    A `mark` keeps it out of the predictors: an "id" names its row, and a "label" is one of the
    other labels of a multi-label file.
    """

    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    date_format: str = DEFAULT_DATE_FORMAT
    attributes: tuple["Attribute", ...] = ()
    weight: float = 1.0
    mark: OtherRole | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise DataError(f"attribute {quoted(self.name)} has no such type: {self.kind!r}")
        if self.labels and len(set(self.labels)) < len(self.labels):
            label = quoted(repeated(self.labels))
            raise DataError(f"attribute {quoted(self.name)} declares the label {label} twice")

    @classmethod
    def nominal(cls, name: str, labels: Iterable[str]) -> Self:
        return cls(name, "nominal", tuple(labels))


@dataclass(frozen=True)
class Schema:
    """A header. A negative `class_index` counts from the end; None means no class."""

    relation: str
    attributes: tuple[Attribute, ...]
    class_index: int | None = -1
    comments: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "attributes", tuple(self.attributes))
        width = len(self.attributes)
        if not width:
            raise DataError("no attribute is left, and ARFF needs at least one")
        if width > MAX_ATTRIBUTES:
            raise DataError(f"{width:,} attributes are past the limit of {MAX_ATTRIBUTES:,}")
        if len(self.positions) < width:
            raise DataError(f"the attribute name {quoted(repeated(self.names))} is used twice")
        if self.class_index is not None:
            if not -width <= self.class_index < width:
                raise OptionError(f"class index {self.class_index} is outside the attributes")
            object.__setattr__(self, "class_index", self.class_index % width)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each attribute's index, by name."""
        return {name: index for index, name in enumerate(self.names)}

    @property
    def class_attribute(self) -> Attribute | None:
        return None if self.class_index is None else self.attributes[self.class_index]

    @property
    def fingerprint(self) -> str | None:
        """Names the learned numbers, such as a projection, that these columns came from."""
        found = [text for text in self.comments if text.startswith(_FINGERPRINT_COMMENT)]
        return found[-1].removeprefix(_FINGERPRINT_COMMENT).rstrip(" ,") if found else None

    @cached_property
    def _kinds(self) -> Indices:
        return np.array([KINDS.index(attribute.kind) for attribute in self.attributes])

    @cached_property
    def _is_predictor(self) -> Flags:
        flags = np.array([attribute.mark is None for attribute in self.attributes])
        if self.class_index is not None:
            flags[self.class_index] = False
        return flags


def label_codes(labels: Iterable[str]) -> dict[str, int]:
    """Each label's index, for matching another file's labels. There, TRUE and true mean True."""
    codes = {label: code for code, label in enumerate(labels)}
    for spellings in _BOOLEANS:
        if known := [codes[label] for label in spellings if label in codes]:
            codes = dict.fromkeys(spellings, min(known)) | codes
    return codes


def columns_of(schema: Schema, *kinds: Kind) -> Indices:
    return np.flatnonzero(np.array([kind in kinds for kind in KINDS])[schema._kinds])


def predictors_of(schema: Schema, *kinds: Kind) -> Indices:
    """The columns of these kinds, less the class, the ids and other labels."""
    columns = columns_of(schema, *kinds)
    return columns[schema._is_predictor[columns]]


def object_columns(schema: Schema) -> list[int]:
    """The columns whose cells are not numbers."""
    return list(map(int, columns_of(schema, "string", "relational")))


def role_of(schema: Schema, column: int) -> str:
    """predictor, class, id, group or label."""
    attribute = schema.attributes[column]
    if column == schema.class_index:
        return "class"
    if attribute.mark and attribute.name == split_column(schema, "group"):
        return "group"
    return attribute.mark or "predictor"


def split_column(schema: Schema, role: str) -> str | None:
    """The name of the column that gives the rows' "group" or "time", if one does."""
    found = map(_SPLIT_COMMENT.fullmatch, schema.comments)
    return next((json.loads(match[2]) for match in found if match and match[1] == role), None)


def with_split_column(schema: Schema, role: str, name: str) -> Schema:
    """Rows are split in one way, so this takes the place of any earlier such column."""
    others = [text for text in schema.comments if not _SPLIT_COMMENT.fullmatch(text)]
    return replace(schema, comments=(*others, f" arfftools {role}: {json.dumps(name)}"))


def only_columns(schema: Schema, columns: Iterable[int]) -> Schema:
    kept = list(columns)
    class_index = kept.index(schema.class_index) if schema.class_index in kept else None
    attributes = tuple(schema.attributes[column] for column in kept)
    return replace(schema, attributes=attributes, class_index=class_index)


def with_attributes(schema: Schema, changed: dict[int, Attribute]) -> Schema:
    attributes = tuple(changed.get(index, old) for index, old in enumerate(schema.attributes))
    return replace(schema, attributes=attributes)


def with_fingerprint(schema: Schema, fingerprint: str | None) -> Schema:
    others = [text for text in schema.comments if not text.startswith(_FINGERPRINT_COMMENT)]
    own = [_FINGERPRINT_COMMENT + fingerprint] if fingerprint else []
    return replace(schema, comments=(*others, *own))
