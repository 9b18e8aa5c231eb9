"""Memory, how time grows with the data, and how near the hardware's floor we are."""

import common_inputs
from measure import INNER, OURS, Command
from registry import job


@job
def many_labels(bench):
    for command, what in [
        ("pca --dim 20", "labels"),
        ("select --by cfs", "labels"),
        ("select --by cfs", "columns"),
    ]:
        files = (f"{what}-100.arff", f"{what}-1000.arff")
        small, large = bench.race(*(Command(f"{OURS} {command} {f} > /dev/null", 3) for f in files))
        size = "20 nominals with 100 labels" if what == "labels" else "100 columns"
        bench.learner_growth(f"`{command}`, 3,000 rows of {size}", small, large, at_most=15)


@job
def memory(bench):
    study = (
        "--recipe 'vectorize --tfidf' --methods lsi,rp,chi2 --dims 10,50 --metric macro-f "
        "--classifier j48"
    )
    everything = ("all-words.arff", "All 21,839 of Yahoo's words")
    for command, source, data, megabytes in [
        ("evaluate --classifier j48", "few-words.arff", "2,000 × 30,000, 33 values a row", 200),
        ("evaluate --classifier j48", *everything, None),
        ("evaluate --classifier ib1,knn:5", *everything, None),
        ("pca --dim 100", *everything, None),
        ("rp --dim 600", *everything, None),
        (f"study {study}", common_inputs.REUTERS, "ReutersGrain's training texts", 600),
    ]:
        (ours,) = bench.race(Command(f"{OURS} {command} {source} > /dev/null", patience=60))
        bench.memory(f"`{command}`", data, ours, megabytes)


@job
def floors(bench):
    one_thread = f"OMP_NUM_THREADS=1 {INNER} search_floor"
    measures = bench.race(
        Command(f"{INNER} floors dense.arff"),
        Command(f"{one_thread} train.arff test.arff 20"),
        Command(f"{one_thread} nominal-train.arff nominal-test.arff 100"),
    )
    titles = [
        "Reading 100,000 × 200, against a read of the bytes",
        "Projecting it, against a matrix product",
        "IB1's search of the numbers on 1 thread, against a matrix product",
        "The same for the nominals",
    ]
    seconds = [float(figure) for measure in measures for figure in measure.output.split()]
    for title, ours, bare in zip(titles, seconds[::2], seconds[1::2], strict=True):
        bench.floor(title, ours, bare)


def _grow(bench, command, megabytes=None, line=None, title=None, files=("dense.arff", "huge.arff")):
    """`line` has {} for the file."""
    line = line or f"{OURS} {command} {{}}"
    small, large = bench.race(*(Command(f"{line.format(name)} > /dev/null") for name in files))
    bench.growth(title or f"`{command}`", small, large, common_inputs.HUGE_REPEATS, megabytes)


@job
def growth_targets(bench):
    for command in ("impute", "onehot", "discretize --method width", "rows --where 'x1>=0'"):
        _grow(bench, command, 200)
    _grow(bench, "append", 200, f"{OURS} append {{}} dense-sample.arff")
    _grow(bench, "dct --dim 20", 200)
    _grow(bench, "shuffle", 400)
    bench.race(Command(f"{OURS} train dense-sample.arff --recipe j48 -o j48.model"))
    _grow(bench, "predict --model j48.model", 200)
    title = "`vectorize`, on 60,000 and 660,000 texts"
    _grow(bench, "vectorize", title=title, files=("texts.arff", "many-texts.arff"))


@job
def learner_growth(bench):
    for title, learner, name, size in [
        ("3,000 rows of 100 columns", "linear", "amounts-columns", 100),
        ("3,000 rows of a nominal with 100 labels", "linear", "amounts-labels", 100),
        ("3,000 rows of 20 nominals", "svm", "nominal", 3000),
    ]:
        line = f"{OURS} evaluate {name}-{{}}.arff --classifier {learner}"
        small, large = bench.race(Command(line.format(size)), Command(line.format(10 * size)))
        bench.learner_growth(f"`{learner}`, {title}", small, large, at_most=15)


@job
def growth(bench):
    bench.race(Command(f"{OURS} pca dense-sample.arff --dim 20 --save pca.filter -o /dev/null"))
    _grow(bench, "", line=f"cat {{}} | {OURS} rp --dim 20", title="`rp --dim 20`, from a pipe")
    for command in [
        *("rp --dim 20", "rp --dim 20 --standardize", "pca --dim 20", "apply --filter pca.filter"),
        *("convert", "standardize", "normalize", "nominal --attributes last"),
        *("remove --attributes 1-9", "relabel --map no=nay", "prune --min 1"),
    ]:
        _grow(bench, command)
