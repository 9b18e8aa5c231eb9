"""Random projections and PCA, of dense, sparse and very wide data."""

import common_inputs
import numpy as np
from bench import finished
from measure import EMPTY_COMMAND, FAST_PEER, FILTERS, OURS, PEER, SKLEARN, WIDE_PEER, Command
from numpy.testing import assert_allclose
from registry import job

import arfftools


def _project(bench, title, source, dim, rounds, other=None):
    """`rounds` are ours, Weka's and the peer's; `other` is a name, a line and a target."""
    ours, weka, peer, *others = bench.race(
        Command(f"{OURS} rp {source} --dim {dim} -o ours.arff", rounds[0]),
        Command(
            f"{FILTERS}.RandomProjection -N {dim} -D Gaussian -c last -i {source} -o weka.arff",
            rounds[1],
        ),
        Command(f"{PEER} rp {source} {dim}", rounds[2]),
        *([Command(other[1], rounds[0])] if other else []),
    )
    bench.speed(f"`rp --dim {dim}`, {title}", ours, "Weka", weka)
    bench.speed("The same", ours, SKLEARN, peer)
    if other:
        bench.speed("The same", ours, other[0], others[0], at_least=other[2])
    theirs = bench.values("weka.arff")
    assert_allclose(bench.values("ours.arff") * dim**0.5, theirs, rtol=0, atol=6e-7)


@job
def small_rp(bench):
    empty = ("An empty command", EMPTY_COMMAND, 1 / 1.3)
    _project(bench, "Spambase", "labelled.arff", 20, (15, 3, 3), empty)


@job
def dense_rp(bench):
    polars = ("polars and NumPy", f"{FAST_PEER} rp dense.arff 20", 2)
    _project(bench, "100,000 × 200", "dense.arff", 20, (5, 1, 1), polars)


@job
def sparse_rp(bench):
    _project(bench, "Yahoo", "words.arff", 600, (3, 1, 1))


@job
def pca(bench):
    weka_line = f"{FILTERS}.PrincipalComponents -M 600 -c last -i words.arff -o weka.arff"
    ours, rough, fast, exact, weka = bench.race(
        Command(f"{OURS} pca words.arff --dim 600 -o ours.arff", 3),
        Command(f"{PEER} pca words.arff 600 randomized rough.arff", 3),
        Command(f"{FAST_PEER} pca words.arff 600"),
        Command(f"{PEER} pca words.arff 600 full peer.arff"),
        Command(weka_line, patience=bench.patience),
    )
    bench.speed("`pca --dim 600`, Yahoo", ours, "Weka", weka)
    bench.speed("The same", ours, f"{SKLEARN}, exact", exact)
    bench.speed("The same", ours, f"{SKLEARN}, randomised", rough, at_least=2.5)
    bench.speed("The same", ours, "That, with polars to write", fast)
    found = np.abs(bench.values("ours.arff"))
    theirs = np.abs(bench.values("peer.arff"))
    assert_allclose(found, theirs * (1 - 1 / len(found)) ** 0.5, atol=1e-6)


def _distance_error(rows, reduced, pairs=5000):
    """How far off the distances between sampled rows are, on average."""
    first, second = np.random.default_rng(0).integers(rows.shape[0], size=(2, pairs))
    first, second = first[first != second], second[first != second]
    true = np.sqrt((rows[first] - rows[second]).power(2).sum(axis=1))
    return np.abs(np.linalg.norm(reduced[first] - reduced[second], axis=1) / true - 1).mean()


@job
def wide_rp(bench):
    command = "rp --dim 500 --matrix hashed"
    ours, peer, longer = bench.race(
        Command(f"{OURS} {command} wide.libsvm -o ours.csv", 5),
        Command(f"{WIDE_PEER} rp wide.libsvm 500", 3),
        Command(f"{OURS} {command} long-wide.libsvm --to csv > /dev/null"),
    )
    rival = "scikit-learn's SparseRandomProjection, with polars to write"
    bench.speed(f"`{command}`, 20,000 × 1.4 million", ours, rival, peer, at_least=2, megabytes=250)
    bench.growth(f"`{command}`, on 26 MB and 260 MB", ours, longer, common_inputs.WIDE_REPEATS, 250)
    if finished(ours, peer, longer):
        rows = arfftools.read(bench.folder / "wide.libsvm").values[:, :-1]
        error, theirs = (_distance_error(rows, bench.values(f)) for f in ("ours.csv", "peer.csv"))
        print(f"distances are off by {error:.1%}, and the peer's by {theirs:.1%}")
        assert error < 0.03
        assert longer.megabytes < 1.1 * ours.megabytes


@job
def wide_pca(bench):
    command = "pca --no-center --dim 50"
    ours, peer = bench.race(
        Command(f"{OURS} {command} wide.libsvm -o ours.csv", 3),
        Command(f"{WIDE_PEER} lsi wide.libsvm 50"),
    )
    title, rival = f"`{command}`, 20,000 × 1.4 million", "scikit-learn's TruncatedSVD"
    bench.speed(title, ours, rival, peer, at_least=2, megabytes=round(peer.megabytes))
    if finished(ours, peer):
        # The peer's is randomised, so its components hold a little less than the exact ones.
        found, theirs = (np.square(bench.values(f)).sum() for f in ("ours.csv", "peer.csv"))
        assert theirs <= found < 1.01 * theirs
