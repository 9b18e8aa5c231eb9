"""The table's rows for the filters that project or select columns, or make them from text."""

import math
import shlex
import sys
from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.data.core.texts import format_as_java
from arfftools.schemes.columns import ALL, INVERT, filter_row, list_options
from arfftools.schemes.ranges import (
    chosen,
    known,
    on_columns,
    our_list,
)
from arfftools.schemes.scheme import (
    TEXTS,
    Flag,
    Scheme,
    Use,
    WekaClass,
    join_words,
    unescaped,
)
from arfftools.schemes.translation import flag_words

_DELIMITERS = Flag(
    "-delimiters", " \r\n\t.,;:'\"()?!", Use.READ, read=unescaped, becomes="--delimiters"
)
_MATRICES = {
    "Sparse1": "--matrix sparse",
    "Sparse2": "--matrix sign",
    "Gaussian": "--matrix gaussian",
}
NO_THRESHOLD = -sys.float_info.max


def _pca(scheme: Scheme, schema: Schema | None) -> list[str]:
    if scheme["-M"] > 0 and scheme["-R"] >= 1:
        return [f"{flag_words(scheme)} --dim {scheme['-M']}"]
    if scheme["-M"] > 0 and schema is None:
        raise scheme.refusal("-M with -R below 1, as a recipe,", "add -R 1")
    return [f"{flag_words(scheme)} --variance {min(100, 100 * scheme['-R']):.12g}%"]


def _pca_options(options: dict[str, Any], schema: Schema | None) -> list[str]:
    if "--dim" in options:
        return ["-R", "1.0", "-M", options.pop("--dim")]
    share = float(options.pop("--variance", "95").rstrip("%")) / 100
    return ["-R", format_as_java(round(share, 14))]


def _rp(scheme: Scheme, schema: Schema | None) -> list[str]:
    dim = scheme["-N"]
    if scheme["-P"]:
        width = len(known(schema, "RandomProjection -P").attributes)
        dim = math.floor((width - 1) * scheme["-P"] / 100)
    return [*(["impute"] if scheme["-M"] else []), f"{flag_words(scheme)} --dim {dim}"]


def _rp_options(options: dict[str, Any], schema: Schema | None) -> list[str]:
    return ["-N", options.pop("--dim")]


def _around_rp(options: dict[str, Any]) -> tuple[list[list[str]], list[list[str]]]:
    """Weka's RP neither standardises before, nor divides by the root of the dimension after."""
    package = "weka.filters.unsupervised.attribute"
    before = [[f"{package}.Standardize"]] if options.pop("--standardize", False) else []
    after = [[f"{package}.MathExpression", "-E", f"A/sqrt({options['--dim']})"]]
    is_scaled = "--no-sqrt-dim" not in options
    options["--no-sqrt-dim"] = True
    return before, after if is_scaled else []


def _vectorize(scheme: Scheme, schema: Schema | None) -> list[str]:
    step, tokenizer = flag_words(scheme), scheme["-tokenizer"]
    if tokenizer["-delimiters"] != _DELIMITERS.default:
        step += " --delimiters=" + shlex.quote(tokenizer["-delimiters"].replace("\\", "\\\\"))
    if tokenizer.name == "NGramTokenizer":
        step += f" --ngrams {tokenizer['-min']}-{tokenizer['-max']}"
    if schema is None:
        return on_columns(step, scheme, schema)
    texts = [c for c in chosen(scheme, schema) if schema.attributes[c].kind == "string"]
    return [f"{step} --attributes {our_list(texts, schema)}"] if texts else []


def _vectorize_options(options: dict[str, Any], schema: Schema | None) -> list[str]:
    words = list_options(options, schema)
    least, _, most = options.pop("--ngrams", "").partition("-")
    tokenizer = ["-min", least, "-max", most or least] if least else []
    tokenizer += (
        ["-delimiters", unescaped(options.pop("--delimiters"))] if "--delimiters" in options else []
    )
    name = f"weka.core.tokenizers.{'NGram' if least else 'Word'}Tokenizer"
    return [*words, "-tokenizer", join_words([name, *tokenizer])] if tokenizer else words


def _select(scheme: Scheme, schema: Schema | None) -> list[str]:
    evaluator, search = scheme["-E"], scheme["-S"]
    if (evaluator.name == "CfsSubsetEval") != (search.name == "BestFirst"):
        raise evaluator.refusal(f"with {search.name}", "BestFirst searches, and Ranker ranks")
    if search.name == "Ranker" and search["-N"] >= 0:
        search = search.with_values({"-T": NO_THRESHOLD})
    elif search.name == "Ranker":
        search = search.with_values({"-N": -1})
    target = schema.class_attribute if schema else None
    amounts = " --regression" if target and target.kind == "numeric" else ""
    return [f"select {flag_words(evaluator)} {flag_words(search)}{amounts}"]


def _select_options(options: dict[str, Any], schema: Schema | None) -> list[str]:
    options.pop("--regression", None)  # to Weka, a numeric class always holds amounts
    return []


CLASSES = (
    filter_row(
        "attribute.PrincipalComponents",
        "pca",
        Flag("-R", 0.95, Use.READ, becomes="--variance"),
        Flag("-A", 5, Use.READ),
        Flag("-M", -1, Use.READ, becomes="--dim"),
        Flag("-C", ours="--covariance"),
        steps=_pca,
        options=_pca_options,
        takes_attribute_weights=False,
        refuses=["date", *TEXTS, "weights"],
        takes_weights=False,
    ),
    filter_row(
        "attribute.RandomProjection",
        "rp --no-sqrt-dim",
        Flag("-M", ours=Use.READ, becomes="`impute` first"),
        Flag("-N", 10, Use.READ, becomes="--dim", is_listed=lambda scheme: not scheme["-P"]),
        Flag("-P", 0.0, Use.READ, is_listed=lambda scheme: bool(scheme["-P"])),
        Flag("-R", 42, "--seed"),
        Flag("-D", "Sparse1", values=_MATRICES),
        steps=_rp,
        options=_rp_options,
        around=_around_rp,
        takes_attribute_weights=False,
        seed="-R",
        refuses=["date", *TEXTS, "labels beside a numeric class"],
    ),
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
        refuses=["a string class"],
    ),
    WekaClass("core.stemmers.NullStemmer", "stemmer"),
    WekaClass("core.stopwords.Null", "stop word list"),
    WekaClass("core.tokenizers.WordTokenizer", "tokenizer", "", [_DELIMITERS]),
    WekaClass(
        "core.tokenizers.NGramTokenizer",
        "tokenizer",
        flags=[
            Flag("-max", 3, Use.READ, becomes="--ngrams 1-MAX"),
            Flag("-min", 1, Use.READ, becomes="--ngrams MIN-3"),
            _DELIMITERS,
        ],
    ),
    filter_row(
        "supervised.attribute.AttributeSelection",
        "select",
        Flag("-E", "weka.attributeSelection.CfsSubsetEval", holds="evaluator"),
        Flag("-S", "weka.attributeSelection.BestFirst", holds="search"),
        steps=_select,
        options=_select_options,
    ),
)
