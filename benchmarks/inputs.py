"""The benchmarks' inputs, made from a seed."""

import os
import shutil
from pathlib import Path

import numpy as np
import scipy.sparse

import arfftools

SEED = 2004
SPAM = Path(__file__).resolve().parents[1] / "sample_arff" / "spam.arff"


def dense(rows, columns):
    """Normal columns, and two classes on the sides of a noisy, curved boundary."""
    random = np.random.default_rng(SEED)
    values = random.normal(size=(rows, columns))
    score = values[:, :8].sum(axis=1) + values[:, 8] * values[:, 9] + random.normal(size=rows)
    return arfftools.Dataset.from_arrays(values, np.where(score > 0, "yes", "no"))


def words():
    """A name, all the words and the pruned ones: Yahoo's if at hand, or else of that shape."""
    yahoo = Path(os.environ.get("ARFFTOOLS_TEST_DATA", "."), "data", "yahoo-news.arff.gz")
    if yahoo.exists():
        merged = arfftools.Relabel({"E:*": "Entertainment"}).fit_transform(arfftools.read(yahoo))
        return "Yahoo", merged, arfftools.Prune("1%", "10%", "count").fit_transform(merged)
    random = np.random.default_rng(SEED)
    rates = np.where(np.arange(21_839) < 2903, 0.025, 0.004)
    counts = scipy.sparse.csr_array(random.poisson(rates, (2340, len(rates))))
    data = arfftools.Dataset.from_arrays(counts, random.integers(6, size=2340))
    return "made-up text", data, arfftools.Remove("2904-21839").fit_transform(data)


def write_all(folder):
    """Gives the name of the word data."""
    shutil.copy(SPAM, folder)
    arfftools.write(
        arfftools.Nominal().fit_transform(arfftools.read(SPAM)), folder / "labelled.arff"
    )
    arfftools.write(dense(100_000, 200), folder / "dense.arff", decimals=6)
    tall = dense(100_000, 20)
    arfftools.write(tall.take(slice(67_000)), folder / "train.arff", decimals=6)
    arfftools.write(tall.take(slice(67_000, None)), folder / "test.arff", decimals=6)
    name, everything, pruned = words()
    arfftools.write(everything, folder / "all-words.arff")
    arfftools.write(pruned, folder / "words.arff")
    return name


def repeat_rows(source, target, times):
    header, rows = source.read_bytes().split(b"@data\n")
    with open(target, "wb") as file:
        file.writelines([header, b"@data\n", *[rows] * times])
