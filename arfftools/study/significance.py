"""Paired differences over splits that overlap: Nadeau and Bengio's corrected t (2003)."""

import math
import statistics
from collections.abc import Iterable, Sequence

CONFIDENCE = 0.95


def corrected_error(differences: Sequence[float], test_ratio: float) -> float:
    """The standard error of their mean. `test_ratio` is test rows over training rows."""
    # Splits share rows, so the variance of the mean has a floor, however many there are.
    return math.sqrt((1 / len(differences) + test_ratio) * statistics.variance(differences))


def p_value(differences: Sequence[float], test_ratio: float) -> float:
    """Two-sided, for a mean of 0. It takes at least two differences."""
    from scipy.special import stdtr

    mean, error = statistics.fmean(differences), corrected_error(differences, test_ratio)
    if not error:
        return 0.0 if mean else 1.0
    return 2 * float(stdtr(len(differences) - 1, -abs(mean) / error))


def margin(differences: Sequence[float], test_ratio: float, quantile: float) -> float:
    """How far this quantile of their mean lies from it."""
    from scipy.special import stdtrit

    return float(stdtrit(len(differences) - 1, quantile)) * corrected_error(differences, test_ratio)


def mean_of(figures: Iterable[float | None]) -> float | None:
    """Over the trials where the figure is defined."""
    known = [figure for figure in figures if figure is not None]
    return statistics.fmean(known) if known else None


def sd_of(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return statistics.stdev(known) if len(known) > 1 else None
