"""Writing ARFF that reads back exactly, here and in Weka."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Flags, Matrix
from arfftools.data.core.schema import DEFAULT_DATE_FORMAT, Attribute, Schema
from arfftools.data.core.stream import Stream
from arfftools.formats.arff.ids import with_ids_as_text
from arfftools.formats.arff.meka import with_true_option
from arfftools.formats.arff.tokens import quote
from arfftools.formats.dates import date_format
from arfftools.formats.numbers import format_each, format_pairs
from arfftools.formats.output import RowFormatter, Style, write_lines

_LINES_AT_ONCE = 2**16


def write_arff(data: Stream, file: IO[bytes], style: Style) -> None:
    data = with_ids_as_text(with_true_option(data))
    header = header_text(data.schema).encode()
    write_lines(data, file, header, ArffFormatter(data.schema, style).lines)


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
            kind = "{" + ",".join(map(quote, attribute.labels)) + "}"
        elif kind == "date" and attribute.date_format != DEFAULT_DATE_FORMAT:
            kind = f"date {quote(date_format(attribute.date_format).pattern)}"
        weight = "" if attribute.weight == 1 else f" {{{float(attribute.weight)!r}}}"
        yield f"@attribute {name} {kind}{weight}"
        if attribute.kind == "relational":
            yield from _declarations(attribute.attributes)
            yield f"@end {name}"


class ArffFormatter(RowFormatter):
    def __init__(self, schema: Schema, style: Style) -> None:
        super().__init__(schema, style, quote, b"?", b",")
        self._others = schema.columns("string", "date", "relational").tolist()

    def lines(self, block: Dataset) -> list[bytes]:
        lines = self._sparse_lines(block) if block.is_sparse else super().lines(block)
        weighted = np.flatnonzero(block.weights != 1)
        for row, weight in zip(weighted, format_each(block.weights[weighted]), strict=True):
            lines[row] += b",{%b}" % weight
        return lines

    def _sparse_lines(self, block: Dataset) -> list[bytes]:
        values: Matrix = block.values.copy()
        if self._others:  # always written out: an omitted string would become another row's
            ones = np.ones((len(block), len(self._others)))
            values = matrix.replace_columns(values, self._others, ones)
        values.sum_duplicates()
        values.eliminate_zeros()
        columns = values.indices
        pairs = format_pairs(columns, values.data, self._style.decimals, b" ")

        def put(is_chosen: Flags, words: Iterable[bytes]) -> None:
            places = np.flatnonzero(is_chosen)
            cells = zip(format_each(columns[places]), words, strict=True)
            for place, pair in zip(places.tolist(), map(b" ".join, cells), strict=True):
                pairs[place] = pair

        nominal = self._starts[columns] > 0
        put(nominal, self._labels(values.data[nominal], columns[nominal]))
        for column in self._others:
            put(columns == column, self._cells(block, self._schema.attributes[column]))
        ends = values.indptr.tolist()
        return [b"{%b}" % b",".join(pairs[start:end]) for start, end in itertools.pairwise(ends)]

    def _formatter(self, attribute: Attribute) -> Callable[[Any], str]:
        if attribute.kind != "relational":
            return super()._formatter(attribute)
        inner = functools.cache(lambda schema: ArffFormatter(schema, self._style))
        return lambda bag: b"\n".join(inner(bag.schema).lines(bag)).decode()
