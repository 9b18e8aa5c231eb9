"""Braces make a set of recipes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.datasets import blobs

from arfftools import J48, PCA, OptionError, Pipeline
from arfftools.recipes.braces import as_alternatives
from arfftools.recipes.candidates import as_pipelines
from arfftools.recipes.table import SET_STEPS, STEPS, step_class


def members(text):
    return list(map(str, Pipeline.parse(text).steps[-1].recipes))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ibk:{1,3}", ["ibk:1", "ibk:3"]),
        ("ibk:{1, 3}", ["ibk:1", "ibk:3"]),
        ("j48{ --unpruned,}", ["j48 --unpruned", "j48"]),
        ("ibk:{3..1}", ["ibk:3", "ibk:2", "ibk:1"]),
        ("ibk:{1..5..2} | vote", ["ibk:1", "ibk:3", "ibk:5"]),
        ("{pca,dct} --dim {2,3} | nb", [
            f"{name} --dim {dim} | nb" for name in ("pca", "dct") for dim in (2, 3)
        ]),
        ("{pca --dim 5,select --by cfs,} | nb", ["pca --dim 5 | nb", "select --by cfs | nb", "nb"]),
        ("{pca,} --dim {2,3} | nb", ["pca --dim 2 | nb", "pca --dim 3 | nb", "nb"]),
        ("j48 {--unpruned,}", ["j48 --unpruned", "j48"]),
        ("{pca | nb,ibk:{1,3}}", ["pca | nb", "ibk:1", "ibk:3"]),
        ("{remove --attributes '1,2',} | nb", ["remove --attributes 1,2 | nb", "nb"]),
        ("ibk:{1,3} | choose | decide --threshold a={0.1,0.2}", [
            "ibk:{1,3} | choose | decide --threshold a=0.1",
            "ibk:{1,3} | choose | decide --threshold a=0.2",
        ]),
        ("rp --dim {2,3} --seed {1..3} | nb | vote --over seed", [
            "rp --dim 2 --seed {1..3} | nb | vote --over seed",
            "rp --dim 3 --seed {1..3} | nb | vote --over seed",
        ]),
        ("{pca,dct --dim 2} | ibk:{1,3} | vote --over k", [
            "pca | ibk:{1,3} | vote --over k",
            "dct --dim 2 | ibk:{1,3} | vote --over k",
        ]),
    ],
)  # fmt: skip
def test_expansion(text, expected):
    assert members(text) == expected
    assert members(str(Pipeline.parse(text))) == expected


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("remove --attributes 'a{1,2}'", "attributes", "a{1,2}"),
        ("remove --attributes a{dim}", "attributes", "a{dim}"),
        ("remove --attributes a{1,2", "attributes", "a{1,2"),
        ("rows --where x={a,b}", "where", ["x={a,b}"]),
        ("rows --where=x={a,b}", "where", ["x={a,b}"]),
        ("relabel --map {a,b}=c", "mapping", {"{a,b}": "c"}),
        ("append one.arff part{1..2}.arff", "files", ["one.arff", "part{1..2}.arff"]),
    ],
)
def test_braces_that_are_plain_text(text, field, value):
    (step,) = Pipeline.parse(text).steps
    assert getattr(step, field) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ibk:{1..1001}", "limit of 1,000"),
        ("ibk:{1..999999999999}", "limit of 1,000"),
        ("rp --dim {1..40} --seed {1..40} | nb | vote --over seed", "limit of 1,000"),
        ("pca --dim " + "{0,0}" * 11 + "1 | nb", "limit"),
        ("{" * 3000 + "nb,j48" + ",nb}" * 3000, "limit"),
        ("j48 | vote", "needs braces"),
        ("ibk:{1,3} | vote --over seed", "no braces in a value of --seed"),
        ("pca --dim {2,3} | choose", "needs a classifier at the end of 'pca --dim 2'"),
        ("{pca,j48}", "needs a classifier at the end of 'pca'"),
        ("ibk:{1,3} | vote | nb", "must come last"),
        ("decide --threshold a=0.5", "needs a classifier before it"),
        ("nb | decide", "one of --error-costs and --threshold"),
        ("{,}", "no step"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(text, cause):
    with pytest.raises(OptionError, match=cause):
        Pipeline.parse(text)


def test_a_list_of_classifiers_is_not_split_inside_braces():
    assert list(map(str, as_pipelines("nb,ibk:{1,3},j48"))) == ["nb", "ibk:{1,3}", "j48"]


def test_a_set_takes_in_the_steps_around_it():
    expected = ["pca --dim 2 | j48", "pca --dim 3 | j48"]
    assert members(str(Pipeline([Pipeline.parse("pca --dim {2,3}"), J48()]))) == expected
    (choose,) = Pipeline([PCA(2), "ibk:{1,3}"]).steps
    assert list(map(str, choose.recipes)) == ["pca --dim 2 | ibk:1", "pca --dim 2 | ibk:3"]
    assert len(Pipeline(["rp --dim 2 --seed {1..4}", "nb | vote"]).steps[0].recipes) == 4
    with pytest.raises(OptionError, match="takes a classifier"):
        Pipeline.parse("pca --dim {2,3}").fit(blobs(20, 4))


def test_recipes_can_be_written_as_a_set():
    recipes = ["remove --attributes 1,2 | nb", "rp --dim 2 --seed {1..3} | nb | vote", "j48"]
    assert members(as_alternatives(recipes) + " | choose") == recipes


WORDS = ["{", "}", ",", "|", "..", "1", "3", " ", "'", "nb", "ibk:", "pca", " --dim ", "vote"]


@given(st.lists(st.sampled_from([*WORDS, "choose", " --over k", "decide"]), max_size=14))
def test_any_text_is_a_recipe_or_an_error(words):
    try:
        recipe = Pipeline.parse("".join(words))
    except OptionError:
        return
    assert str(Pipeline.parse(str(recipe))) == str(recipe)


def test_objects_beside_braces_stay_themselves():
    from sklearn.neighbors import KNeighborsClassifier

    scaler, model = PCA(3, solver="gram"), KNeighborsClassifier(3, p=1)
    recipe = Pipeline([scaler, Pipeline.parse("dct --dim {1,2}"), model])
    steps = recipe.steps[0].recipes[1].steps
    assert (steps[0].solver, steps[1].dim, steps[2].estimator) == ("gram", 2, model)
    assert len(recipe.fit(blobs(30, 4)).predict(blobs(5, 4))) == 5


def test_the_table_lists_the_steps_that_take_braces():
    assert {name for name in STEPS if step_class(name).takes_braces} == set(SET_STEPS)


def test_a_set_that_takes_in_a_parsed_step_spells_it_as_that_step_does():
    model = Pipeline.parse("nb | decide --error-costs=b=5")
    widened = Pipeline([Pipeline.parse("pca --dim {2,3}"), model])
    assert str(widened) == "pca --dim {2,3} | nb | decide --error-costs b=5"
