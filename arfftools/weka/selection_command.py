"""Attribute selection's command line, and its report."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import is_regression, with_scorable_class
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import as_stream
from arfftools.data.core.texts import format_aligned
from arfftools.evaluation.ranking import cross_validate_rank
from arfftools.filters.selection.cfs import search_path
from arfftools.filters.selection.rank import scorable_rows
from arfftools.schemes.parsing import parse_command, parse_scheme
from arfftools.schemes.ranges import range_text
from arfftools.schemes.reductions import NO_THRESHOLD
from arfftools.schemes.scheme import Flag, Scheme, Use, WekaClass
from arfftools.schemes.translation import selection_filter
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError, blaming
from arfftools.weka.chain import Link
from arfftools.weka.reading import read_data
from arfftools.weka.text import print_text

GENERAL = (
    *(Flag(name, "", Use.READ) for name in ("-i", "-s")),
    Flag("-c", "last", Use.READ),
    Flag("-x", 0, Use.READ),
    Flag("-n", 1, Use.READ),
)
_TITLES = {
    "InfoGainAttributeEval": "Information Gain Ranking Filter\n",
    "GainRatioAttributeEval": "Gain Ratio feature evaluator\n",
    "ChiSquaredAttributeEval": "Chi-squared Ranking Filter\n",
    "CorrelationAttributeEval": "Correlation Ranking Filter",
    "CfsSubsetEval": "CFS Subset Evaluator\n\tIncluding locally predictive attributes\n",
}


def parse_line(row: WekaClass, words: Sequence[str]) -> tuple[Scheme, dict[str, Any]]:
    """The line as an AttributeSelection filter, and its general options. No file is read."""
    evaluator, given, _ = parse_command(row, words, GENERAL)
    search = parse_scheme(given["-s"] or "Ranker", "search")
    if given["-x"]:
        whole_number(given["-x"], "-x", least=2)
    if given["-x"] and search.name != "Ranker":
        raise evaluator.refusal(f"-x with {search.name}")
    return selection_filter(evaluator, search), given


def run_evaluator(row: WekaClass, words: Sequence[str]) -> None:
    scheme, given = parse_line(row, words)
    if not given["-i"]:
        raise OptionError("give the data with -i")
    data = read_data(given["-i"], given["-c"]).collect()
    link = Link(scheme)
    with blaming(given["-i"]):
        link.fit_transform(as_stream(data))
        text = selection_text(link, data)
        if given["-x"]:
            text += _folds_text(link, data, given["-x"], given["-n"])
    print_text(text + "\n")


def selection_text(link: Link, data: Dataset) -> str:
    """The report of an AttributeSelection filter that was fitted on this data."""
    evaluator, search, schema = link.scheme["-E"], link.scheme["-S"], data.schema
    step: Any = link.steps[0]
    columns, index = step.columns_.tolist(), schema.class_index or 0
    target = (
        f"(supervised, Class ({schema.attributes[index].kind}): {index + 1} {schema.names[index]})"
    )
    listed = ",".join(str(column + 1) for column in columns)
    selected = "Selected attributes: " + (listed and f"{listed} : {len(columns)}\n")
    text = "\n\n=== Attribute Selection on all input data ===\n\nSearch Method:\n"
    if search.name == "BestFirst":
        text += f"{_search_text(data)}\nAttribute Subset Evaluator {target}:\n"
        names = "".join(f"{' ' * 21}{schema.names[column]}\n" for column in columns)
        return f"{text}\t{_TITLES[evaluator.name]}\n{selected}{names}"
    text += "\tAttribute ranking.\n"
    if search["-T"] != NO_THRESHOLD:
        text += f"\tThreshold for discarding attributes: {format_aligned(search['-T'], 8, 4)}\n"
    text += f"\nAttribute Evaluator {target}:\n\t{_TITLES[evaluator.name]}\nRanked attributes:\n"
    return f"{text}{_ranking_text(columns, step.scores_, schema)}\n{selected}"


def reduced_name(reduced: Schema, given: Schema) -> str:
    """AttributeSelectedClassifier's data is named as if Remove had kept its columns."""
    kept = range_text(map(given.positions.__getitem__, reduced.names))
    return f"{given.relation}-weka.filters.unsupervised.attribute.Remove-V-R{kept}"


def _folds_text(link: Link, data: Dataset, folds: int, seed: int) -> str:
    step: Any = link.steps[0]
    width = _index_width(data.schema)
    title = f"Attribute selection {folds} fold cross-validation (stratified), seed: {seed}"
    lines = [f"\n\n=== {title} ===\n", "average merit      average rank  attribute"]
    for name, score, score_sd, rank, rank_sd in cross_validate_rank(
        data, step.by, folds=folds, seed=seed
    ):
        merit = f"{format_aligned(score, 6, 3)} +-{format_aligned(score_sd, 6, 3)}"
        place = f"{format_aligned(rank, width + 2, 1)} +-{format_aligned(rank_sd, 5, 2)}"
        lines.append(f"{merit}   {place}  {data.schema.positions[name] + 1:{width}} {name}")
    return "\n".join(lines) + "\n"


def _index_width(schema: Schema) -> int:
    return int(math.log(len(schema.names))) + 1


def _search_text(data: Dataset) -> str:
    data = with_scorable_class(data, regression=is_regression(data))
    merit, expanded = search_path(scorable_rows(data, "cfs"))
    return (
        "\tBest first.\n\tStart set: no attributes\n\tSearch direction: forward\n"
        "\tStale search after 5 node expansions\n"
        f"\tTotal number of subsets evaluated: {_evaluations(expanded, len(data.schema.names))}\n"
        f"\tMerit of best subset found: {format_aligned(merit, 8, 3)}\n"
    )


def _evaluations(expanded: list[tuple[int, ...]], width: int) -> int:
    """Weka counts a subset again once it has left a cache, which is emptied when it is full."""
    count, cache = 0, set[frozenset[int]]()
    for members in expanded:
        for other in sorted(set(range(width - 1)) - set(members)):
            if (subset := frozenset([*members, other])) not in cache:
                count += 1
                cache = cache | {subset} if len(cache) <= width else {subset}
    return count


def _ranking_text(columns: list[int], scores: Any, schema: Schema) -> str:
    """Small scores get more decimals, and large ones fewer."""
    sizes = np.abs(scores)
    fractions = sizes - np.floor(sizes)
    places = np.abs(np.log10(fractions[fractions > 0])) + 3
    decimals = int(places.max(initial=0))
    whole = max([2, *(len(str(int(size))) for size in sizes)])
    index_width = _index_width(schema)
    return "".join(
        f"{format_aligned(score, whole + decimals + 1, decimals)} {column + 1:{index_width}} "
        f"{schema.names[column]}\n"
        for column, score in zip(columns, scores.tolist(), strict=True)
    )
