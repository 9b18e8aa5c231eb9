"""The study's recipe in one call: several random projections, each written and scored."""

import operator
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import takewhile
from time import perf_counter
from typing import Any

from arfftools.data.core.dataset import Dataset, require_dataset
from arfftools.data.core.in_use import columns_in_use, narrowed
from arfftools.data.core.labels import with_nominal_class
from arfftools.data.core.stream import as_stream
from arfftools.data.guessing.keys import note_keys
from arfftools.data.guessing.named_class import with_named_class
from arfftools.data.provenance import codec
from arfftools.evaluation.gate import prepare
from arfftools.filters.projections.rp import STANDARDIZE_ADVICE, RandomProjection, dominance
from arfftools.formats import files, overwrites
from arfftools.formats.io import write
from arfftools.formats.numbers import rounded
from arfftools.recipes.candidates import (
    DEFAULT_CLASSIFIERS,
    Candidates,
    as_pipelines,
    as_recipes,
    paired,
)
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring import splits
from arfftools.scoring.metrics import Scorer
from arfftools.scoring.outcomes import results_of, score_split
from arfftools.scoring.results import Result
from arfftools.scoring.runs import Run, Runs
from arfftools.support import progress
from arfftools.support.allow import Allowed, allowing
from arfftools.support.checks import random_seed, whole_number
from arfftools.support.errors import DataError, note, warn
from arfftools.support.parallel import cores, map_ahead, sharing_cores

MAX_RUNS = 10_000


def rp_runs(
    data: Dataset,
    projection: RandomProjection,
    runs: int,
    *,
    out_dir: files.Location = ".",
    stem: str = "data",
    classifiers: Candidates | None = DEFAULT_CLASSIFIERS,
    recipes: Candidates | None = None,
    split: str | float = splits.DEFAULT_SPLIT,
    split_seed: int = splits.DEFAULT_SPLIT_SEED,
    decimals: int | None = None,
    group: str | None = None,
    time: str | None = None,
    allow: Allowed = (),
) -> Runs:
    """Project with `runs` seeds, from the projection's own; write and score each result.

    `classifiers` and `recipes` score each result, as in `evaluate`. With `classifiers=None`, or
    without a class that can be scored, it only writes. The files leave out the ids, so that Weka
    scores them as they were scored here.

    In Python:
      >>> spam = arfftools.read("spam.arff")
      >>> done = arfftools.rp_runs(spam, arfftools.RandomProjection(20), 2, stem="spam")
      >>> done.runs[0].file, round(done.runs[0].results[0].percent_correct, 2)
      ('spam-rp20-gaussian-seed42.arff', 79.84)
    """
    projection.check_options()
    whole_number(runs, "--runs", most=MAX_RUNS)
    seeds = range(projection.seed, projection.seed + runs)
    paths = {seed: _path(out_dir, stem, projection, seed) for seed in seeds}
    for path in paths.values():
        _require_ours_or_absent(path)
    models = [] if classifiers is None else paired(as_recipes(recipes), as_pipelines(classifiers))
    seed = random_seed(split_seed, "--split-seed")
    splitter = splits.Splitter(split=split, seed=seed, group=group, time=time)
    with allowing(allow):
        return _Runner(data, projection, models, splitter, decimals).run_all(paths)


class _Runner:
    """Projects, writes and scores one data set for each seed, and scores it unreduced too."""

    def __init__(
        self,
        data: Dataset,
        projection: RandomProjection,
        models: list[Pipeline],
        splitter: splits.Splitter,
        decimals: int | None,
    ) -> None:
        require_dataset(data)
        data = with_named_class(as_stream(data), must_be_sure=True).collect()
        try:
            data = with_nominal_class(data, "scoring projections")
        except DataError as error:
            if models:
                note(f"only writing, not scoring: {error}")
            models = []
        recipes = [Pipeline([projection, model]) for model in models]
        scorer = Scorer() if models else None
        self._job = prepare(data, recipes, splitter, scorer, will_split=bool(models))
        self._models = models
        self._projection = projection
        self._decimals = decimals
        self._split = next(splitter.splits(self._job.data)) if models else None
        if not models:
            note_keys(self._job.conditions.keys)
        self._dominance = None if projection.standardize else dominance(self._job.data)
        if self._dominance and not models:  # there is no table to say it under
            warn(self._dominance, advice=STANDARDIZE_ADVICE)

    def run_all(self, paths: dict[int, str]) -> Runs:
        tasks: list[Callable[[], Any]] = [self._score_unreduced]
        tasks += [partial(self._run, seed, path) for seed, path in paths.items()]
        finished = []
        with sharing_cores(cores()), progress.track("projecting", len(tasks)) as advance:
            for result in map_ahead(operator.call, tasks, cores()):
                finished.append(result)
                advance(1)
        full, *runs = finished
        if self._split is None:
            return Runs(runs, full, None, None)
        return Runs(
            runs,
            full,
            train_rows=len(self._split.train),
            test_rows=len(self._split.test),
            class_name=self._job.data.schema.class_name,
            conditions=self._job.conditions,
            dominance=self._dominance,
        )

    def _score_unreduced(self) -> list[Result]:
        data = self._job.data
        if self._models and data.schema.is_too_wide_to_list:
            data = narrowed(data, columns_in_use(data))
        return self._score(data)

    def _run(self, seed: int, path: str) -> Run:
        data = self._job.data
        started = perf_counter()
        reduced = replace(self._projection, seed=seed).fit(data).transform_unchecked(data)
        seconds = perf_counter() - started
        # Rounded here, so that what is scored is what the file holds.
        reduced = replace(reduced, values=rounded(reduced.values, self._decimals))
        results = self._score(reduced)
        if ids := reduced.schema.marked_columns("id"):
            reduced = narrowed(reduced, reduced.schema.all_columns_but(ids))
        os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        write(reduced, path)
        return Run(seed, path, seconds, results)

    def _score(self, table: Dataset) -> list[Result]:
        if self._split is None:
            return []
        outcomes = score_split(self._models, table, self._job.splitter, self._split)
        return results_of(self._models, [[outcome] for outcome in outcomes], table, Scorer())


def _require_ours_or_absent(path: str) -> None:
    """Refuse to replace a file that no earlier run wrote: the user did not name it."""
    if not os.path.exists(path):
        return
    overwrites.require_unread(path)
    with open(path, encoding="utf-8", errors="replace") as file:
        comments = [line[1:].rstrip("\n") for line in takewhile(_is_comment, file)]
    history = codec.decode(comments, {}).provenance.history
    if not history or history[-1].name != RandomProjection.name:
        cause = "this would be replaced, and `arfftools rp` did not write it"
        raise DataError(cause, path, advice="move it, or give another --out-dir")


def _is_comment(line: str) -> bool:
    return line.startswith("%")


def _path(folder: files.Location, stem: str, projection: RandomProjection, seed: int) -> str:
    switches = {"-standardize": projection.standardize, "-no-sqrt-dim": not projection.sqrt_dim}
    suffix = "".join(name for name, is_on in switches.items() if is_on)
    name = f"{stem}-rp{projection.dim}-{projection.matrix}{suffix}-seed{seed}.arff"
    return os.path.normpath(os.path.join(folder, name))
