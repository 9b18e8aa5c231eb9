"""Text to word counts. scikit-learn does the counting."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Matrix
from arfftools.data.schema import Attribute, Schema, predictors_of, with_attributes
from arfftools.data.selection import select
from arfftools.data.stream import Stream
from arfftools.filters.new_columns import NewColumns
from arfftools.filters.text.stop_words import STOP_WORDS
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.options import Attributes, Option
from arfftools.support.checks import dimension
from arfftools.support.errors import DataError, OptionError, counted, note, quoted

# Letters, digits and underscores, with the combining marks that \w leaves out: accents, and the
# vowel signs of Hebrew, Arabic, the Indic scripts and Thai.
_MARKS = "".join(c for c in map(chr, range(0x300, 0xF00)) if unicodedata.category(c)[0] == "M")
_WORD = rf"\w[\w{_MARKS}]*"


@dataclass(eq=False)
class Vectorize(ColumnFilter):
    """Turn text into sparse counts of its words.

    Counts every lower-cased word of the string attributes, or of --attributes. Holds the data in
    memory.

    Example:
      arfftools vectorize notes.arff --stop-words english -o words.arff
    """

    binary: Annotated[bool, Option("1 for a word that occurs at all.")] = False
    tfidf: Annotated[bool, Option("Weigh by rarity, and scale each row to length 1.")] = False
    max_words: Annotated[int | None, Option("Keep the N most frequent.", "N", check=dimension)] = (
        None
    )
    stop_words: Annotated[str | Sequence[str] | None, STOP_WORDS] = None
    attributes: Attributes = None

    name = "vectorize"
    _learned = ("columns_", "words_", "idf_")
    _imports = ("sklearn.feature_extraction.text",)

    def _learn(self, stream: Stream) -> None:
        from sklearn.feature_extraction.text import TfidfTransformer

        self.columns_ = self._text_columns(stream.schema)
        texts = self._texts(stream.collect())
        stop_words = self.stop_words
        if stop_words is not None and not isinstance(stop_words, str):
            split = self._counter().build_analyzer()
            stop_words = sorted({word for entry in stop_words for word in split(_composed(entry))})
        counter = self._counter(stop_words=stop_words)
        try:
            counts = counter.fit_transform(texts)
        except ValueError:
            raise DataError("the text holds no words, or only stop words") from None
        # A stable sort, so that a tie at the cut falls the same way on every machine.
        frequent = np.argsort(-np.asarray(counts.sum(axis=0)).ravel(), kind="stable")
        kept = np.sort(frequent[: self.max_words])
        self.words_: list[str] = counter.get_feature_names_out()[kept].tolist()
        self.idf_ = TfidfTransformer().fit(counts[:, kept]).idf_ if self.tfidf else None
        note(f"found {counted(len(kept), 'word')} in {counted(len(texts), 'document')}")

    def _text_columns(self, schema: Schema) -> list[int]:
        strings: list[int] = predictors_of(schema, "string").tolist()
        if self.attributes is not None:
            chosen = select(schema, self.attributes)
            for column in chosen:
                if column == schema.class_index or schema.attributes[column].kind not in (
                    "string",
                    "nominal",
                ):
                    raise OptionError(
                        f"{quoted(schema.names[column])} is the class, or is not text"
                    )
            return chosen
        if strings:
            return strings
        if schema.class_attribute and schema.class_attribute.kind == "string":
            raise DataError(
                f"the only text, {quoted(schema.class_attribute.name)}, is taken for the class; "
                "name the class with --class, or pass --class none"
            )
        raise DataError("there is no string attribute; name a nominal one with --attributes")

    def _prepare(self) -> Schema:
        self._words = self._counter(vocabulary=self.words_)
        self._layout = NewColumns(self.input_schema_, np.array(self.columns_), self.words_)
        return self._layout.schema

    def _needs(self) -> tuple[Schema, set[int]]:
        """Text that came as labels in training may be any text now."""
        trained = self.input_schema_
        texts = {column: Attribute(trained.names[column], "string") for column in self.columns_}
        return with_attributes(trained, texts), set()

    def _identity(self) -> list[Any] | None:
        return None if self.idf_ is None else [self.binary, self.words_, self.idf_]

    def _apply(self, block: Dataset) -> Matrix:
        from sklearn.preprocessing import normalize

        counts = matrix.sparse(self._words.transform(self._texts(block)))
        if self.idf_ is not None:
            counts = normalize(matrix.with_stored(counts, counts.data * self.idf_[counts.indices]))
        return self._layout.around(counts, block)

    def _counter(self, **options: Any) -> Any:
        from sklearn.feature_extraction.text import CountVectorizer

        return CountVectorizer(token_pattern=_WORD, binary=self.binary, **options)

    def _texts(self, data: Dataset) -> list[str]:
        columns = [data.column(data.schema.names[column]) for column in self.columns_]
        return [_composed("\n".join(filter(None, row))) for row in zip(*columns, strict=True)]


def _composed(text: str) -> str:
    """One spelling for é, whether it was typed as one character or two."""
    return unicodedata.normalize("NFC", text)
