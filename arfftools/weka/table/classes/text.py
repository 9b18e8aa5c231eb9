"""The rows of StringToWordVector, and of the classes that its options name."""

from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.weka.table.calls import StepCall, call
from arfftools.weka.table.cases import STRING_CLASS
from arfftools.weka.table.classes.common import ALL, INVERT, filter_row, list_options
from arfftools.weka.table.ranges import chosen_columns, on_columns, other_columns, our_list
from arfftools.weka.table.scheme import (
    FilterWays,
    Flag,
    FlagUse,
    Options,
    Scheme,
    Storage,
    WekaClass,
    Words,
)
from arfftools.weka.table.translation import flag_call
from arfftools.weka.table.words import join_words, unescaped

_DELIMITERS = Flag(
    "-delimiters", " \r\n\t.,;:'\"()?!", FlagUse.READ, read=unescaped, becomes="--delimiters"
)


def _word_options(tokenizer: Scheme) -> Options:
    delimiters = tokenizer["-delimiters"]
    return {} if delimiters == _DELIMITERS.default else {"--delimiters": delimiters}


def _ngram_options(tokenizer: Scheme) -> Options:
    return {**_word_options(tokenizer), "--ngrams": f"{tokenizer['-min']}-{tokenizer['-max']}"}


def _chosen_texts(scheme: Scheme, schema: Schema) -> list[int]:
    columns = chosen_columns(scheme, schema)
    return [column for column in columns if schema.attributes[column].kind == "string"]


def _vectorize(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    step = flag_call(scheme)
    if schema is None:
        return on_columns(step, scheme, schema)
    texts = _chosen_texts(scheme, schema)
    return [step.with_options(attributes=our_list(texts, schema))] if texts else []


def _with_texts_listed(scheme: Scheme, schema: Schema) -> Scheme:
    """Rewrite the range to the string attributes in it; with -V, to all others."""
    if not len(schema.columns("string")):
        return scheme
    texts = _chosen_texts(scheme, schema)
    if not texts:
        raise scheme.refusal("with -R that leaves out every string attribute")
    listed = other_columns(texts, schema) if scheme["-V"] else texts
    return scheme.with_values({"-R": ",".join(str(column + 1) for column in listed)})


def _words_last(scheme: Scheme, fitted: Any) -> list[StepCall]:
    before = fitted.input_schema_
    after = fitted.output_schema_
    others = [before.names[column] for column in other_columns(fitted.columns_, before)]
    if clash := set(others) & set(fitted.words_):
        raise scheme.refusal(f"with a word that is an attribute's name ({min(clash)})", "add -P")
    if list(after.names[: len(others)]) == others:
        return []
    columns = [after.positions[name] for name in others]
    return [call("reorder", attributes=our_list(columns, after))]


def _vectorize_options(options: Options, schema: Schema | None) -> Words:
    words = list_options(options, schema)
    least, _, most = options.pop("--ngrams", "").partition("-")
    tokenizer = _NGRAM_TOKENIZER if least else _WORD_TOKENIZER
    tokenizer_words = ["-min", least, "-max", most or least] if least else []
    if "--delimiters" in options:
        tokenizer_words += ["-delimiters", unescaped(options.pop("--delimiters"))]
    if tokenizer_words:
        words += ["-tokenizer", join_words([tokenizer.full_name, *tokenizer_words])]
    return words


_WORD_TOKENIZER = WekaClass(
    "core.tokenizers.WordTokenizer", "tokenizer", flags=[_DELIMITERS], step_options=_word_options
)
_NGRAM_TOKENIZER = WekaClass(
    "core.tokenizers.NGramTokenizer",
    "tokenizer",
    flags=[
        Flag("-max", 3, FlagUse.READ, becomes="--ngrams 1-MAX"),
        Flag("-min", 1, FlagUse.READ, becomes="--ngrams MIN-3"),
        _DELIMITERS,
    ],
    step_options=_ngram_options,
)

CLASSES = (
    filter_row(
        "attribute.StringToWordVector",
        "vectorize --weka",
        ALL,
        INVERT,
        Flag("-P", "", "--prefix"),
        Flag("-W", 1000, "--max-words"),
        Flag("-prune-rate", -1.0),
        Flag("-C", ours="--counts"),
        Flag("-T", ours="--tf"),
        Flag("-I", ours="--idf"),
        Flag("-N", 0, values={0: "", 1: "--normalize", 2: "--normalize"}),
        Flag("-L", ours="--lowercase"),
        Flag("-stemmer", "weka.core.stemmers.NullStemmer", holds="stemmer"),
        Flag("-stopwords-handler", "weka.core.stopwords.Null", holds="stop word list"),
        Flag("-M", 1, "--min-count"),
        Flag("-O", ours="--one-dictionary"),
        Flag("-tokenizer", "weka.core.tokenizers.WordTokenizer", holds="tokenizer"),
        steps=_vectorize,
        options=_vectorize_options,
        takes_attribute_weights=False,
        refuses=[STRING_CLASS],
        ways=FilterWays(
            storage=Storage.SPARSE_IF_CHANGED, resolved=_with_texts_listed, finishing=_words_last
        ),
    ),
    WekaClass("core.stemmers.NullStemmer", "stemmer"),
    WekaClass("core.stopwords.Null", "stop word list"),
    _WORD_TOKENIZER,
    _NGRAM_TOKENIZER,
)
