"""The input files that several families of jobs use, made from a seed."""

import functools
import os
import shutil
from pathlib import Path

import numpy as np
import scipy.sparse

import arfftools
from arfftools import Attribute, Dataset, Schema

SEED = 2004
SAMPLES = Path(__file__).resolve().parents[1] / "sample_arff"
YAHOO = Path(os.environ.get("ARFFTOOLS_TEST_DATA", "."), "data", "yahoo-news.arff.gz")
EXAMPLES = Path("/usr/share/doc/weka/examples")  # from Debian's weka package
COMPARED = [
    *("breast-cancer.arff", "credit-g.arff", "diabetes.arff", "glass.arff"),
    *("ionosphere.arff", "iris.arff", "soybean.arff", "vote.arff"),
]
REUTERS = "ReutersGrain-train.arff"
HUGE_REPEATS = 11
WIDE_COLUMNS, WIDE_REPEATS = 1_400_000, 10
TEST_SAMPLE = 30  # Weka's IBk gets one in so many of the test rows


def dense(rows, columns):
    """Normal columns, and two classes on the sides of a noisy, curved boundary."""
    random = np.random.default_rng(SEED)
    values = random.normal(size=(rows, columns))
    score = values[:, :8].sum(axis=1) + values[:, 8] * values[:, 9] + random.normal(size=rows)
    return Dataset.from_arrays(values, np.where(score > 0, "yes", "no"))


def nominal(rows, columns):
    """The same, cut into five equally common labels, with 5% of them missing."""
    data = dense(rows, columns)
    codes = np.digitize(data.values[:, :-1], [-0.84, -0.25, 0.25, 0.84]).astype(float)
    codes[np.random.default_rng(SEED + 1).random(codes.shape) < 0.05] = np.nan
    attributes = [Attribute.nominal(name, "abcde") for name in data.schema.names[:-1]]
    schema = Schema("nominal", (*attributes, data.schema.attributes[-1]))
    return Dataset(schema, np.column_stack([codes, data.values[:, -1]]), data.weights)


def amounts(rows, columns, labels=0):
    """A continuous class, which follows the first column. With `labels`, that is a nominal."""
    random = np.random.default_rng(SEED)
    values = random.normal(size=(rows, columns + 1))
    attributes = [Attribute(f"x{index}") for index in range(columns + 1)]
    if labels:
        values[:, 0] = random.integers(labels, size=rows)
        attributes[0] = Attribute.nominal("x0", map(str, range(labels)))
    values[:, -1] += values[:, 0] % 3
    return Dataset(Schema("amounts", attributes), values, np.ones(rows))


def lookup(path):
    """A row for each value of that file's x1, as a table to join to it."""
    keys = np.unique(arfftools.read(path).values[:, 0])
    return Dataset.from_arrays(np.column_stack([keys, -keys]), names=["x1", "opposite"])


def few_words(rows, columns, each):
    """Rare words, and in each row one of a hundred common ones, which hints at its class."""
    random = np.random.default_rng(SEED)
    classes = random.integers(2, size=rows)
    words = random.integers(100, columns, size=(rows, each))
    words[:, 0] = random.integers(40, size=rows) + 30 * classes
    places = (np.arange(rows).repeat(each), words.ravel())
    counts = scipy.sparse.csr_array((np.ones(words.size), places), shape=(rows, columns))
    return Dataset.from_arrays(counts, np.where(classes, "yes", "no"))


def many_labels(labels, rows=3000, columns=20):
    """Nominals with this many labels each. The first one hints at the class."""
    random = np.random.default_rng(SEED)
    codes = random.integers(labels, size=(rows, columns))
    classes = codes[:, 0] + random.integers(labels, size=rows) > labels
    attributes = [Attribute.nominal(f"n{n}", map(str, range(labels))) for n in range(columns)]
    schema = Schema("labels", (*attributes, Attribute.nominal("class", ["no", "yes"])))
    return Dataset(schema, np.column_stack([codes, classes]), np.ones(rows))


def wide(rows, columns=WIDE_COLUMNS, draws=172):
    """Counts of words by Zipf's law, in shuffled columns: about 130 different ones a row."""
    random = np.random.default_rng(SEED)
    chances = 1 / np.arange(1, columns + 1) ** 1.05
    ranks = random.choice(columns, size=(rows, draws), p=chances / chances.sum())
    classes = random.integers(2, size=rows)
    ranks[:, :4] = 100 + random.integers(40, size=(rows, 4)) + 30 * classes[:, None]
    places = (np.arange(rows).repeat(draws), random.permutation(columns)[ranks].ravel())
    counts = scipy.sparse.csr_array((np.ones(ranks.size), places), shape=(rows, columns))
    return Dataset.from_arrays(counts, classes)


@functools.cache
def words():
    """All the words and the pruned ones: Yahoo's if at hand, or else of that shape."""
    if YAHOO.exists():
        merged = arfftools.Relabel({"E:*": "Entertainment"}).fit_transform(arfftools.read(YAHOO))
        return merged, arfftools.Prune("1%", "10%", "count").fit_transform(merged)
    random = np.random.default_rng(SEED)
    rates = np.where(np.arange(21_839) < 2903, 0.025, 0.004)
    counts = scipy.sparse.csr_array(random.poisson(rates, (2340, len(rates))))
    data = Dataset.from_arrays(counts, random.choice(list("abcdef"), size=2340))
    return data, arfftools.Remove("2904-21839").fit_transform(data)


def with_quotes_and_gaps(source, target):
    """The same CSV with its names and labels in quotes, and about 2% of its numbers left out."""
    random = np.random.default_rng(SEED)
    with open(source) as lines, open(target, "w") as file:
        print(*(f'"{name}"' for name in next(lines).strip().split(",")), sep=",", file=file)
        for line in lines:
            *cells, label = line.strip().split(",")
            for column in random.integers(len(cells), size=len(cells) // 50):
                cells[column] = ""
            print(",".join(cells), f'"{label}"', sep=",", file=file)


def repeat_rows(source, times, target):
    header, rows = source.read_bytes().split(b"@data\n")
    with open(target, "wb") as file:
        file.writelines([header, b"@data\n", *[rows] * times])


def makers(folder, share):
    """For each file's name, what writes it to a path. Later ones may read earlier ones."""

    def rows_of(make, part=slice(None), **options):
        def write(path):
            data = make().take(part)
            arfftools.write(data.take(slice(round(share * len(data)))), path, **options)

        return write

    def spam():
        return arfftools.Nominal().fit_transform(arfftools.read(SAMPLES / "spam.arff"))

    def pruned():
        return words()[1] if share == 1 else arfftools.Remove("701-2903").fit_transform(words()[1])

    tall = functools.partial(dense, 100_000, 20)
    labels = functools.partial(nominal, 30_000, 20)
    notes = functools.partial(repeat_rows, SAMPLES / "notes.arff")
    copied = [SAMPLES / "spam.arff", *(EXAMPLES / name for name in (*COMPARED, REUTERS))]
    return {
        **{path.name: functools.partial(shutil.copy, path) for path in copied if path.exists()},
        "labelled.arff": lambda path: arfftools.write(spam(), path),
        "dense.arff": rows_of(lambda: dense(100_000, 200), decimals=6),
        "dense.csv": lambda path: arfftools.write(arfftools.read(folder / "dense.arff"), path),
        "quoted.csv": functools.partial(with_quotes_and_gaps, folder / "dense.csv"),
        "small.csv": lambda path: arfftools.write(dense(12, 10), path, decimals=2),
        "small.arff": lambda path: arfftools.write(dense(12, 10), path, decimals=2),
        "dense-sample.arff": rows_of(lambda: dense(5000, 200), decimals=6),
        "lookup.arff": lambda path: arfftools.write(lookup(folder / "dense.arff"), path),
        "huge.arff": functools.partial(repeat_rows, folder / "dense.arff", HUGE_REPEATS),
        "train.arff": rows_of(tall, slice(67_000), decimals=6),
        "test.arff": rows_of(tall, slice(67_000, None), decimals=6),
        "test-sample.arff": rows_of(tall, slice(67_000, None, TEST_SAMPLE), decimals=6),
        "nominal-train.arff": rows_of(labels, slice(20_100)),
        "nominal-test.arff": rows_of(labels, slice(20_100, None)),
        "nominal-3000.arff": rows_of(labels, slice(3000)),
        "nominal-30000.arff": rows_of(labels),
        "amounts-columns-100.arff": rows_of(lambda: amounts(3000, 100), decimals=6),
        "amounts-columns-1000.arff": rows_of(lambda: amounts(3000, 1000), decimals=6),
        "amounts-labels-100.arff": rows_of(lambda: amounts(3000, 1, 100), decimals=6),
        "amounts-labels-1000.arff": rows_of(lambda: amounts(3000, 1, 1000), decimals=6),
        "all-words.arff": rows_of(lambda: words()[0]),
        "words.arff": lambda path: arfftools.write(
            pruned().take(slice(None, None, 1 if share == 1 else 3)), path
        ),
        "few-words.arff": rows_of(lambda: few_words(2000, 30_000, 33)),
        **{f"labels-{n}.arff": rows_of(functools.partial(many_labels, n)) for n in (100, 1000)},
        **{f"columns-{n}.arff": rows_of(functools.partial(dense, 3000, n)) for n in (100, 1000)},
        "wide.libsvm": rows_of(lambda: wide(20_000)),
        "long-wide.libsvm": lambda path: path.write_bytes(
            (folder / "wide.libsvm").read_bytes() * WIDE_REPEATS
        ),
        "texts.arff": functools.partial(notes, round(share * 1000)),
        "many-texts.arff": functools.partial(notes, round(share * 1000) * HUGE_REPEATS),
    }
