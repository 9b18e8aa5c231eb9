"""Us, Weka 3.9.7 and a liac-arff + scikit-learn script, in turn. The output is Markdown.

    python benchmarks/run.py [JOB...] [--rounds N] [--patience SECONDS]

Needs the test extra, Java, GNU time and about 3 GB of scratch space. docs/performance.md has the
method. It stops if results that should agree do not.
"""

import argparse
import compileall
import json
import re
import shutil
import tempfile
from pathlib import Path

import inputs
import numpy as np
from measure import INNER, OURS, PEER, PYTHON, WEKA, in_turn, print_header, print_row, run

import arfftools

PACKAGE = Path(arfftools.__file__).parent
FILTERS = f"{WEKA} weka.filters.unsupervised.attribute"
EMPTY_COMMAND = f"{PYTHON} -c 'import numpy, typer; typer.run(lambda: None)'"
STREAMING = [
    *("rp --dim 20", "rp --dim 20 --standardize", "pca --dim 20", "standardize", "normalize"),
    *("nominal --attributes last", "remove --attributes 1-9", "relabel --map no=nay", "convert"),
    *("prune --min 1", "apply --filter pca.filter"),
]


class Benchmarks:
    def __init__(self, folder, rounds, patience):
        self.folder, self.rounds, self.patience = folder, rounds, patience
        self.words = inputs.write_all(folder)

    def race(self, *lines, rounds=1, **options):
        return in_turn(lines, self.folder, self.rounds * rounds, patience=self.patience, **options)

    def values(self, name):
        return arfftools.read(self.folder / name).values[:, :-1]

    def main_job(self):
        steps = [
            f"{FILTERS}.RandomProjection -N 20 -D Gaussian -R {seed} "
            "-c last -i labelled.arff -o w.arff; "
            f"{WEKA} weka.classifiers.trees.J48 -t w.arff -split-percentage 67 -v -o; "
            f"{WEKA} weka.classifiers.lazy.IBk -t w.arff -split-percentage 67 -v -o"
            for seed in range(42, 47)
        ]
        line = f"{OURS} rp spam.arff --dim 20 --runs 5 --json"
        binaries = shutil.ignore_patterns("*.so", "*.pyd")
        shutil.copytree(PACKAGE, self.folder / "plain" / "arfftools", ignore=binaries)
        lines = (line, "; ".join(steps), f"{PEER} main_job spam.arff", f"PYTHONPATH=plain {line}")
        ours, weka, peer, plain = self.race(*lines)
        theirs = re.findall(r"Correctly Classified Instances +(\d+)", weka.output)
        scores = [r["correct"] for run in json.loads(ours.output)["runs"] for r in run["results"]]
        # Weka's files are unscaled and rounded, and IBk votes where IB1 takes the first of a tie.
        np.testing.assert_allclose(scores, np.array(theirs, int), rtol=0.01)
        report("The main job", ours, weka, peer)
        report("The same, with no C compiler", plain, weka, peer)

    def project(self, title, source, dim):
        ours, weka, peer, empty = self.race(
            f"{OURS} rp {source} --dim {dim} -o ours.arff",
            f"{FILTERS}.RandomProjection -N {dim} -D Gaussian -c last -i {source} -o weka.arff",
            f"{PEER} rp {source} {dim}",
            EMPTY_COMMAND,
            rounds=3,  # times as many, since ours are short enough for noise to decide
        )
        theirs = arfftools.read(self.folder / "weka.arff").to_dense().values[:, :-1]
        np.testing.assert_allclose(self.values("ours.arff") * dim**0.5, theirs, rtol=0, atol=6e-7)
        report(f"`rp --dim {dim}`, {title}", ours, weka, peer)
        return ours, empty

    def small_rp(self):
        ours, empty = self.project("Spambase", "labelled.arff", 20)
        print_row(
            "The same, beside an empty command",
            ours,
            "",
            empty,
            "",
            f"{empty.seconds / ours.seconds:.2f}×",
        )

    def dense_rp(self):
        self.project("100,000 × 200", "dense.arff", 20)

    def sparse_rp(self):
        self.project(self.words, "words.arff", 600)

    def pca(self):
        ours, weka, peer = self.race(
            f"{OURS} pca words.arff --dim 600 -o ours.arff",
            f"{FILTERS}.PrincipalComponents -M 600 -c last -i words.arff -o weka.arff",
            f"{PEER} pca words.arff 600",
        )
        found, theirs = np.abs(self.values("ours.arff")), np.abs(self.values("peer.arff"))
        np.testing.assert_allclose(found, theirs * (1 - 1 / len(found)) ** 0.5, atol=1e-6)
        report(f"`pca --dim 600`, {self.words}", ours, weka, peer)

    def j48(self):
        lines = (
            f"{INNER} fit train.arff",
            f"{INNER} weka_fit train.arff",
            f"{PEER} fit train.arff",
        )
        ours, weka, peer = in_turn(lines, self.folder, self.rounds, is_inner=True)
        np.testing.assert_equal(float(ours.output.split()[1]), float(weka.output.split()[1]))
        report("J48's fit alone, 67,000 × 20", ours, weka, peer)

    def ib1(self):
        ours, weka, peer = self.race(
            f"{OURS} evaluate train.arff --test test.arff --classifier ib1 --json",
            f"{WEKA} weka.classifiers.lazy.IBk -t train.arff -T test.arff -v -o",
            f"{PEER} nearest train.arff test.arff",
        )
        correct = json.loads(ours.output)["results"][0]["correct"]
        if weka.is_finished:
            np.testing.assert_equal(correct, int(re.search(r"Correctly \D+(\d+)", weka.output)[1]))
        # The peer keeps the training ranges, where Weka widens them.
        np.testing.assert_allclose(correct, int(peer.output.split()[1]), rtol=0.01)
        report("IB1, 67,000 and 33,000 × 20", ours, weka, peer)
        for threads in (1, 2):
            lines = [
                f"OMP_NUM_THREADS={threads} {side} nearest train.arff test.arff"
                for side in (INNER, PEER)
            ]
            ours, peer = self.race(*lines, is_inner=True)
            report(f"Its search alone, on {threads} thread{'s' * (threads > 1)}", ours, None, peer)

    def floors(self):
        raw, read, product, project = map(
            float, run(f"{INNER} floors dense.arff", self.folder).output.split()
        )
        print_header("On 100,000 × 200", "Ours", "Bare", "Times the bare")
        print_row(
            "Reading, against a read of the bytes",
            f"{read:.3f} s",
            f"{raw:.3f} s",
            f"{read / raw:.1f}",
        )
        print_row(
            "Projecting, against a matrix product",
            f"{project:.3f} s",
            f"{product:.3f} s",
            f"{project / product:.1f}",
        )

    def growth(self):
        inputs.repeat_rows(self.folder / "dense.arff", self.folder / "huge.arff", 11)
        run(f"{OURS} pca dense.arff --dim 20 --save pca.filter -o /dev/null", self.folder)
        print_header("Command", "190 MB", "2.1 GB: 11 times the rows", "Time for 10 times the rows")
        lines = {command: f"{OURS} {command} {{}}" for command in STREAMING}
        lines["rp --dim 20, from a pipe"] = f"cat {{}} | {OURS} rp --dim 20"
        lines["shuffle"] = f"{OURS} shuffle {{}}"
        for title, line in lines.items():
            self.scale(title, line, "dense.arff", "huge.arff")
        for name, times in (("few.arff", 1000), ("many.arff", 11_000)):
            inputs.repeat_rows(inputs.SPAM.with_name("notes.arff"), self.folder / name, times)
        self.scale(
            "vectorize (60,000 and 660,000 texts)",
            f"{OURS} vectorize {{}}",
            "few.arff",
            "many.arff",
        )

    def wide(self):
        print_header("Command", f"On all the words of {self.words}")
        for command in ("pca --dim 100", "rp --dim 600", "evaluate --classifier ib1,knn:5"):
            print_row(f"`{command}`", *self.race(f"{OURS} {command} all-words.arff > /dev/null"))

    def scale(self, title, line, *names):
        small, large = in_turn(
            [f"{line.format(name)} > /dev/null" for name in names], self.folder, 1
        )
        print_row(f"`{title}`", small, large, f"{large.seconds / small.seconds * 10 / 11:.1f}×")


def report(title, ours, weka, peer):
    def ratio(other):
        return (
            ""
            if other is None
            else "over " * (not other.is_finished) + f"{other.seconds / ours.seconds:.1f}×"
        )

    print_row(title, ours, weka or "", peer, ratio(weka), ratio(peer))


def main():
    jobs = [
        "main_job",
        "small_rp",
        "dense_rp",
        "sparse_rp",
        "pca",
        "j48",
        "ib1",
        "floors",
        "wide",
        "growth",
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(jobs))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--patience", type=int, default=300, help="give up on a peer after this")
    arguments = parser.parse_args()
    compileall.compile_dir(PACKAGE, quiet=1)  # as an installer does
    with tempfile.TemporaryDirectory() as folder:
        benchmarks = Benchmarks(Path(folder), arguments.rounds, arguments.patience)
        print_header("Job", "Ours", "Weka", "Peer", "Faster than Weka", "Faster than the peer")
        for job in arguments.jobs or jobs:
            getattr(benchmarks, job)()


if __name__ == "__main__":
    main()
