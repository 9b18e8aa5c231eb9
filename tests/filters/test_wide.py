"""Over a million columns give what their few columns in use give, and list no others."""

import json

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from support.filters import run

import arfftools
from arfftools import DataError, Dataset, estimators
from arfftools.data.core.numbered import Numbered

WIDTH = 1_100_000
USED = np.array([0, 17, 999_999, 1_000_000, 1_034_567, WIDTH - 1])


@pytest.fixture(autouse=True)
def no_walk_over_all_columns(monkeypatch):
    walk = Numbered.__iter__

    def short_walk(self):
        assert len(self) < 1000
        return walk(self)

    monkeypatch.setattr(Numbered, "__iter__", short_walk)


@pytest.fixture(scope="module")
def narrow():
    random, classes = np.random.default_rng(3), np.arange(40) % 2
    counts = random.poisson(np.outer(classes, [0, 3, 0, 1, 0, 6]) + np.array([1, 1, 0.1, 1, 2, 1]))
    names = [f"x{column + 1}" for column in USED]
    return Dataset.from_arrays(scipy.sparse.csr_array(counts), classes, names=names)


@pytest.fixture(scope="module")
def wide(narrow):
    rows, classes = narrow.to_arrays()
    spread = scipy.sparse.csr_array((rows.data, USED[rows.indices], rows.indptr), (40, WIDTH))
    return Dataset.from_arrays(spread, classes.astype(int))


@pytest.mark.parametrize(
    "recipe",
    [
        *("prune --min 10", "select --dim 2", "select --by correlation --dim 3", "select --by cfs"),
        *("pca --no-center --dim 3", "pca --dim 2", "lda --shrinkage 0"),
    ],
)
def test_a_filter_costs_by_the_columns_in_use(recipe, narrow, wide, tmp_path):
    expected, fitted = arfftools.Pipeline(recipe).fit_transform(narrow), arfftools.Pipeline(recipe)
    fitted.fit(wide).save(tmp_path / "f")
    found = arfftools.load_filter(tmp_path / "f").transform(wide)
    assert found.schema.names == expected.schema.names
    assert_allclose(found.to_dense().values, expected.to_dense().values, atol=1e-9)
    assert (tmp_path / "f").stat().st_size < 5000
    assert 0 < len(fitted.describe()) < 10


def test_describe_lists_the_columns_in_use(narrow, wide):
    found, expected = arfftools.describe(wide), arfftools.describe(narrow)
    assert [a.pop("number") for a in found["attributes"]] == [*(USED + 1), WIDTH + 1]
    assert found == expected | {"attribute_count": WIDTH + 1}


def test_the_commands_take_it(cli, saved, wide, tmp_path):
    saved(wide, "w.svm")
    assert "1,100,001 attributes" in cli.ok("info", "w.svm").stdout
    cli.ok("convert", "w.svm", "-o", "w.arff")
    assert cli.ok("convert", "w.arff", "--to", "libsvm").stdout == (tmp_path / "w.svm").read_text()
    for recipe in ("rp --dim 20 --matrix hashed | nb", "select --dim 2 | nb"):
        done = cli.ok("evaluate", "w.svm", "--folds", "2", "--recipe", recipe, "--json")
        assert json.loads(done.stdout)["results"][0]["correct"] > 32
    cli.ok("train", "w.svm", "--recipe", recipe, "-o", "m")
    assert "1,100,000 predictors" in cli.ok("info", "m").stdout
    assert len(cli.ok("predict", "w.arff", "--model", "m").stdout.splitlines()) == 41


def test_what_could_not_be_read_again_is_not_written(saved):
    data = arfftools.read(saved("1 6000000:1\n", "t.svm"))
    for name, limit in (("t.arff", "5,000,000"), ("t.csv", "1,000,000")):
        with pytest.raises(DataError, match=f"past the limit of {limit}"):
            saved(data, name)


def test_the_unreduced_data_is_scored_by_its_columns_in_use(narrow, wide, tmp_path):
    projection = arfftools.RandomProjection(9, "hashed")
    found, expected = (
        arfftools.rp_runs(data, projection, 1, out_dir=tmp_path, classifiers="nb").full[0].correct
        for data in (wide, narrow)
    )
    assert found == expected
    settings = arfftools.StudySettings(
        dims=[9], methods=["rp"], classifiers=["nb"], runs=1, repeats=1, matrix="hashed"
    )
    found = arfftools.run_study(wide, settings, out_dir=tmp_path / "study", jobs=1).trials[0]
    assert found.correct == arfftools.run_study(narrow, settings, jobs=1).trials[0].correct
    with pytest.raises(arfftools.ArffToolsError, match="data"):
        arfftools.run_study(wide.take(slice(1, None)), settings, out_dir=tmp_path / "study", jobs=1)


def test_the_estimators_take_it(narrow, wide):
    (rows, classes), few = wide.to_arrays(), narrow.to_arrays()[0]
    model = estimators.Recipe("rp --dim 20 --matrix hashed | nb").fit(rows, classes)
    assert model.score(rows, classes) > 0.8
    found, expected = (estimators.PCA(1, center=False).fit(X).components_ for X in (rows, few))
    assert_allclose(found[:, USED], expected)


@pytest.fixture(scope="module")
def vast(narrow):
    rows, classes = narrow.to_arrays()
    spread = scipy.sparse.csr_array(
        (rows.data, 5 * USED[rows.indices], rows.indptr), (40, 5 * WIDTH)
    )
    return Dataset.from_arrays(spread, classes.astype(int))


@pytest.mark.parametrize(
    "recipe",
    [
        "cluster",
        "dct --dim 2",
        "derive --each 1-2 x=2*x",
        "discretize",
        "impute",
        "kpca --dim 2",
        "nominal --attributes 1",
        "normalize",
        "onehot",
        "pca --reconstruct",
        "prune --max 90%",
        "remove --constant",
        "reorder --attributes 2",
        "rp --dim 2",
        "select",
        "standardize",
        "balance --method smote",
    ],
)
def test_what_costs_by_every_column_is_refused_and_prune_mends_that(recipe, vast):
    with pytest.raises(DataError, match="`arfftools prune --min 1`"):
        run(recipe, vast)
    assert len(run(f"prune --min 1 | {recipe}", vast)) == 40


@pytest.mark.parametrize(
    "recipe",
    [
        "rename --map x1=first",
        "derive twice=2*x1",
        "rows --where x1>0 --distinct --complete",
        "rows --no-outliers",
        "sample --size 50%",
        "shuffle",
        "unit",
        "tfidf --log",
        "nominal",
    ],
)
def test_other_steps_take_any_width(recipe, narrow, vast):
    result = run(f"{recipe} | prune --min 1", vast).to_dense()
    assert_allclose(result.values, run(f"{recipe} | prune --min 1", narrow).to_dense().values)


def test_join_takes_any_width(vast, saved):
    joined = arfftools.Join(saved("x1,more\n1,7\n", "right.csv"), "x1").fit_transform(vast)
    assert joined.schema.names[-2:] == ("more", "class")
    assert joined.column("more") == [7 if key == 1 else None for key in vast.column("x1")]


@pytest.mark.parametrize("recipe", ["discretize", "derive --each 1-2 x=2*x", "cluster --method em"])
def test_slow_work_on_a_million_columns_of_zeros_is_refused(recipe, wide):
    with pytest.raises(DataError, match=r"columns of zeros are past the limit.*prune --min 1"):
        run(recipe, wide)
