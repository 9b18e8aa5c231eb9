"""The steps that give a filter's output Weka's names, labels and column order."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arfftools.data.core.schema import Kind, Schema
from arfftools.data.core.texts import format_aligned, format_as_weka
from arfftools.data.statistics.features import Features
from arfftools.recipes.parser import parse_steps
from arfftools.schemes.ranges import our_list
from arfftools.schemes.scheme import Scheme
from arfftools.steps.base import Step

_NOISE = 1e-12  # the loadings of a constant column, which Weka leaves out, are below this


def _relabelled(step: Any, given: Schema, label: Callable[[str], str], *kinds: Kind) -> list[Step]:
    """Changes the labels of the columns of these kinds that the fitted step made nominal."""
    from arfftools.filters.columns.relabel import Relabel

    output = step.output_schema_
    columns = [
        column
        for column, (old, new) in enumerate(zip(given.attributes, output.attributes, strict=True))
        if old.kind in kinds and new.kind == "nominal"
    ]
    labels = {old: label(old) for column in columns for old in output.attributes[column].labels}
    changed = {old: new for old, new in labels.items() if old != new}
    return [Relabel(changed, our_list(columns, output))] if changed else []


def _quoted_bins(scheme: Scheme, step: Any, given: Schema) -> list[Step]:
    return _relabelled(step, given, lambda label: f"'{label}'", "numeric", "date")


def _six_decimals(scheme: Scheme, step: Any, given: Schema) -> list[Step]:
    return _relabelled(step, given, lambda label: format_as_weka(float(label)), "numeric")


def _words_last(scheme: Scheme, step: Any, given: Schema) -> list[Step]:
    output = step.output_schema_
    converted = set(step.columns_)
    others = [name for column, name in enumerate(given.names) if column not in converted]
    if clash := set(others) & set(step.words_):
        raise scheme.refusal(f"with a word that is an attribute's name ({min(clash)})", "add -P")
    if list(output.names[: len(others)]) == others:
        return []
    columns = map(output.positions.__getitem__, others)
    return parse_steps(f"reorder --attributes {our_list(columns, output)}")


def _formulas(scheme: Scheme, step: Any, given: Schema) -> list[Step]:
    """Each component is named by its heaviest loadings, and -M cuts their number."""
    from arfftools.filters.columns.rename import Rename

    features, names = Features(given).names, {}
    is_used = np.abs(step.components_).max(axis=0) > _NOISE
    for old, axis in zip(step.output_schema_.names, step.components_, strict=False):
        order = [f for f in np.argsort(-np.abs(axis), kind="stable") if is_used[f]]
        shown = order[: scheme["-A"]] if scheme["-A"] > 0 else order
        terms = (
            "+" * int(axis[f] >= 0) + format_aligned(axis[f], 5, 3) + features[f] for f in shown
        )
        names[old] = "".join(terms).removeprefix("+") + "..." * (len(shown) < len(order))
    steps: list[Step] = [Rename(names)]
    if 0 < scheme["-M"] < len(names):
        steps += parse_steps(f"remove --attributes {scheme['-M'] + 1}-{len(names)}")
    return steps


def _merged_names(scheme: Scheme, step: Any, given: Schema) -> list[Step]:
    from arfftools.filters.columns.rename import Rename

    pairs = zip(given.attributes, step.output_schema_.attributes, strict=True)
    names = {old.name: f"{old.name}_merged_infrequent_values" for old, new in pairs if old != new}
    return [Rename(names)] if names else []


# Each is given the scheme, its last fitted step, and the filter's input.
FINISHING_STEPS: dict[str, Callable[[Scheme, Any, Schema], list[Step]]] = {
    "MergeInfrequentNominalValues": _merged_names,
    "Discretize": _quoted_bins,
    "NumericToNominal": _six_decimals,
    "StringToWordVector": _words_last,
    "PrincipalComponents": _formulas,
}
