"""The rows of attribute selection: the evaluators, the searches, and the filter that joins them."""

import sys
from typing import Any

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Schema
from arfftools.weka.table.calls import StepCall
from arfftools.weka.table.cases import (
    DATES,
    MISSING_CLASSES,
    NUMERIC_CLASS,
    ROUNDED_CONSTANT,
    TEXTS,
    WEIGHTS,
)
from arfftools.weka.table.classes.common import filter_row
from arfftools.weka.table.classes.projections import named_components, pca_call
from arfftools.weka.table.scheme import (
    UNCHECKED,
    FilterWays,
    Flag,
    FlagUse,
    Options,
    Routine,
    Scheme,
    WekaClass,
    Words,
)
from arfftools.weka.table.translation import flag_call

NO_THRESHOLD = -sys.float_info.max
_BY_CLASS = (*TEXTS, NUMERIC_CLASS, MISSING_CLASSES)
_ROUNDING = 1e-12  # of a share of the variance


def selection_filter(evaluator: Scheme, search: Scheme) -> Scheme:
    """Make the AttributeSelection filter with this evaluator and search."""
    return _ATTRIBUTE_SELECTION.scheme({"-E": evaluator, "-S": search})


def makes_components(scheme: Scheme) -> bool:
    """Say whether the evaluator under -E makes new attributes, and so needs no class."""
    return scheme["-E"].row.routine is Routine.COMPONENTS


def component_merits(pca: Any) -> Floats:
    """Score each component as Weka does: by the share of the variance that is left after it."""
    merits = 1 - np.cumsum(pca.eigenvalues_) / pca.total_variance_
    return np.where(merits < _ROUNDING, 0.0, merits)


def components_kept(ranker: Scheme, pca: Any) -> int:
    """Count the components that Ranker keeps. Its -N overrules its -T."""
    if ranker["-N"] >= 0:
        return int(min(ranker["-N"], len(pca.components_)))
    return int((component_merits(pca) > ranker["-T"]).sum())


def selection_differences(scheme: Scheme) -> list[str]:
    if not (makes_components(scheme) and _ranker_may_cut(scheme)):
        return []
    return ["Ranker may keep fewer components than `pca --variance`; if so, give `pca --dim`"]


def _ranker_may_cut(scheme: Scheme) -> bool:
    """Say whether Ranker has a limit on the components that `pca_call` cannot pass on."""
    ranker = scheme["-S"]
    if ranker["-N"] > 0:
        return bool(scheme["-E"]["-R"] < 1)
    return bool(ranker["-N"] == 0 or ranker["-T"] >= 0)


def _select(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    evaluator = scheme["-E"]
    search = scheme["-S"]
    scores_subsets = evaluator.row.routine is Routine.SEARCH_SUBSETS
    if scores_subsets != (search.row.routine is Routine.SEARCH_SUBSETS):
        raise evaluator.refusal(f"with {search.name}", "BestFirst searches, and Ranker ranks")
    if makes_components(scheme):
        if schema is None and _ranker_may_cut(scheme):
            raise evaluator.refusal("with Ranker's -T or -N, as a recipe,", "-N works with -R 1")
        return [pca_call(evaluator, search["-N"])]
    target = schema.class_attribute if schema else None
    is_numeric = target is not None and target.kind == "numeric"
    return [flag_call(scheme).with_options(regression=is_numeric)]


def _component_names(scheme: Scheme, fitted: Any) -> list[StepCall]:
    if not makes_components(scheme):
        return []
    return named_components(fitted, scheme["-E"]["-A"], components_kept(scheme["-S"], fitted))


def _select_options(options: Options, schema: Schema | None) -> Words:
    options.pop("--regression", None)  # to Weka, a numeric class always holds amounts
    return []


def _ranker_options(ranker: Scheme) -> Options:
    if ranker["-N"] >= 0:
        return {"--dim": ranker["-N"]}
    return {} if ranker["-T"] == NO_THRESHOLD else {"--threshold": ranker["-T"]}


def _evaluator(name: str, step: str, *flags: Flag, **fields: Any) -> WekaClass:
    fields.setdefault("routine", Routine.RANK)
    return WekaClass(
        f"attributeSelection.{name}",
        "evaluator",
        step,
        (*flags, UNCHECKED),
        takes_attribute_weights=False,
        **fields,
    )


_ATTRIBUTE_SELECTION = filter_row(
    "supervised.attribute.AttributeSelection",
    "select",
    Flag("-E", "weka.attributeSelection.CfsSubsetEval", holds="evaluator"),
    Flag("-S", "weka.attributeSelection.BestFirst", holds="search"),
    steps=_select,
    differences=selection_differences,
    options=_select_options,
    ways=FilterWays(finishing=_component_names, ignores_class=makes_components, borrows_class=True),
)

CLASSES = (
    _ATTRIBUTE_SELECTION,
    _evaluator(
        "InfoGainAttributeEval",
        "--by infogain",
        refuses=(*_BY_CLASS, WEIGHTS),
        title="Information Gain Ranking Filter\n",
    ),
    _evaluator(
        "GainRatioAttributeEval",
        "--by gainratio",
        refuses=(*_BY_CLASS, WEIGHTS),
        title="Gain Ratio feature evaluator\n",
    ),
    _evaluator(
        "ChiSquaredAttributeEval",
        "--by chi2",
        refuses=_BY_CLASS,
        title="Chi-squared Ranking Filter\n",
    ),
    _evaluator(
        "CorrelationAttributeEval",
        "--by correlation",
        refuses=(*TEXTS, NUMERIC_CLASS, ROUNDED_CONSTANT),
        title="Correlation Ranking Filter",
    ),
    _evaluator(
        "CfsSubsetEval",
        "--by cfs",
        Flag("-Z", ours=FlagUse.NO_EFFECT),
        Flag("-P", 1, FlagUse.NO_EFFECT),
        Flag("-E", 1, FlagUse.NO_EFFECT),
        routine=Routine.SEARCH_SUBSETS,
        refuses=(*TEXTS, WEIGHTS),
        title="CFS Subset Evaluator\n\tIncluding locally predictive attributes\n",
    ),
    _evaluator(
        "PrincipalComponents",
        "",
        Flag("-C", ours=FlagUse.READ, becomes="--covariance"),
        Flag("-R", 0.95, FlagUse.READ, becomes="--variance"),
        Flag("-A", 5, FlagUse.READ),
        Flag("-O"),
        routine=Routine.COMPONENTS,
        yields_its_name=True,  # to the filter
        options=lambda options, schema: None,  # no option of `select` stands for it
        refuses=(DATES, *TEXTS, WEIGHTS),
        title="Principal Components Attribute Transformer\n",
        instead="`variance --loadings`, or `pca`",
    ),
    WekaClass(
        "attributeSelection.Ranker",
        "search",
        flags=[Flag("-T", NO_THRESHOLD, "--threshold"), Flag("-N", -1, "--dim")],
        routine=Routine.RANK,
        step_options=_ranker_options,
    ),
    WekaClass(
        "attributeSelection.BestFirst",
        "search",
        flags=[Flag("-D", 1), Flag("-N", 5)],
        routine=Routine.SEARCH_SUBSETS,
    ),
)
