"""Linear discriminants against scikit-learn's."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from arfftools import LDA, DataError, Dataset, DataWarning, OptionError
from arfftools.filters.projections import lda


def sample(rows, columns):
    """Standardised and correlated columns, and four uneven classes."""
    random = np.random.default_rng(columns)
    classes = random.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    values = random.normal(size=(rows, columns)) + random.normal(size=(rows, 1))
    values += random.normal(size=(4, columns))[classes]
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1), classes


@pytest.mark.parametrize("is_sparse", [False, True])
def test_without_shrinkage_it_is_scikit_learn(is_sparse):
    values, classes = sample(90, 6)
    values = np.column_stack([values * (values > 0) * 10.0 ** np.arange(6), np.ones(90)])
    data = Dataset.from_arrays(values, classes)
    fitted, theirs = LDA(shrinkage=0), LinearDiscriminantAnalysis()
    found = fitted.fit_transform(data.to_sparse() if is_sparse else data).values[:, :-1]
    expected = theirs.fit_transform(values, classes)
    # Its releases differ in whether the variance within the classes is over n or n - 4.
    means = np.array([expected[classes == label].mean(axis=0) for label in range(4)])
    assert_allclose(np.abs(found), np.abs(expected) / (expected - means[classes]).std(), atol=1e-8)
    assert_allclose(
        fitted.eigenvalues_ / fitted.eigenvalues_.sum(), theirs.explained_variance_ratio_
    )


@pytest.mark.parametrize("direct_width", [3000, 10])
def test_shrunk_on_more_columns_than_rows_it_spans_scikit_learns(direct_width, monkeypatch):
    monkeypatch.setattr(lda, "_DIRECT_WIDTH", direct_width)
    values, classes = sample(40, 150)
    fitted = LDA(shrinkage=0.3).fit(Dataset.from_arrays(values, classes))
    weights = LinearDiscriminantAnalysis("lsqr", 0.3).fit(values, classes).coef_
    assert subspace_angles(fitted.axes_, (weights[1:] - weights[0]).T).max() < 1e-6


@pytest.mark.parametrize(("direct_width", "error"), [(3000, 1e-9), (10, 0.5)])
def test_the_default_shrinkage_is_ledoit_and_wolfs(direct_width, error, monkeypatch):
    """Estimated from 32 probes, the size of one dominant component is within about a quarter."""
    monkeypatch.setattr(lda, "_DIRECT_WIDTH", direct_width)
    values, classes = sample(60, 30)
    means = np.array([values[classes == label].mean(axis=0) for label in range(4)])
    expected = ledoit_wolf_shrinkage(values - means[classes], assume_centered=True)
    assert_allclose(LDA().fit(Dataset.from_arrays(values, classes)).shrinkage_, expected, error)


def test_weights_count_as_repeats_and_unlabelled_rows_not_at_all():
    values, classes = sample(40, 5)
    data, weights = Dataset.from_arrays(values, [None, *classes[1:]]), np.arange(1, 41) % 3
    weighted = LDA().fit(replace(data, weights=weights))
    repeated = LDA().fit(data.take(np.arange(40).repeat(weights)[1:]))
    assert_allclose(weighted.transform(data).values, repeated.transform(data).values)


def test_it_stops_at_one_fewer_than_the_classes():
    with pytest.warns(DataWarning, match="4 classes have only 3 discriminants, not 5"):
        found = LDA(5).fit_transform(Dataset.from_arrays(*sample(40, 8)))
    assert found.schema.names == ("LD1", "LD2", "LD3", "class")


@pytest.mark.parametrize("noise", [0, 1])
def test_a_column_that_is_the_class_separates_it(noise):
    values = np.column_stack([np.arange(8) % 2, np.arange(8) // 3 * noise])
    found = LDA().fit_transform(Dataset.from_arrays(values, np.arange(8) % 2)).values[:, 0]
    assert found[::2].max() < found[1::2].min()


def test_what_it_cannot_learn_from_is_refused():
    with pytest.raises(DataError, match="different classes"):
        LDA().fit(Dataset.from_arrays([[1], [2]], ["a", "a"]))
    with pytest.raises(DataError, match="same means"):
        LDA().fit(Dataset.from_arrays([[1], [2], [1], [2]], list("aabb")))
    with pytest.raises(DataError, match="continuous"):
        LDA().fit(Dataset.from_arrays([[1, 0.5], [2, 0.7]]).with_class("last"))
    with pytest.raises(OptionError, match="from 0 to 1"):
        LDA(shrinkage=2).fit(Dataset.from_arrays(*sample(20, 2)))


@pytest.mark.parametrize("zeros", [5, 4000, 12_000])
def test_columns_of_zeros_change_nothing(zeros):
    values, classes = sample(40, 30)
    padded = Dataset.from_arrays(np.hstack([values, np.zeros((40, zeros))]), classes).to_sparse()
    expected = LDA().fit_transform(Dataset.from_arrays(values, classes))
    assert_allclose(LDA().fit_transform(padded).values, expected.values, atol=1e-9)


def test_a_solution_that_has_not_converged_is_refused(monkeypatch):
    monkeypatch.setattr(lda, "_DIRECT_WIDTH", 10)
    monkeypatch.setattr(lda, "_MOST_ITERATIONS", 3)
    data = Dataset.from_arrays(*sample(40, 30))
    with pytest.raises(DataError, match="a larger --shrinkage"):
        LDA(shrinkage=0.001).fit(data)
    assert len(LDA(shrinkage=1).fit(data).eigenvalues_) == 3
