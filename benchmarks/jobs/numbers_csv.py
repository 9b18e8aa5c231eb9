"""CSV files of plain numbers."""

import numpy as np
from bench import finished
from measure import FAST_PEER, OURS, WEKA, Command
from numpy.testing import assert_equal
from registry import job


@job
def csv(bench):
    to_arff, polars, to_csv, arff = bench.race(
        Command(f"{OURS} convert dense.csv -o ours.arff", 3, patience=30),
        Command(f"{FAST_PEER} copy_csv dense.csv", 3),
        Command(f"{OURS} convert dense.arff -o ours.csv", 3, patience=30),
        Command(f"{OURS} convert dense.arff -o copy.arff", 3),
    )
    title = "CSV to ARFF, 100,000 × 200"
    bench.speed(title, to_arff, "polars, CSV to CSV", polars, at_least=1, megabytes=400)
    bench.speed("ARFF to CSV, the same", to_csv, "Ours, ARFF to ARFF", arff, at_least=1 / 1.2)
    if finished(to_arff):
        assert_equal(bench.values("ours.arff"), bench.values("dense.arff"))


@job
def quoted_csv(bench):
    ours, polars = bench.race(
        Command(f"{OURS} convert quoted.csv -o ours.arff", 3, patience=30),
        Command(f"{FAST_PEER} copy_csv quoted.csv", 3),
    )
    title = "CSV to ARFF, with quotes and empty cells"
    bench.speed(title, ours, "polars, CSV to CSV", polars, at_least=0.8, megabytes=400)
    found = bench.values("ours.arff")
    assert_equal(found, bench.values("fast.csv"))
    assert_equal(found, np.where(np.isnan(found), np.nan, bench.values("dense.arff")))


@job
def small_csv(bench):
    ours, arff, weka = bench.race(
        Command(f"{OURS} convert small.csv > ours.arff", 15),
        Command(f"{OURS} convert small.arff > copy.arff", 15),
        Command(f"{WEKA} weka.core.converters.CSVLoader small.csv > weka.arff", 15),
    )
    bench.speed("CSV to ARFF, 12 rows", ours, "Ours, ARFF to ARFF", arff, at_least=0.9)
    bench.speed("The same", ours, "Weka", weka)
    assert_equal(bench.values("ours.arff"), bench.values("weka.arff"))
