"""The report of attribute selection."""

import math
from typing import Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import is_regression, with_scorable_class
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Schema
from arfftools.data.core.texts import format_aligned
from arfftools.evaluation.ranking import cross_validate_rank
from arfftools.filters.selection.cfs import search_path
from arfftools.filters.selection.rank import scorable_rows
from arfftools.weka.printing.components import components_text
from arfftools.weka.table.classes.projections import component_names
from arfftools.weka.table.classes.selection import NO_THRESHOLD, component_merits, components_kept
from arfftools.weka.table.scheme import Routine, Scheme

_HEADING = "\n\n=== Attribute Selection on all input data ===\n\nSearch Method:\n"


def selection_text(scheme: Scheme, fitted: Any, data: Dataset) -> str:
    """Report an AttributeSelection filter, whose first step was fitted on this data."""
    return _HEADING + _REPORTS[scheme["-E"].row.routine](scheme, fitted, data)


def folds_text(fitted: Any, data: Dataset, folds: int, seed: int) -> str:
    """Cross-validate a ranking, and report each attribute's merit and rank."""
    width = _index_width(len(data.schema.names))
    title = f"Attribute selection {folds} fold cross-validation (stratified), seed: {seed}"
    lines = [f"\n\n=== {title} ===\n", "average merit      average rank  attribute"]
    ranking = cross_validate_rank(data, fitted.by, folds=folds, seed=seed)
    for name, score, score_sd, rank, rank_sd in ranking:
        merit = f"{format_aligned(score, 6, 3)} +-{format_aligned(score_sd, 6, 3)}"
        place = f"{format_aligned(rank, width + 2, 1)} +-{format_aligned(rank_sd, 5, 2)}"
        lines.append(f"{merit}   {place}  {data.schema.positions[name] + 1:{width}} {name}")
    return "\n".join(lines) + "\n"


def _subset_report(scheme: Scheme, select: Any, data: Dataset) -> str:
    columns = select.columns_.tolist()
    names = "".join(f"{' ' * 21}{data.schema.names[column]}\n" for column in columns)
    return (
        f"{_best_first_text(data)}\nAttribute Subset Evaluator {_supervised(data.schema)}:\n"
        f"\t{scheme['-E'].row.title}\n{_selected_text(columns)}{names}"
    )


def _ranking_report(scheme: Scheme, select: Any, data: Dataset) -> str:
    columns = select.columns_.tolist()
    names = [data.schema.names[column] for column in columns]
    ranking = _ranking_text(columns, names, select.scores_, len(data.schema.names))
    return _ranker_text(scheme, _supervised(data.schema)) + ranking


def _components_report(scheme: Scheme, pca: Any, data: Dataset) -> str:
    names = component_names(pca, scheme["-E"]["-A"])
    kept = components_kept(scheme["-S"], pca)
    merits = component_merits(pca)[:kept]
    ranking = _ranking_text(list(range(kept)), names[:kept], merits, len(pca.output_schema_.names))
    analysis = components_text(pca, data, names)
    return f"{_ranker_text(scheme, '(unsupervised)')}\n{analysis}{ranking}"


def _supervised(schema: Schema) -> str:
    index = schema.class_index or 0
    target = schema.attributes[index]
    return f"(supervised, Class ({target.kind}): {index + 1} {target.name})"


def _selected_text(columns: list[int]) -> str:
    if not columns:
        return "Selected attributes: "
    listed = ",".join(str(column + 1) for column in columns)
    return f"Selected attributes: {listed} : {len(columns)}\n"


def _ranker_text(scheme: Scheme, supervision: str) -> str:
    text = "\tAttribute ranking.\n"
    threshold = scheme["-S"]["-T"]
    if threshold != NO_THRESHOLD:
        text += f"\tThreshold for discarding attributes: {format_aligned(threshold, 8, 4)}\n"
    return f"{text}\nAttribute Evaluator {supervision}:\n\t{scheme['-E'].row.title}"


def _index_width(attribute_count: int) -> int:
    return int(math.log(attribute_count)) + 1


def _best_first_text(data: Dataset) -> str:
    data = with_scorable_class(data, regression=is_regression(data))
    merit, expanded = search_path(scorable_rows(data, "cfs"))
    return (
        "\tBest first.\n\tStart set: no attributes\n\tSearch direction: forward\n"
        "\tStale search after 5 node expansions\n"
        f"\tTotal number of subsets evaluated: {_evaluations(expanded, len(data.schema.names))}\n"
        f"\tMerit of best subset found: {format_aligned(merit, 8, 3)}\n"
    )


def _evaluations(expanded: list[tuple[int, ...]], width: int) -> int:
    """Count subsets as Weka does: again once they have left a cache, which empties when full."""
    count = 0
    cache: set[frozenset[int]] = set()
    for members in expanded:
        for other in sorted(set(range(width - 1)) - set(members)):
            if (subset := frozenset([*members, other])) not in cache:
                count += 1
                cache = cache | {subset} if len(cache) <= width else {subset}
    return count


def _ranking_text(columns: list[int], names: list[str], scores: Floats, width: int) -> str:
    """List the scores. Small ones get more decimals, and large ones fewer."""
    sizes = np.abs(scores)
    fractions = sizes - np.floor(sizes)
    places = np.abs(np.log10(fractions[fractions > 0])) + 3
    decimals = int(places.max(initial=0))
    whole_digits = max([2, *(len(str(int(size))) for size in sizes)])
    lines = ["\nRanked attributes:"]
    for column, name, score in zip(columns, names, scores.tolist(), strict=True):
        score_text = format_aligned(score, whole_digits + decimals + 1, decimals)
        lines.append(f"{score_text} {column + 1:{_index_width(width)}} {name}")
    return "\n".join([*lines, "", _selected_text(columns)])


_REPORTS = {
    Routine.SEARCH_SUBSETS: _subset_report,
    Routine.RANK: _ranking_report,
    Routine.COMPONENTS: _components_report,
}
