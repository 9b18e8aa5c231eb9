"""vectorize: Weka's words and values, text in any language, and what release 1.0 saved."""

import pickle
import tracemalloc
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from support import weka as real
from support import weka as real_weka
from support.datasets import assert_same
from support.places import NOTES, RECORDED
from support.twins import names

import arfftools
from arfftools import (
    Attribute,
    DataError,
    Dataset,
    DataWarning,
    OptionError,
    Schema,
    Vectorize,
)
from arfftools.data.core.strings import Strings
from arfftools.filters.text import terms, vectorize
from arfftools.formats.arff.reader import open_arff
from arfftools.support.allow import allowing

PIECES = [
    *("a", "B", "b", "pot", "Pots", "3.5", "a-b/c", "it's", "É", "e\u0301", "İz", "ΟΔΟΣ", "x\xa0y"),
    *("\U0001f600", "\uff21", "(x)", "why?!", "tab\there", "new\nline", "form\x0cfeed", '"q"'),
]


def documents(*texts, classes=None):
    target = Attribute.nominal("class", "ab") if classes is None else Attribute("class")
    schema = Schema("r", (Attribute("text", "string"), target))
    return Dataset.from_rows(schema, zip(texts, classes or "a" * len(texts), strict=True))


def words(*texts, **options):
    return Vectorize(**options).fit(documents(*texts)).words_


def random_texts(seed):
    """Two text columns with gaps, weights, an unused label and rows without a class."""
    random = np.random.default_rng(seed)

    def text():
        return (
            None if random.random() < 0.1 else " ".join(random.choice(PIECES, random.integers(7)))
        )

    texts = (Attribute("title", "string"), Attribute("body", "string"))
    schema = Schema("r", (*texts, Attribute.nominal("topic", "zyxw")))
    rows = [[text(), text(), random.choice(["z", "x", "w", None])] for _ in range(25)]
    return Dataset.from_rows(schema, rows, random.choice([1, 2.5], 25))


def assert_as_weka(weka, step, options, train, test):
    theirs = weka.make("filters.unsupervised.attribute.StringToWordVector")
    theirs.setOptions(weka.java("weka.core.Utils").splitOptions(options))
    theirs.setInputFormat(weka.load(train))
    step.fit(arfftools.read(train))
    for path in (train, test):
        expected = weka.java("weka.filters.Filter").useFilter(weka.load(path), theirs)
        names = [expected.attribute(c).name() for c in range(expected.numAttributes())]
        ours = step.transform(arfftools.read(path))
        assert list(ours.schema.names) == names[1:] + names[:1]
        table = np.roll(real.values(expected), -1, axis=1)
        np.testing.assert_allclose(ours.to_dense().values, table, rtol=1e-12)
        assert ours.weights.tolist() == real.weights(expected)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("", ""),
        ("--max-words 3 --idf", "-W 3 -I"),
        ("--counts --lowercase", "-C -L"),
        ("--tf", "-T"),
        ("--max-words 8 --counts --tf --idf --lowercase", "-W 8 -C -T -I -L"),
        ("--ngrams 1-2", "-tokenizer 'weka.core.tokenizers.NGramTokenizer -min 1 -max 2'"),
    ],
)
def test_weka_on_random_texts(weka, saved, seed, ours, theirs):
    (step,) = arfftools.Pipeline.parse(f"vectorize --weka {ours}").steps
    train, test = saved(random_texts(seed), "a.arff"), saved(random_texts(seed + 9), "b.arff")
    assert_as_weka(weka, step, theirs.replace("'", '"'), train, test)


def test_weka_on_reuters(weka, cli):
    train, test = (real.example(f"ReutersGrain-{part}") for part in ("train", "test"))
    assert_as_weka(weka, Vectorize(weka=True), "", train, test)
    scores = cli.json("evaluate", train, "--test", test, "--recipe", "vectorize --weka | j48")
    assert scores["results"][0]["percent_correct"] == pytest.approx(96.36, abs=0.005)


@pytest.mark.parametrize(
    ("classes", "expected"),
    [([7, 2, None], ["c", "b"]), ([7, 2.5, None], ["a"]), ([None] * 3, ["a"])],
)
def test_weka_takes_a_class_of_whole_numbers_for_labels(classes, expected):
    data = documents("b b a", "a c c", "a", classes=classes)
    assert Vectorize(weka=True, max_words=1).fit(data).words_ == expected


def test_weka_leaves_word_that_it_used_the_class():
    comments = Vectorize(weka=True).fit_transform(documents("a")).schema.header_comments()
    assert " arfftools fitted with the class: vectorize --weka" in comments


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"ngrams": "1-2"}, {"ngram_range": (1, 2)}),
        ({"ngrams": 2, "stop_words": "english"}, {"ngram_range": (2, 2), "stop_words": "english"}),
    ],
)
def test_runs_of_words_are_scikit_learns(ours, theirs):
    data = arfftools.read(NOTES)
    counter, step = CountVectorizer(token_pattern=r"\w+", **theirs), Vectorize(**ours)
    expected = counter.fit_transform(data.column("text")).toarray()
    assert (step.fit_transform(data).to_arrays()[0].toarray() == expected).all()
    assert step.words_ == counter.get_feature_names_out().tolist()


def test_stems_come_after_stop_words():
    assert words("Running runs was", stem="english", stop_words=["was"]) == ["run"]
    assert words("Häuser Haus", stem="german") == ["haus"]
    assert len(words("IŞIKLAR ışıklar", stem="turkish")) == 1  # noqa: RUF001


def test_runs_of_characters_stop_at_punctuation():
    assert words("我喜欢。猫狗", chars="2-3") == sorted(["我喜", "喜欢", "我喜欢", "猫狗"])


def test_joiners_and_the_turkish_i_make_no_second_word():
    persian, sinhala = "می\u200cخواهم", "ශ්\u200dරී"  # noqa: RUF001
    assert words(f"{persian} {persian}\u200c \u200d{sinhala}") == [persian, sinhala]
    assert words("İstanbul istanbul İSTANBUL I\u0307stanbul") == ["istanbul"]


@pytest.mark.parametrize(
    "text", ["今天天气很好。我们去公园", "これは日本語の文です", "วันนี้อากาศดีมาก"]
)
def test_text_without_spaces_is_pointed_to_chars(text):
    with pytest.warns(DataWarning, match="--chars"):
        words(text)


@pytest.mark.filterwarnings("error")
def test_other_text_is_not():
    assert len(words("今天 天气 很 好 我们 去 公园 一心一意", "한국어는 띄어쓰기를 합니다")) == 11
    assert "天气" in words("今天天气很好", chars=2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--ngrams 2-1", "--ngrams takes a length"),
        ("--chars 0", "--chars takes a length"),
        ("--stem klingon", "--stem takes arabic"),
        ("--chars 2 --ngrams 2", "neither"),
        ("--idf", "needs --weka"),
        ("--weka --tfidf", "--tf --idf"),
        ("--weka --binary --counts", "not both"),
    ],
)
def test_options_that_make_no_sense(options, cause):
    with pytest.raises(OptionError, match=cause):
        arfftools.Pipeline.parse(f"vectorize {options}")


def test_an_id_is_never_text():
    data = random_texts(0).with_ids("title")
    assert Vectorize(weka=True).fit_transform(data).column("title") == data.column("title")
    with pytest.raises(OptionError, match="'title' is the class or an id"):
        Vectorize(attributes="1,2").fit(data)


@pytest.mark.parametrize(
    "options", ["--weka --counts --idf", "--stem english --ngrams 1-2 --stop-words a,", "--chars 2"]
)
def test_saving_pickling_and_blocks_change_nothing(monkeypatch, options, saved, tmp_path):
    monkeypatch.setattr(vectorize, "_BATCH_BYTES", 1)
    data, step = random_texts(1), arfftools.Pipeline.parse(f"vectorize {options}")
    expected = step.fit_transform(data)
    step.save(tmp_path / "saved.filter")
    for again in (
        arfftools.load_filter(tmp_path / "saved.filter"),
        pickle.loads(pickle.dumps(step)),
    ):
        assert_same(again.transform(data), expected)
    assert_same(step.fit_transform(open_arff(saved(data), block_bytes=99)).collect(), expected)


def test_a_filter_of_version_1_cuts_words_as_it_did(tmp_path):
    old = arfftools.load_filter(RECORDED / "filters-1" / "vectorize.filter")
    old.save(tmp_path / "again.filter")
    row = arfftools.read(RECORDED / "filters-1" / "input.arff").take([0])
    (name,) = (old.input_schema_.names[column] for column in old.columns_)
    word = old.words_[-1]
    row = replace(row, objects={name: [f"{word}\u200c{word}"]})
    for step in (old, arfftools.load_filter(tmp_path / "again.filter")):
        assert step.transform(row).column(word)[0] > 0


def test_a_file_is_not_held(monkeypatch, saved):
    monkeypatch.setattr(vectorize, "_BATCH_BYTES", 2**16)
    path = saved(documents(*(f"{'long' * 500} {row % 9}" for row in range(4000))))
    Vectorize().fit_transform(documents("imports"))
    tracemalloc.start()
    try:
        stream = Vectorize().fit_transform(open_arff(path, block_bytes=2**13))
        assert sum(map(len, stream)) == 4000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("is_compiled", [True, False])
def test_pieces_are_told_apart_in_a_crowded_table(monkeypatch, is_compiled):
    if not is_compiled:
        monkeypatch.setattr(terms._pieces, "COMPILED", False)
    monkeypatch.setattr(terms, "_FIRST_ROOM", 2)
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("aab \n\0é"), random.integers(40))) for _ in range(200)]
    found, counts = terms.Tokenizer("weka", lowercase=False).count([Strings.of(texts)])
    for text, row in zip(texts, counts.toarray(), strict=True):
        assert Counter(dict(zip(found, row, strict=True))) == Counter(text.split())


def test_a_turkish_word_in_ascii_capitals_gets_its_dotless_i():
    words = Vectorize(stem="turkish").fit(documents("KIZ")).words_
    assert words == ["k\N{LATIN SMALL LETTER DOTLESS I}z"]


def test_another_version_of_the_stemmer_is_refused(tmp_path, monkeypatch):
    data = of_one_class("added universities")
    Vectorize(stem="english").fit(data).save(tmp_path / "stems")
    expected = arfftools.load_filter(tmp_path / "stems").transform(data)
    monkeypatch.setattr("importlib.metadata.version", lambda package: "99.0")
    loaded = arfftools.load_filter(tmp_path / "stems")
    with pytest.raises(DataError, match=r"fitted with \w+==\d.*==99.0 is.*--allow unverified"):
        loaded.transform(data)
    with allowing("unverified"):
        assert loaded.transform(data).to_rows() == expected.to_rows()
    assert loaded.fit(data).transform(data).to_rows() == expected.to_rows()


def test_a_recipes_file_of_stop_words_obeys_the_encoding(cli):
    (cli.folder / "words.txt").write_text("café", "latin-1")
    (cli.folder / "menu.arff").write_text(
        "@relation menu\n@attribute text string\n@attribute c {a}\n@data\n'café thé',a\n", "latin-1"
    )
    recipe = ["--recipe", "vectorize --stop-words words.txt"]
    cli.ok("run", "menu.arff", "--encoding", "latin-1", *recipe, "-o", "out.arff")
    assert arfftools.read(cli.folder / "out.arff").schema.names == ("thé", "c")


ODD_PIECES = ["a", "B", "b", "c-d", "né", "x.y", "e f", "g", "h", " ", "\t", "]", "^", "\\", "—"]


def odd_documents(seed):
    """With empty and missing texts, and rows that lack a class."""
    random = np.random.default_rng(seed)
    texts = [" ".join(random.choice(ODD_PIECES, random.integers(9))) for _ in range(30)]
    rows = [[text, random.choice(["p", "q", "q", "r", None])] for text in [*texts, None]]
    schema = Schema("texts", [Attribute("text", "string"), Attribute.nominal("topic", "pqr")])
    return Dataset.from_rows(schema, rows)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("ours", "options", "delimiters"),
    [
        ("--min-count 3 --prefix w_", "-M 3 -P w_", None),
        ("--one-dictionary --max-words 4 --idf", "-O -W 4 -I", None),
        ("--normalize --counts --tf --idf --min-count 2", "-N 1 -C -T -I -M 2", None),
        (r"--delimiters ' \t-^]\\—' --lowercase --normalize", "-L -N 1", " \t-^]\\—"),
        ("--delimiters .- --counts", "-C", ".-"),
    ],
)
def test_words_and_values_are_wekas(weka, saved, seed, ours, options, delimiters):
    train, test = odd_documents(seed), odd_documents(seed + 10)
    theirs = weka.make("filters.unsupervised.attribute.StringToWordVector", options)
    if delimiters:
        theirs.getTokenizer().setDelimiters(delimiters)
    theirs.setInputFormat(weka.load(saved(train)))
    fitted = arfftools.Pipeline(f"vectorize --weka {ours}").fit(train)
    for data in (train, test):
        expected = weka.java("weka.filters.Filter").useFilter(weka.load(saved(data)), theirs)
        result = fitted.transform(data).to_dense()
        assert result.schema.names[:-1] == names(expected)[1:]
        np.testing.assert_allclose(result.values[:, :-1], real_weka.values(expected)[:, 1:])


def test_min_count_and_prefix_need_no_weka():
    data = Dataset.from_rows(odd_documents(0).schema, [["a a b", "p"], ["c B", "q"]])
    words = Vectorize(min_count=2, prefix="w_").fit_transform(data)
    assert words.schema.names == ("w_a", "w_b", "topic")
    with pytest.raises(DataError, match="no word occurs 3 times; lower --min-count"):
        Vectorize(min_count=3).fit(data)
    with pytest.raises(OptionError, match="--one-dictionary needs --weka"):
        Vectorize(one_dictionary=True).fit(data)


def of_one_class(*texts):
    schema = Schema("r", (Attribute("text", "string"), Attribute.nominal("class", "ab")))
    return Dataset.from_rows(schema, [[text, "a"] for text in texts])


def test_every_word_counts_and_none_collides_with_the_class():
    result = Vectorize().fit_transform(
        of_one_class("A class, a CLASS_!", None, "Café cafe\u0301 हिन्दी")
    )
    assert result.schema.names == ("a", "café", "class__", "class_", "हिन्दी", "class")
    assert result.to_rows() == [[2, 0, 1, 1, 0, "a"], [0, 0, 0, 0, 0, "a"], [0, 2, 0, 0, 1, "a"]]
    assert result.is_sparse


def test_options_of_vectorize():
    data = of_one_class("the pot the lid", "the jug pot")
    assert Vectorize(binary=True).fit_transform(data).column("the") == [1, 1]
    assert Vectorize(max_words=3).fit(data).words_ == ["jug", "pot", "the"]
    assert Vectorize(stop_words="english").fit(data).words_ == ["jug", "lid", "pot"]
    assert Vectorize(stop_words=["POT", "lid"]).fit(data).words_ == ["jug", "the"]


def test_tfidf_is_scikit_learns():
    data = arfftools.read(NOTES)
    theirs = TfidfVectorizer(token_pattern=r"\w+").fit_transform(data.column("text"))
    ours = Vectorize(tfidf=True).fit_transform(data).to_arrays()[0]
    np.testing.assert_allclose(ours.toarray(), theirs.toarray())


def test_text_in_the_place_of_the_class_gets_the_fix():
    with pytest.raises(DataError, match="--class"):
        Vectorize().fit(of_one_class("a pot").with_class("text"))


@pytest.mark.parametrize(
    ("options", "cause", "advised"),
    [
        ({"ngrams": "3-3"}, "no text has 3 words; start --ngrams at fewer", {"ngrams": "2-3"}),
        ({"chars": 5}, "no word has 5 characters; start --chars at fewer", {"chars": "3-5"}),
        ({"stop_words": ["red", "pot"]}, "holds no words, stop words apart", {}),
    ],
)
def test_finding_no_word_names_its_cause(options, cause, advised):
    data = of_one_class("red pot", "pot")
    with pytest.raises(DataError, match=cause):
        Vectorize(**options).fit(data)
    assert Vectorize(**advised).fit(data).words_
