"""The rows of the filters that project, and how Weka names a principal component."""

import math
from typing import Any

import numpy as np

from arfftools.data.core.schema import Schema
from arfftools.data.core.texts import format_aligned, format_as_java
from arfftools.data.statistics.features import Features
from arfftools.weka.table.calls import StepCall, call
from arfftools.weka.table.cases import (
    DATES,
    LABELS_BESIDE_NUMERIC_CLASS,
    TEXTS,
    WEIGHTS,
)
from arfftools.weka.table.classes.columns import (
    NOMINAL_TO_BINARY,
    REPLACE_MISSING_VALUES,
    STANDARDIZE,
    SUPERVISED_NOMINAL_TO_BINARY,
)
from arfftools.weka.table.classes.common import (
    filter_row,
    renamed,
)
from arfftools.weka.table.ranges import (
    require_header,
)
from arfftools.weka.table.scheme import (
    FilterWays,
    Flag,
    FlagUse,
    Options,
    Scheme,
    Storage,
    Words,
)
from arfftools.weka.table.translation import (
    flag_call,
)

COMPONENTS_SUFFIX = "_principal components"
_MATRICES = {
    "Sparse1": "--matrix sparse",
    "Sparse2": "--matrix sign",
    "Gaussian": "--matrix gaussian",
}
_NOISE = 1e-12  # the loadings of a constant column are below this


def pca_call(scheme: Scheme, most: int) -> StepCall:
    """Give `pca` for the filter or the evaluator. `most` limits the components, if above 0.

    `pca` takes a share or a number. Given both, it gets the share, and `named_components` cuts.
    """
    step = call("pca", covariance=scheme["-C"])
    if most > 0 and scheme["-R"] >= 1:
        return step.with_options(dim=most)
    return step.with_options(variance=f"{min(100, 100 * scheme['-R']):.12g}%")


def varying_features(pca: Any) -> list[int]:
    """List the features of a fitted `pca` that are not constant: Weka leaves out the others."""
    return list(map(int, np.flatnonzero(np.abs(pca.components_).max(axis=0) > _NOISE)))


def component_names(pca: Any, most_terms: int) -> list[str]:
    """Name each component by its heaviest loadings, as in 0.7a-0.5b..."""
    feature_names = Features(pca.input_schema_).names
    varying = set(varying_features(pca))
    names = []
    for axis in pca.components_:
        by_weight = np.argsort(-np.abs(axis), kind="stable")
        features = [feature for feature in by_weight if feature in varying]
        shown = features[:most_terms] if most_terms > 0 else features
        formula = "".join(_term(axis[feature], feature_names[feature]) for feature in shown)
        ending = "..." if len(shown) < len(features) else ""
        names.append(formula.removeprefix("+") + ending)
    return names


def _term(loading: float, name: str) -> str:
    sign = "+" if loading >= 0 else ""
    return sign + format_aligned(loading, 5, 3) + name


def named_components(pca: Any, most_terms: int, kept: int) -> list[StepCall]:
    """Give the steps that name the components as Weka does, and keep only the first."""
    names = component_names(pca, most_terms)
    steps = renamed(dict(zip(pca.output_schema_.names, names, strict=False)))
    if kept < len(names):
        steps.append(call("remove", attributes=f"{kept + 1}-{len(names)}"))
    return steps


def _has_two_limits(scheme: Scheme) -> bool:
    return bool(scheme["-M"] > 0 and scheme["-R"] < 1)


def _pca(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    if schema is None and _has_two_limits(scheme):
        raise scheme.refusal("-M with -R below 1, as a recipe,", "add -R 1")
    return [pca_call(scheme, scheme["-M"])]


def _pca_differences(scheme: Scheme) -> list[str]:
    if not _has_two_limits(scheme):
        return []
    return [
        f"`pca --variance` may keep more components than -M; if so, give `--dim {scheme['-M']}`"
    ]


def _pca_names(scheme: Scheme, pca: Any) -> list[StepCall]:
    kept = scheme["-M"] if scheme["-M"] > 0 else len(pca.components_)
    return named_components(pca, scheme["-A"], kept)


def _pca_options(options: Options, schema: Schema | None) -> Words:
    if "--dim" in options:
        return ["-R", "1.0", "-M", options.pop("--dim")]
    share = float(options.pop("--variance", "95").rstrip("%")) / 100
    return ["-R", format_as_java(round(share, 14))]


def _rp(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    dim = scheme["-N"]
    if scheme["-P"]:
        width = len(require_header(schema, "RandomProjection -P").attributes)
        dim = math.floor((width - 1) * scheme["-P"] / 100)
    project = flag_call(scheme).with_options(dim=dim)
    return [call("impute"), project] if scheme["-M"] else [project]


def _rp_preparation(scheme: Scheme, schema: Schema) -> str:
    inner = [REPLACE_MISSING_VALUES] if scheme["-M"] else []
    if len(schema.columns("nominal")):
        has_class = schema.class_index is not None
        inner.append(SUPERVISED_NOMINAL_TO_BINARY if has_class else NOMINAL_TO_BINARY)
    return "".join(row.scheme().relation_suffix for row in inner)


def _rp_options(options: Options, schema: Schema | None) -> Words:
    return ["-N", options.pop("--dim")]


def _around_rp(options: Options) -> tuple[list[Words], list[Words]]:
    """Add what Weka's RP lacks: standardising before, and dividing by the root of --dim after."""
    before = [[STANDARDIZE.full_name]] if options.pop("--standardize", False) else []
    if "--no-sqrt-dim" in options:
        return before, []
    options["--no-sqrt-dim"] = True
    scaling = "weka.filters.unsupervised.attribute.MathExpression"
    return before, [[scaling, "-E", f"A/sqrt({options['--dim']})"]]


CLASSES = (
    filter_row(
        "attribute.PrincipalComponents",
        "pca",
        Flag("-R", 0.95, FlagUse.READ, becomes="--variance"),
        Flag("-A", 5, FlagUse.READ),
        Flag("-M", -1, FlagUse.READ, becomes="--dim"),
        Flag("-C", ours="--covariance"),
        steps=_pca,
        differences=_pca_differences,
        options=_pca_options,
        ways=FilterWays(
            added_to_relation=lambda scheme, schema: COMPONENTS_SUFFIX, finishing=_pca_names
        ),
        takes_attribute_weights=False,
        refuses=[DATES, *TEXTS, WEIGHTS],
        takes_weights=False,
    ),
    filter_row(
        "attribute.RandomProjection",
        "rp --no-sqrt-dim",
        Flag("-M", ours=FlagUse.READ, becomes="`impute` first"),
        Flag("-N", 10, FlagUse.READ, becomes="--dim", is_listed=lambda scheme: not scheme["-P"]),
        Flag("-P", 0.0, FlagUse.READ, is_listed=lambda scheme: bool(scheme["-P"])),
        Flag("-R", 42, "--seed"),
        Flag("-D", "Sparse1", values=_MATRICES),
        steps=_rp,
        options=_rp_options,
        around=_around_rp,
        ways=FilterWays(storage=Storage.DENSE, added_to_relation=_rp_preparation),
        takes_attribute_weights=False,
        seed_flag="-R",
        refuses=[DATES, *TEXTS, LABELS_BESIDE_NUMERIC_CLASS],
    ),
)
