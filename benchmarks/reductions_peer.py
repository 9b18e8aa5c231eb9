"""The peers of the jobs on texts, series and reductions: scikit-learn, or NumPy alone.

    python benchmarks/reductions_peer.py JOB ARGUMENT...

They cut rows out of files as plain as these by hand or with polars, which is far faster than
liac-arff. Each job imports only what it needs.
"""

import sys

import numpy as np

WORD = r"\w+"


def load_texts(path):
    """Give the quoted first cells, and the labels."""
    with open(path) as file:
        rows = [line.rstrip().rpartition(",") for line in file if line.startswith("'")]
    return [text[1:-1] for text, _, _ in rows], [label for _, _, label in rows]


def weighted_words(path):
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(token_pattern=WORD).fit_transform(load_texts(path)[0])


def vectorize(path):
    print(weighted_words(path).sum())


def word_pairs(path, most):
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(token_pattern=WORD, ngram_range=(1, 2), max_features=int(most))
    print(counter.fit_transform(load_texts(path)[0]).sum())


def naive_bayes(path):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.model_selection import cross_val_score
    from sklearn.naive_bayes import MultinomialNB

    texts, labels = load_texts(path)
    counts = CountVectorizer(token_pattern=WORD).fit_transform(texts)
    print(100 * cross_val_score(MultinomialNB(), counts, labels, cv=10).mean())


def lsi(path, dim, solver):
    from sklearn.decomposition import TruncatedSVD

    model = TruncatedSVD(int(dim), algorithm=solver, random_state=0)
    np.save(f"{solver}.npy", model.fit_transform(weighted_words(path)))


def centred_pca(path, dim):
    from sklearn.decomposition import PCA

    np.save("peer.npy", PCA(int(dim), random_state=0).fit_transform(weighted_words(path)))


def mixed_pca(path, dim):
    """Fill gaps, spread nominals and standardise, as Weka does."""
    import polars as pl
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import scale

    table = pl.read_csv(path)
    features = []
    for column in table[:, :-1]:
        if column.dtype != pl.String:
            features.append(column.cast(pl.Float64).fill_null(column.mean()).to_frame())
        else:
            filled = column.fill_null(column.drop_nulls().mode()[0])
            features.append(filled.to_dummies(drop_first=filled.n_unique() == 2))
    values = np.hstack([frame.to_numpy() for frame in features])
    points = PCA(int(dim)).fit_transform(scale(values, copy=False))
    pl.from_numpy(points).with_columns(table[:, -1]).write_csv("peer.csv")


def kernel_pca(path, dim):
    from fast_peer import load
    from sklearn.decomposition import KernelPCA
    from sklearn.preprocessing import scale

    values = load(path)[0].to_numpy()
    values = scale(values) * (1 - 1 / len(values)) ** 0.5
    model = KernelPCA(int(dim), kernel="rbf", eigen_solver="arpack", random_state=0)
    np.save("peer.npy", model.fit_transform(values))


def weigh(path, step):
    """Read and write libsvm's format, since scikit-learn has no sparse ARFF."""
    from sklearn.datasets import dump_svmlight_file, load_svmlight_file
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.preprocessing import Normalizer

    counts, classes = load_svmlight_file(path)
    weighted = {"tfidf": TfidfTransformer, "unit": Normalizer}[step]().fit_transform(counts)
    dump_svmlight_file(weighted, classes, "peer.libsvm")
    print(weighted.sum())


def flatten(path):
    series, labels = load_texts(path)
    values = np.loadtxt([cell.replace("\\n", ",") for cell in series], delimiter=",")
    codes = np.unique(labels, return_inverse=True)[1]
    np.savetxt("peer.csv", np.column_stack([values, codes]), fmt="%g", delimiter=",")


if __name__ == "__main__":
    offered = (vectorize, word_pairs, naive_bayes, lsi, centred_pca, mixed_pca, kernel_pca)
    jobs = {job.__name__: job for job in (*offered, weigh, flatten)}
    jobs[sys.argv[1]](*sys.argv[2:])
