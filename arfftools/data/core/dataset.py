"""Rows in memory."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.conversions import side_by_side
from arfftools.data.core.frames import Cells, from_series, label_text, to_frame_column
from arfftools.data.core.matrix import Floats, Indices, Matrix, Objects
from arfftools.data.core.roles import with_ids
from arfftools.data.core.schema import Attribute, Schema, numbered_attributes, with_real_tuples
from arfftools.data.core.selection import Selection, with_class
from arfftools.data.core.strings import Rows, Strings
from arfftools.support.allow import Allowed, allowing, refuse_unless_allowed
from arfftools.support.errors import DataError, OptionError, quoted

if TYPE_CHECKING:
    from arfftools.data.core.preview import Preview

_FRAME_KEY = "arfftools"  # in a frame's attrs
_ROW_BYTES = 32  # a row's weight, and the indices that move it


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A schema and its rows. Nothing in arfftools changes a Dataset in place.

    `values` is a NumPy array or a SciPy CSR array with one column for each attribute. It holds
    numbers, label indices, and dates as epoch milliseconds; NaN is missing. String and relational
    cells are in `objects`, by attribute name, and stand in `values` as 0 (NaN where missing).
    A column of strings may be given as any sequence, and is held as `Strings`.
    """

    schema: Schema
    values: Matrix
    weights: Floats
    objects: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", matrix.as_matrix(self.values))
        object.__setattr__(self, "weights", np.asarray(self.weights, dtype=float))
        expected = (len(self.weights), len(self.schema.attributes))
        if self.values.shape != expected:
            raise DataError(f"the values have the shape {self.values.shape}, not {expected}")
        columns = {name: self._as_held(name, cells) for name, cells in self.objects.items()}
        object.__setattr__(self, "objects", columns)

    def _as_held(self, name: str, cells: Any) -> Any:
        if isinstance(cells, Strings) or name not in self.schema.positions:
            return cells
        is_text = self.schema.attributes[self.schema.positions[name]].kind == "string"
        return Strings.of(cells) if is_text else cells

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return f"<Dataset {self._caption()}>\n{self._preview().text()}"

    def _repr_html_(self) -> str:
        return self._preview().html(self._caption())

    def _caption(self) -> str:
        rows, width = self.shape
        return f"{self.schema.relation!r}: {rows} rows, {width} attributes"

    def _preview(self) -> "Preview":
        from arfftools.data.core.preview import Preview

        return Preview(self.schema, self.head().column)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows, and of attributes."""
        return len(self), len(self.schema.attributes)

    def head(self, rows: int = 10) -> Self:
        """Give the first rows.

        In Python:
          >>> arfftools.read("ionosphere.arff").head(3).shape
          (3, 35)
        """
        return self.take(slice(rows))

    @property
    def is_sparse(self) -> bool:
        return matrix.is_sparse(self.values)

    def take(self, rows: Rows) -> Self:
        """Give the rows at these indices, in this order."""
        cells = {name: column[rows] for name, column in self.objects.items()}
        return type(self)(
            self.schema, matrix.take_rows(self.values, rows), self.weights[rows], cells
        )

    def with_class(self, class_attribute: Selection | None) -> Self:
        """Choose another class: a name, a 1-based number, first, last, None, or several labels."""
        schema = with_class(self.schema, class_attribute).with_roles(is_class_chosen=True)
        return replace(self, schema=schema)

    def with_ids(self, id_attributes: Selection) -> Self:
        """Mark these attributes as ids, which name a row and predict nothing."""
        return replace(self, schema=with_ids(self.schema, id_attributes))

    def with_schema(self, schema: Schema) -> Self:
        """Put the same values under a header that differs only in its roles or provenance."""
        return replace(self, schema=schema)

    def to_dense(self) -> Self:
        return replace(self, values=matrix.dense(self.values))

    def to_sparse(self) -> Self:
        return replace(self, values=matrix.sparse(self.values))

    @classmethod
    def concatenate(cls, parts: Sequence["Dataset"]) -> Self:
        """Join the rows of data sets that share a header, one after another."""
        schema = parts[0].schema
        others = [part.schema for part in parts if part.schema is not schema]
        if any(other.attributes != schema.attributes for other in others):
            raise DataError("data sets with different attributes cannot be joined")
        if any(other.fingerprint != schema.fingerprint for other in others):
            raise DataError(
                "data sets that were fitted apart cannot be joined: see Filter.transform"
            )
        return cls(
            schema,
            matrix.stack([part.values for part in parts], axis=0),
            np.concatenate([part.weights for part in parts]),
            {name: _joined([p.objects[name] for p in parts]) for name in parts[0].objects},
        )

    def column(self, name: str) -> list[Any]:
        """Give one attribute's cells: floats, text or nested Datasets, and None where missing."""
        if name in self.objects:
            cells: list[Any] = self.objects[name].tolist()
            return cells
        index = self.schema.positions[name]
        attribute = self.schema.attributes[index]
        numbers = matrix.column(self.values, index).tolist()
        if attribute.kind == "nominal":
            return [None if math.isnan(code) else attribute.labels[int(code)] for code in numbers]
        return [None if math.isnan(number) else number for number in numbers]

    def held_column(self, name: str) -> Any:
        """Give an attribute's column of `objects` if it has one, and otherwise of `values`."""
        if name in self.objects:
            return self.objects[name]
        return matrix.column(self.values, self.schema.positions[name])

    def codes(self, name: str) -> Indices:
        """Number an attribute's different values as they first appear, with -1 for missing."""
        if name in self.objects:
            return as_strings(self.objects[name]).codes()[0]
        numbers = matrix.column(self.values, self.schema.positions[name]) + 0.0  # -0 is 0
        return Strings.from_records(numbers).with_missing(np.isnan(numbers)).codes()[0]

    def to_rows(self) -> list[list[Any]]:
        """Give lists of cells, as `column` gives them."""
        return [list(row) for row in zip(*map(self.column, self.schema.names), strict=True)]

    @classmethod
    def from_rows(
        cls, schema: Schema, rows: Iterable[Sequence[Any]], weights: Iterable[float] | None = None
    ) -> Self:
        """Make a Dataset of lists of cells: the inverse of `to_rows`."""
        table = list(rows)
        width = len(schema.attributes)
        if any(len(row) != width for row in table):
            raise DataError(f"every row needs {width} values, one for each attribute")
        columns = ([row[index] for row in table] for index in range(width))
        values, cells = _from_columns(schema, columns, len(table))
        row_weights = np.ones(len(table)) if weights is None else np.array(list(weights), float)
        return cls(schema, values, row_weights, cells)

    def to_arrays(self) -> tuple[Matrix, Floats | None]:
        """Give X and y: the numeric, nominal and date columns, and the class; labels as indices."""
        for column in self.schema.predictors("relational"):
            cause = (
                f"{quoted(self.schema.names[column])} is relational, so it is no column of numbers"
            )
            raise DataError(cause, advice="`flatten` makes columns of it")
        columns = self.schema.predictors("numeric", "nominal", "date")
        target = self.schema.class_index
        classes = None if target is None else matrix.column(self.values, target)
        return self.values[:, columns], classes

    @classmethod
    def from_arrays(
        cls,
        values: Any,
        classes: Any = None,
        *,
        names: Sequence[str] | None = None,
        weights: Any = None,
        relation: str = "data",
    ) -> Self:
        """Make numeric columns of a dense or sparse matrix, and a nominal class of any labels.

        In Python:
          >>> arfftools.Dataset.from_arrays([[1, 2], [3, 4]], ["a", "b"]).to_rows()
          [[1.0, 2.0, 'a'], [3.0, 4.0, 'b']]
        """
        if names is None and hasattr(values, "columns"):
            names = list(map(str, values.columns))
        table = _numbers(values)
        if table.ndim != 2:
            raise DataError("the values must be a matrix, with a row for each instance")
        rows, width = table.shape
        others = {} if names is None else dict(enumerate(map(Attribute, names)))
        if classes is not None:
            cells = [None if is_missing(cell) else cell for cell in _one_column(classes)]
            labels = sorted({cell for cell in cells if cell is not None})
            target = Attribute.nominal("class", map(label_text, labels))
            others[width if names is None else len(others)] = target
            table = matrix.stack([table, cell_encoder(target)(cells)[:, None]], axis=1)
        if names is None:
            attributes = numbered_attributes("x", range(1, table.shape[1] + 1), others)
        else:
            attributes = tuple(others.values())
        schema = with_real_tuples(Schema(relation, attributes, None if classes is None else -1))
        return cls(schema, table, np.ones(rows) if weights is None else weights)

    def to_pandas(self, *, allow: Allowed = ()) -> Any:
        """Give a frame of floats, categories, text and dates (in UTC).

        Its `attrs` keep the roles and the provenance, for `from_pandas`. A frame has no place for
        row weights, so unequal ones are refused unless `allow` is "lost-weights".
        """
        import pandas

        _require_no_weights(self, "a frame", allow)
        schema = self.schema
        others = {c: a for c, a in schema.listed_attributes() if a.kind != "numeric"}
        numeric = np.setdiff1d(np.arange(len(schema.attributes)), list(others))
        # As one block, since pandas spends long on each column. Its columns go by position here.
        numbers = matrix.dense(self.values[:, numeric])
        frame = pandas.DataFrame(numbers, columns=numeric, copy=False)
        if others:
            series = {c: to_frame_column(a, self.held_column(a.name)) for c, a in others.items()}
            frame = pandas.concat([frame, pandas.DataFrame(series)], axis=1).sort_index(axis=1)
        frame.columns = list(schema.names)
        if comments := _with_class_recorded(schema).header_comments():
            frame.attrs[_FRAME_KEY] = comments
        return frame

    @classmethod
    def from_pandas(cls, frame: Any, *, relation: str = "data") -> Self:
        """Read a frame: numbers and dates keep their kind, free text is strings, the rest nominal.

        Times of day and durations become seconds. The class is last, unless the frame came from
        `to_pandas` with another.

        In Python:
          >>> import pandas
          >>> frame = pandas.DataFrame({"height": [1.2, 3.4], "kind": ["shrub", "tree"]})
          >>> arfftools.Dataset.from_pandas(frame).schema.class_attribute.labels
          ('shrub', 'tree')
        """
        pairs = [from_series(str(name), series) for name, series in frame.items()]
        schema = Schema(relation, tuple(attribute for attribute, _ in pairs))
        if _FRAME_KEY in frame.attrs:
            schema = schema.with_header_comments(frame.attrs[_FRAME_KEY])
        values, strings = _from_columns(schema, (cells for _, cells in pairs), len(frame))
        return cls(_with_default_class(schema), values, np.ones(len(frame)), strings)

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        """Give the rows as an Arrow stream, which polars, DuckDB and pyarrow take.

        Unequal row weights are a first column, `arfftools.weight`. The schema's metadata keeps the
        roles and the provenance, for `from_arrow`.
        """
        from arfftools.data.core.arrow import writing

        writing.require_free_weight_name(self.schema, "Arrow")
        metadata = writing.stream_metadata(_with_class_recorded(self.schema))
        batch = writing.to_batch(self.schema, held_columns(self), metadata)
        if (self.weights != 1).any():
            batch = writing.with_weights(batch, self.weights)
        return writing.as_stream(batch).__arrow_c_stream__(requested_schema)

    @classmethod
    def from_arrow(cls, table: Any, *, relation: str = "data") -> Self:
        """Read a table of polars, DuckDB or pyarrow, or anything with `__arrow_c_stream__`.

        Its columns are read as Parquet's are. The class is last, unless the table came from a
        Dataset with another and kept its metadata.

        In Python:
          >>> import pyarrow
          >>> table = pyarrow.table({"height": [1.2, 3.4], "kind": ["shrub", "tree"]})
          >>> arfftools.Dataset.from_arrow(table).to_rows()
          [[1.2, 'shrub'], [3.4, 'tree']]
        """
        from arfftools.data.core.arrow.reading import read_stream

        schema, parts = read_stream(table, relation)
        schema = _with_default_class(schema)
        return cls.concatenate([cls(schema, *part) for part in parts])

    def to_liac(self, *, allow: Allowed = ()) -> dict[str, Any]:
        """Give the dictionary that liac-arff's ``dump`` takes."""
        attributes: list[tuple[str, str | list[str]]] = []
        for attribute in self.schema.attributes:
            name = attribute.name
            kind = attribute.kind
            if kind in ("date", "relational"):
                raise DataError(f"liac-arff has no {kind} attributes, such as {quoted(name)}")
            attributes.append((name, list(attribute.labels) if kind == "nominal" else kind.upper()))
        _require_no_weights(self, "liac-arff", allow)
        return {
            "description": "\n".join(
                text.removeprefix(" ") for text in self.schema.header_comments()
            ),
            "relation": self.schema.relation,
            "attributes": attributes,
            "data": self.to_rows(),
        }

    @classmethod
    def from_liac(cls, contents: Mapping[str, Any]) -> Self:
        """Make a Dataset from the dictionary that liac-arff's ``load`` gives by default."""
        attributes = tuple(
            Attribute(name, "string" if kind.upper() == "STRING" else "numeric")
            if isinstance(kind, str)
            else Attribute.nominal(name, kind)
            for name, kind in contents["attributes"]
        )
        comments = tuple(f" {line}" for line in contents.get("description", "").splitlines())
        schema = Schema(contents["relation"], attributes).with_header_comments(comments)
        return cls.from_rows(schema, contents["data"])


def with_values(data: Dataset, schema: Schema, values: Matrix) -> Dataset:
    """Put these rows under another schema; cells and weights are kept."""
    cells = {
        name: column
        for name, column in data.objects.items()
        if name in schema.positions
        and schema.attributes[schema.positions[name]].kind in ("string", "relational")
    }
    return Dataset(schema, values, data.weights, cells)


def held_columns(data: Dataset) -> Iterator[Any]:
    """Give each attribute's `held_column` in turn, which is quicker than asking for each."""
    for name, numbers in zip(data.schema.names, matrix.each_column(data.values), strict=True):
        yield data.objects.get(name, numbers)


def pieces(data: Dataset, width: int) -> Iterator[Dataset]:
    """Cut runs of rows small enough to be made `width` dense columns wide."""
    return map(data.take, matrix.row_slices(len(data), width))


def plain_cell(cell: Any) -> Any:
    """Give a relational cell as nested lists, so that it can be compared; any other as it is."""
    if not isinstance(cell, Dataset):
        return cell
    return [list(map(plain_cell, row)) for row in cell.to_rows()]


def as_strings(cells: Strings | Objects) -> Strings:
    """Give a column of `Dataset.objects` as texts that are equal where its cells are."""
    if isinstance(cells, Strings):
        return cells
    return Strings.of(None if bag is None else repr(plain_cell(bag)) for bag in cells)


def size_in_bytes(data: Dataset) -> int:
    """Count the memory that the rows take, with sparse indices, strings and relational cells."""
    size = matrix.stored(data.values).nbytes + _ROW_BYTES * len(data)
    size += data.values.indices.nbytes if data.is_sparse else 0
    for cells in data.objects.values():
        size += cells.nbytes
        if not isinstance(cells, Strings):
            size += sum(size_in_bytes(bag) for bag in cells if bag is not None)
    return size


def _joined(columns: list[Any]) -> Strings | Objects:
    if isinstance(columns[0], Strings):
        return Strings.concatenate(columns)
    return np.concatenate(columns)


def _from_columns(
    schema: Schema, columns: Iterable[Cells], rows: int
) -> tuple[Floats, dict[str, Any]]:
    """Make a Dataset's `values` and `objects`."""
    by_column = []
    objects: dict[str, Any] = {}
    for attribute, cells in zip(schema.attributes, columns, strict=True):
        if isinstance(cells, Strings):
            objects[attribute.name] = cells
            by_column.append(cells.markers())
        elif isinstance(cells, list):
            listed = [None if is_missing(cell) else cell for cell in cells]
            by_column.append(_encoded(attribute, listed))
            if attribute.kind in ("string", "relational"):
                objects[attribute.name] = matrix.objects(listed)
        else:
            by_column.append(cells)
    return side_by_side(by_column, rows), objects


def _encoded(attribute: Attribute, cells: list[Any]) -> Floats:
    try:
        return cell_encoder(attribute)(cells)
    except (KeyError, TypeError, ValueError) as error:
        raise DataError(f"attribute {quoted(attribute.name)} cannot hold this: {error}") from None


def _with_class_recorded(schema: Schema) -> Schema:
    """Count the class as chosen, unless `_with_default_class` would find it again."""
    is_default = schema.class_index == with_class(schema, "last").class_index
    return schema if is_default else schema.with_roles(is_class_chosen=True)


def _with_default_class(schema: Schema) -> Schema:
    return schema if schema.roles.is_class_chosen else with_class(schema, "last")


def _require_no_weights(data: Dataset, target: str, allow: Allowed) -> None:
    if (data.weights != 1).any():
        with allowing(allow):
            cause = f"{target} has no place for row weights"
            refuse_unless_allowed("lost-weights", cause, "they are in the Dataset's `weights`")


def is_missing(cell: Any) -> bool:
    if isinstance(cell, float | np.floating):
        return math.isnan(cell)
    pandas = sys.modules.get("pandas")  # whoever has its NA has imported it
    return cell is None or (pandas is not None and (cell is pandas.NA or cell is pandas.NaT))


def require_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise OptionError(
            f"expected a Dataset, not {type(data).__name__}; make one with arfftools.read, "
            "Dataset.from_pandas, Dataset.from_arrays or a Stream's collect()"
        )


def _one_column(classes: Any) -> Objects:
    cells = np.asarray(classes, object)
    if cells.shape[1:] not in ((), (1,)) or not cells.ndim:
        raise DataError(f"the classes must be one column, not of the shape {cells.shape}")
    return cells.ravel()


def _numbers(values: Any) -> Matrix:
    try:
        return matrix.as_matrix(values)
    except (TypeError, ValueError):  # pandas.NA is no float
        cells = np.array(values, dtype=object)
    cells[np.vectorize(is_missing, otypes=[bool])(cells)] = math.nan
    try:
        return matrix.as_matrix(cells)
    except (TypeError, ValueError) as error:
        cause = f"the values must be a matrix of numbers ({error})"
        raise DataError(f"{cause}; Dataset.from_pandas takes text too") from None


def cell_encoder(attribute: Attribute) -> Callable[[list[Any]], Floats]:
    """Give what turns cells, with None for missing, into a column of `Dataset.values`."""
    codes = {label: code for code, label in enumerate(attribute.labels)}
    encode = (lambda cell: codes[label_text(cell)]) if attribute.kind == "nominal" else float
    if attribute.kind in ("string", "relational"):
        return lambda cells: np.array([math.nan if cell is None else 0.0 for cell in cells])
    return lambda cells: np.array([math.nan if c is None else encode(c) for c in cells], float)
