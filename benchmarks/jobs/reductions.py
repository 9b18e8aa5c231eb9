"""Texts, series, and the reductions that are no random projection, beside scikit-learn or NumPy."""

import json
import string

import numpy as np
import polars as pl
from common_inputs import SEED, dense
from measure import FAST_PEER, OURS, Command, script
from numpy.testing import assert_allclose, assert_equal
from registry import input_file, job

import arfftools
from arfftools import Attribute, Dataset, Schema

PEER = script("reductions_peer.py")
ROUNDS = 3
LONG_ROUNDS = 1  # of a peer that takes ten seconds
TEXTS = "20,000 texts"
VOCABULARY = 50_000
TOPIC_SHARE = 0.05
TOPIC_WORDS = 500


def topics(rows, length=200, classes=10):
    """Make texts whose words follow Zipf's law. A few of them come from the class's own words."""
    random = np.random.default_rng(SEED)
    letters = list(string.ascii_lowercase)
    sizes = random.integers(2, 10, VOCABULARY)
    words = np.array(["".join(random.choice(letters, size)) for size in sizes], object)
    shares = 1 / np.arange(1, VOCABULARY + 1)
    codes = random.integers(classes, size=rows)
    ranks = random.choice(VOCABULARY, (rows, length), p=shares / shares.sum())
    is_topical = random.random(ranks.shape) < TOPIC_SHARE
    ranks = (ranks + is_topical * TOPIC_WORDS * (codes[:, None] + 1)) % VOCABULARY
    target = Attribute.nominal("class", [f"c{code}" for code in range(classes)])
    cells = zip(map(" ".join, words[ranks]), np.array(target.labels)[codes], strict=True)
    return Dataset.from_rows(Schema("topics", [Attribute("text", "string"), target]), cells)


@input_file("topics.arff")
def _(path, share):
    arfftools.write(topics(round(share * 20_000)), path)


@input_file("topics-counts.arff")
def _(path, share):
    texts = arfftools.read(path.parent / "topics.arff")
    arfftools.write(arfftools.Vectorize().fit_transform(texts), path)


@input_file("topics-counts.libsvm")
def _(path, share):
    from sklearn.datasets import dump_svmlight_file

    counts, classes = arfftools.read(path.parent / "topics-counts.arff").to_arrays()
    dump_svmlight_file(counts, classes, str(path))


@input_file("points-few.arff")
def _(path, share):
    arfftools.write(dense(round(share * 10_000), 20), path)


@input_file("points-many.arff")
def _(path, share):
    arfftools.write(dense(round(share * 100_000), 50), path)


@input_file("series.arff")
def _(path, share):
    random = np.random.default_rng(SEED)
    steps = [Attribute(f"t{step}") for step in range(1, 101)]
    series = Attribute("series", "relational", attributes=tuple(steps))
    inner = Schema("series", steps, None)
    walks = random.normal(size=(round(share * 10_000), 6, len(steps))).cumsum(axis=2).round(3)
    rows = [
        [Dataset(inner, walk, np.ones(6)), "up" if walk.sum() > 0 else "down"] for walk in walks
    ]
    schema = Schema("walks", [series, Attribute.nominal("class", ["down", "up"])])
    arfftools.write(Dataset.from_rows(schema, rows), path)


def _race(bench, our_line, peer_line, peer_rounds=ROUNDS):
    return bench.race(
        Command(f"{OURS} {our_line}", ROUNDS), Command(f"{PEER} {peer_line}", peer_rounds)
    )


def _our_sum(bench):
    return arfftools.read(bench.folder / "ours.arff").to_arrays()[0].sum()


def _assert_same_components(bench, theirs):
    assert_allclose(np.abs(bench.values("ours.arff")), np.abs(theirs), atol=1e-6)


@job
def weighted_words(bench):
    ours, peer = _race(bench, "vectorize topics.arff --tfidf -o ours.arff", "vectorize topics.arff")
    bench.speed(
        f"`vectorize --tfidf`, {TEXTS}", ours, "scikit-learn, not written", peer, at_least=2
    )
    assert_allclose(_our_sum(bench), float(peer.output))


@job
def word_pairs(bench):
    our_line = "vectorize topics.arff --ngrams 1-2 --max-words 100000 -o ours.arff"
    ours, peer = _race(bench, our_line, "word_pairs topics.arff 100000", LONG_ROUNDS)
    bench.speed(f"1-2-grams, {TEXTS}", ours, "scikit-learn, not written", peer, at_least=2)
    assert_equal(_our_sum(bench), int(peer.output))


@job
def multinomial_bayes(bench):
    our_line = f"vectorize topics.arff | {OURS} evaluate --classifier nbm --folds 10 --json"
    ours, peer = _race(bench, our_line, "naive_bayes topics.arff")
    bench.speed(f"`vectorize`, `nbm` in 10 folds, {TEXTS}", ours, "scikit-learn", peer, at_least=2)
    (result,) = json.loads(ours.output)["results"]
    assert_allclose(result["percent_correct"], float(peer.output), atol=1)  # the folds differ


@job
def text_components(bench):
    line = f"{OURS} vectorize topics.arff --tfidf | {OURS} pca --dim 100 -o ours.arff"
    ours, exact, rough = bench.race(
        Command(f"{line} --no-center", ROUNDS),
        Command(f"{PEER} lsi topics.arff 100 arpack", LONG_ROUNDS),
        Command(f"{PEER} lsi topics.arff 100 randomized", ROUNDS),
    )
    title = f"`vectorize --tfidf`, `pca --dim 100 --no-center`, {TEXTS}"
    bench.speed(title, ours, "scikit-learn, exact", exact, at_least=2)
    bench.speed("The same", ours, "scikit-learn, randomised", rough)
    _assert_same_components(bench, np.load(bench.folder / "arpack.npy"))
    ours, peer = bench.race(
        Command(f"{line} --covariance", ROUNDS),
        Command(f"{PEER} centred_pca topics.arff 100", LONG_ROUNDS),
    )
    bench.speed("The same, centred", ours, "scikit-learn", peer, at_least=2)
    _assert_same_components(bench, np.load(bench.folder / "peer.npy"))


@job
def mixed_components(bench):
    our_line = "pca visits-plain.arff --dim 3 -o ours.arff"
    ours, peer = _race(bench, our_line, "mixed_pca visits-plain.csv 3")
    bench.speed("`pca --dim 3`, 500,000 visits", ours, "polars and scikit-learn", peer, at_least=2)
    theirs = pl.read_csv(bench.folder / "peer.csv")[:, :-1].to_numpy()
    _assert_same_components(bench, theirs * (1 - 1 / len(theirs)) ** 0.5)


@job
def kernel_components(bench):
    our_line = "kpca points-few.arff --dim 10 -o ours.arff"
    ours, peer = _race(bench, our_line, "kernel_pca points-few.arff 10")
    bench.speed("`kpca --dim 10`, 10,000 × 20", ours, "polars and scikit-learn", peer, at_least=1.5)
    _assert_same_components(bench, np.load(bench.folder / "peer.npy"))


@job
def many_clusters(bench):
    data = arfftools.read(bench.folder / "points-many.arff")
    starts = arfftools.Cluster(clusters=50, max_iterations=1).fit(data).starts_
    np.save(bench.folder / "starts.npy", starts)
    ours, peer = bench.race(
        Command(f"{OURS} cluster points-many.arff --clusters 50 --summary --json", ROUNDS),
        Command(f"{FAST_PEER} k_means points-many.arff starts.npy", ROUNDS),
    )
    rival = "polars and scikit-learn's Lloyd, from the same start"
    bench.speed("`cluster --clusters 50`, 100,000 × 50", ours, rival, peer, at_least=1.5)
    assert_allclose(json.loads(ours.output)["squared_error"], float(peer.output), rtol=1e-6)


@job
def weigh_counts(bench):
    for step in ("tfidf", "unit"):
        our_line = f"{step} topics-counts.arff -o ours.arff"
        ours, peer = _race(bench, our_line, f"weigh topics-counts.libsvm {step}")
        bench.speed(f"`{step}`, the counts of {TEXTS}", ours, "scikit-learn", peer, at_least=2)
        assert_allclose(_our_sum(bench), float(peer.output))


@job
def flatten(bench):
    ours, peer = _race(bench, "flatten series.arff -o ours.arff", "flatten series.arff")
    bench.speed("`flatten`, 10,000 series of 6 × 100", ours, "NumPy", peer, at_least=2)
    theirs = np.loadtxt(bench.folder / "peer.csv", delimiter=",")
    assert_equal(bench.values("ours.arff"), theirs[:, :-1])
