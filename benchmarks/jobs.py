"""The jobs, each with its rounds and targets. A job fills in its rows, then compares results."""

import filecmp
import json
import re
import shlex
import shutil
from pathlib import Path

import inputs
import numpy as np
import threadpoolctl
from bench import finished, weka_correct
from measure import FAST_PEER, INNER, OURS, PEER, PYTHON, WEKA, WIDE_PEER, Command
from numpy.testing import assert_allclose, assert_equal

import arfftools

PACKAGE = Path(arfftools.__file__).parent
FILTERS = f"{WEKA} weka.filters.unsupervised.attribute"
J48, IBK = f"{WEKA} weka.classifiers.trees.J48 -v -o", f"{WEKA} weka.classifiers.lazy.IBk -v -o"
EMPTY_COMMAND = f"{PYTHON} -c 'import numpy, typer; typer.run(lambda: None)'"
SKLEARN = "liac-arff and scikit-learn"

JOBS = {}


def job(work):
    JOBS[work.__name__] = work
    return work


def _correct(measure):
    return json.loads(measure.output)["results"][0]["correct"]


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
    """The main job beside the install that --other names, such as release 1.1.0."""
    if not bench.other:
        return
    other, line = shlex.quote(bench.other), "rp spam.arff --dim 20 --runs 5 --json --out-dir"
    # Each has a folder of its own, and starts with it empty.
    ours, theirs, version = bench.race(
        Command(f"rm -rf ours; {OURS} {line} ours", 25),
        Command(f"rm -rf theirs; {other} {line} theirs", 25),
        Command(f"{other} --version"),
    )
    bench.speed("The main job", ours, version.output.strip(), theirs, at_least=1.1)
    runs = [json.loads(measure.output)["runs"] for measure in (ours, theirs)]
    assert_equal(*([r["correct"] for run in own for r in run["results"]] for own in runs))
    assert_equal(*([bench.values(run["file"]) for run in own] for own in runs))


def _project(bench, title, source, dim, rounds, other=None):
    """`rounds` are ours, Weka's and the peer's; `other` is a name, a line and a target."""
    ours, weka, peer, *others = bench.race(
        Command(f"{OURS} rp {source} --dim {dim} -o ours.arff", rounds[0]),
        Command(
            f"{FILTERS}.RandomProjection -N {dim} -D Gaussian -c last -i {source} -o weka.arff",
            rounds[1],
        ),
        Command(f"{PEER} rp {source} {dim}", rounds[2]),
        *([Command(other[1], rounds[0])] if other else []),
    )
    bench.speed(f"`rp --dim {dim}`, {title}", ours, "Weka", weka)
    bench.speed("The same", ours, SKLEARN, peer)
    if other:
        bench.speed("The same", ours, other[0], others[0], at_least=other[2])
    theirs = bench.values("weka.arff")
    assert_allclose(bench.values("ours.arff") * dim**0.5, theirs, rtol=0, atol=6e-7)


@job
def small_rp(bench):
    empty = ("An empty command", EMPTY_COMMAND, 1 / 1.3)
    _project(bench, "Spambase", "labelled.arff", 20, (15, 3, 3), empty)


@job
def dense_rp(bench):
    polars = ("polars and NumPy", f"{FAST_PEER} rp dense.arff 20", 2)
    _project(bench, "100,000 × 200", "dense.arff", 20, (5, 1, 1), polars)


@job
def sparse_rp(bench):
    _project(bench, "Yahoo", "words.arff", 600, (3, 1, 1))


@job
def pca(bench):
    weka_line = f"{FILTERS}.PrincipalComponents -M 600 -c last -i words.arff -o weka.arff"
    ours, rough, fast, exact, weka = bench.race(
        Command(f"{OURS} pca words.arff --dim 600 -o ours.arff", 3),
        Command(f"{PEER} pca words.arff 600 randomized rough.arff", 3),
        Command(f"{FAST_PEER} pca words.arff 600"),
        Command(f"{PEER} pca words.arff 600 full peer.arff"),
        Command(weka_line, patience=bench.patience),
    )
    bench.speed("`pca --dim 600`, Yahoo", ours, "Weka", weka)
    bench.speed("The same", ours, f"{SKLEARN}, exact", exact)
    bench.speed("The same", ours, f"{SKLEARN}, randomised", rough, at_least=2.5)
    bench.speed("The same", ours, "That, with polars to write", fast)
    found, theirs = np.abs(bench.values("ours.arff")), np.abs(bench.values("peer.arff"))
    assert_allclose(found, theirs * (1 - 1 / len(found)) ** 0.5, atol=1e-6)


def _distance_error(rows, reduced, pairs=5000):
    """How far off the distances between sampled rows are, on average."""
    first, second = np.random.default_rng(0).integers(rows.shape[0], size=(2, pairs))
    first, second = first[first != second], second[first != second]
    true = np.sqrt((rows[first] - rows[second]).power(2).sum(axis=1))
    return np.abs(np.linalg.norm(reduced[first] - reduced[second], axis=1) / true - 1).mean()


@job
def wide_rp(bench):
    command = "rp --dim 500 --matrix hashed"
    ours, peer, longer = bench.race(
        Command(f"{OURS} {command} wide.libsvm -o ours.csv", 5),
        Command(f"{WIDE_PEER} rp wide.libsvm 500", 3),
        Command(f"{OURS} {command} long-wide.libsvm --to csv > /dev/null"),
    )
    rival = "scikit-learn's SparseRandomProjection, with polars to write"
    bench.speed(f"`{command}`, 20,000 × 1.4 million", ours, rival, peer, at_least=2, megabytes=250)
    bench.growth(f"`{command}`, on 26 MB and 260 MB", ours, longer, inputs.WIDE_REPEATS, 250)
    if finished(ours, peer, longer):
        rows = arfftools.read(bench.folder / "wide.libsvm").values[:, :-1]
        error, theirs = (_distance_error(rows, bench.values(f)) for f in ("ours.csv", "peer.csv"))
        print(f"distances are off by {error:.1%}, and the peer's by {theirs:.1%}")
        assert error < 0.03
        assert longer.megabytes < 1.1 * ours.megabytes


@job
def wide_pca(bench):
    command = "pca --no-center --dim 50"
    ours, peer = bench.race(
        Command(f"{OURS} {command} wide.libsvm -o ours.csv", 3),
        Command(f"{WIDE_PEER} lsi wide.libsvm 50"),
    )
    title, rival = f"`{command}`, 20,000 × 1.4 million", "scikit-learn's TruncatedSVD"
    bench.speed(title, ours, rival, peer, at_least=2, megabytes=round(peer.megabytes))
    if finished(ours, peer):
        # The peer's is randomised, so its components hold a little less than the exact ones.
        found, theirs = (np.square(bench.values(f)).sum() for f in ("ours.csv", "peer.csv"))
        assert theirs <= found < 1.01 * theirs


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
def j48_fit(bench):
    lines = (f"{INNER} fit", f"{INNER} weka_fit", f"{PEER} fit")
    ours, weka, peer = bench.race(*(Command(f"{x} train.arff", is_inner=True) for x in lines))
    bench.speed("J48's fit alone, 67,000 × 20", ours, "Weka", weka)
    bench.speed("The same", ours, "scikit-learn", peer)
    assert_equal(float(ours.output.split()[1]), float(weka.output.split()[1]))


def _score(bench, title, our_options, weka_line, weka_rounds, at_least):
    ours, weka = bench.race(
        Command(f"{OURS} evaluate {our_options} --json", 5), Command(weka_line, weka_rounds)
    )
    bench.speed(title, ours, "Weka", weka, at_least=at_least)
    if finished(ours, weka):
        assert_equal([_correct(ours)], weka_correct(weka))


@job
def j48_folds(bench):
    ours, weka = "labelled.arff --folds 10 --classifier j48", f"{J48} -t labelled.arff -x 10"
    _score(bench, "J48, 10 folds of Spambase", ours, weka, 3, 7)


@job
def forest_folds(bench):
    weka_line = f"{WEKA} weka.classifiers.trees.RandomForest -v -o -t labelled.arff -x 10"
    ours, weka, peer = bench.race(
        Command(f"{OURS} evaluate labelled.arff --folds 10 --classifier forest --json", 3),
        Command(f"{weka_line} -num-slots 0"),
        Command(f"{PEER} forest labelled.arff", 3),
    )
    bench.speed("`forest`, 10 folds of Spambase", ours, "Weka, on all cores", weka, at_least=4)
    bench.speed("The same", ours, f"{SKLEARN}, on all cores", peer, at_least=1.5)
    if finished(ours, weka, peer):
        assert_equal([_correct(ours)], weka_correct(weka))
        assert_allclose(_correct(ours), int(peer.output), rtol=0.01)


@job
def recipe_folds(bench):
    recipe = "--recipe 'discretize --method mdl | j48'"
    weka = (
        f"{WEKA} weka.classifiers.meta.FilteredClassifier -v -o -t labelled.arff -x 10 "
        "-F weka.filters.supervised.attribute.Discretize -W weka.classifiers.trees.J48"
    )
    title = f"`{recipe}`, 10 folds of Spambase"
    _score(bench, title, f"labelled.arff --folds 10 {recipe}", weka, 3, 4)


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
def j48_words(bench):
    weka = f"{J48} -t words.arff -split-percentage 67"
    _score(bench, "J48, Yahoo", "words.arff --split 67 --classifier j48", weka, 1, 25)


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
    weka = sample._replace(seconds=sample.seconds + testing * (inputs.TEST_SAMPLE - 1))
    bench.speed("The same", ours, f"Weka, reckoned from 1 test row in {inputs.TEST_SAMPLE}", weka)
    assert_equal([_correct(our_sample)], weka_correct(sample))
    # The peers keep the training ranges, where Weka widens them.
    assert_allclose([int(m.output.split()[-1]) for m in (faiss, peer)], _correct(ours), rtol=0.01)


@job
def ib1_nominal(bench):
    files = ("nominal-train.arff", "nominal-test.arff")
    ours, faiss = bench.race(Command(_ib1(*files), 5), Command(_faiss(*files), 5))
    title = "IB1, 20,100 and 9,900 × 20 nominals with gaps"
    bench.speed(title, ours, "polars and faiss, one-hot", faiss, at_least=1.5)
    assert_allclose(int(faiss.output), _correct(ours), rtol=0.01)


@job
def search(bench):
    for title, threads in (("1 thread", 1), ("2 threads", 2)):
        setting, files = f"OMP_NUM_THREADS={threads}", "train.arff test.arff"
        ours, peer = bench.race(
            *(Command(f"{setting} {side} nearest {files}", is_inner=True) for side in (INNER, PEER))
        )
        bench.speed(f"IB1's search alone, on {title}", ours, "scikit-learn", peer)


@job
def select(bench):
    weka_line = (
        f"{WEKA} weka.filters.supervised.attribute.AttributeSelection -c last -i all-words.arff "
        "-E weka.attributeSelection.InfoGainAttributeEval "
        "-S 'weka.attributeSelection.Ranker -N 500' -o weka.arff"
    )
    command = "select --by infogain --dim 500"
    ours, weka = bench.race(
        Command(f"{OURS} {command} all-words.arff -o ours.arff", 3), Command(weka_line)
    )
    title = f"`{command}`, all of Yahoo's words"
    bench.speed(title, ours, "Weka", weka, at_least=10, megabytes=400)
    if finished(ours, weka):
        names = [arfftools.read(bench.folder / f).schema.names for f in ("ours.arff", "weka.arff")]
        assert_equal(*map(sorted, names))


@job
def compare(bench):
    files = " ".join(inputs.COMPARED)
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


@job
def prepare(bench):
    derive, join, convert = bench.race(
        Command(f"{OURS} derive dense.arff 'z=log1p(abs(x1))*x2+x3^2' -o derived.arff", 3),
        Command(f"{OURS} join dense.arff lookup.arff --on x1 -o joined.arff", 3),
        Command(f"{OURS} convert dense.arff -o copy.arff", 3),
    )
    for title, ours in (("`derive`, 100,000 × 200", derive), ("`join` of as many keys", join)):
        bench.speed(title, ours, "Our `convert`", convert, at_least=0.8, megabytes=200)
    first, second, third, *_, new = bench.values("derived.arff").T
    assert_allclose(new, np.log1p(np.abs(first)) * second + third**2)
    assert_equal(bench.values("joined.arff")[:, -1], -first)


@job
def k_means(bench):
    data = arfftools.read(bench.folder / "dense.arff")
    starts = arfftools.Cluster(clusters=8, max_iterations=1).fit(data).starts_
    np.save(bench.folder / "starts.npy", starts)
    ours, peer = bench.race(
        Command(f"{OURS} cluster dense.arff --clusters 8 --summary --json", 3),
        Command(f"{FAST_PEER} k_means dense.arff starts.npy", 3),
    )
    rival = "polars and scikit-learn's Lloyd, from the same start"
    bench.speed("`cluster --clusters 8`, 100,000 × 200", ours, rival, peer, at_least=1)
    assert_allclose(json.loads(ours.output)["squared_error"], float(peer.output), rtol=1e-6)


@job
def vectorize(bench):
    ours, peer = bench.race(
        Command(f"{OURS} vectorize texts.arff -o ours.arff", 3),
        Command(f"{PEER} vectorize texts.arff", 3),
    )
    rival = "scikit-learn's CountVectorizer, not written out"
    bench.speed("`vectorize`, 60,000 texts", ours, rival, peer, at_least=1)
    assert_equal(bench.values("ours.arff").sum(), int(peer.output))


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
        (f"study {study}", inputs.REUTERS, "ReutersGrain's training texts", 600),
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


def _grow(bench, command, megabytes=None, line=None, title=None, files=("dense.arff", "huge.arff")):
    """`line` has {} for the file."""
    line = line or f"{OURS} {command} {{}}"
    small, large = bench.race(*(Command(f"{line.format(name)} > /dev/null") for name in files))
    bench.growth(title or f"`{command}`", small, large, inputs.HUGE_REPEATS, megabytes)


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
