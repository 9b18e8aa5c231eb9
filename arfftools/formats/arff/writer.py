"""Writing ARFF that reads back exactly, here and in Weka."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import DEFAULT_DATE_FORMAT, Attribute, Schema
from arfftools.data.core.stream import Stream
from arfftools.data.core.strings import Strings
from arfftools.formats.arff.ids import with_ids_as_text
from arfftools.formats.arff.meka import with_true_option
from arfftools.formats.arff.tokens import quote
from arfftools.formats.dates import date_format
from arfftools.formats.output import Style, cell_texts, write_rows
from arfftools.formats.quoting import WIDE_SPACE_STARTS, Quoting
from arfftools.formats.row_formatter import RowFormatter

_LINES_AT_ONCE = 2**16
_QUOTING = Quoting(
    quote, marks_missing=True, special_starts=b"?", may_need_quotes=WIDE_SPACE_STARTS
)


def write_arff(data: Stream, file: IO[bytes], style: Style) -> None:
    data = with_ids_as_text(with_true_option(data))
    header = header_text(data.schema).encode()
    write_rows(data, file, header, ArffFormatter(data.schema, style).text)


def header_text(schema: Schema) -> str:
    texts = schema.header_comments()
    comments = [f"%{line}" for text in texts for line in re.split(r"\r\n?|\n", text)]
    relation = f"@relation {quote(schema.relation)}"
    return "\n".join([*comments, relation, "", *_top_declarations(schema), "", "@data", ""])


def _top_declarations(schema: Schema) -> Iterator[str]:
    numbered = schema.numbered
    if numbered is None:
        yield from _declarations(schema.attributes)
        return
    before = f"@attribute {numbered.prefix}"  # a numbered name needs no quotes
    for last, end in itertools.pairwise([-1, *numbered.others, len(numbered)]):
        numbers = numbered.numbers[last + 1 : end]
        for part in matrix.row_slices(len(numbers), 1, _LINES_AT_ONCE):
            texts = map(str, matrix.as_indices(numbers[part]).tolist())
            yield before + f" numeric\n{before}".join(texts) + " numeric"
        yield from _declarations([numbered.others[end]] if end in numbered.others else [])


def _declarations(attributes: Iterable[Attribute]) -> Iterator[str]:
    for attribute in attributes:
        name = quote(attribute.name)
        kind: str = attribute.kind
        if kind == "nominal":
            kind = "{" + ",".join(_QUOTING.quote_all(attribute.labels)) + "}"
        elif kind == "date" and attribute.date_format != DEFAULT_DATE_FORMAT:
            kind = f"date {quote(date_format(attribute.date_format).pattern)}"
        weight = "" if attribute.weight == 1 else f" {{{float(attribute.weight)!r}}}"
        yield f"@attribute {name} {kind}{weight}"
        if attribute.kind == "relational":
            yield from _declarations(attribute.attributes)
            yield f"@end {name}"


class ArffFormatter:
    def __init__(self, schema: Schema, style: Style) -> None:
        self._rows = RowFormatter(schema, style.decimals, _QUOTING, ",", self._texts)
        self._inner = functools.cache(lambda schema: ArffFormatter(schema, style))

    def text(self, block: Dataset) -> memoryview:
        return self._rows.sparse_text(block) if block.is_sparse else self._rows.dense_text(block)

    def _texts(self, block: Dataset, attribute: Attribute) -> Strings:
        if attribute.kind != "relational":
            return cell_texts(block, attribute)
        bags = block.objects[attribute.name]
        texts = [b"" if bag is None else self._inner(bag.schema).text(bag)[:-1] for bag in bags]
        return Strings.from_bytes(texts, np.array([bag is None for bag in bags], dtype=bool))
