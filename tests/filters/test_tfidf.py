import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from support import weka as real
from support.datasets import assert_close
from support.filters import mixed, run

from arfftools import DataError, Dataset, TfIdf, read


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_weights_are_scikit_learns_also_on_new_rows(log, is_sparse):
    train, test = np.random.default_rng(0).poisson(0.5, (2, 30, 6))
    train[:, 2] = 0  # a word that only the new rows have
    rows = [Dataset.from_arrays(counts, np.arange(30) % 2) for counts in (train, test)]
    if is_sparse:
        rows = [data.to_sparse() for data in rows]
    result = TfIdf(log).fit(rows[0]).transform(rows[1])
    expected = TfidfTransformer(sublinear_tf=log).fit(train).transform(test)
    assert result.is_sparse == is_sparse
    assert_allclose(result.to_dense().values[:, :-1], expected.toarray())


def test_it_is_what_vectorize_does_with_tfidf():
    texts = run("remove --keep text", mixed())
    assert_close(run("vectorize | tfidf", texts), run("vectorize --tfidf", texts))


def test_a_gap_stays_and_is_no_occurrence():
    fitted = TfIdf(log=True)
    result = fitted.fit_transform(Dataset.from_arrays([[2, np.nan], [1, 0]]))
    assert result.to_rows() == [[1, None], [1, 0]]
    assert fitted.describe() == [{"attribute": "x1", "idf": 1}]


def test_a_negative_value_has_no_logarithm():
    data = Dataset.from_arrays([[3, -4]])
    with pytest.raises(DataError, match="leave out --log"):
        TfIdf(log=True).fit_transform(data)
    assert TfIdf().fit_transform(data).to_rows() == [[0.6, -0.8]]


@pytest.mark.parametrize("topic", ["Corn", "Grain"])
def test_raw_texts_reduced_to_50_dimensions_score_as_in_scikit_learn(cli, topic):
    train, test = (real.example(f"Reuters{topic}-{part}") for part in ("train", "test"))
    recipe = "vectorize --tfidf | pca --dim 50 --no-center | unit | knn:1"
    (ours,) = cli.json("evaluate", train, "--test", test, "--recipe", recipe)["results"]
    theirs = make_pipeline(
        TfidfVectorizer(token_pattern=r"\w+"),
        TruncatedSVD(50, algorithm="arpack", random_state=0),
        Normalizer(),
        KNeighborsClassifier(1),
    )
    theirs.fit(*zip(*read(train).to_rows(), strict=True))
    share = theirs.score(*zip(*read(test).to_rows(), strict=True))
    assert ours["percent_correct"] == pytest.approx(100 * share, abs=0.5)
