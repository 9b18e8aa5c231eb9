import numpy as np
import pytest
from support.places import EXTRA, ROOT, needs_extra

import arfftools
from arfftools import Attribute, Dataset, OptionError, Prune, Relabel, Schema, Vectorize


def of_one_class(*texts):
    schema = Schema("r", (Attribute("text", "string"), Attribute.nominal("class", "ab")))
    return Dataset.from_rows(schema, [[text, "a"] for text in texts])


def test_prune_includes_its_bounds():
    words = Vectorize().fit_transform(of_one_class("a a a b", "b c", "b c", "b"))
    assert Prune(2, "50%").fit_transform(words).schema.names == ("c", "class")
    assert Prune(3, 3, by="count").fit_transform(words).schema.names == ("a", "class")
    with pytest.raises(OptionError, match="whole count or a share"):
        Prune(0.5).fit(words)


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
