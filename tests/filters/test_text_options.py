"""The further options of vectorize, beside Weka's StringToWordVector."""

import numpy as np
import pytest
from support import weka as real_weka
from support.twins import names

import arfftools
from arfftools import Attribute, DataError, Dataset, OptionError, Schema, Vectorize

PIECES = ["a", "B", "b", "c-d", "né", "x.y", "e f", "g", "h", " ", "\t", "]", "^", "\\", "—"]


def documents(seed):
    """With empty and missing texts, and rows that lack a class."""
    random = np.random.default_rng(seed)
    texts = [" ".join(random.choice(PIECES, random.integers(9))) for _ in range(30)]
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
    train, test = documents(seed), documents(seed + 10)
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


def test_without_weka():
    data = Dataset.from_rows(documents(0).schema, [["a a b", "p"], ["c B", "q"]])
    words = Vectorize(min_count=2, prefix="w_").fit_transform(data)
    assert words.schema.names == ("w_a", "w_b", "topic")
    with pytest.raises(DataError, match="under --min-count 3"):
        Vectorize(min_count=3).fit(data)
    with pytest.raises(OptionError, match="--one-dictionary needs --weka"):
        Vectorize(one_dictionary=True).fit(data)
