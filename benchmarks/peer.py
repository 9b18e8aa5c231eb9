"""The Python peer: what a careful user writes with liac-arff and scikit-learn.

    python benchmarks/peer.py JOB ARGUMENT...

Each job imports only what it needs. Its tree is CART with entropy, the nearest thing to C4.5.
"""

import sys
import time

import arff
import numpy as np
from inner import FITS, best_of


def load(path):
    with open(path) as file:
        is_sparse = next(line for line in file if line[0] not in "%@\n").startswith("{")
        file.seek(0)
        contents = arff.load(
            file, encode_nominal=True, return_type=arff.COO if is_sparse else arff.DENSE
        )
    if is_sparse:
        from scipy.sparse import csr_array

        cells, rows, columns = contents["data"]
        table = csr_array((cells, (rows, columns)), dtype=float)
        return table[:, :-1], table[:, [-1]].toarray()[:, 0].astype(int), contents
    table = np.array(contents["data"], dtype=float)
    return table[:, :-1], table[:, -1].astype(int), contents


def save(path, values, classes, contents):
    name, labels = contents["attributes"][-1]
    labels = labels if isinstance(labels, list) else list(map(str, range(classes.max() + 1)))
    attributes = [(f"K{number + 1}", "NUMERIC") for number in range(values.shape[1])]
    rows = [[*row, labels[code]] for row, code in zip(values.tolist(), classes, strict=True)]
    with open(path, "w") as file:
        arff.dump(
            {"relation": "r", "attributes": [*attributes, (name, labels)], "data": rows}, file
        )


def project(values, dim, seed):
    from sklearn.random_projection import GaussianRandomProjection

    return GaussianRandomProjection(int(dim), random_state=seed).fit_transform(values)


def tree():
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)


def neighbour():
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    return make_pipeline(MinMaxScaler(), KNeighborsClassifier(1, algorithm="brute"))


def grid_search(path):
    from sklearn.decomposition import PCA
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    steps = make_pipeline(StandardScaler(), PCA(), *neighbour())
    grid = {"pca__n_components": [5, 10, 20, 40], "kneighborsclassifier__n_neighbors": [1, 3, 5]}
    print(GridSearchCV(steps, grid, cv=5, n_jobs=-1).fit(*load(path)[:2]).best_params_)


def main_job(path):
    from sklearn.model_selection import train_test_split

    values, classes, contents = load(path)
    for seed in range(42, 47):
        reduced = project(values, 20, seed)
        save(f"peer-{seed}.arff", reduced, classes, contents)
        train, test, known, truth = train_test_split(
            reduced, classes, train_size=0.67, random_state=1
        )
        print([model.fit(train, known).score(test, truth) for model in (tree(), neighbour())])


def rp(path, dim):
    values, classes, contents = load(path)
    save("peer.arff", project(values, dim, 42), classes, contents)


def components(values, dim, solver):
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import scale

    return PCA(int(dim), svd_solver=solver, random_state=0).fit_transform(scale(values.toarray()))


def pca(path, dim, solver, target):
    values, classes, contents = load(path)
    save(target, components(values, dim, solver), classes, contents)


def fit(path):
    values, classes, _ = load(path)
    model = tree()
    print(best_of(lambda: model.fit(values, classes), FITS), model.tree_.node_count)


def forest(path):
    """Ten folds, with Weka's settings."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    values, classes, _ = load(path)
    tried = values.shape[1].bit_length()
    model = RandomForestClassifier(
        criterion="entropy", max_features=tried, n_jobs=-1, random_state=1
    )
    folds = StratifiedKFold(10, shuffle=True, random_state=1)
    print((cross_val_predict(model, values, classes, cv=folds) == classes).sum())


def nearest(train_path, test_path):
    (train, known, _) = load(train_path)
    (test, truth, _) = load(test_path)
    model = neighbour()
    started = time.perf_counter()
    correct = (model.fit(train, known).predict(test) == truth).sum()
    print(time.perf_counter() - started, correct)


def vectorize(path):
    """It cuts the quoted text out of each row by hand, which is far faster than liac-arff."""
    from sklearn.feature_extraction.text import CountVectorizer

    with open(path) as file:
        texts = [line.rpartition(",")[0] for line in file if line.startswith("'")]
    print(CountVectorizer(token_pattern=r"\w+").fit_transform(texts).sum())


if __name__ == "__main__":
    offered = (main_job, rp, pca, fit, forest, grid_search, nearest, vectorize)
    jobs = {job.__name__: job for job in offered}
    jobs[sys.argv[1]](*sys.argv[2:])
