"""What every filter is: it learns in `fit`, and never changes in `transform`."""

import copy
from abc import ABC, abstractmethod
from dataclasses import fields, replace
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np

from arfftools.data import matrix
from arfftools.data.alignment import Alignment
from arfftools.data.dataset import Dataset, with_values
from arfftools.data.matrix import Matrix
from arfftools.data.schema import Schema, predictors_of, with_fingerprint
from arfftools.data.stream import Stream, as_stream, map_blocks, rereadable
from arfftools.formats.files import Location
from arfftools.support.errors import DataError, OptionError

# A Dataset gives a Dataset. A Stream gives a lazy Stream.
Data = TypeVar("Data", bound=Dataset | Stream)


class Filter(ABC):
    """A filter is a dataclass whose fields are its options; they are checked in `fit`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    # Its command, its module and its name in a saved file.
    name: ClassVar[str]
    # The attributes that `_learn` sets: arrays, or anything JSON holds. They are what is saved.
    _learned: ClassVar[tuple[str, ...]] = ()

    input_schema_: Schema
    output_schema_: Schema

    def fit(self, data: Dataset | Stream) -> Self:
        """Learn from the data."""
        self._check_options()
        stream, fresh = as_stream(data), copy.copy(self)  # a failed fit then changes nothing
        fresh.input_schema_ = stream.schema
        fresh._learn(stream)
        fresh._complete()
        vars(self).update(vars(fresh))
        return self

    def transform(self, data: Data) -> Data:
        """Apply what was learned. Attributes are matched by name, and labels by text."""
        fitted, stream = self._as_fitted(), as_stream(data)
        given, trained = stream.schema, fitted.input_schema_
        if given is not trained:
            alignment = fitted._alignment(given)
            stream = map_blocks(stream, alignment.schema, alignment)
        schema = replace(fitted.output_schema_, relation=given.relation, comments=given.comments)
        # Input that may have skipped a filter must not come out with the training data's mark.
        is_vouched = given.fingerprint == trained.fingerprint
        schema = with_fingerprint(schema, fitted.output_schema_.fingerprint if is_vouched else None)
        result = fitted._transform_stream(stream, schema)
        return cast("Data", result if isinstance(data, Stream) else result.collect())

    def fit_transform(self, data: Data) -> Data:
        """Learn from the data, then apply that to it. A pipe is held if it must be read twice."""
        self._check_options()
        if isinstance(data, Stream) and self._reads_rows_to_fit():
            data = cast("Data", rereadable(data))
        return self.fit(data).transform(data)

    def save(self, target: Location) -> None:
        """Keep what was learned, for `load_filter` and ``arfftools apply``."""
        from arfftools.filters.storage import save_filter

        save_filter(self._as_fitted(), target)

    def _check_options(self) -> None:  # noqa: B027
        """Raise OptionError for a bad option, before any row is read."""

    def _reads_rows_to_fit(self) -> bool:
        return True

    def _learn(self, stream: Stream) -> None:  # noqa: B027
        """Set the attributes named in `_learned`."""

    @abstractmethod
    def _prepare(self) -> Schema:
        """Derive what `_apply` needs from what was learned or loaded; give the output's schema."""

    @abstractmethod
    def _apply(self, block: Dataset) -> Matrix:
        """The output values for a block of input rows."""

    def _identity(self) -> list[Any] | None:
        """The learned numbers that the output's columns depend on and their names don't show."""
        return None

    def _alignment(self, given: Schema) -> Alignment:
        return Alignment(given, self.input_schema_)

    def _dense_width(self) -> int:
        """How many dense columns `_apply` makes of each row, even of a sparse one."""
        return 1

    def _transform_stream(self, stream: Stream, schema: Schema) -> Stream:
        def change(block: Dataset) -> Dataset:
            with np.errstate(over="ignore", invalid="ignore"):
                return with_values(block, schema, self._apply(block))

        return map_blocks(stream, schema, change, self._dense_width())

    def _complete(self) -> None:
        schema, identity = self._prepare(), self._identity()
        if identity is not None:
            schema = with_fingerprint(schema, _fingerprint(self, identity))
        self.output_schema_ = schema
        self._fitted_options = copy.deepcopy(self._options())

    def _options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _as_fitted(self) -> Self:
        """A copy that a later fit or a changed option cannot reach: a stream may outlive both."""
        if not hasattr(self, "output_schema_"):
            raise OptionError(f"this {type(self).__name__} is not fitted yet: call fit first")
        fitted = copy.copy(self)
        vars(fitted).update(self._fitted_options)
        return fitted


def require_no_overflow(values: Matrix) -> None:
    if not np.isfinite(matrix.stored(values)).all():
        raise DataError("the values are so large that the arithmetic overflows; scale them down")


def _fingerprint(fitted: Filter, identity: list[Any]) -> str:
    import hashlib

    schema = fitted.input_schema_
    inputs = [schema.attributes[column] for column in predictors_of(schema, "numeric", "nominal")]
    digest = hashlib.sha256()
    for part in (fitted.name, schema.fingerprint, [(a.name, a.labels) for a in inputs], *identity):
        is_array = isinstance(part, np.ndarray)
        digest.update(np.ascontiguousarray(part, "<f8").data if is_array else ascii(part).encode())
    return digest.hexdigest()[:16]
