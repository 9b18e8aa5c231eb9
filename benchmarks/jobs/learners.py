"""The learners on large data, beside scikit-learn."""

import functools
import tempfile
from pathlib import Path

import numpy as np
from bench import correct
from common_inputs import SEED, dense
from measure import OURS, Command, script
from numpy.testing import assert_allclose
from registry import input_file, job
from sklearn.multiclass import OneVsOneClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler
from sklearn.svm import LinearSVC

import arfftools
from arfftools import Dataset, Schema
from arfftools.data.core.matrix import with_short_indices
from jobs.real_tables import visits
from jobs.reductions import topics

PEER = script("learners_peer.py")
ROUNDS = 3
SKLEARN = "polars and scikit-learn"


def plain_visits(rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "visits.csv")
        visits(rows).drop("id", "day", "remark").write_csv(path)
        return arfftools.read(path)


def filled_visits(rows):
    filled = arfftools.Pipeline.parse("impute").fit_transform(plain_visits(rows))
    return Dataset(Schema("visits", filled.schema.attributes), filled.values, filled.weights)


def pixels(rows, columns=784, classes=10, shapes=30):
    """Make grey levels that mix a few shapes, in amounts that differ by class, with noise."""
    random = np.random.default_rng(SEED)
    codes = random.integers(classes, size=rows)
    amounts = 0.6 * random.normal(size=(classes, shapes))[codes]
    amounts += random.normal(size=(rows, shapes))
    levels = 15 * amounts @ random.normal(size=(shapes, columns))
    levels += random.normal(-40, 30, levels.shape)
    return Dataset.from_arrays(levels.clip(0, 255).round(), [f"c{code}" for code in codes])


def dominated(rows):
    """Make 30 normal columns, of which the last is 3,000 times as wide as the others."""
    values, classes = dense(rows, 30).to_arrays()
    return Dataset.from_arrays(values * [*[1] * 29, 3000], np.where(classes, "yes", "no"))


def _write_part(make, rows, part, path, share):
    arfftools.write(arfftools.split(make(round(share * rows)))[part], path, decimals=6)


for _name, _make, _rows in [
    ("topics", topics, 20_000),
    ("patients", plain_visits, 500_000),
    ("few-patients", plain_visits, 50_000),
    ("filled-patients", filled_visits, 50_000),
    ("pixels", pixels, 20_000),
    ("dominated", dominated, 50_000),
    ("normal", functools.partial(dense, columns=50), 100_000),
    ("few-spread", functools.partial(dense, columns=10), 50_000),
    ("spread", functools.partial(dense, columns=10), 500_000),
]:
    for _part, _side in enumerate(("train", "test")):
        _write = functools.partial(_write_part, _make, _rows, _part)
        input_file(f"learn-{_name}-{_side}.arff")(_write)


def _ours(name, recipe):
    files = f"learn-{name}-train.arff --test learn-{name}-test.arff"
    return Command(f"{OURS} evaluate {files} --recipe '{recipe}' --json", ROUNDS)


def _beside_peer(bench, title, name, recipe, peer_job, at_least):
    """Race on one pair of files, and give how many test rows each gets right."""
    peer_line = f"{PEER} {peer_job} learn-{name}-train.arff learn-{name}-test.arff"
    ours, peer = bench.race(_ours(name, recipe), Command(peer_line, ROUNDS))
    bench.speed(f"`{recipe}`, {title}", ours, SKLEARN, peer, at_least=at_least)
    return correct(ours), int(peer.output)


def _correct_after(bench, name, recipe, *steps):
    """Count the test rows that scikit-learn's steps get right, on what our filters make."""
    paths = (bench.folder / f"learn-{name}-{side}.arff" for side in ("train", "test"))
    train, test = map(arfftools.read, paths)
    filters = arfftools.Pipeline.parse(recipe).fit(train)
    rows, classes = filters.transform(train).to_arrays()
    queries, truth = filters.transform(test).to_arrays()
    model = make_pipeline(*steps).fit(with_short_indices(rows), classes)
    return np.sum(model.predict(with_short_indices(queries)) == truth)


@job
def text_learners(bench):
    title = "20,000 texts"
    ours, _ = _beside_peer(bench, title, "topics", "vectorize --tfidf | smo", "text_svm", 1.5)
    # The peer has another loss, scales no column, and sets each class against all the rest.
    pairs = OneVsOneClassifier(LinearSVC(loss="hinge", intercept_scaling=10, random_state=0))
    expected = _correct_after(bench, "topics", "vectorize --tfidf", MaxAbsScaler(), pairs)
    assert_allclose(ours, expected, rtol=0.01)
    counts = _beside_peer(bench, title, "topics", "vectorize --tfidf | knn:5", "text_knn", 2)
    assert_allclose(*counts, rtol=0.01)


@job
def few_dimensions(bench):
    title = "500,000 rows of nominals and numbers"
    ours, _ = _beside_peer(bench, title, "patients", "pca --dim 3 | ib1", "reduced_ib1", 2)
    # The peer fills a nominal's gaps in another way, which gives it other components.
    nearest = (MinMaxScaler(), KNeighborsClassifier(1))
    assert_allclose(ours, _correct_after(bench, "patients", "pca --dim 3", *nearest), rtol=0.005)
    for recipe in ("pca --dim 3 | ib1", "pca --dim 10 | ib1"):
        small, large = bench.race(_ours("few-patients", recipe), _ours("patients", recipe))
        bench.learner_growth(f"`{recipe}`, 50,000 of those rows", small, large, at_most=15)
    # A tree's worst case: the rows spread equally in all ten directions.
    small, large = bench.race(_ours("few-spread", "ib1"), _ours("spread", "ib1"))
    bench.learner_growth("`ib1`, 50,000 × 10 independent columns", small, large, at_most=15)


@job
def dominant_column(bench):
    reduced, whole = bench.race(_ours("dominated", "rp --dim 20 | ib1"), _ours("dominated", "ib1"))
    title = "`rp --dim 20 | ib1`, 50,000 × 30 with one wide column"
    bench.speed(title, reduced, "IB1 on the unreduced data", whole, at_least=1)
    nearest = (MinMaxScaler(), KNeighborsClassifier(1))
    expected = _correct_after(bench, "dominated", "rp --dim 20", *nearest)
    assert_allclose(correct(reduced), expected, rtol=0.005)


@job
def table_learners(bench):
    """The peers' models are alike but not the same, so their scores are only close."""
    mixed = "50,000 rows of nominals and numbers"
    for title, name, recipe, peer_job in [
        (mixed, "filled-patients", "forest", "forest"),
        (f"{mixed}, with gaps", "few-patients", "forest", "forest"),
        (f"{mixed}, with gaps", "few-patients", "smo", "svm"),
        ("100,000 × 50", "normal", "smo", "svm"),
        ("20,000 × 784", "pixels", "smo", "svm"),
        ("20,000 × 784", "pixels", "logistic", "logistic"),
    ]:
        assert_allclose(*_beside_peer(bench, title, name, recipe, peer_job, 1.5), rtol=0.03)
