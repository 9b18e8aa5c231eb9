"""Filters other than projections."""

import json

import numpy as np
from bench import finished
from measure import FAST_PEER, OURS, PEER, WEKA, Command
from numpy.testing import assert_allclose, assert_equal
from registry import job

import arfftools


@job
def select(bench):
    weka_line = (
        f"{WEKA} weka.filters.supervised.attribute.AttributeSelection -c last -i all-words.arff "
        "-E weka.attributeSelection.InfoGainAttributeEval "
        "-S 'weka.attributeSelection.Ranker -N 500' -o weka.arff"
    )
    command = "select --by infogain --dim 500"
    ours, weka = bench.race(
        Command(f"{OURS} {command} all-words.arff -o ours.arff", 3), Command(weka_line)
    )
    title = f"`{command}`, all of Yahoo's words"
    bench.speed(title, ours, "Weka", weka, at_least=10, megabytes=400)
    if finished(ours, weka):
        names = [arfftools.read(bench.folder / f).schema.names for f in ("ours.arff", "weka.arff")]
        assert_equal(*map(sorted, names))


@job
def prepare(bench):
    derive, join, convert = bench.race(
        Command(f"{OURS} derive dense.arff 'z=log1p(abs(x1))*x2+x3^2' -o derived.arff", 3),
        Command(f"{OURS} join dense.arff lookup.arff --on x1 -o joined.arff", 3),
        Command(f"{OURS} convert dense.arff -o copy.arff", 3),
    )
    for title, ours in (("`derive`, 100,000 × 200", derive), ("`join` of as many keys", join)):
        bench.speed(title, ours, "Our `convert`", convert, at_least=0.8, megabytes=200)
    first, second, third, *_, new = bench.values("derived.arff").T
    assert_allclose(new, np.log1p(np.abs(first)) * second + third**2)
    assert_equal(bench.values("joined.arff")[:, -1], -first)


@job
def k_means(bench):
    data = arfftools.read(bench.folder / "dense.arff")
    starts = arfftools.Cluster(clusters=8, max_iterations=1).fit(data).starts_
    np.save(bench.folder / "starts.npy", starts)
    ours, peer = bench.race(
        Command(f"{OURS} cluster dense.arff --clusters 8 --summary --json", 3),
        Command(f"{FAST_PEER} k_means dense.arff starts.npy", 3),
    )
    rival = "polars and scikit-learn's Lloyd, from the same start"
    bench.speed("`cluster --clusters 8`, 100,000 × 200", ours, rival, peer, at_least=1)
    assert_allclose(json.loads(ours.output)["squared_error"], float(peer.output), rtol=1e-6)


@job
def vectorize(bench):
    ours, peer = bench.race(
        Command(f"{OURS} vectorize texts.arff -o ours.arff", 3),
        Command(f"{PEER} vectorize texts.arff", 3),
    )
    rival = "scikit-learn's CountVectorizer, not written out"
    bench.speed("`vectorize`, 60,000 texts", ours, rival, peer, at_least=1)
    assert_equal(bench.values("ours.arff").sum(), int(peer.output))
