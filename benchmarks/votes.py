"""Where a vote of random projections wins and loses, on the six data sets of the two studies.

    python benchmarks/votes.py FOLDER

FOLDER holds the data sets that docs/studies.md lists. The output is Markdown.
"""

import argparse
import tempfile
from pathlib import Path

from studies import arfftools, print_table, study

NAMES = ["ionosphere", "spambase", "internet-ads", "colon", "leukemia", "yahoo-news"]
METHODS, CLASSIFIERS, DIM = ["pca", "rp", "rp-vote"], ["j48", "ib1"], "10"


def prepared(folder: Path, name: str, scratch: Path) -> Path:
    """Cleaned as the published studies did."""
    recipes = {
        "internet-ads": "remove --with-missing",
        "yahoo-news": "relabel --map E:*=Entertainment | prune --min 1% --max 10% --by count",
    }
    path = folder / f"{name}.arff.gz"
    if name not in recipes:
        return path
    arfftools("run", path, "--recipe", recipes[name], "-o", scratch / f"{name}.arff")
    return scratch / f"{name}.arff"


def seconds(cell: dict[str, str]) -> float:
    return sum(float(cell[f"{part}_seconds"]) for part in ("reduce", "train", "test"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in NAMES:
            options = ["--methods", ",".join(METHODS), "--dims", DIM]
            cells, _ = study(prepared(folder, name, Path(scratch)), Path(scratch, name), *options)
            for classifier in CLASSIFIERS:
                pca, _, vote = own = [cells[method, DIM, classifier] for method in METHODS]
                scores = [float(cell["mean"]) for cell in [cells["full", "", classifier], *own]]
                times = [f"{seconds(cell):.2f}" for cell in (pca, vote)]
                rows.append([name, classifier, *(f"{score:.1f}" for score in scores), *times])
    header = ["Data", "Classifier", "Unreduced", "PCA", "RP", "Vote", "PCA s", "Vote s"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
