"""Weka's NaiveBayesMultinomial."""

from dataclasses import dataclass

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.texts import format_as_weka
from arfftools.data.statistics.features import finite_columns, require_no_overflow
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, softmax
from arfftools.support.errors import DataError, printable, quoted
from arfftools.support.limits import require_cells

_TOP_WORDS = 10
_DECIMALS = 2  # that Weka prints


@dataclass(eq=False)
class NaiveBayesMultinomial(Classifier):
    """Naive Bayes for word counts: Weka's NaiveBayesMultinomial. A missing count is 0.

    Attributes:
        log_priors_, log_shares_: The log probability of each class, and of each word given it.
        log_unused_shares_: Of wide data, that of a word that no training row has; else None.
    """

    name = "nbm"
    _kinds = ("numeric",)
    _learned = ("log_priors_", "log_shares_", "log_unused_shares_")

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        # Taking the predictors out of sparse rows costs more than all the rest.
        is_clean = data.is_sparse and not data.schema.is_wide and _are_counts(data.values.data)
        counts = data.values if is_clean else self._checked_counts(data)
        words = self._columns if is_clean else slice(None)
        require_cells(len(self.labels_), len(self._columns), "each class's word counts")
        sums = np.ones((len(self.labels_), len(self._columns)))
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            for code in np.flatnonzero(np.bincount(classes)):
                rows = np.flatnonzero(classes == code)
                sums[code] += (data.weights[rows] @ counts[rows])[words]
            # Every word's count starts at 1, also that of a word that is not in use.
            unused_words = self._predictor_count(self.schema_) - len(self._columns)
            totals = sums.sum(axis=1) + unused_words
            self.log_shares_ = np.log(sums / totals[:, None])
        require_no_overflow(self.log_shares_)
        self.log_unused_shares_ = np.log(1 / totals) if unused_words else None
        self.log_priors_ = np.log(self.prior_)

    def _checked_counts(self, data: Dataset) -> Matrix:
        counts = self._values(data)
        is_negative = matrix.stored(counts) < 0
        if is_negative.any():
            first = int(np.argmax(matrix.column_sums(counts, is_negative) > 0))
            name = quoted(self._attributes[first].name)
            cause = f"nbm takes counts, and {name} has a negative value"
            raise DataError(cause, advice="nb takes any")
        return counts

    def _outputs(self, data: Dataset) -> Floats:
        logs = self._values(data) @ self.log_shares_.T + self.log_priors_
        new_words = self._columns_new_in(data)
        if self.log_unused_shares_ is not None and len(new_words):
            counts = matrix.fill_missing(finite_columns(data, new_words), np.zeros(len(new_words)))
            logs += np.outer(counts.sum(axis=1), self.log_unused_shares_)
        return softmax(logs)

    def _values(self, data: Dataset) -> Matrix:
        return matrix.fill_missing(super()._values(data), np.zeros(len(self._columns)))

    def _describe(self) -> Learned:
        """List each class's top words: common in it, and commoner than in the average class."""
        probabilities = np.exp(self.log_shares_)
        scores = probabilities * (self.log_shares_ - np.log(probabilities.mean(axis=0)))
        return [
            {
                "class": label,
                "attribute": self._attributes[word].name,
                "probability": float(probabilities[code, word]),
            }
            for code, label in enumerate(self.labels_)
            for word in np.argsort(-scores[code], kind="stable")[:_TOP_WORDS]
        ]

    def _model_text(self) -> str:
        labels = list(map(printable, self.labels_))
        title = "The independent probability of a class"
        lines = [title, "-" * len(title)]
        priors = zip(labels, np.exp(self.log_priors_), strict=True)
        lines += [f"{label}\t{format_as_weka(prior, _DECIMALS)}" for label, prior in priors]
        title = "The probability of a word given the class"
        lines += ["", title, "-" * len(title), "\t".join(["", *labels, ""])]
        for attribute, row in zip(self._attributes, np.exp(self.log_shares_.T), strict=True):
            cells = [format_as_weka(probability, _DECIMALS) for probability in row]
            lines.append("\t".join([printable(attribute.name), *cells, ""]))
        return "\n".join([*lines, ""])


def _are_counts(cells: Floats) -> bool:
    """Tell whether none is negative, infinite or missing."""
    return bool(cells.min(initial=0) >= 0 and cells.max(initial=0) < np.inf)
