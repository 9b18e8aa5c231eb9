"""The main job: five random projections of Spambase, each scored by J48 and IB1."""

import json
import shlex
import shutil

from bench import weka_correct
from measure import FILTERS, IBK, J48, OURS, PACKAGE, PEER, SKLEARN, Command
from numpy.testing import assert_allclose, assert_equal
from registry import job


@job
def main_job(bench):
    steps = [
        f"{FILTERS}.RandomProjection -N 20 -D Gaussian -R {seed} -c last -i labelled.arff "
        f"-o w.arff; {J48} -t w.arff -split-percentage 67; {IBK} -t w.arff -split-percentage 67"
        for seed in range(42, 47)
    ]
    line = f"{OURS} rp spam.arff --dim 20 --runs 5 --json"
    binaries = shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(PACKAGE, bench.folder / "plain" / "arfftools", ignore=binaries)
    ours, weka, peer, plain = bench.race(
        Command(line, 9),
        Command("; ".join(steps), 3),
        Command(f"{PEER} main_job spam.arff"),
        Command(f"PYTHONPATH=plain {line}"),
    )
    bench.speed("The main job", ours, "Weka", weka, at_least=20)
    bench.speed("The same", ours, SKLEARN, peer)
    bench.speed("The same, with no C compiler", plain, "Weka", weka)
    bench.speed("The same", plain, SKLEARN, peer)
    scores = [r["correct"] for run in json.loads(ours.output)["runs"] for r in run["results"]]
    # Weka's files are unscaled and rounded, and IBk votes where IB1 takes the first of a tie.
    assert_allclose(scores, weka_correct(weka), rtol=0.01)


@job
def other_install(bench):
    """The main job beside the install that --other names, such as the last release."""
    if not bench.other:
        return
    other = shlex.quote(bench.other)
    line = "rp spam.arff --dim 20 --runs 5 --json --out-dir"
    # Each has a folder of its own, and starts with it empty.
    ours, theirs, version = bench.race(
        Command(f"rm -rf ours; {OURS} {line} ours", 25),
        Command(f"rm -rf theirs; {other} {line} theirs", 25),
        Command(f"{other} --version"),
    )
    bench.speed("The main job", ours, version.output.strip(), theirs, at_least=1)
    runs = [json.loads(measure.output)["runs"] for measure in (ours, theirs)]
    assert_equal(*([r["correct"] for run in own for r in run["results"]] for own in runs))
    assert_equal(*([bench.values(run["file"]) for run in own] for own in runs))
