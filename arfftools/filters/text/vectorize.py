"""Text to word counts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.selection import Attributes, select, selection_text
from arfftools.data.core.stream import Stream, derived, joined_blocks
from arfftools.data.core.strings import StringIndex, Strings
from arfftools.filters.new_columns import NewColumns
from arfftools.filters.row_lengths import row_lengths, with_length
from arfftools.filters.text import vocabulary
from arfftools.filters.text.stop_words import ENGLISH, STOP_WORDS, file_of, listed
from arfftools.filters.text.terms import (
    Tokenizer,
    check_language,
    lengths,
    shared_tokenizer,
    stemmer_version,
)
from arfftools.filters.text.tfidf import smooth_idf
from arfftools.filters.text.vocabulary import TermCounts
from arfftools.filters.width import require_listable_width
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.allow import refuse_unless_allowed
from arfftools.support.checks import dimension, whole_number
from arfftools.support.errors import DataError, OptionError, counted, note, quoted, shell_line
from arfftools.support.limits import MAX_ATTRIBUTES
from arfftools.support.options import Option
from arfftools.support.parallel import map_ahead

_WEKAS_WORDS_A_CLASS = 1000
_BATCH_BYTES = 4 * 2**20  # each distinct word of a batch is looked up once
_MOST_THREADS = 4
_TOP_WORDS = 20
_NEED_WEKA = ("counts", "tf", "idf", "lowercase", "normalize", "one_dictionary", "delimiters")
_ESCAPES = {"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_UNESCAPED = {escape: character for character, escape in _ESCAPES.items()}
_MIN_COUNT = Option(
    "Keep the words that occur N times or more; with --weka, in one class (-M).",
    "N",
    check=whole_number,
)
_DELIMITERS = Option(
    r"With --weka: the characters that part words, with \t, \n and \r (WordTokenizer).",
    "TEXT",
    keeps_braces=True,
    read=lambda typed: re.sub(r"\\[\\tnr]", lambda match: _UNESCAPED[match[0]], typed),
    format=lambda characters: characters.translate(str.maketrans(_ESCAPES)),
)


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
        mean_length_: With `normalize`, the mean Euclidean length of the training rows.

    In Python:
        >>> schema = arfftools.Schema("notes", [arfftools.Attribute("text", "string")], None)
        >>> data = arfftools.Dataset.from_rows(schema, [["A pot, a lid"], ["a jug"]])
        >>> words = arfftools.Vectorize().fit_transform(data)
        >>> words.schema.names, words.to_rows()
        (('a', 'jug', 'lid', 'pot'), [[2.0, 0.0, 1.0, 1.0], [1.0, 1.0, 0.0, 0.0]])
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
    min_count: Annotated[int, _MIN_COUNT] = 1
    prefix: Annotated[str, Option("Put this before each word's name (-P).", "TEXT")] = ""
    normalize: Annotated[
        bool, Option("With --weka: scale each row to the training rows' mean length (-N 1).")
    ] = False
    one_dictionary: Annotated[
        bool, Option("With --weka: choose the words from all classes together (-O).")
    ] = False
    delimiters: Annotated[str | None, _DELIMITERS] = None

    name = "vectorize"
    _learned = (
        "columns_",
        "words_",
        "idf_",
        "rule_",
        "stop_words_",
        "stemmer_",
        "top_words_",
        "mean_length_",
    )

    @property
    def _imports(self) -> tuple[str, ...]:  # type: ignore[override]
        is_english = self.stop_words == ENGLISH
        return ("sklearn.feature_extraction.text",) if is_english else ("scipy.sparse",)

    @property
    def traits(self) -> Traits:
        files = tuple(file_of(self.stop_words))
        return Traits(uses_class=self._is_by_class, takes_text=True, keeps_sparse=True, files=files)

    @property
    def _is_by_class(self) -> bool:
        return self.weka and not self.one_dictionary

    def _check_options(self) -> None:
        for option in _NEED_WEKA:
            if getattr(self, option) and not self.weka:
                raise OptionError(f"--{option.replace('_', '-')} needs --weka")
        if self.delimiters == "":
            raise OptionError("needs at least one character", option="--delimiters")
        if self.weka and self.tfidf:
            raise OptionError(
                "is not Weka's weighting", advice="with --weka, use --tf --idf", option="--tfidf"
            )
        if self.binary and self.counts:
            raise OptionError("give --binary or --counts, not both")
        if self.chars is not None and (self.ngrams is not None or self.stem is not None):
            raise OptionError(
                "counts no words, so it takes neither --ngrams nor --stem", option="--chars"
            )

    def _learn(self, stream: Stream) -> None:
        require_listable_width(stream.schema, self.name)
        if self.normalize:
            stream = stream.rereadable()
        self.columns_ = self._text_columns(stream.schema)
        self.rule_ = "weka" if self.weka else "unicode"
        self.stop_words_ = listed(self.stop_words, self.rule_)
        self.stemmer_ = stemmer_version() if self.stem else ""
        groups = self._count_terms(stream)
        rows = sum(group.rows for group in groups)
        counts = [group.counts() for group in groups]
        chosen = self._choose_words(counts)
        if not len(chosen.terms):
            raise self._no_words(counts)
        words = counted(len(chosen.terms), "word")
        if len(chosen.terms) >= MAX_ATTRIBUTES:
            raise DataError(
                f"{words} are past the limit of {MAX_ATTRIBUTES:,}", advice="use --max-words"
            )
        self.words_: list[str] = chosen.terms.tolist()
        self.idf_: Floats | None = None
        if self.tfidf:
            self.idf_ = smooth_idf(chosen.documents, rows)
        elif self.idf:
            self.idf_ = np.log(rows / chosen.documents)
        self.top_words_ = vocabulary.commonest(chosen.terms, chosen.occurrences, _TOP_WORDS)
        if self.chars is None:
            vocabulary.warn_if_unspaced(counts)
        note(f"found {words} in {counted(rows, 'document')}")
        self.mean_length_ = self._mean_length(stream) if self.normalize else 0.0

    def _choose_words(self, groups: list[TermCounts]) -> TermCounts:
        if self.weka:
            most = self.max_words or _WEKAS_WORDS_A_CLASS
            return vocabulary.wekas_words(groups, most, self.min_count)
        (counts,) = groups
        common = counts.take(counts.occurrences >= self.min_count)
        frequencies = common.documents if self.binary else common.occurrences
        return vocabulary.most_frequent(common, frequencies, self.max_words)

    def _no_words(self, groups: list[TermCounts]) -> DataError:
        """Make the error for an empty vocabulary, naming the option that emptied it."""
        where = " in the rows that have a class" if self._is_by_class else ""
        if any(len(group.terms) for group in groups):
            cause = f"no word{where} occurs {self.min_count} times"
            return DataError(cause, advice="lower", advised_option="--min-count")
        besides = ", stop words apart" if self.stop_words_ else ""
        word_runs = lengths(self.ngrams, "--ngrams")
        if word_runs and word_runs.start > 1:
            cause = f"no text{where} has {word_runs.start} words{besides}"
            return DataError(cause, advice="start --ngrams at fewer")
        character_runs = lengths(self.chars, "--chars")
        if character_runs and character_runs.start > 1:
            cause = f"no word{where} has {character_runs.start} characters{besides}"
            return DataError(cause, advice="start --chars at fewer")
        return DataError(f"the text holds no words{where}{besides}")

    def _mean_length(self, stream: Stream) -> float:
        self._words = StringIndex(Strings.of(self.words_))
        blocks = joined_blocks(stream, _BATCH_BYTES)
        return float(np.concatenate([row_lengths(self._weighted(b)) for b in blocks]).mean())

    def _count_terms(self, stream: Stream) -> list[vocabulary.Group]:
        target = stream.schema.class_attribute if self._is_by_class else None
        by_label = vocabulary.CountsByLabel(target)
        tokenizer = self._tokenizer()

        def count(block: Dataset) -> tuple[Floats, Strings, Matrix]:
            labels = class_values(block) if target else np.zeros(len(block))
            return labels, *tokenizer.count(self._texts(block))

        batches = joined_blocks(stream, _BATCH_BYTES)
        for labels, terms, counts in map_ahead(count, batches, _MOST_THREADS):
            for group, rows in by_label.of_rows(labels):
                group_counts = counts if rows.all() else counts[rows]
                group.add(group_counts.shape[0], TermCounts.of(terms, group_counts))
        return by_label.groups()

    def _text_columns(self, schema: Schema) -> list[int]:
        strings: list[int] = schema.predictors("string").tolist()
        if self.attributes is not None:
            texts = set(schema.predictors("string", "nominal").tolist())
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
                f"the only text, {quoted(schema.class_attribute.name)}, is taken for the class",
                advice="name the class with --class, or pass --class none",
            )
        nominals = [schema.attributes[c] for c in schema.predictors("nominal").tolist()]
        if not nominals:
            raise DataError("there is no string attribute among the predictors, and no nominal one")
        name = max(nominals, key=lambda attribute: len(attribute.labels)).name
        step = shell_line([self.name, "--attributes", selection_text([name])])
        raise DataError(
            "there is no string attribute",
            advice=f"to take the labels of {quoted(name)} as text, write `{step}`",
        )

    def _prepare(self) -> Schema:
        self._words = StringIndex(Strings.of(self.words_))
        names = [self.prefix + word for word in self.words_]
        self._layout = NewColumns(self.input_schema_, np.array(self.columns_), names)
        return self._layout.schema

    def _input_read(self) -> list[str]:
        return self._names_of(self.columns_)

    def _required_input(self) -> tuple[Schema, set[int]]:
        """Ask for strings: text that came as labels in training may be any text now."""
        trained = self.input_schema_
        texts = {column: Attribute(trained.names[column], "string") for column in self.columns_}
        return trained.with_attributes(texts), set()

    @property
    def _leaves_fingerprint(self) -> bool:
        return bool(self.normalize or self.idf or self.tfidf)

    def _transform(self, stream: Stream, is_training: bool) -> Stream:
        if self.stemmer_ and self.stemmer_ != stemmer_version():
            refuse_unless_allowed(
                "unverified",
                f"vectorize was fitted with {self.stemmer_}, and {stemmer_version()} is installed, "
                "whose stems may differ",
                advice=f"fit it again, or run: pip install {self.stemmer_}",
            )
        joined = derived(stream, stream.schema, lambda: joined_blocks(stream, _BATCH_BYTES))
        return super()._transform(joined, is_training)

    def _describe(self) -> Learned:
        names = [self.prefix + word for word in self.top_words_]
        return learned_table(attribute=names, count=self.top_words_.values())

    def _apply_to_all(self, blocks: Iterator[Dataset], schema: Schema) -> Iterator[Dataset]:
        def vectorized(block: Dataset) -> Dataset:
            return with_values(block, schema, self._apply(block))

        return map_ahead(vectorized, blocks, _MOST_THREADS)

    def _apply(self, block: Dataset) -> Matrix:
        words = self._weighted(block)
        if self.tfidf:
            words = with_length(words)
        elif self.normalize:
            words = with_length(words, self.mean_length_)
        return self._layout.around(words, block)

    def _weighted(self, block: Dataset) -> Matrix:
        """Give the words' values, before each row is scaled."""
        counts = self._tokenizer().count_known(self._texts(block), self._words)
        values = counts.data
        if self.binary or (self.weka and not self.counts):
            values = np.ones(len(values))
        if self.tf:
            values = np.log(1 + values)
        if self.idf_ is not None:
            values = values * self.idf_[counts.indices]
        return matrix.with_stored(counts, values)

    def _tokenizer(self) -> Tokenizer:
        return shared_tokenizer(
            self.rule_,
            lowercase=self.lowercase,
            stop_words=tuple(self.stop_words_),
            stem=self.stem,
            ngrams=lengths(self.ngrams, "--ngrams"),
            chars=lengths(self.chars, "--chars"),
            delimiters=self.delimiters,
        )

    def _texts(self, block: Dataset) -> list[Strings]:
        return [_cells(block, block.schema.names[column]) for column in self.columns_]


def _cells(block: Dataset, name: str) -> Strings:
    """Give a column of strings, or a nominal's labels."""
    cells = block.objects.get(name)
    return cells if isinstance(cells, Strings) else Strings.of(block.column(name))
