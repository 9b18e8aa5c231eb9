"""The peers for a million columns: scikit-learn reads libsvm and reduces it, and polars writes CSV.

python benchmarks/wide_peer.py rp|lsi FILE DIM
"""

import sys

import polars as pl
from sklearn.datasets import load_svmlight_file


def rp(values, dim):
    from sklearn.random_projection import SparseRandomProjection

    return SparseRandomProjection(dim, dense_output=True, random_state=42).fit_transform(values)


def lsi(values, dim):
    from sklearn.decomposition import TruncatedSVD

    return TruncatedSVD(dim, random_state=42).fit_transform(values)


if __name__ == "__main__":
    job, path, dim = sys.argv[1:]
    values, classes = load_svmlight_file(path)
    reduced = {"rp": rp, "lsi": lsi}[job](values, int(dim))
    pl.from_numpy(reduced).with_columns(label=classes).write_csv("peer.csv")
