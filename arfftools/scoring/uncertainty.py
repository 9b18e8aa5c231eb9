"""How far a score can be trusted: intervals, a permutation test, and the corrected t-test."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.scoring.dependent_rows import group_codes
from arfftools.support.java_random import JavaRandom

Interval = tuple[float, float]

CONFIDENCE = 0.95
_Z = 1.959963984540054  # the normal distribution holds 95% within this many deviations
_TAILS = (2.5, 97.5)
_RESAMPLES = 2_000
_DRAWS_AT_ONCE = 2**16


def percent_interval(
    is_correct: Flags, weights: Floats, groups: Indices | None, repeats: float
) -> Interval | None:
    """Give that of percent correct, from the tested rows of all repeats, which add no rows."""
    if not weights.sum():
        return None
    # Unequal weights count for fewer rows (Kish 1965).
    scaled = weights / weights.max()
    rows = scaled.sum() ** 2 / (scaled @ scaled) / repeats
    low, high = wilson_interval(float(scaled @ is_correct / scaled.sum()), float(rows))
    if groups is not None:
        # Where all groups score alike, resampling finds no spread, so Wilson's is the least.
        lowest, highest = _bootstrap_interval(is_correct, scaled, groups, int(repeats))
        low = min(low, lowest)
        high = max(high, highest)
    return 100 * low, 100 * high


def wilson_interval(proportion: float, rows: float) -> Interval:
    centre = proportion + _Z**2 / (2 * rows)
    reach = _Z * math.sqrt(max(0, proportion * (1 - proportion)) / rows + (_Z / (2 * rows)) ** 2)
    scale = 1 + _Z**2 / rows
    return max(0, (centre - reach) / scale), min(1, (centre + reach) / scale)


def _bootstrap_interval(
    is_correct: Flags, weights: Floats, groups: Indices, repeats: int
) -> Interval:
    """Resample whole groups. `groups` holds a different number for each group in each repeat."""
    totals = np.bincount(groups, weights)
    hits = np.bincount(groups, weights * is_correct)[totals > 0]
    totals = totals[totals > 0]
    random = np.random.default_rng(0)
    size = max(1, len(totals) // repeats)
    step = max(1, _DRAWS_AT_ONCE // size)
    scores = np.empty(_RESAMPLES)
    for start in range(0, _RESAMPLES, step):
        draws = random.integers(len(totals), size=(min(step, _RESAMPLES - start), size))
        scores[start : start + step] = hits[draws].sum(axis=1) / totals[draws].sum(axis=1)
    low, high = np.percentile(scores, _TAILS)
    return float(low), float(high)


def with_class_shuffled(data: Dataset, random: JavaRandom) -> Dataset:
    """Swap whole groups' labels or, if the class varies in a group, shuffle within each."""
    classes = class_values(data)
    groups = group_codes(data)
    if groups is None:
        shuffled = classes[random.shuffled(len(data))]
    else:
        labels = classes[np.unique(groups, return_index=True)[1]]
        if np.array_equal(labels[groups], classes, equal_nan=True):
            shuffled = labels[random.shuffled(len(labels))][groups]
        else:
            shuffled = np.empty(len(data))
            mixed = np.lexsort((random.shuffled(len(data)), groups))
            shuffled[np.argsort(groups, kind="stable")] = classes[mixed]
    column = [data.schema.class_index or 0]
    return replace(data, values=matrix.replace_columns(data.values, column, shuffled[:, None]))


def permutation_p_value(observed: float, by_chance: Sequence[float]) -> float:
    """Give the share of all runs, the real one included, that score at least `observed`."""
    reached = sum(score >= observed or math.isclose(score, observed) for score in by_chance)
    return (1 + reached) / (1 + len(by_chance))


def _corrected_error(differences: Sequence[float], test_ratio: float) -> float:
    """Give Nadeau and Bengio's (2003) standard error. `test_ratio` is test over training rows."""
    # Splits share rows, so the variance of the mean has a floor, however many there are.
    return math.sqrt((1 / len(differences) + test_ratio) * statistics.variance(differences))


def paired_p_value(differences: Sequence[float], test_ratio: float) -> float:
    """Test, on both sides, for a mean of 0. It takes at least two differences."""
    from scipy.special import stdtr

    mean = statistics.fmean(differences)
    error = _corrected_error(differences, test_ratio)
    if not error:
        return 0.0 if mean else 1.0
    return 2 * float(stdtr(len(differences) - 1, -abs(mean) / error))


def margin(differences: Sequence[float], test_ratio: float, quantile: float) -> float:
    """Tell how far this quantile of their mean lies from it."""
    from scipy.special import stdtrit

    return float(stdtrit(len(differences) - 1, quantile)) * _corrected_error(
        differences, test_ratio
    )


def mean_of(figures: Iterable[float | None]) -> float | None:
    """Average over the trials where the figure is defined."""
    known = [figure for figure in figures if figure is not None]
    return statistics.fmean(known) if known else None


def sd_of(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return statistics.stdev(known) if len(known) > 1 else None
