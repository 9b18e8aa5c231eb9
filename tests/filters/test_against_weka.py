"""Each filter's values beside live Weka's."""

import os
from dataclasses import replace

import numpy as np
import pytest
from support import weka as real
from support.datasets import awkward
from support.places import SPAM

import arfftools

SEEDS = range(int(os.environ.get("ARFFTOOLS_RANDOM_SETS", "40")))
EXAMPLES = [
    *("breast-cancer", "contact-lenses", "credit-g", "diabetes", "glass", "ionosphere", "iris"),
    *("iris.2D", "labor", "segment-challenge", "segment-test", "soybean", "supermarket"),
    *("unbalanced", "vote", "weather.nominal", "weather.numeric"),
]
SIX_DECIMALS = {"rtol": 1e-9, "atol": 5e-7}


@pytest.fixture(scope="module", params=["spam", *EXAMPLES, *SEEDS])
def data(request, spam):
    if request.param == "spam":
        return spam
    if isinstance(request.param, int):
        made = awkward(request.param)
        return made.to_sparse() if request.param % 3 == 0 else made
    return arfftools.read(real.example(request.param))


@pytest.fixture(scope="module")
def wekas_data(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "dense.arff"
    arfftools.write(data.to_dense(), path)
    return real.version(old=False).load(path)


@pytest.mark.parametrize(
    ("step", "name", "options"),
    [
        (arfftools.Shuffle(), "instance.Randomize", ""),
        (arfftools.Shuffle(-7), "instance.Randomize", "-S -7"),
        (arfftools.Standardize(), "attribute.Standardize", ""),
        (arfftools.Normalize(), "attribute.Normalize", ""),
        (arfftools.Nominal("first-last"), "attribute.NumericToNominal", ""),
        (arfftools.Remove("first"), "attribute.Remove", "-R first"),
        *(
            (
                arfftools.RandomProjection(7, matrix, seed=5, sqrt_dim=False),
                "attribute.RandomProjection",
                f"-N 7 -R 5 -D {distribution}",
            )
            for matrix, distribution in [
                ("gaussian", "Gaussian"),
                ("sign", "Sparse2"),
                ("sparse", "Sparse1"),
            ]
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_values(weka, data, wekas_data, step, name, options):
    theirs = weka.filter(name, options, weka.java("weka.core.Instances")(wekas_data))
    ours = step.fit_transform(data)
    np.testing.assert_allclose(ours.to_dense().values, real.values(theirs), **SIX_DECIMALS)
    assert ours.weights.tolist() == real.weights(theirs)


@pytest.mark.parametrize("covariance", [False, True])
def test_pca_up_to_sign(weka, saved, data, covariance):
    data = replace(data, weights=np.ones(len(data)))  # Weka refuses weights
    try:
        step = arfftools.PCA(covariance=covariance).fit(data)
    except arfftools.DataError:
        table = data.to_dense().values[:, :-1]
        assert all(len(set(column[~np.isnan(column)])) < 2 for column in table.T)
        return
    ours = step.transform(data).values[:, :-1]
    options = "-R 0.95" + " -C" * covariance
    theirs = weka.filter(
        "attribute.PrincipalComponents", options, weka.load(saved(data.to_dense()))
    )
    theirs = real.values(theirs)[:, :-1]
    assert ours.shape == theirs.shape
    # Equal eigenvalues leave their axes free to turn, so only the others can be compared.
    spectrum = np.array(
        [c.eigenvalue for c in arfftools.retained_variance(data, covariance=covariance)]
    )
    gaps = np.abs(np.diff(spectrum, prepend=np.inf, append=-np.inf)) / spectrum[0]
    is_unique = (np.minimum(gaps[:-1], gaps[1:]) > 1e-7)[: ours.shape[1]]
    signs = np.sign((ours * theirs).sum(axis=0))
    np.testing.assert_allclose(ours[:, is_unique], (theirs * signs)[:, is_unique], **SIX_DECIMALS)
    np.testing.assert_allclose(ours.var(axis=0), theirs.var(axis=0), rtol=1e-7)


def test_rp_with_the_class_in_the_middle(weka):
    theirs = weka.load(real.example("credit-g"))
    theirs.setClassIndex(5)
    theirs = weka.filter("attribute.RandomProjection", "-N 4 -D Gaussian", theirs)
    data = arfftools.read(real.example("credit-g"), class_attribute="6")
    ours = arfftools.RandomProjection(4, sqrt_dim=False).fit_transform(data)
    np.testing.assert_allclose(ours.values, real.values(theirs), **SIX_DECIMALS)


def test_nominal_spells_labels_as_weka_does(weka):
    theirs = weka.filter("attribute.NumericToNominal", "", weka.load(SPAM))
    ours = arfftools.Nominal("first-last").fit_transform(arfftools.read(SPAM))
    for index, attribute in enumerate(ours.schema.attributes):
        labels = theirs.attribute(index)
        assert attribute.labels == tuple(labels.value(code) for code in range(labels.numValues()))
