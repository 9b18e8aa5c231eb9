"""Training and test rows, and models fitted beside live Weka's."""

import shlex

import numpy as np
import pytest
from support import weka as real
from support.classifiers import ALL_EXAMPLES, SEEDS, built, fitted, load
from support.datasets import awkward

import arfftools


@pytest.fixture(scope="module", params=[*ALL_EXAMPLES, *SEEDS])
def parts(request, tmp_path_factory):
    """The training and test rows, each as a Dataset and as a dense file."""
    if isinstance(request.param, int):
        data = awkward(request.param)
    else:
        data = arfftools.read(real.example(request.param))
        if data.objects:
            data = arfftools.Vectorize(max_words=300).fit_transform(data)
    # Weka's IBk needs dense rows to widen its ranges; ours gets the sparse ones where they are.
    pair = arfftools.split(data.take(slice(1600)))
    if np.isnan(pair[0].to_dense().values[:, -1]).all():
        pair = (data, data)
    folder = tmp_path_factory.mktemp("parts")
    paths = (folder / "train.arff", folder / "test.arff")
    for part, path in zip(pair, paths, strict=True):
        arfftools.write(part.to_dense(), path)
    return *pair, *paths


@pytest.fixture
def fit_both(weka, saved):
    """Our model and Weka's."""

    def models(recipe, scheme, data):
        name, *options = shlex.split(scheme)
        theirs = weka.make(f"classifiers.{name}")
        theirs.setOptions(options)
        theirs.buildClassifier(weka.load(saved(data)))
        return fitted(built(recipe), data), theirs

    return models


@pytest.fixture
def outputs_of_both(weka, saved, fit_both):
    """Our outputs and Weka's, for the test rows of a split, taken as one test file."""

    def outputs(recipe, scheme, data):
        train, test = arfftools.split(data)
        if np.isnan(train.to_dense().values[:, -1]).all():
            train = data
        ours, theirs = fit_both(recipe, scheme, train)
        (scored,) = ours.outputs_by_size(test, [ours.size_value]).values()
        return scored, real.probabilities(theirs, weka.load(saved(test)))

    return outputs


@pytest.fixture
def assert_wekas_text(fit_both):
    def check(recipe, scheme, sources):
        for source in sources:
            ours, theirs = fit_both(recipe, scheme, load(source))
            # Whether a kernel is at 0 or -0 goes by the order in which Weka meets the rows.
            assert str(ours).replace("-0 (", " 0 (") == theirs.toString().replace("-0 (", " 0 (")

    return check
