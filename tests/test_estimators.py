import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support.datasets import awkward
from support.places import IONOSPHERE

import arfftools
from arfftools.estimators import IB1, J48, PCA, Discretize, RandomProjection, Select


@parametrize_with_checks(
    [
        J48(),
        IB1(),
        RandomProjection(3),
        PCA(),
        Discretize(),
        Discretize("mdl"),
        Select(n_components=2),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_pipeline_in_a_grid_search():
    values, classes = arfftools.read(IONOSPHERE).to_arrays()
    pipeline = make_pipeline(PCA(), J48())
    grid = {"pca": [PCA(1), PCA(8), RandomProjection(8)], "j48__min_leaf": [2, 10]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(values, classes)
    assert search.best_params_["pca"].n_components == 8
    assert search.best_score_ > 0.8


@pytest.mark.parametrize("seed", range(10))
def test_a_frame_gives_the_librarys_tree(seed):
    data = awkward(seed)
    data = data.take(~np.isnan(data.values[:, -1]))
    frame = pd.DataFrame(
        {
            a.name: pd.Categorical(data.column(a.name), a.labels) if a.labels else data.values[:, i]
            for i, a in enumerate(data.schema.attributes[:-1])
        }
    )
    ours = J48().fit(frame, data.column("class"), sample_weight=data.weights)
    expected = arfftools.J48().fit(data)
    assert ours.export_text() == str(expected)
    assert ours.predict(frame).tolist() == expected.predict(data)


@pytest.mark.parametrize(
    "wrap",
    [list, lambda rows: np.array(rows, object), lambda rows: pd.DataFrame(rows).convert_dtypes()],
)
def test_text_missing_and_unseen_labels_just_work(wrap):
    rows = [["sun", 1.5]] * 6 + [["rain", 2.5], ["rain", None]] * 2 + [["fog", 1.5]] * 2
    tree = J48().fit(wrap(rows), ["go"] * 6 + ["stay"] * 6)
    assert "x0 = rain: stay (4.0)" in tree.export_text()
    found = tree.predict_proba(wrap([["sun", None], ["hail", 1.5], [None, 1.5]]))
    np.testing.assert_allclose(found, [[1, 0], [0.5, 0.5], [0.5, 0.5]])


def test_dates_are_numbers():
    frame = pd.DataFrame({"day": pd.date_range("1970-01-01", periods=8)})
    assert "day <= 259200000: 0 (4.0)" in J48().fit(frame, [0] * 4 + [1] * 4).export_text()


def test_numbers_can_be_declared_nominal():
    frame = pd.DataFrame({"zone": [1, 2, 3] * 4})
    assert "zone = 2: 1 (4.0)" in J48(nominal=["zone"]).fit(frame, [0, 1, 0] * 4).export_text()


@pytest.mark.parametrize(
    ("estimator", "step"),
    [(PCA(4), arfftools.PCA(4)), (RandomProjection(4), arfftools.RandomProjection(4))],
)
def test_transformers_give_what_the_filters_give(estimator, step):
    data = arfftools.read(IONOSPHERE)
    frame = estimator.set_output(transform="pandas").fit_transform(data.to_arrays()[0])
    expected = step.fit_transform(data)
    np.testing.assert_allclose(frame, expected.to_arrays()[0])
    assert tuple(frame.columns) == expected.schema.names[:-1]


@pytest.mark.parametrize(
    ("estimator", "step"),
    [
        (Discretize("mdl"), arfftools.Discretize("mdl")),
        (Select("chi2", 5), arfftools.Select("chi2", 5)),
        (Select("cfs"), arfftools.Select("cfs")),
    ],
)
def test_those_that_use_the_class_give_what_the_filters_give(estimator, step):
    data = arfftools.read(IONOSPHERE)
    found = estimator.fit_transform(*data.to_sparse().to_arrays())
    np.testing.assert_array_equal(found.toarray(), step.fit_transform(data).to_arrays()[0])


def test_select_keeps_a_frames_text_and_takes_amounts():
    frame = pd.DataFrame({"noise": [1, 2, 2, 1] * 3, "sky": ["sun", "rain"] * 6})
    estimator = Select("correlation", 1)
    assert estimator.fit_transform(frame, [0.5, 7.5] * 6).equals(frame[["sky"]])
    assert estimator.get_feature_names_out().tolist() == ["sky"]
    assert Discretize(bins=2).fit(frame).cuts_ == {"noise": [1.5]}
