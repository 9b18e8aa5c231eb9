import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier, is_regressor
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks
from support.classifiers import RECIPES
from support.datasets import awkward
from support.places import IONOSPHERE, NOTES

import arfftools
from arfftools.estimators import IB1, J48, PCA, Discretize, RandomProjection, Recipe, Select

TRANSFORMERS = [
    RandomProjection(3),
    PCA(),
    Discretize(),
    Discretize("mdl"),
    Select(n_components=2),
    Recipe("impute | standardize"),
]


def expected_failures(estimator):
    if getattr(estimator, "text", None) != "linear":
        return {}
    reason = "as in Weka, linear counts rows, not weights, when it chooses its attributes"
    return {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")}


@parametrize_with_checks(
    [J48(), IB1(), Recipe("impute | j48"), Recipe("linear"), *TRANSFORMERS],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize("estimator", TRANSFORMERS, ids=repr)
def test_scikit_learns_checks_of_names_and_output(estimator):
    for check in (
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
    ):
        check(type(estimator).__name__, estimator)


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


def test_names_that_are_given_reach_the_output():
    values, classes = np.array([[5, 0, 1], [5, 1, 0], [5, 1, 1], [5, 0, 0]] * 3), [0, 1, 1, 0] * 3
    select = Select(n_components=1).fit(values, classes)
    assert select.get_feature_names_out(["a", "b", "c"]).tolist() == ["b"]
    assert select.get_support().tolist() == [False, True, False]
    assert select.get_support(indices=True).tolist() == [1]
    recipe = Recipe("remove --attributes 1 | onehot", nominal=[2]).fit(
        [[5, 1, k] for k in range(3)]
    )
    assert recipe.get_feature_names_out(["a", "b", "c"]).tolist() == ["b", "c=0", "c=1", "c=2"]


@pytest.mark.parametrize(
    ("recipe", "kind", "methods"),
    [
        (Recipe("pca | ibk:3"), (True, False), {"predict", "predict_proba", "score"}),
        (Recipe("pca | ibk:3", regression=True), (False, True), {"predict", "score"}),
        (Recipe("linear"), (False, True), {"predict", "score"}),
        (Recipe("pca"), (False, False), {"transform", "fit_transform"}),
    ],
)
def test_a_recipe_is_the_kind_of_estimator_that_its_last_step_is(recipe, kind, methods):
    assert (is_classifier(recipe), is_regressor(recipe)) == kind
    every = ("predict", "predict_proba", "score", "transform", "fit_transform")
    assert {name for name in every if hasattr(recipe, name)} == methods


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("impute | discretize --method mdl | nb", 1),
        ("balance | select --dim 3 | j48 --unpruned", 2),
        ("vectorize --stop-words english | nbm", NOTES),
    ],
)
def test_a_recipe_on_a_frame_predicts_what_the_pipeline_does(text, source):
    data = awkward(source) if isinstance(source, int) else arfftools.read(source)
    frame = data.to_pandas().dropna(subset=data.schema.names[-1])
    classes = frame.pop(data.schema.names[-1]).astype(str)
    data = arfftools.Dataset.from_pandas(frame.assign(**{classes.name: classes}))
    train, test = slice(0, None, 2), slice(1, None, 2)
    ours = Recipe(text).fit(frame[train], classes[train])
    expected = arfftools.Pipeline.parse(text).fit(data.take(train))
    assert ours.predict(frame[test]).tolist() == expected.predict(data.take(test))
    np.testing.assert_allclose(
        ours.predict_proba(frame[test]), expected.predict_proba(data.take(test))
    )


def test_a_recipe_gives_a_frame_with_its_names_categories_and_index():
    frame = pd.DataFrame(
        {
            "size": pd.Categorical([3, 1, None, 1], [3, 2, 1]),
            "class": [1.0, None, 3.0, 8.0],
            "day": pd.date_range("2020-01-01", periods=4, unit="ms"),
        },
        index=list("abcd"),
    )
    found = Recipe("shuffle | impute").fit_transform(frame, [0, 1, 0, 1])
    pd.testing.assert_frame_equal(found, frame.fillna({"size": 1, "class": 4.0}))


def test_a_recipe_takes_a_list_of_texts_and_gives_sparse_counts():
    recipe = Recipe("vectorize").fit(["red fox", "red red hen"])
    assert recipe.get_feature_names_out().tolist() == ["fox", "hen", "red"]
    assert recipe.transform(pd.Series(["hen red hen owl", None])).toarray()[0].tolist() == [0, 2, 1]


def test_a_recipe_regresses_on_whole_numbers():
    values = np.arange(12.0)[:, None]
    recipe = Recipe("ibk:2", regression=True).fit(values, np.arange(12) * 2)
    assert recipe.predict([[2.5]]).tolist() == [5]


def test_recipes_are_tried_in_a_grid_search_and_a_bad_one_fails_in_fit():
    values, classes = arfftools.read(IONOSPHERE).to_arrays()
    search = GridSearchCV(Recipe("zeror"), {"text": ["zeror", "pca --dim 8 | j48"]}, cv=3)
    assert search.fit(values, classes).best_params_ == {"text": "pca --dim 8 | j48"}
    with pytest.raises(arfftools.OptionError, match="pac"):
        Recipe("pac").fit_transform(values)


def test_a_join_finds_keys_that_training_never_saw(tmp_path):
    patients = pd.DataFrame({"patient": list("abcdefgh"), "smoker": ["yes", "no"] * 4})
    patients.to_csv(tmp_path / "smokers.csv", index=False)
    join = f"join '{(tmp_path / 'smokers.csv').as_posix()}' --on patient"
    keys, smokes = patients[["patient"]], list(patients["smoker"])
    model = Recipe(f"{join} | remove --attributes patient | j48").fit(keys[:6], smokes[:6])
    assert list(model.predict(keys[6:])) == ["yes", "no"]


@pytest.mark.parametrize("estimator", [J48(), Recipe("impute | nb")], ids=str)
def test_new_rows_that_differ_from_training_are_named(estimator):
    frame = pd.DataFrame({"ward": list("aabb"), "day": pd.date_range("2025-01-01", periods=4)})
    estimator.fit(frame, [0, 0, 1, 1])
    with pytest.warns(arfftools.DataWarning, match="4 values taken as missing.*'icu' in 'ward'"):
        estimator.predict(frame.assign(ward="icu"))
    with pytest.raises(arfftools.DataError, match=r"'day' held numbers or dates.*to_datetime"):
        estimator.predict(frame.assign(day="2025-01-09"))


def test_last_is_the_last_column_where_y_is_unused():
    table = np.arange(12.0).reshape(3, 4)
    assert (Recipe("remove --attributes last").fit_transform(table) == table[:, :3]).all()


def test_a_recipe_that_changes_y_is_refused():
    table, amounts = np.arange(1.0, 9)[:, None], np.arange(1.5, 9)
    for text, y in [
        ("derive class=log(class) | linear", amounts),
        ("relabel --map a=low | nb", list("aaaabbbb")),
    ]:
        with pytest.raises(arfftools.OptionError, match=r"changes the class.*change y first"):
            Recipe(text).fit(table, y)
    assert Recipe("normalize | shuffle | linear").fit(table, amounts).score(table, amounts) > 0.99
    voted = Recipe("{normalize,standardize} | nb | vote").fit(table, list("aaaabbbb"))
    assert voted.predict(table).tolist() == list("aaaabbbb")


def test_boosting_beats_one_tree():
    values, classes = arfftools.read(IONOSPHERE).to_arrays()
    boosted = AdaBoostClassifier(J48(), n_estimators=10, random_state=0)
    scores = [cross_val_score(model, values, classes, cv=3).mean() for model in (J48(), boosted)]
    assert 0.8 < scores[0] < scores[1]


@pytest.mark.parametrize(
    "estimator", [J48(), PCA(2), Recipe("standardize"), Recipe("nb"), Recipe("smo")], ids=repr
)
@pytest.mark.parametrize("factor", [1 / 351, 0.3, 1e-12])
def test_small_weights_count_as_if_their_mean_were_one(estimator, factor):
    values, classes = arfftools.read(IONOSPHERE).to_arrays()
    weights = np.resize([0.5, 1, 1.5], len(values))
    methods = ("transform", "predict_proba", "decision_function")
    output = getattr(estimator, next(name for name in methods if hasattr(estimator, name)))
    estimator.fit(values, classes, sample_weight=weights)
    expected = output(values)
    estimator.fit(values, classes, sample_weight=weights * factor)
    np.testing.assert_allclose(output(values), expected, atol=1e-6)


@pytest.mark.parametrize(
    "estimator", [J48(), IB1(), *TRANSFORMERS, *map(Recipe, RECIPES)], ids=repr
)
def test_it_pickles_once_fitted(estimator):
    values = np.random.default_rng(0).random((30, 4))
    estimator.fit(values, (values[:, 0] > 0.5) * 1)
    method = "predict" if hasattr(estimator, "predict") else "transform"
    again = pickle.loads(pickle.dumps(estimator))
    np.testing.assert_array_equal(
        getattr(again, method)(values), getattr(estimator, method)(values)
    )


def test_a_machine_without_probabilities_is_ranked_by_its_margins():
    values, classes = arfftools.read(IONOSPHERE).to_arrays()
    assert not hasattr(Recipe("smo"), "predict_proba")
    assert not hasattr(Recipe("smo --probabilities"), "decision_function")
    by_margin, by_probability = (
        cross_val_score(Recipe(text), values, classes, cv=3, scoring="roc_auc")
        for text in ("normalize | smo", "normalize | smo --probabilities")
    )
    np.testing.assert_allclose(by_margin, by_probability, atol=1e-3)


def test_ib1_predicts_each_row_alone():
    model = IB1().fit([[0, 0], [10, 1]], ["a", "b"])
    assert model.predict([[25, 1], [10, 0.2]]).tolist() == ["b", "b"]


def test_a_frames_key_is_an_id_unless_every_column_is_asked_for():
    frame = pd.DataFrame({"row_id": np.arange(40), "x": np.resize([0, 0.5], 40)})
    classes = np.repeat([0, 1], 20)
    assert J48().fit(frame, classes).score(frame, classes) == 0.5
    assert J48(ids="none").fit(frame, classes).score(frame, classes) == 1
    assert J48().fit(frame.to_numpy(), classes).score(frame.to_numpy(), classes) == 1


def test_an_id_is_in_no_component_and_in_no_output():
    frame = pd.DataFrame(np.random.default_rng(0).random((30, 3)), columns=["tag", "x", "y"])
    pca = PCA(2, ids="tag").fit(frame)
    assert pca.components_[:, 0].tolist() == [0, 0]
    np.testing.assert_allclose(pca.transform(frame), PCA(2).fit_transform(frame[["x", "y"]]))
    assert pca.get_feature_names_out().tolist() == ["PC1", "PC2"]


@pytest.mark.parametrize("estimator", [J48(), IB1()], ids=repr)
def test_rows_in_another_unit_are_refused_unless_they_are_allowed(estimator):
    values = np.random.default_rng(0).random((30, 2))
    estimator.fit(values, np.arange(30) % 2)
    with pytest.raises(arfftools.DataError, match="--allow far"):
        estimator.predict(values * 1000)
    assert len(estimator.set_params(allow="far").predict(values * 1000)) == 30
