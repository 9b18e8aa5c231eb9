"""Rerun both published studies with the real commands, and set the results beside theirs.

    python benchmarks/studies.py FOLDER [--only vincent|fradkin] [--out-dir DIR]

FOLDER holds the six data sets that docs/studies.md lists. The output is Markdown.
"""

import argparse
import csv
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PUBLISHED = Path(__file__).parent / "published"
COLUMN_TOLERANCE = 2.5  # points, for a column's mean over the dimensions
VARIANCE_TOLERANCE = 0.06
CELLS_TO_AGREE = 0.95

SMALL_DIMS, LARGE_DIMS = "5,10,15,20,25,30", "5,10,25,50,100,200,500"
# The file, test rows, splits and dimensions of each of Fradkin and Madigan's data sets.
FRADKIN = {
    "ionosphere": ("ionosphere", 51, 100, SMALL_DIMS),
    "spam": ("spambase", 1601, 100, SMALL_DIMS),
    "colon": ("colon", 12, 100, LARGE_DIMS),
    "leukemia": ("leukemia", 12, 100, LARGE_DIMS),
    "ads": ("internet-ads", 1079, 30, LARGE_DIMS),
}

Row = dict[str, str]
Cells = dict[tuple[str, str, str], Row]


def arfftools(*arguments: object, stdin: bytes = b"") -> bytes:
    command = [sys.executable, "-m", "arfftools", *map(str, arguments), "-q"]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def read_rows(path: Path, dataset: str | None = None) -> list[Row]:
    with open(path, newline="") as file:
        return [row for row in csv.DictReader(file) if row.get("dataset") == dataset]


def study(source: Path, folder: Path, *options: object) -> tuple[Cells, float]:
    started = time.perf_counter()
    arfftools("study", source, "--out-dir", folder, *options)
    seconds = time.perf_counter() - started
    rows = read_rows(folder / "summary.csv")
    return {(row["method"], row["dim"], row["classifier"]): row for row in rows}, seconds


def print_table(header: list[str], rows: list[list[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def vincent(data: Path, out: Path) -> bool:
    merged = arfftools("relabel", data / "yahoo-news.arff.gz", "--map", "E:*=Entertainment")
    bounds = ("--min", "1%", "--max", "10%", "--by", "count")
    arfftools("prune", *bounds, "-o", out / "yahoo.arff", stdin=merged)
    agrees, columns, totals = True, [], []
    for name, source in {"spam": data / "spambase.arff.gz", "yahoo": out / "yahoo.arff"}.items():
        published = read_rows(PUBLISHED / "vincent-2004.csv", name)
        reduced = [row for row in published if row["dim"] != "full"]
        dims = ",".join(dict.fromkeys(row["dim"] for row in reduced))
        options = ("--preset", "vincent-2004", "--dims", dims)
        cells, seconds = study(source, out / f"vincent-{name}", *options)
        full = {r["classifier"]: f"{float(r['pca']):.1f}" for r in published if r["dim"] == "full"}
        for classifier in ("j48", "ib1"):
            rows = [row for row in reduced if row["classifier"] == classifier]
            unreduced = float(cells["full", "", classifier]["mean"])
            line = [name, classifier, f"{unreduced:.1f} / {full.get(classifier, 'none')}"]
            for column, method, figure in [
                ("pca", "pca", "mean"),
                ("rp_max", "rp", "max"),
                ("rp_min", "rp", "min"),
            ]:
                theirs = statistics.fmean(float(row[column]) for row in rows)
                ours = statistics.fmean(
                    float(cells[method, row["dim"], classifier][figure]) for row in rows
                )
                is_near = abs(ours - theirs) <= COLUMN_TOLERANCE
                agrees &= is_near
                line.append(f"{ours:.1f} / {theirs:.1f}" + ("" if is_near else " **miss**"))
            columns.append(line)
        gap = variance_gap(source, name)
        agrees &= gap <= VARIANCE_TOLERANCE
        totals.append([name, f"{gap:.3f}", f"{seconds:.1f}"])
    print_table(["Data", "Classifier", "Unreduced", "PCA", "RP best", "RP worst"], columns)
    print_table(["Data", "Largest gap in retained variance", "Seconds"], totals)
    return agrees


def variance_gap(source: Path, name: str) -> float:
    published = read_rows(PUBLISHED / "vincent-2004-variance.csv", name)
    dims = ",".join(row["dim"] for row in published)
    ours = json.loads(arfftools("variance", source, "--dims", dims, "--json"))["components"]
    pairs = zip(ours, published, strict=True)
    return max(abs(a["retained_percent"] - float(b["retained_variance"])) for a, b in pairs)


def fradkin(data: Path, out: Path) -> bool:
    totals, shown, misses, count = [], [], [], 0
    for name, (stem, test_rows, splits, dims) in FRADKIN.items():
        source = out / f"{stem}.arff"
        arfftools("remove", data / f"{stem}.arff.gz", "--with-missing", "-o", source)
        options = ("--dims", dims, "--repeats", splits, "--test-rows", test_rows)
        cells, seconds = study(
            source, out / f"fradkin-{name}", "--preset", "fradkin-2003", *options
        )
        published = read_rows(PUBLISHED / "fradkin-2003.csv", name)
        gaps = []
        vector_gaps = []
        pairs = {}
        missed = len(misses)
        for row in published:
            key = (row["method"], row["dim"], row["classifier"])
            ours = float(cells[key]["mean"])
            theirs = float(row["mean"])
            gaps.append(abs(ours - theirs))
            pairs[key] = f"{ours:.1f} / {theirs:.1f}"
            allowed = 1 + 3 * float(row["sd"]) * math.sqrt(2 / splits)
            if gaps[-1] > allowed:
                misses.append([name, *key, pairs[key], f"{allowed:.1f}"])
            if row["support_vectors"]:
                vectors = float(cells[key]["support_vectors"]) / float(row["support_vectors"])
                vector_gaps.append(abs(vectors - 1))
        count += len(published)
        agreeing = f"{len(published) - len(misses) + missed} of {len(published)}"
        figures = [f"{statistics.fmean(gaps):.2f}", f"{max(gaps):.2f}", f"{max(vector_gaps):.0%}"]
        totals.append([name, agreeing, *figures, f"{seconds:.0f}"])
        cases = [("full", ""), ("pca", "10"), ("rp", "10"), ("pca", "25"), ("rp", "25")]
        for classifier in ("j48", "knn:1", "knn:5", "svm"):
            shown.append([name, classifier, *(pairs[*case, classifier] for case in cases)])
    gap_names = ["Mean gap", "Largest gap", "Largest gap in support vectors"]
    print_table(["Data", "Cells that agree", *gap_names, "Seconds"], totals)
    print_table(["Data", "Classifier", "Unreduced", "PCA 10", "RP 10", "PCA 25", "RP 25"], shown)
    if misses:
        print_table(
            ["Missed: data", "Method", "Dim", "Classifier", "Percent", "Allowed gap"], misses
        )
    return len(misses) <= (1 - CELLS_TO_AGREE) * count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["vincent", "fradkin"])
    parser.add_argument("--out-dir", type=Path, help="keep the study folders here")
    arguments = parser.parse_args()
    print("Each pair is ours / published.\n")
    with tempfile.TemporaryDirectory() as scratch:
        out = arguments.out_dir or Path(scratch)
        out.mkdir(parents=True, exist_ok=True)
        chosen = [run for run in (vincent, fradkin) if arguments.only in (None, run.__name__)]
        agreements = [run(arguments.folder, out) for run in chosen]
    sys.exit(0 if all(agreements) else "a study does not agree with its publication")


if __name__ == "__main__":
    main()
