"""Bringing the steps of old saved files up to date, as they are opened.

A step knows only today's record. To change what a step saves, add a row to `_MIGRATIONS`.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.statistics.features import Features
from arfftools.steps.record import Record


class Release(IntEnum):
    """The release that wrote a file. Its value is the version of the filters that it wrote."""

    V1_0 = 1
    V1_1 = 2
    V1_2 = 3
    V2_0 = 4


class Migration(NamedTuple):
    """A change to the records of these `steps`, where a release before `since` wrote them."""

    since: Release
    steps: tuple[str, ...]
    change: Callable[[Record], Record]


def release_of(kind: str, version: int) -> Release:
    """Give the release from a file's kind and version. Models began one release after filters."""
    return Release(version + 1 if kind == "model" else version)


def migrated(record: Record, release: Release) -> Record:
    """Give the record, and those that it holds, as this release would have saved it."""
    held = tuple([migrated(step, release) for step in recipe] for recipe in record.held)
    record = record._replace(held=held)
    for migration in _MIGRATIONS:
        if release < migration.since and record.name in migration.steps:
            record = migration.change(record)
    return record


def _without_encoding(record: Record) -> Record:
    options = {name: value for name, value in record.options.items() if name != "encoding"}
    return record._replace(options=options)


def _adding(**values: Any) -> Callable[[Record], Record]:
    """Make the change that gives a record these learned values, where it lacks them."""
    return lambda record: record._replace(learned=values | record.learned)


def _with_unknown_word_counts(record: Record) -> Record:
    """List the first words in place of the most frequent, whose counts were not saved."""
    listed = record.learned.get("top_words_") or dict.fromkeys(record.learned["words_"][:20])
    return record._replace(learned=record.learned | {"top_words_": listed})


def _with_zeros_for_gaps(record: Record) -> Record:
    """Fill gaps with 0, which is what a model behind this dct was trained on."""
    return record._replace(learned={"fill_": np.zeros(Features(record.input).width)})


def _with_kernel_eigenvalues(record: Record) -> Record:
    """Recover them from the axes, each of which is a unit vector over its eigenvalue's root."""
    eigenvalues = 1 / np.square(record.learned["axes_"]).sum(axis=0)
    return record._replace(learned=record.learned | {"eigenvalues_": eigenvalues})


def _keeping_missing_values(record: Record) -> Record:
    """Say that a missing value passed --where when this step was fitted."""
    keeps_missing = bool(record.options.get("where"))
    return record._replace(options=record.options | {"keep_missing": keeps_missing})


def _with_learned(record: Record, **learned: Any) -> Record:
    return record._replace(learned=record.learned | learned)


def _lacks(record: Record, name: str) -> bool:
    """Tell if the step was fitted without this array. Saving it again in 1.2.0 left it empty."""
    return not len(record.learned.get(name, ()))


def _forest_from_binary_trees(record: Record) -> Record:
    """Renumber scikit-learn's trees, each node with two children (or -1) and an answer."""
    roots = record.learned["roots_"]
    children = record.learned["children_"]
    is_leaf = children[:, 0] < 0
    order = np.concatenate([roots, children[~is_leaf].ravel()])
    first_children = len(roots) + 2 * np.cumsum(~is_leaf) - 2
    answer_numbers = np.cumsum(is_leaf) - 1
    answers = record.learned["answers_"][is_leaf]
    leaves, classes = np.nonzero(answers)
    return _with_learned(
        record,
        roots_=np.arange(len(roots), dtype=np.intc),
        features_=np.where(is_leaf, -1, record.learned["features_"])[order].astype(np.intc),
        thresholds_=record.learned["thresholds_"][order],
        children_=np.where(is_leaf, answer_numbers, first_children)[order].astype(np.intc),
        fractions_=np.zeros(len(order)),
        answer_starts_=np.searchsorted(leaves, np.arange(len(answers) + 1)).astype(np.intc),
        answer_classes_=classes.astype(np.intc),
        answers_=answers[leaves, classes],
    )


def _forest_arithmetic(record: Record) -> Record:
    """Name it: 1.1.0's forest tests features in single precision, with `fill_` for their gaps."""
    is_wekas = record.learned["fill_"] is None
    return _with_learned(record, arithmetic_="weka" if is_wekas else "single precision")


def _j48_arithmetic(record: Record) -> Record:
    """Name it: 1.1.0 weighs a node by its counts, and adds all of a row's leaves in one sum."""
    if not _lacks(record, "weights_"):
        return _with_learned(record, arithmetic_="weka")
    weights = record.learned["counts_"].sum(axis=1)
    return _with_learned(record, arithmetic_="flat sums", weights_=weights, branch_weights_=weights)


def _bayes_arithmetic(record: Record) -> Record:
    """Name it: a model without its nominals' totals adds logarithms for nominals too."""
    if _lacks(record, "counts_"):
        return _with_learned(record, arithmetic_="logarithms", counts_=None, totals_=None)
    if not _lacks(record, "totals_"):
        return _with_learned(record, arithmetic_="weka")
    counts = record.learned["counts_"]
    totals = []
    line = 0
    for column in record.input.predictors("numeric", "nominal"):
        attribute = record.input.attributes[column]
        if attribute.kind == "numeric":
            line += 3  # its precision, mean and deviation
        else:
            totals.append(counts[line : line + len(attribute.labels)].sum(axis=0))
            line += len(attribute.labels)
    table = np.reshape(totals, (-1, counts.shape[1]))
    return _with_learned(record, arithmetic_="logarithms", totals_=table)


def _oner_without_score(record: Record) -> Record:
    """Mark as unknown how a rule of 1.1.0 did in training."""
    if record.learned.get("total_"):
        return record
    return _with_learned(record, correct_=None, total_=None, has_gaps_=True)


def _smo_without_scale(record: Record) -> Record:
    """Mark as unknown how 1.1.0 scaled the columns. Its planes are in their own units."""
    return _with_learned(record, origin_=None, scale_=None) if _lacks(record, "scale_") else record


_NOTHING = np.empty(0)
_NO_LINES = np.empty((0, 2))
_NO_INDICES = np.empty(0, dtype=np.intp)
_CLASSIFIERS = (
    "j48",
    "ib1",
    "ibk",
    "knn",
    "nb",
    "nbm",
    "zeror",
    "oner",
    "logistic",
    "smo",
    "svm",
    "forest",
    "linear",
    "vote",
    "decide",
)

# Oldest first, so that each finds what the earlier ones left.
_MIGRATIONS = [
    # The tokenizer's rule "1.0" is the one that these files' words were cut by.
    Migration(Release.V1_1, ("vectorize",), _adding(rule_="1.0", stop_words_=[])),
    Migration(Release.V1_2, ("vectorize",), _adding(stemmer_="", mean_length_=0.0)),
    Migration(Release.V1_2, ("relabel",), _adding(rare_={})),
    Migration(Release.V1_2, ("rp",), _adding(scaled_=None)),
    Migration(Release.V1_2, ("pca",), _adding(columns_=None)),
    Migration(Release.V1_2, ("forest",), _forest_from_binary_trees),
    Migration(Release.V1_2, ("ibk", "knn"), _adding(errors_=_NOTHING)),
    Migration(Release.V1_2, ("smo",), _adding(vectors_=_NOTHING, sigmoids_=_NOTHING)),
    Migration(
        Release.V1_2, ("linear",), _adding(errors_=_NOTHING, r_squared_=0.0, degrees_of_freedom_=0)
    ),
    Migration(
        Release.V1_2,
        ("nb",),
        _adding(
            counts_=_NO_LINES, totals_=_NO_LINES, kernels_=_NO_LINES, kernel_counts_=_NO_INDICES
        ),
    ),
    Migration(Release.V2_0, ("vectorize",), _with_unknown_word_counts),
    Migration(Release.V2_0, ("normalize",), _adding(constant_=0.0)),
    Migration(Release.V2_0, ("dct",), _with_zeros_for_gaps),
    Migration(Release.V2_0, ("kpca",), _with_kernel_eigenvalues),
    Migration(Release.V2_0, ("rows",), _keeping_missing_values),
    Migration(Release.V2_0, ("choose", "vote", "decide"), _without_encoding),
    Migration(Release.V2_0, _CLASSIFIERS, _adding(columns_=None)),
    Migration(Release.V2_0, ("forest",), _forest_arithmetic),
    Migration(Release.V2_0, ("j48",), _j48_arithmetic),
    Migration(Release.V2_0, ("j48",), _adding(rescaled_=_NO_INDICES)),
    Migration(Release.V2_0, ("nb",), _bayes_arithmetic),
    Migration(Release.V2_0, ("nbm",), _adding(log_unused_shares_=None)),
    Migration(Release.V2_0, ("oner",), _oner_without_score),
    Migration(Release.V2_0, ("smo",), _smo_without_scale),
    Migration(Release.V2_0, ("svm",), _adding(sigmoids_=_NOTHING)),
]
