"""What the PrincipalComponents evaluator prints: a matrix, its eigenvalues and its eigenvectors."""

from collections.abc import Sequence
from typing import Any

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.texts import format_aligned
from arfftools.data.statistics.features import Features
from arfftools.weka.table.classes.projections import varying_features
from arfftools.weka.table.scheme import UnsupportedError

# The matrix has a printed number for each pair of columns.
MOST_COLUMNS = 3_000


def components_text(pca: Any, data: Dataset, names: Sequence[str]) -> str:
    """Report a `pca` that was fitted on this data. `names` are those of its components."""
    varying = varying_features(pca)
    if len(varying) > MOST_COLUMNS:
        raise UnsupportedError(
            f"printing PrincipalComponents' matrix of {len(varying):,} columns is past the limit "
            f"of {MOST_COLUMNS:,}",
            advice="add -o to a classifier, or see `arfftools variance`",
        )
    parts = [
        _matrix_text(pca, data, varying),
        _eigenvalues_text(pca, names),
        _eigenvectors_text(pca, varying),
    ]
    return "\n".join(parts)


def _matrix_text(pca: Any, data: Dataset, varying: list[int]) -> str:
    filled = Features(data.schema).filled(data, pca.fill_)
    values = matrix.dense(matrix.take_columns(filled, varying))
    prepared = (values - pca.centre_[varying]) * pca.factor_[varying]
    products = prepared.T @ prepared / (len(data) - 1)
    lines = ["Covariance matrix" if pca.covariance else "Correlation matrix"]
    for row in products.tolist():
        lines.append("".join(f"{format_aligned(product, 6, 2)} " for product in row))
    return "\n".join(lines) + "\n\n"


def _eigenvalues_text(pca: Any, names: Sequence[str]) -> str:
    lines = ["eigenvalue\tproportion\tcumulative"]
    cumulative = 0.0
    for eigenvalue, name in zip(pca.eigenvalues_.tolist(), names, strict=True):
        proportion = eigenvalue / pca.total_variance_
        cumulative += proportion
        numbers = [format_aligned(number, 9, 5) for number in (eigenvalue, proportion, cumulative)]
        lines.append("\t".join([*numbers, name]))
    return "\n".join(lines) + "\n"


def _eigenvectors_text(pca: Any, varying: list[int]) -> str:
    feature_names = Features(pca.input_schema_).names
    headings = "".join(f" V{index + 1}\t" for index in range(len(pca.components_)))
    lines = ["Eigenvectors", headings]
    for feature in varying:
        loadings = [format_aligned(each, 7, 4) for each in pca.components_[:, feature].tolist()]
        lines.append("\t".join([*loadings, feature_names[feature]]))
    return "\n".join(lines) + "\n"
