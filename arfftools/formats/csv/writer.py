"""Writing CSV."""

import csv
from collections.abc import Callable, Iterable, Sequence
from types import SimpleNamespace
from typing import IO

from arfftools.data.dataset import Dataset, pieces, warn_of_lost_weights
from arfftools.data.schema import Attribute
from arfftools.data.stream import Stream
from arfftools.formats.csv.formulas import guard
from arfftools.formats.dates import date_format
from arfftools.formats.numbers import spell_each
from arfftools.support.errors import DataError, quoted


def write_csv(
    data: Stream, file: IO[bytes], decimals: int | None, delimiter: str, raw_text: bool
) -> None:
    attributes = data.schema.attributes
    for attribute in attributes:
        if attribute.kind == "relational":
            raise DataError(
                f"CSV cannot hold the relational attribute {quoted(attribute.name)}; "
                "drop it with `arfftools remove`"
            )
    # CSV has no way to mark a failure midway, so all the rows are read before any is written.
    whole = data.collect()
    warn_of_lost_weights(whole, "CSV")
    text: Callable[[str], str] = str if raw_text else guard
    file.write(csv_bytes([[text(name) for name in data.schema.names]], delimiter))
    for piece in pieces(whole, len(attributes)):
        block = piece.to_dense()
        columns = [_cells(block, attribute, decimals, text) for attribute in attributes]
        # A row of empty cells would be skipped as blank when read again.
        rows = (row if any(row) else ["?"] * len(row) for row in zip(*columns, strict=True))
        file.write(csv_bytes(rows, delimiter))


def csv_bytes(rows: Iterable[Sequence[object]], delimiter: str = ",") -> bytes:
    # Lines end in LF, but the writer is not told: some Pythons would then leave a CR unquoted.
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter).writerows(rows)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines).encode()


def _cells(
    block: Dataset, attribute: Attribute, decimals: int | None, text: Callable[[str], str]
) -> list[str]:
    if attribute.kind == "numeric":
        words = spell_each(block.values[:, block.schema.positions[attribute.name]], decimals)
        return ["" if word == b"?" else word.decode() for word in words]
    spell = date_format(attribute.date_format).format if attribute.kind == "date" else str
    return ["" if cell is None else text(spell(cell)) for cell in block.column(attribute.name)]
