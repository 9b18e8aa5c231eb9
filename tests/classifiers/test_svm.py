"""The linear SVM beside LIBSVM."""

import numpy as np
import pytest
from sklearn.svm import SVC
from support.datasets import blobs

import arfftools
from arfftools import SVM, Dataset


@pytest.mark.parametrize("columns", [5, 60])
def test_svm_is_libsvm_with_the_papers_cost(columns):
    train, test = arfftools.split(blobs(200, columns))
    values, classes = train.to_arrays()
    theirs = SVC(kernel="linear", C=1 / np.linalg.norm(values, axis=1).mean() ** 2).fit(
        values, classes
    )
    ours = SVM().fit(train)
    assert ours.support_vectors_ == len(theirs.support_)
    assert (ours.outputs(test).argmax(axis=1) == theirs.predict(test.to_arrays()[0])).all()


def test_its_probabilities_are_calibrated_and_rank_as_its_margins():
    random = np.random.default_rng(0)
    values = random.normal(size=(1000, 1))
    chances = 1 / (1 + np.exp(-2 * values[:, 0]))
    data = Dataset.from_arrays(values, np.where(random.random(1000) < chances, "b", "a"))
    probabilities = SVM(probabilities=True).fit(data).predict_proba(data)[:, 1]
    np.testing.assert_allclose(probabilities, chances, atol=0.06)
    margins = SVM().fit(data).margins(data)[:, 1]
    assert (np.argsort(margins) == np.argsort(probabilities)).all()
