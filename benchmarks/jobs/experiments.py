"""Tuning and comparing, where many fits share their work."""

import json

import common_inputs
from bench import finished
from measure import INNER, OURS, PEER, SKLEARN, Command
from numpy.testing import assert_allclose
from registry import job


@job
def tuning(bench):
    grid, slowest = "'pca --dim {5,10,20,40} | ibk:{1,3,5}'", "'pca --dim 40 | ibk:5'"
    ours, peer, *alone = bench.race(
        Command(f"{OURS} train labelled.arff --recipe {grid} -o tuned.model", 5),
        Command(f"{PEER} grid_search labelled.arff", 3),
        Command(f"{INNER} cross_validate labelled.arff {grid}", 5, is_inner=True),
        Command(f"{INNER} cross_validate labelled.arff {slowest}", 5, is_inner=True),
    )
    title = "`train` choosing among 4 `pca --dim` and 3 `ibk:K`, Spambase"
    bench.speed(title, ours, f"{SKLEARN}'s GridSearchCV, on all cores", peer, at_least=3)
    rival = "Its slowest recipe on the same 5 folds"
    bench.speed("That choice alone", alone[0], rival, alone[1], at_least=1 / 3)


@job
def shared_fit(bench):
    def line(names):
        recipes = " ".join(f"--recipe 'select --by cfs | {name}'" for name in names)
        return f"{OURS} compare labelled.arff --repeats 3 {recipes}"

    names = ["j48", "nb", "ib1", "ibk:3", "oner", "zeror"]
    six, two = bench.race(Command(line(names), 3), Command(line(names[:2]), 3))
    title = "`compare` of six classifiers behind `select --by cfs`, Spambase"
    bench.speed(title, six, "Two of them", two, at_least=1 / 1.5)


@job
def compare(bench):
    files = " ".join(common_inputs.COMPARED)
    ours, weka = bench.race(
        Command(f"{OURS} compare {files} --recipe j48 --recipe nb --recipe ibk:1 --json", 3),
        Command(f"{INNER} weka_experiment {files}", is_inner=True),
    )
    title = "`compare` of `j48`, `nb` and `ibk:1` on eight files"
    bench.speed(title, ours, "Weka's Experimenter, in one JVM", weka, at_least=4)
    if finished(ours, weka):
        means = [cell["mean"] for cell in json.loads(ours.output)["cells"]]
        # Rounding can decide a tie between two classes.
        assert_allclose(sorted(means), sorted(map(float, weka.output.split()[1:])), atol=0.1)
