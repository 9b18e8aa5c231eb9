"""What the columns are: attributes, and the schema that lists them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np

from arfftools.data.errors import DataError, OptionError, quoted
from arfftools.data.limits import MAX_ATTRIBUTES
from arfftools.data.matrix import Indices

Kind = Literal["numeric", "nominal", "string", "date", "relational"]
KINDS: tuple[Kind, ...] = get_args(Kind)
DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"

_FINGERPRINT_COMMENT = " arfftools fingerprint: "


def repeated(texts: Iterable[str]) -> str:
    """The most repeated of texts that ought to be distinct."""
    return Counter(texts).most_common(1)[0][0]


@dataclass(frozen=True, slots=True)
class Attribute:
    """One column: `labels` belong to a nominal one, `attributes` to a relational one."""

    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    date_format: str = DEFAULT_DATE_FORMAT
    attributes: tuple["Attribute", ...] = ()
    weight: float = 1.0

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

    @cached_property
    def _kinds(self) -> Indices:
        return np.array([KINDS.index(attribute.kind) for attribute in self.attributes])

    def _columns(self, *kinds: Kind) -> Indices:
        return np.flatnonzero(np.array([kind in kinds for kind in KINDS])[self._kinds])

    def _predictors(self, *kinds: Kind) -> Indices:
        """The columns of these kinds, less the class."""
        columns = self._columns(*kinds)
        return columns if self.class_index is None else columns[columns != self.class_index]

    @cached_property
    def _object_columns(self) -> list[int]:
        """The columns whose cells are not numbers."""
        return list(map(int, self._columns("string", "relational")))

    def _take(self, columns: Iterable[int]) -> "Schema":
        kept = list(columns)
        class_index = kept.index(self.class_index) if self.class_index in kept else None
        attributes = tuple(self.attributes[column] for column in kept)
        return replace(self, attributes=attributes, class_index=class_index)

    def _replacing(self, changed: dict[int, Attribute]) -> "Schema":
        attributes = tuple(changed.get(index, old) for index, old in enumerate(self.attributes))
        return replace(self, attributes=attributes)

    @property
    def fingerprint(self) -> str | None:
        """Names the learned numbers, such as a projection, that these columns came from."""
        marks = [text for text in self.comments if text.startswith(_FINGERPRINT_COMMENT)]
        return marks[-1].removeprefix(_FINGERPRINT_COMMENT).rstrip(" ,") if marks else None

    def _with_fingerprint(self, fingerprint: str | None) -> "Schema":
        others = [text for text in self.comments if not text.startswith(_FINGERPRINT_COMMENT)]
        marks = [_FINGERPRINT_COMMENT + fingerprint] if fingerprint else []
        return replace(self, comments=(*others, *marks))
