"""scikit-learn's estimators as the last step of a recipe."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from support.datasets import blobs

from arfftools import DataError, Pipeline
from arfftools.support.allow import allowing


def test_weights_reach_an_estimator_that_takes_them_and_are_refused_by_another():
    data = replace(blobs(40, 2), weights=np.resize([1, 5.0], 40))
    values, classes = data.to_arrays()
    expected = LogisticRegression().fit(values, classes, data.weights).predict_proba(values)
    ours = Pipeline([LogisticRegression()]).fit(data)
    np.testing.assert_allclose(ours.predict_proba(data), expected)
    with pytest.raises(DataError, match="--allow lost-weights"):
        Pipeline([KNeighborsClassifier()]).fit(data)
    with allowing("lost-weights"):
        assert len(Pipeline([KNeighborsClassifier()]).fit(data).predict(data)) == 40
