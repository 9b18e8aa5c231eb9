"""One task of a study: one method on one split, at every dimension, with every classifier."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from arfftools.data.dataset import Dataset
from arfftools.evaluation.scoring import Part, score
from arfftools.evaluation.splits import split_rows
from arfftools.filters.columns.standardize import Standardize
from arfftools.filters.projections.kpca import KernelPCA
from arfftools.filters.projections.pca import PCA
from arfftools.filters.projections.projection import Projection, columns_made, cut_to
from arfftools.filters.projections.rp import RandomProjection
from arfftools.recipes.contenders import as_pipelines
from arfftools.steps.filter import Filter
from arfftools.study.settings import FULL, StudySettings
from arfftools.study.threads import on_one_thread
from arfftools.support.errors import DataError, silenced


class Task(NamedTuple):
    method: str
    repeat: int  # from 1, like `run`
    run: int


class Trial(NamedTuple):
    """A line of trials.csv. `columns` is below `dim` where a decomposition ran out of rank."""

    method: str
    dim: int | None
    classifier: str
    repeat: int
    run: int
    seed: int | None
    columns: int | None
    train_rows: int
    test_rows: int
    correct: float
    percent_correct: float
    f_measure: float | None
    kappa: float | None
    retained_percent: float | None
    support_vectors: float | None
    reduce_seconds: float
    train_seconds: float
    test_seconds: float


def plan(settings: StudySettings) -> dict[Task, int]:
    """Every task, with the number of trials that it gives."""
    return {
        Task(method, repeat, run): len(settings.classifiers)
        * (1 if method == FULL else len(settings.dims or ()))
        for repeat in range(1, settings.repeats + 1)
        for method in (FULL, *settings.methods)
        for run in range(1, (settings.runs if method == "rp" else 1) + 1)
    }


def run_task(data: Dataset, settings: StudySettings, task: Task) -> list[Trial]:
    reducer = KernelPCA(1) if task.method == "kpca" else PCA(1)
    models = [recipe.steps[-1] for recipe in as_pipelines(settings.classifiers)]
    with silenced(), on_one_thread([reducer, *models]):
        return list(_trials(data, settings, task))


def _trials(data: Dataset, settings: StudySettings, task: Task) -> Iterator[Trial]:
    split_seed = settings.split_seed + task.repeat - 1
    train_rows, test_rows = split_rows(len(data), settings._training_size(len(data)), split_seed)
    train, test = data.take(train_rows), data.take(test_rows)
    seed = settings.seed + (task.repeat - 1) * settings.runs + task.run - 1
    basis = train if settings.fit_on == "train" else data
    for dim, reducer, fit_seconds in _reducers(basis, settings, task.method, seed):
        started = time.perf_counter()
        reduced = [rows if reducer is None else reducer.transform(rows) for rows in (train, test)]
        reduce_seconds = fit_seconds + time.perf_counter() - started
        part = Part(reduced[0], reduced[1], test_rows)
        for result in score(as_pipelines(settings.classifiers), [part]).results:
            if result.percent_correct is None:
                raise DataError(f"no test row of split {task.repeat} has a class and a weight")
            yield Trial(
                method=task.method,
                dim=dim,
                classifier=result.recipe,
                repeat=task.repeat,
                run=task.run,
                seed=seed if task.method == "rp" else None,
                columns=columns_made(reducer) if isinstance(reducer, Projection) else None,
                train_rows=len(train),
                test_rows=len(test),
                correct=result.correct,
                percent_correct=result.percent_correct,
                f_measure=result.f_measure,
                kappa=result.kappa,
                retained_percent=reducer.retained_percent_ if isinstance(reducer, PCA) else None,
                support_vectors=result.support_vectors,
                reduce_seconds=reduce_seconds,
                train_seconds=result.train_seconds,
                test_seconds=result.test_seconds,
            )


def _reducers(
    basis: Dataset, settings: StudySettings, method: str, seed: int
) -> Iterator[tuple[int | None, Filter | None, float]]:
    """A fitted filter for each dimension, and the seconds that fitting it alone would take."""
    dims = settings.dims or ()
    started = time.perf_counter()
    if method == FULL:
        scaler = Standardize().fit(basis) if settings.standardize else None
        yield None, scaler, time.perf_counter() - started
    elif method == "rp":
        for dim in dims:
            started = time.perf_counter()
            options = (settings.matrix, seed, settings.standardize, settings.sqrt_dim)
            projection = RandomProjection(dim, *options).fit(basis)
            yield dim, projection, time.perf_counter() - started
    else:
        whole = KernelPCA(max(dims)) if method == "kpca" else PCA(max(dims), center=method == "pca")
        whole.fit(basis)
        # The decomposition is the cost, whatever is kept of it: each dimension is charged it all.
        seconds = time.perf_counter() - started
        for dim in dims:
            yield dim, cut_to(whole, dim), seconds
