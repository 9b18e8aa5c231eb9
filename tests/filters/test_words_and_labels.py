import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from support.places import EXTRA, NOTES, ROOT, needs_extra

import arfftools
from arfftools import Attribute, DataError, Dataset, OptionError, Prune, Relabel, Schema, Vectorize


def documents(*texts):
    schema = Schema("r", (Attribute("text", "string"), Attribute.nominal("class", "ab")))
    return Dataset.from_rows(schema, [[text, "a"] for text in texts])


def test_every_word_counts_and_none_collides_with_the_class():
    result = Vectorize().fit_transform(
        documents("A class, a CLASS_!", None, "Café cafe\u0301 हिन्दी")
    )
    assert result.schema.names == ("a", "café", "class__", "class_", "हिन्दी", "class")
    assert result.to_rows() == [[2, 0, 1, 1, 0, "a"], [0, 0, 0, 0, 0, "a"], [0, 2, 0, 0, 1, "a"]]
    assert result.is_sparse


def test_options_of_vectorize():
    data = documents("the pot the lid", "the jug pot")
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
        Vectorize().fit(documents("a pot").with_class("text"))


def test_prune_includes_its_bounds():
    words = Vectorize().fit_transform(documents("a a a b", "b c", "b c", "b"))
    assert Prune(2, "50%").fit_transform(words).schema.names == ("c", "class")
    assert Prune(3, 3, by="count").fit_transform(words).schema.names == ("a", "class")
    with pytest.raises(OptionError, match="whole count or a share"):
        Prune(0.5).fit(words)


def test_relabel_merges_swaps_and_keeps_sparse_rows_right():
    schema = Schema("r", (Attribute.nominal("c", ["E:a", "B", "E:b", "x*"]),))
    data = Dataset.from_rows(schema, [["E:a"], ["B"], ["E:b"], [None], ["x*"]]).to_sparse()
    result = Relabel({"E:*": "B", "B": "E", "x*": "y"}).fit_transform(data)
    assert result.column("c") == ["B", "E", "B", None, "y"]
    assert result.schema.attributes[0].labels == ("B", "E", "y")
    with pytest.raises(OptionError, match="no label matches 'F"):
        Relabel({"F*": "B"}).fit(data)


def test_nominal_keeps_close_values_apart_and_sparse_zeros_right():
    data = Dataset.from_arrays([[0], [-2.5], [1e-7], [2e-7], [10], [-0.0]]).to_sparse()
    result = arfftools.Nominal("1").fit_transform(data)
    assert result.column("x1") == ["0", "-2.5", "0.0000001", "0.0000002", "10", "0"]


def test_remove_spares_the_class():
    data = Dataset.from_arrays([[1, 1, 1], [2, 1, np.nan]], ["a", None])
    assert arfftools.Remove(with_missing=True).fit_transform(data).schema.names == (
        "x1",
        "x2",
        "class",
    )
    assert arfftools.Remove(constant=True).fit_transform(data).schema.names == ("x1", "class")


@needs_extra
def test_yahoo_gives_the_published_words_and_variance():
    data = arfftools.read(EXTRA / "data" / "yahoo-news.arff.gz")
    data = Prune("1%", "10%", "count").fit_transform(
        Relabel({"E:*": "Entertainment"}).fit_transform(data)
    )
    assert len(data.schema.attributes) == 2903 + 1
    assert sorted(arfftools.describe(data)["class_counts"].values()) == [
        60,
        114,
        141,
        142,
        494,
        1389,
    ]
    lines = (ROOT / "benchmarks" / "published" / "vincent-2004-variance.csv").read_text().split()
    published = np.array([line.split(",")[1:] for line in lines if line.startswith("yahoo")], float)
    ours = arfftools.retained_variance(data, published[:, 0].astype(int).tolist())
    np.testing.assert_allclose([c.retained_percent for c in ours], published[:, 1], atol=0.06)
