"""Weka's own command lines, run by `arfftools weka`."""

import filecmp

from bench import finished, weka_correct
from measure import (
    OURS,
    WEKA,
    Command,
)
from numpy.testing import assert_equal
from registry import job

import arfftools


def _as_weka(bench, title, line, own, rounds):
    """One of Weka's lines, in Weka and here; and our own command for the same work."""
    mine, theirs = (line.format(f"{name}.arff") for name in ("ours", "weka"))
    ours, weka, direct = bench.race(
        Command(f"{OURS} weka {mine}", rounds[0]),
        Command(f"{WEKA} {theirs}", rounds[1]),
        Command(f"{OURS} {own}", rounds[0]),
    )
    bench.speed(f"`arfftools weka`: {title}", ours, "Weka", weka)
    bench.speed("The same", ours, f"Our own `{own.split()[0]}`", direct, at_least=1 / 1.1)
    if "{}" in line and finished(ours, weka):
        assert filecmp.cmp(bench.folder / "ours.arff", bench.folder / "weka.arff", shallow=False)
    elif finished(ours, weka):
        assert_equal(weka_correct(ours), weka_correct(weka))


@job
def weka_lines(bench):
    arfftools.write(arfftools.read(bench.folder / "iris.arff"), bench.folder / "iris.csv")
    for size, scored, data, rounds in (
        ("iris", "iris", "iris", (15, 5)),
        ("100,000 × 200", "labelled", "dense", (3, 1)),
    ):
        j48 = f"weka.classifiers.trees.J48 -t {scored}.arff -x 10"
        own = f"evaluate {scored}.arff --folds 10 --classifier j48 --details --show-model"
        _as_weka(
            bench, f"J48, 10 folds of {size if scored == data else 'Spambase'}", j48, own, rounds
        )
        remove = f"weka.filters.unsupervised.attribute.Remove -R 1-2 -i {data}.arff -o {{}}"
        _as_weka(
            bench,
            f"Remove, {size}",
            remove,
            f"remove {data}.arff --attributes 1-2 -o own.arff",
            rounds,
        )
        # Weka fails on a label that is not in the first -B rows.
        loader = f"weka.core.converters.CSVLoader {data}.csv -B 150 > {{}}"
        _as_weka(bench, f"CSVLoader, {size}", loader, f"convert {data}.csv -o own.arff", rounds)
