"""scikit-learn's learners, on rows that polars reads.

    python benchmarks/learners_peer.py JOB TRAIN TEST

Each prints how many test rows it gets right. Each job imports only what it needs.
"""

import sys

import numpy as np


def tables(*paths):
    """Give each file's numbers and classes. Nominals become 0/1 columns, and gaps the mean."""
    import polars as pl
    from fast_peer import load

    (train, known), (test, truth) = map(load, paths)
    rows = pl.concat([train, test], how="vertical_relaxed")
    nominals = [name for name, kind in rows.schema.items() if kind == pl.String]
    rows = rows.to_dummies(nominals) if nominals else rows
    values = rows.fill_null(strategy="mean").cast(pl.Float64).to_numpy(order="c")
    codes = pl.concat([known, truth]).cast(pl.Categorical).to_physical().to_numpy()
    return values[: len(train)], codes[: len(train)], values[len(train) :], codes[len(train) :]


def texts(*paths):
    """Give each file's texts and classes, cut out of the lines by hand."""
    for path in paths:
        with open(path) as file:
            rows = [line.rpartition(",") for line in file if line.startswith("'")]
        yield [row[0] for row in rows]
        yield np.array([row[2] for row in rows])


def score(rows, *steps):
    from sklearn.pipeline import make_pipeline

    train, known, test, truth = rows
    print((make_pipeline(*steps).fit(train, known).predict(test) == truth).sum())


def text_svm(*paths):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    score(texts(*paths), TfidfVectorizer(), LinearSVC())


def text_knn(*paths):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.neighbors import KNeighborsClassifier

    score(texts(*paths), TfidfVectorizer(), KNeighborsClassifier(5, n_jobs=-1))


def reduced_ib1(*paths):
    from sklearn.decomposition import PCA
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import MinMaxScaler, StandardScaler

    nearest = KNeighborsClassifier(1, n_jobs=-1)
    score(tables(*paths), StandardScaler(), PCA(3), MinMaxScaler(), nearest)


def forest(*paths):
    from sklearn.ensemble import RandomForestClassifier

    score(tables(*paths), RandomForestClassifier(criterion="entropy", n_jobs=-1, random_state=1))


def logistic(*paths):
    """With Weka's ridge, and scikit-learn's own, looser, rule for stopping."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    score(tables(*paths), StandardScaler(), LogisticRegression(C=5e7, max_iter=2000))


def svm(*paths):
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.svm import LinearSVC

    score(tables(*paths), MinMaxScaler(), LinearSVC())


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (text_svm, text_knn, reduced_ib1, forest, logistic, svm)}
    jobs[sys.argv[1]](*sys.argv[2:])
