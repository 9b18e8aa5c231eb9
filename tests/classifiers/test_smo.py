"""SMO beside live Weka's."""

import numpy as np
import pytest
from sklearn.svm import SVC
from support.classifiers import EXAMPLES, assert_same_but_for_last_digits, built, load
from support.datasets import blobs

from arfftools import SMO, DataError, Dataset, OptionError
from arfftools.classifiers.calibration import coupled_probabilities

POLY, RBF = (f"weka.classifiers.functions.supportVector.{k}Kernel" for k in ("Poly", "RBF"))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("", ""),
        ("--scaling standardize", "-N 1"),
        ("--kernel poly", f"-K '{POLY} -E 2'"),
        ("--kernel poly --degree 3 --lower-order --cost 0.1", f"-C 0.1 -K '{POLY} -E 3 -L'"),
        ("--kernel rbf --gamma 1", f"-K '{RBF} -G 1'"),
        ("--probabilities", "-M"),
    ],
)
def test_smo_agrees_on_99_rows_in_100(outputs_of_both, ours, theirs):
    sources = EXAMPLES if ours else [*EXAMPLES, "credit-g", "soybean", "vote"]
    pairs = [
        outputs_of_both(f"smo {ours}", f"functions.SMO {theirs}", load(name)) for name in sources
    ]
    assert np.concatenate([a.argmax(axis=1) == b.argmax(axis=1) for a, b in pairs]).mean() >= 0.99
    assert np.concatenate([np.abs(a - b).max(axis=1) < 0.02 for a, b in pairs]).mean() >= 0.95


@pytest.mark.parametrize(
    ("recipe", "scheme", "source"),
    [
        ("smo", "functions.SMO", "iris"),
        ("smo --scaling none", "functions.SMO -N 2", "iris"),
        ("smo --scaling standardize --probabilities", "functions.SMO -N 1 -M", "diabetes"),
    ],
)
def test_the_text_is_wekas_but_for_last_digits(fit_both, recipe, scheme, source):
    ours, theirs = fit_both(recipe, scheme, load(source))
    assert_same_but_for_last_digits(str(ours), theirs.toString(), 0.01)


def test_smos_text_where_a_class_has_no_rows(fit_both):
    data = load("iris").take(slice(50))
    ours, theirs = fit_both("smo", "functions.SMO", data)
    assert str(ours) == theirs.toString()


@pytest.mark.parametrize(
    ("ours", "kernel"),
    [
        ("poly", f"{POLY} -E 2"),
        ("poly --lower-order", f"{POLY} -E 2 -L"),
        ("rbf --gamma 1", f"{RBF} -G 1"),
    ],
)
def test_a_kernel_machine_prints_wekas_support_vectors_in_the_rows_order(fit_both, ours, kernel):
    texts = []
    for model in fit_both(
        f"smo --kernel {ours}", f"functions.SMO -K '{kernel}'", load("weather.numeric")
    ):
        lines = str(model).split("\n")
        terms = [(line if line[1] in "+-" else f" + {line}") for line in lines if "* X]" in line]
        rest = [line for line in lines if "* X]" not in line]
        texts.append("\n".join(rest + sorted(terms, key=lambda line: line.partition("<")[2])))
    assert_same_but_for_last_digits(*texts, 0.01)


def test_pairwise_coupling_is_wekas(weka):
    couple = weka.java("weka.classifiers.meta.MultiClassClassifier").pairwiseCoupling
    random, above = np.random.default_rng(0), np.triu_indices(4, 1)
    scores, rows = random.normal(size=(20, 6)) * 4, random.integers(5, 50, size=6)
    ours = coupled_probabilities(scores, np.column_stack([np.ones(6), np.zeros(6), rows]), 4)
    for own, found in zip(scores, ours, strict=True):
        weights, chances = np.zeros((2, 4, 4))
        weights[above], chances[above] = rows, 1 / (1 + np.exp(-own))
        np.testing.assert_allclose(found, list(couple(weights.tolist(), chances.tolist())))


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("smo --gamma 1", "--gamma needs --kernel rbf"),
        ("smo --degree 3", "--degree needs --kernel poly"),
        ("smo --kernel rbf --lower-order", "--lower-order needs --kernel poly"),
        ("smo --kernel poly --degree 500", "too large"),
    ],
)
def test_options_that_cannot_work_get_a_message(recipe, cause):
    with pytest.raises((OptionError, DataError), match=cause):
        built(recipe).fit(blobs(10, 300))


def test_a_labels_margin_is_its_least_score_against_another():
    values = np.random.default_rng(0).normal(size=(90, 2))
    classes = np.digitize(values[:, 0] + values[:, 1] ** 2, [0, 1])
    data = Dataset.from_arrays(values, classes)
    theirs = SVC(kernel="linear", decision_function_shape="ovo").fit(values, classes)
    ab, ac, bc = theirs.decision_function(values).T
    expected = np.column_stack([np.minimum(ab, ac), np.minimum(-ab, bc), np.minimum(-ac, -bc)])
    np.testing.assert_allclose(SMO(scaling="none").fit(data).margins(data), expected, atol=1e-9)


@pytest.mark.parametrize("seen", [1, 2])
def test_a_label_without_training_rows_has_the_lowest_margin(seen):
    data = Dataset.from_arrays(np.arange(6.0)[:, None], list("aabbcc"))
    margins = SMO().fit(data.take(slice(2 * seen))).margins(data)
    assert np.isfinite(margins).all()
    assert margins[:, seen:].max() < margins[:, :seen].min()
