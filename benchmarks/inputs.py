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
    """Yahoo's 2,903 words if ARFFTOOLS_TEST_DATA has them, or else counts of that shape."""
    yahoo = Path(os.environ.get("ARFFTOOLS_TEST_DATA", "."), "data", "yahoo-news.arff.gz")
    if yahoo.exists():
        merged = arfftools.Relabel({"E:*": "Entertainment"}).fit_transform(arfftools.read(yahoo))
        return "Yahoo", arfftools.Prune("1%", "10%", "count").fit_transform(merged)
    random = np.random.default_rng(SEED)
    counts = scipy.sparse.csr_array(random.poisson(0.025, (2340, 2903)))
    return "made-up words", arfftools.Dataset.from_arrays(counts, random.integers(6, size=2340))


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
    name, data = words()
    arfftools.write(data, folder / "words.arff")
    return name


def repeat_rows(source, target, times):
    header, rows = source.read_bytes().split(b"@data\n")
    with open(target, "wb") as file:
        file.writelines([header, b"@data\n", *[rows] * times])
