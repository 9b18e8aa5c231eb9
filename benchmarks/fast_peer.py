"""The fastest peers: polars reads an ARFF file's rows as CSV, and NumPy or faiss does the work.

    python benchmarks/fast_peer.py JOB ARGUMENT...

They read only files as plain as these, and check nothing. Each job imports only what it needs.
"""

import sys

import polars as pl


def load(path):
    """The predictors, and the class."""
    with open(path) as file:
        header = next(number for number, line in enumerate(file, 1) if line.startswith("@data"))
    table = pl.read_csv(path, has_header=False, skip_rows=header, null_values="?")
    return table[:, :-1], table[:, -1]


def save(values, classes):
    labels = ",".join(map(str, classes.unique()))
    with open("fast.arff", "wb") as file:
        names = "".join(f"@attribute K{n + 1} numeric\n" for n in range(values.shape[1]))
        file.write(f"@relation r\n{names}@attribute class {{{labels}}}\n@data\n".encode())
        pl.from_numpy(values).with_columns(label=classes).write_csv(file, include_header=False)


def rp(path, dim):
    import numpy as np

    table, classes = load(path)
    axes = np.random.default_rng(42).normal(size=(table.width, int(dim))) / int(dim) ** 0.5
    save(table.to_numpy() @ axes, classes)


def pca(path, dim):
    """polars cannot read sparse rows, so here it only writes."""
    import peer

    values, classes, _ = peer.load(path)
    save(peer.components(values, dim, "randomized"), pl.Series(classes))


def nearest(train_path, test_path):
    import faiss
    import numpy as np

    (train, known) = load(train_path)
    (test, truth) = load(test_path)
    if train.dtypes[0] == pl.String:
        # With every label marked, the largest product is the most matches; a gap matches nothing.
        marks = [
            (pl.col(name) == label).fill_null(False).alias(f"{name}={label}")
            for name in train.columns
            for label in train[name].drop_nulls().unique()
        ]
        index = faiss.IndexFlatIP(len(marks))
    else:
        marks = [
            (pl.col(name) - train[name].min()) / (train[name].max() - train[name].min())
            for name in train.columns
        ]
        index = faiss.IndexFlatL2(len(marks))
    rows, queries = (
        np.ascontiguousarray(part.select(marks).cast(pl.Float32).to_numpy())
        for part in (train, test)
    )
    index.add(rows)
    print((known.gather(index.search(queries, 1)[1][:, 0]) == truth).sum())


def k_means(path, starts_path):
    """Scaled and stopped as Weka does it."""
    import numpy as np
    from sklearn.cluster import KMeans

    values = load(path)[0].to_numpy(order="c", writable=True)
    low = values.min(axis=0)
    span = np.ptp(values, axis=0)
    values -= low
    values /= span
    starts = (np.load(starts_path) - low) / span
    model = KMeans(len(starts), init=starts, max_iter=500, tol=0, algorithm="lloyd", copy_x=False)
    print(model.fit(values).inertia_)


def copy_csv(path):
    pl.read_csv(path).write_csv("fast.csv")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (rp, pca, nearest, k_means, copy_csv)}
    jobs[sys.argv[1]](*sys.argv[2:])
