"""Text to word counts."""

import heapq
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.labels import class_values
from arfftools.data.matrix import Floats, Matrix, Objects
from arfftools.data.schema import Attribute, Schema, predictors_of, with_attributes
from arfftools.data.selection import Attributes, select
from arfftools.data.stream import Stream, derived, joined_blocks
from arfftools.filters.new_columns import NewColumns
from arfftools.filters.text import vocabulary
from arfftools.filters.text.stop_words import ENGLISH, STOP_WORDS, file_of, listed
from arfftools.filters.text.terms import Tokenizer, check_language, lengths, stemmer_version
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.checks import dimension
from arfftools.support.errors import DataError, OptionError, counted, note, quoted, warn
from arfftools.support.limits import MAX_ATTRIBUTES
from arfftools.support.options import Option

_WEKAS_WORDS_A_CLASS = 1000
_BATCH_BYTES = 8 * 2**20  # each distinct word of a batch is looked up once
_UNKNOWN = -1
_TOP_WORDS = 20


@dataclass(eq=False)
class Vectorize(ColumnFilter):
    """Turn text into sparse counts of its words.

    Counts every lower-cased word of the string attributes, or of --attributes. --weka gives the
    words and values of Weka's StringToWordVector: 1 for each of a class's 1,000 most frequent
    words, with their case kept. A file is read twice, and only its distinct words are held; a
    pipe is held in memory.

    Examples:
      arfftools vectorize notes.arff --stop-words english -o words.arff
      arfftools vectorize notes.arff --stem english --ngrams 1-2 -o pairs.arff
      arfftools vectorize notes.arff --weka --counts --tf --idf -o weka.arff

    Attributes:
        columns_, words_: The columns of text, and the words that become columns.
        idf_, top_words_: Each word's weight, or None; the most frequent words, with their counts.
        rule_, stop_words_, stemmer_: How text is split, what is left out, and what stems it.
    """

    binary: Annotated[bool, Option("1 for a word that occurs at all.")] = False
    tfidf: Annotated[bool, Option("Weigh by rarity, and scale each row to length 1.")] = False
    max_words: Annotated[
        int | None,
        Option("Keep the N most frequent; with --weka, of each class (-W).", "N", check=dimension),
    ] = None
    stop_words: Annotated[str | Sequence[str] | None, STOP_WORDS] = None
    attributes: Attributes = None
    ngrams: Annotated[
        str | int | None, Option("Count runs of so many words: 1-2.", "RANGE", check=lengths)
    ] = None
    stem: Annotated[
        str | None,
        Option("Count Snowball's stems: english, french, ...", "LANGUAGE", check=check_language),
    ] = None
    chars: Annotated[
        str | int | None,
        Option("Count runs of characters, for text without spaces: 2-3.", "RANGE", check=lengths),
    ] = None
    weka: Annotated[bool, Option("Do as Weka's StringToWordVector. It uses the class.")] = False
    counts: Annotated[bool, Option("With --weka: counts, not 1 or 0 (-C).")] = False
    tf: Annotated[bool, Option("With --weka: ln(1 + value) (-T).")] = False
    idf: Annotated[bool, Option("With --weka: times ln(rows / rows with the word) (-I).")] = False
    lowercase: Annotated[bool, Option("With --weka: lower the case (-L).")] = False

    name = "vectorize"
    _learned = ("columns_", "words_", "idf_", "rule_", "stop_words_", "stemmer_", "top_words_")
    # For the files of earlier releases, which lack these. Annotated, they would be options.
    rule_, stemmer_, stop_words_, top_words_ = "1.0", "", list[str](), dict[str, int]()

    @property
    def _imports(self) -> tuple[str, ...]:  # type: ignore[override]
        is_english = self.stop_words == ENGLISH
        return ("sklearn.feature_extraction.text",) if is_english else ("scipy.sparse",)

    @property
    def _traits(self) -> Traits:
        files = tuple(file_of(self.stop_words))
        return Traits(uses_class=self.weka, takes_text=True, keeps_sparse=True, files=files)

    def _check_options(self) -> None:
        for switch in ("counts", "tf", "idf", "lowercase"):
            if getattr(self, switch) and not self.weka:
                raise OptionError(f"--{switch} needs --weka")
        if self.weka and self.tfidf:
            raise OptionError("--tfidf is not Weka's weighting; with --weka, use --tf --idf")
        if self.binary and self.counts:
            raise OptionError("give --binary or --counts, not both")
        if self.chars is not None and (self.ngrams is not None or self.stem is not None):
            raise OptionError("--chars counts no words, so it takes neither --ngrams nor --stem")

    def _learn(self, stream: Stream) -> None:
        self.columns_ = self._text_columns(stream.schema)
        self.rule_ = "weka" if self.weka else "unicode"
        self.stop_words_ = listed(self.stop_words, self.rule_)
        self.stemmer_ = stemmer_version() if self.stem else ""
        groups = self._count_terms(stream)
        rows = sum(group.rows for group in groups)
        self.idf_: Floats | None = None
        if self.weka:
            documents = vocabulary.wekas_words(groups, self.max_words or _WEKAS_WORDS_A_CLASS)
            self.words_ = list(documents)
            if self.idf:
                self.idf_ = np.log(rows / np.array(list(documents.values())))
        else:
            (group,) = groups
            counts = group.documents if self.binary else group.occurrences
            self.words_ = vocabulary.most_frequent(counts, self.max_words)
            if self.tfidf:
                self.idf_ = vocabulary.smooth_idf(group, self.words_)
        if not self.words_:
            where = " in the rows that have a class" if self.weka else ""
            raise DataError(f"the text holds no words{where}, or only stop words")
        found = counted(len(self.words_), "word")
        if len(self.words_) >= MAX_ATTRIBUTES:
            raise DataError(f"{found} are past the limit of {MAX_ATTRIBUTES:,}; use --max-words")
        totals = Counter[str]()
        for group in groups:
            totals.update(group.occurrences)
        top = heapq.nlargest(_TOP_WORDS, self.words_, key=totals.__getitem__)
        self.top_words_ = {word: totals[word] for word in top}
        if self.chars is None:
            vocabulary.warn_if_unspaced(groups)
        note(f"found {found} in {counted(rows, 'document')}")

    def _count_terms(self, stream: Stream) -> list[vocabulary.TermCounts]:
        self._tokenizer = self._new_tokenizer()
        target = stream.schema.class_attribute if self.weka else None
        by_label = vocabulary.CountsByLabel(target)
        by_document = self.binary or self.tfidf or self.idf
        for block in joined_blocks(stream, _BATCH_BYTES):
            labels = class_values(block) if target else np.zeros(len(block))
            terms, counts = self._terms(block)
            for group, rows in by_label.of_rows(labels):
                group.add(terms, counts[rows], by_document=by_document)
        return by_label.groups()

    def _text_columns(self, schema: Schema) -> list[int]:
        strings: list[int] = predictors_of(schema, "string").tolist()
        if self.attributes is not None:
            texts = set(predictors_of(schema, "string", "nominal").tolist())
            spared = set(range(len(schema.attributes))) - texts
            chosen = select(schema, self.attributes, spared) or select(schema, self.attributes)
            for column in chosen:
                if column not in texts:
                    name = quoted(schema.names[column])
                    raise OptionError(f"{name} is the class or an id, or is not text")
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
        if self.stemmer_ and self.stemmer_ != stemmer_version():
            warn(
                f"vectorize was fitted with {self.stemmer_}, and {stemmer_version()} is installed: "
                "a word that now has another stem is not counted. Fit it again, or run: "
                f"pip install {self.stemmer_}"
            )
        self._tokenizer = self._new_tokenizer()
        self._places = {word: place for place, word in enumerate(self.words_)}
        self._layout = NewColumns(self.input_schema_, np.array(self.columns_), self.words_)
        return self._layout.schema

    def _required_input(self) -> tuple[Schema, set[int]]:
        """Text that came as labels in training may be any text now."""
        trained = self.input_schema_
        texts = {column: Attribute(trained.names[column], "string") for column in self.columns_}
        return with_attributes(trained, texts), set()

    def _fingerprint_values(self) -> list[Any] | None:
        return None if self.idf_ is None else [self.binary, self.words_, self.idf_]

    def _transform(self, stream: Stream, is_training: bool) -> Stream:
        joined = derived(stream, stream.schema, lambda: joined_blocks(stream, _BATCH_BYTES))
        return super()._transform(joined, is_training)

    def _describe(self) -> Learned:
        top = self.top_words_ or dict.fromkeys(self.words_[:_TOP_WORDS])
        return learned_table(attribute=top, count=top.values())

    def _apply(self, block: Dataset) -> Matrix:
        counts = self._counts(block)
        values = counts.data
        if self.binary or (self.weka and not self.counts):
            values = np.ones(len(values))
        if self.tf:
            values = np.log(1 + values)
        if self.idf_ is not None:
            values = values * self.idf_[counts.indices]
        if self.tfidf:
            rows = np.arange(len(block)).repeat(np.diff(counts.indptr))
            values = values / np.sqrt(np.bincount(rows, values**2))[rows]
        return self._layout.around(matrix.with_stored(counts, values), block)

    def _counts(self, block: Dataset) -> Matrix:
        terms, counts = self._terms(block)
        found = map(self._places.get, terms, itertools.repeat(_UNKNOWN))
        places = np.fromiter(found, np.intp, len(terms))[counts.indices]
        # An unknown term becomes a zero in the first column, and is then dropped.
        cells = (counts.data * (places != _UNKNOWN), np.maximum(places, 0), counts.indptr)
        counts = matrix.sparse(cells, (len(block), len(self.words_)))
        counts.eliminate_zeros()
        counts.sort_indices()
        return counts

    def _new_tokenizer(self) -> Tokenizer:
        return Tokenizer(
            self.rule_,
            lowercase=self.lowercase,
            stop_words=self.stop_words_,
            stem=self.stem,
            ngrams=lengths(self.ngrams, "--ngrams"),
            chars=lengths(self.chars, "--chars"),
        )

    def _terms(self, block: Dataset) -> tuple[Objects, Matrix]:
        columns = [block.column(block.schema.names[column]) for column in self.columns_]
        terms, counts = self._tokenizer.count(zip(*columns, strict=True))
        return matrix.objects(terms), counts
