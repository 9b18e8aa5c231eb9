"""A column of strings as bytes and offsets, with no Python object for each cell."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import _hashing, _strings, matrix
from arfftools.data.core.matrix import Flags, Floats, Indices, Objects

Bytes = NDArray[np.uint8]
Rows = Sequence[int] | Indices | Flags | slice

_SHOWN_CELLS = 5
_ASCII_BYTES = 128


@dataclass(frozen=True, eq=False, repr=False)
class Strings:
    """Cells of text. Indexing and iterating give `str`, and None where missing.

    A cell is the UTF-8 in `text[start:end]`, and a missing one is empty. Once `packed`, that is
    Arrow's layout. Each cell has an end of its own so that taking rows copies no text, and a long
    text that stands in many rows is held once.
    """

    text: Bytes
    starts: Indices
    ends: Indices
    is_missing: Flags

    @classmethod
    def of(cls, cells: Iterable[Any]) -> Self:
        """Hold the text of each cell. None is missing."""
        texts = list(cells)
        is_missing = None
        if set(map(type, texts)) != {str}:
            is_missing = np.array([cell is None for cell in texts], dtype=bool)
            texts = ["" if cell is None else str(cell) for cell in texts]
        joined = "".join(texts)
        if not joined.isascii():
            encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
            return cls.from_bytes(encoded, is_missing)
        lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        return cls.from_offsets(joined.encode(), matrix.starts_of(lengths), is_missing)

    @classmethod
    def from_bytes(
        cls, cells: Sequence[bytes | memoryview], is_missing: Flags | None = None
    ) -> Self:
        lengths = np.fromiter(map(len, cells), np.intp, len(cells))
        return cls.from_offsets(b"".join(cells), matrix.starts_of(lengths), is_missing)

    @classmethod
    def from_offsets(cls, text: Any, offsets: Indices, is_missing: Flags | None = None) -> Self:
        """Hold cells that lie end to end in a buffer, which is not copied."""
        if is_missing is None:
            is_missing = np.zeros(len(offsets) - 1, dtype=bool)
        return cls(np.frombuffer(text, np.uint8), offsets[:-1], offsets[1:], is_missing)

    @classmethod
    def from_records(cls, records: NDArray[Any]) -> Self:
        """Hold the bytes of each row of an array, so that `codes` and `hashes` serve numbers."""
        text = np.ascontiguousarray(records).reshape(-1).view(np.uint8)
        offsets = np.arange(len(records) + 1) * (len(text) // max(1, len(records)))
        return cls.from_offsets(text, offsets)

    @classmethod
    def from_arrow(cls, array: Any) -> Self:
        """Hold an Arrow array of strings. Its text is not copied if it is in one piece."""
        import pyarrow

        # A cast loads pyarrow.compute, which takes longer than reading most columns.
        if array.type not in (pyarrow.string(), pyarrow.large_string()):
            array = array.cast(pyarrow.large_string())
        if isinstance(array, pyarrow.ChunkedArray):
            array = array.cast(pyarrow.large_string())  # together they may be past 2 GB
            array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
        if not len(array):
            return cls.of([])
        validity, offset_bytes, text = array.buffers()
        rows = slice(array.offset, array.offset + len(array))
        offset_type = np.int32 if array.type == pyarrow.string() else np.int64
        offsets = np.frombuffer(offset_bytes, offset_type, rows.stop + 1)[rows.start :]
        column = cls.from_offsets(text or b"", offsets.astype(np.intp, copy=False))
        if not array.null_count:
            return column
        is_valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[rows]
        return column.with_missing(is_valid == 0)

    def to_arrow(self) -> Any:
        """Give an Arrow array of large strings, which shares the text if that is packed."""
        import pyarrow

        column = self.packed()
        offsets = np.append(0, column.ends).astype(np.int64, copy=False)
        validity = np.packbits(~self.is_missing, bitorder="little")
        buffers = [pyarrow.py_buffer(part) for part in (validity, offsets, column.text)]
        return pyarrow.Array.from_buffers(pyarrow.large_string(), len(self), buffers)

    @classmethod
    def concatenate(cls, parts: Sequence["Strings"]) -> Self:
        is_missing = np.concatenate([part.is_missing for part in parts])
        if all(part.text is parts[0].text for part in parts):
            starts = np.concatenate([part.starts for part in parts])
            ends = np.concatenate([part.ends for part in parts])
            return cls(parts[0].text, starts, ends, is_missing)
        parts = [part.compacted() for part in parts]
        shifts = np.cumsum([0, *(len(part.text) for part in parts[:-1])])
        return cls(
            np.concatenate([part.text for part in parts]),
            np.concatenate([p.starts + shift for p, shift in zip(parts, shifts, strict=True)]),
            np.concatenate([p.ends + shift for p, shift in zip(parts, shifts, strict=True)]),
            is_missing,
        )

    def __len__(self) -> int:
        return len(self.starts)

    @overload
    def __getitem__(self, rows: int) -> str | None: ...
    @overload
    def __getitem__(self, rows: Rows) -> Self: ...
    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, int | np.integer):
            cell = self.text[self.starts[rows] : self.ends[rows]].tobytes()
            return None if self.is_missing[rows] else cell.decode("utf-8", "surrogatepass")
        return type(self)(self.text, self.starts[rows], self.ends[rows], self.is_missing[rows])

    def __iter__(self) -> Iterator[str | None]:
        return iter(self.tolist())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Objects:
        return matrix.objects(self.tolist()).astype(dtype or object, copy=False)

    def __eq__(self, other: object) -> Any:
        """Compare cell by cell, as an array does."""
        if isinstance(other, str):
            return StringIndex(Strings.of([other])).rows_of(self) == 0
        return np.asarray(self) == other

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __reduce__(self) -> tuple[Any, ...]:
        column = self.compacted()
        spans = np.array([column.starts, column.ends], np.min_scalar_type(len(column.text)))
        return _unpickled, (column.text, spans, column.is_missing)

    def __repr__(self) -> str:
        return f"<Strings: {len(self)} cells, from {self[:_SHOWN_CELLS].tolist()}>"

    def copy(self) -> Objects:
        """Give an array of the cells that can be edited, and put in a new Dataset."""
        return np.asarray(self)

    def tolist(self) -> list[Any]:
        column = self.compacted()
        cells: list[Any] = _strings.decode(column.text.tobytes(), *column.buffers()[1:])
        for row in np.flatnonzero(self.is_missing).tolist():
            cells[row] = None
        return cells

    def to_bytes(self) -> list[bytes]:
        """Give each cell's UTF-8, which is empty if it is missing."""
        column = self.compacted()
        text = column.text.tobytes()
        spans = zip(column.starts.tolist(), column.ends.tolist(), strict=True)
        return [text[start:end] for start, end in spans]

    @property
    def lengths(self) -> Indices:
        """The bytes in each cell."""
        return self.ends - self.starts

    @property
    def total_length(self) -> int:
        """The bytes in all the cells."""
        return _strings.measure(*self.buffers()[1:])[1]

    @property
    def nbytes(self) -> int:
        """The memory that the column takes once it is `compacted`."""
        text_bytes = min(len(self.text), self.total_length)
        return text_bytes + self.starts.nbytes + self.ends.nbytes + self.is_missing.nbytes

    def markers(self) -> Floats:
        """Give what stands for the cells in `Dataset.values`: 0, and NaN where missing."""
        return np.where(self.is_missing, np.nan, 0.0)

    def buffers(self) -> tuple[memoryview, memoryview, memoryview]:
        """Give the text, starts and ends as the compiled loops take them."""
        return self.text.data, self.starts.data, self.ends.data

    def packed(self) -> Self:
        """Lay the cells end to end, in a text that holds nothing else."""
        is_in_one_piece, size = _strings.measure(*self.buffers()[1:])
        if len(self) and is_in_one_piece:
            if size == len(self.text):
                return self
            first = self.starts[0]
            text = self.text[first : self.ends[-1]]
            return type(self)(text, self.starts - first, self.ends - first, self.is_missing)
        offsets = np.empty(len(self) + 1, np.intp)
        text = np.empty(size, np.uint8)
        _strings.pack(*self.buffers(), text.data, offsets.data)
        return self.from_offsets(text, offsets, self.is_missing)

    def compacted(self) -> Self:
        """Pack the cells if that makes the text shorter."""
        return self.packed() if self.total_length < len(self.text) else self

    def with_missing(self, is_missing: Flags) -> Self:
        """Make these cells missing too."""
        ends = np.where(is_missing, self.starts, self.ends)
        return type(self)(self.text, self.starts, ends, self.is_missing | is_missing)

    def replaced(self, rows: Indices | Flags, cells: "Strings") -> Self:
        """Put these cells in these rows, or one cell in them all."""
        sources = np.arange(len(self))
        sources[rows] = len(self) + np.arange(len(cells))
        return self.concatenate([self, cells])[sources]

    def bits_by_byte(self, of_any_byte: bytes, of_first_byte: bytes = bytes(256)) -> Bytes:
        """Give each cell all the bits that two tables of 256 have for its bytes."""
        bits = np.empty(len(self), np.uint8)
        _strings.join_bits(*self.buffers(), of_any_byte, of_first_byte, bits.data)
        return bits

    def are_beyond_ascii(self) -> Flags:
        if self.text.max(initial=0) < _ASCII_BYTES:
            return np.zeros(len(self), dtype=bool)
        return self.bits_by_byte(bytes(byte >= _ASCII_BYTES for byte in range(256))).view(bool)

    def hashes(self, seed: int = 0) -> NDArray[np.uint64]:
        """Hash each cell to 64 bits, and a missing one to 0. Hashes are not to be stored."""
        hashes = np.empty(len(self), np.uint64)
        _hashing.hash_each(*self.buffers(), seed, hashes.data)
        hashes[self.is_missing] = 0
        return hashes

    def codes(self, group_sizes: Indices | None = None) -> tuple[Indices, Indices]:
        """Number the different cells as they first appear, with -1 for missing.

        Gives each row's number, and each number's first row. If the rows are cut into groups of
        these sizes, equal texts in different groups count as different.
        """
        return self.counted_codes(group_sizes)[:2]

    def counted_codes(self, group_sizes: Indices | None = None) -> tuple[Indices, Indices, Indices]:
        """Do as `codes` does, and also count the rows that have each number."""
        if not _hashing.COMPILED:
            codes, first_rows = self._codes_by_dict(group_sizes)
            return codes, first_rows, np.bincount(codes[codes >= 0])
        index = StringIndex(self, group_sizes)
        return index.codes, index.first_rows, index.counts

    def _codes_by_dict(self, group_sizes: Indices | None) -> tuple[Indices, Indices]:
        """Do as `codes` does, many times sooner than its loops would uncompiled."""
        rows = np.flatnonzero(~self.is_missing)
        keys: Iterable[Any] = self[rows].to_bytes()
        if group_sizes is not None:
            groups = np.arange(len(group_sizes)).repeat(group_sizes)
            keys = zip(keys, groups[rows].tolist(), strict=True)
        numbers: dict[Any, int] = {}
        codes = np.full(len(self), -1)
        codes[rows] = [numbers.setdefault(key, len(numbers)) for key in keys]
        return codes, rows[np.unique(codes[rows], return_index=True)[1]]


def _unpickled(text: Bytes, spans: NDArray[Any], is_missing: Flags) -> Strings:
    starts, ends = spans.astype(np.intp)
    return Strings(text, starts, ends, is_missing)


class StringIndex:
    """A column's cells in a hash table. Its three arrays are those of `Strings.counted_codes`."""

    def __init__(self, cells: Strings, group_sizes: Indices | None = None) -> None:
        sizes = np.array([len(cells)]) if group_sizes is None else group_sizes
        self._cells = cells
        self._group_sizes = group_sizes
        self._slots = np.zeros(2 << int(sizes.max(initial=0)).bit_length(), np.intc)
        self._entries = np.empty((len(cells) + 1, _hashing.ENTRY_FIELDS), np.uint64)
        self.codes = np.empty(len(cells), np.intp)
        offsets = matrix.starts_of(sizes)
        is_missing = cells.is_missing.view(np.uint8)
        spans = cells.starts.data, cells.ends.data
        count = self._table().fill(*spans, is_missing.data, offsets.data, self.codes.data)
        self.first_rows = self._entries[:count, _hashing.FIRST_ROW].astype(np.intp)
        self.counts = self._entries[:count, _hashing.COUNT].astype(np.intp)

    def __reduce__(self) -> tuple[Any, ...]:
        """Build it anew, since another process may have other keys."""
        return type(self), (self._cells, self._group_sizes)

    def rows_of(self, wanted: Strings) -> Indices:
        """Find the first row that has each text; -1 if none has, or if it is missing."""
        rows = np.empty(len(wanted), np.intp)
        self._table().find(*wanted.buffers(), rows.data)
        rows[wanted.is_missing] = -1
        return rows

    def _table(self) -> _hashing.Table:
        return _hashing.Table(self._cells.text.data, self._slots.data, self._entries.data)
