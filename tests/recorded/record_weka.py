"""Record Weka's answers for the sample files, for machines without Java.

python tests/recorded/record_weka.py
"""

import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support import weka as real
from support.places import IONOSPHERE, RECORDED, SPAM

CLASSIFIERS = {
    "j48": ("trees.J48",),
    "ib1": ("lazy.IB1",),
    "ibk:3": ("lazy.IBk", "-K", 3),
    "nb": ("bayes.NaiveBayes",),
}
PROTOCOLS = [
    ("split", "-split-percentage", 67),
    ("split", "-split-percentage", 66),
    ("folds", "-x", 3),
]
FILTERS = {
    "shuffle": ("instance.Randomize", ""),
    "standardize": ("attribute.Standardize", ""),
    "normalize": ("attribute.Normalize", ""),
    "pca --dim 5": ("attribute.PrincipalComponents", "-M 5"),
    "rp --dim 5 --no-sqrt-dim": ("attribute.RandomProjection", "-N 5 -D Gaussian"),
    "rp --dim 5 --no-sqrt-dim --matrix sign": ("attribute.RandomProjection", "-N 5 -D Sparse2"),
    "rp --dim 5 --no-sqrt-dim --matrix sparse": ("attribute.RandomProjection", "-N 5 -D Sparse1"),
}


def main(scratch):
    weka, answers = real.version(old=False), {"correct": [], "filters": []}
    spam = weka.filter("attribute.NumericToNominal", "-R last", weka.load(SPAM))
    nominal_spam = Path(scratch, SPAM.name)
    nominal_spam.write_text(spam.toString())
    for path in (nominal_spam, IONOSPHERE):
        tree = weka.fit("trees.J48", "", weka.load(path)).toString()
        (RECORDED / "weka" / f"{path.stem}-tree.txt").write_text(tree)
        for ours, theirs in CLASSIFIERS.items():
            for option, flag, value in PROTOCOLS:
                correct = real.version(old=ours == "ib1").correct(*theirs, "-t", path, flag, value)
                case = {"file": path.name, "classifier": ours, "options": {option: value}}
                answers["correct"].append(case | {"correct": correct})
    for command, theirs in FILTERS.items():
        rows = real.values(weka.filter(*theirs, spam))[:3].round(6).tolist()
        answers["filters"].append({"command": command.split(), "rows": rows})
    lists = (
        f'"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "\n]"
        for key, items in answers.items()
    )
    (RECORDED / "weka" / "answers.json").write_text("{" + ",\n".join(lists) + "}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
