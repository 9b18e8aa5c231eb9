"""The study's recipe in one call: several random projections, each written and scored."""

import os
import statistics
import time
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import columns_in_use, narrowed
from arfftools.data.core.labels import with_nominal_class
from arfftools.evaluation import splits
from arfftools.evaluation.leaks import remark_on_leaks
from arfftools.evaluation.metrics import Scorer
from arfftools.evaluation.results import Result
from arfftools.evaluation.scoring import results_of, score_split
from arfftools.evaluation.warnings import remark_on_data
from arfftools.filters.projections.rp import RandomProjection, warn_if_one_column_dominates
from arfftools.formats import files
from arfftools.formats.io import write
from arfftools.formats.numbers import rounded
from arfftools.recipes.candidates import DEFAULT_CLASSIFIERS, Candidates, as_pipelines, paired
from arfftools.recipes.pipeline import Pipeline
from arfftools.support import progress
from arfftools.support.checks import random_seed, whole_number
from arfftools.support.errors import DataError, note
from arfftools.support.parallel import cores, map_ahead, sharing_cores

MAX_RUNS = 10_000
_SUMMARISED = ("percent_correct", "f_measure", "train_seconds", "test_seconds")


class Run(NamedTuple):
    """One seed's file and scores."""

    seed: int
    file: str
    seconds: float  # to draw the matrix and project
    results: list[Result]


@dataclass(frozen=True, eq=False)
class Runs:
    """`full` scores the unreduced data. It is empty, like each run's results, without scoring."""

    runs: list[Run]
    full: list[Result]
    train_rows: int | None
    test_rows: int | None
    class_name: str | None = None

    @property
    def summary(self) -> list[dict[str, Any]]:
        """For each classifier, the min, mean and max of each figure over the runs."""
        return [
            {"classifier": full.classifier}
            | {
                figure: spread([getattr(run.results[index], figure) for run in self.runs])
                for figure in _SUMMARISED
            }
            for index, full in enumerate(self.full)
        ]

    def to_dict(self) -> dict[str, Any]:
        """What ``rp --runs --json`` prints."""
        return {
            "class": self.class_name,
            "train_rows": self.train_rows,
            "test_rows": self.test_rows,
            "runs": [
                run._asdict() | {"results": [result.to_dict() for result in run.results]}
                for run in self.runs
            ],
            "full": [result.to_dict() for result in self.full],
            "summary": self.summary,
        }


def spread(figures: list[Any]) -> dict[str, float | None]:
    if None in figures:
        return dict.fromkeys(("min", "mean", "max"))
    return {"min": min(figures), "mean": statistics.fmean(figures), "max": max(figures)}


def rp_runs(
    data: Dataset,
    projection: RandomProjection,
    runs: int,
    *,
    out_dir: files.Location = ".",
    stem: str = "data",
    classifiers: Candidates | None = DEFAULT_CLASSIFIERS,
    split: str | float = splits.DEFAULT_SPLIT,
    split_seed: int = splits.DEFAULT_SPLIT_SEED,
    decimals: int | None = None,
) -> Runs:
    """Project with `runs` seeds, from the projection's own; write and score each result.

    With `classifiers=None`, or without a class that can be scored, it only writes.
    """
    projection.check_options()
    whole_number(runs, "--runs", most=MAX_RUNS)
    models = [] if classifiers is None else paired([], as_pipelines(classifiers))
    splitter = splits.Splitter(split=split, seed=random_seed(split_seed, "--split-seed"))
    given = data.schema
    try:
        data = with_nominal_class(data, "scoring projections")
    except DataError as error:
        if models:
            note(f"only writing, not scoring: {error.cause}")
        models = []
    if models:
        remark_on_leaks(given, [Pipeline([projection, model]) for model in models], [])
        remark_on_data(models, data, given)
        (rows,) = splitter.splits(data)
    if not projection.standardize:
        warn_if_one_column_dominates(data, "try --standardize")

    def scored(table: Dataset) -> list[Result]:
        if not models:
            return []
        outcomes = [[outcome] for outcome in score_split(models, table, splitter, rows)]
        return results_of(models, outcomes, table, Scorer())

    def run(seed: int | None) -> Run:
        if seed is None:
            is_too_wide = data.schema.is_too_wide_to_list
            return Run(
                0, "", 0, scored(narrowed(data, columns_in_use(data)) if is_too_wide else data)
            )
        started = time.perf_counter()
        reduced = replace(projection, seed=seed).fit(data).transform(data)
        seconds = time.perf_counter() - started
        # Rounded here, so that what is scored is what the file holds.
        reduced = replace(reduced, values=rounded(reduced.values, decimals))
        results = scored(reduced)
        path = os.path.normpath(os.path.join(out_dir, _file_name(stem, projection, seed)))
        os.makedirs(out_dir, exist_ok=True)
        write(reduced, path)
        return Run(seed, path, seconds, results)

    finished = []
    seeds = [None, *range(projection.seed, projection.seed + runs)]
    with sharing_cores(cores()), progress.track("projecting", len(seeds)) as advance:
        for result in map_ahead(run, seeds, cores()):
            finished.append(result)
            advance(1)
    train_rows, test_rows = (len(rows.train), len(rows.test)) if models else (None, None)
    scored_class = given.class_name if models else None
    return Runs(finished[1:], finished[0].results, train_rows, test_rows, scored_class)


def _file_name(stem: str, projection: RandomProjection, seed: int) -> str:
    switches = {"-standardize": projection.standardize, "-no-sqrt-dim": not projection.sqrt_dim}
    suffix = "".join(name for name, is_on in switches.items() if is_on)
    return f"{stem}-rp{projection.dim}-{projection.matrix}{suffix}-seed{seed}.arff"
