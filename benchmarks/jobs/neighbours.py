"""The search for the nearest row."""

import re

import common_inputs
import threadpoolctl
from bench import correct, weka_correct
from measure import FAST_PEER, IBK, INNER, OURS, PEER, SKLEARN, Command
from numpy.testing import assert_allclose, assert_equal
from registry import job


def _faiss(train, test):
    """faiss brings an old OpenBLAS, which is slow on a new processor unless told its kind."""
    kinds = [pool.get("architecture") for pool in threadpoolctl.threadpool_info()]
    setting = "".join(f"OPENBLAS_CORETYPE={kind} " for kind in kinds[:1] if kind)
    return f"{setting}{FAST_PEER} nearest {train} {test}"


def _ib1(train, test):
    return f"{OURS} evaluate {train} --test {test} --classifier ib1 --json"


@job
def ib1(bench):
    ours, faiss, peer, our_sample, sample = bench.race(
        Command(_ib1("train.arff", "test.arff"), 3),
        Command(_faiss("train.arff", "test.arff")),
        Command(f"{PEER} nearest train.arff test.arff"),
        Command(_ib1("train.arff", "test-sample.arff")),
        Command(f"{IBK} -t train.arff -T test-sample.arff"),
    )
    bench.speed("IB1, 67,000 and 33,000 × 20", ours, "polars and faiss", faiss, at_least=1.5)
    bench.speed("The same", ours, SKLEARN, peer)
    testing = float(re.search(r"test model on test data: ([\d.]+)", sample.output)[1])
    weka = sample._replace(seconds=sample.seconds + testing * (common_inputs.TEST_SAMPLE - 1))
    bench.speed(
        "The same", ours, f"Weka, reckoned from 1 test row in {common_inputs.TEST_SAMPLE}", weka
    )
    assert_equal([correct(our_sample)], weka_correct(sample))
    # The peers keep the training ranges, where Weka widens them.
    assert_allclose([int(m.output.split()[-1]) for m in (faiss, peer)], correct(ours), rtol=0.01)


@job
def ib1_nominal(bench):
    files = ("nominal-train.arff", "nominal-test.arff")
    ours, faiss = bench.race(Command(_ib1(*files), 5), Command(_faiss(*files), 5))
    title = "IB1, 20,100 and 9,900 × 20 nominals with gaps"
    bench.speed(title, ours, "polars and faiss, one-hot", faiss, at_least=1.5)
    assert_allclose(int(faiss.output), correct(ours), rtol=0.01)


@job
def search(bench):
    for title, threads in (("1 thread", 1), ("2 threads", 2)):
        setting, files = f"OMP_NUM_THREADS={threads}", "train.arff test.arff"
        ours, peer = bench.race(
            *(Command(f"{setting} {side} nearest {files}", is_inner=True) for side in (INNER, PEER))
        )
        bench.speed(f"IB1's search alone, on {title}", ours, "scikit-learn", peer)
