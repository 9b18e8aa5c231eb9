"""One task of a study: some methods on one split, at their dimensions, with their classifiers."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arfftools.data.dataset import Dataset
from arfftools.data.schema import predictors_of
from arfftools.evaluation.scoring import Part, score
from arfftools.filters.projections.pca import PCA
from arfftools.recipes.contenders import as_pipelines
from arfftools.study.design import Slot, Split, rows_of, seed_of
from arfftools.study.methods import is_unreduced
from arfftools.study.reductions import Reduced, at_each_dimension, reduced, scaling_steps
from arfftools.study.settings import (
    StudySettings,
    known_methods,
    method_scaling,
    method_steps,
    steps_ahead,
    unreduced_names,
)
from arfftools.study.threads import on_one_thread
from arfftools.support.errors import DataError, silenced

# The fields of a Trial that are those of a Result.
_FIGURES = (
    *("correct", "percent_correct", "f_measure", "kappa", "macro_f", "auc", "mcc", "correlation"),
    *("mae", "rmse", "support_vectors", "train_seconds", "test_seconds"),
)


class Trial(NamedTuple):
    """A line of trials.csv. `columns` is below `dim` where the rank or the attributes ran out.

    `scaling` is that of the data which the method reduced: raw, standardized or normalized.
    """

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
    percent_correct: float | None
    f_measure: float | None
    kappa: float | None
    retained_percent: float | None
    support_vectors: float | None
    reduce_seconds: float
    train_seconds: float
    test_seconds: float
    # Folders of version 1 have none of these.
    fold: int | None = None
    scaling: str = ""
    macro_f: float | None = None
    auc: float | None = None
    mcc: float | None = None
    correlation: float | None = None
    mae: float | None = None
    rmse: float | None = None


def slot_of(trial: Trial) -> Slot:
    return Slot(
        Split(trial.repeat, trial.fold), trial.method, trial.run, trial.dim, trial.classifier
    )


def run_slots(settings: StudySettings, slots: Sequence[Slot], data: Dataset) -> list[Trial]:
    """The slots are all of one split."""
    by_run: dict[tuple[str, int], list[Slot]] = defaultdict(list)
    for slot in slots:
        by_run[slot.method, slot.run].append(slot)
    train, test = rows_of(data, settings, slots[0].split)
    with silenced():
        with on_one_thread(ahead := steps_ahead(settings)):
            part = reduced(ahead, Part(data.take(train), data.take(test), test)).part
        everything = None
        if settings.fit_on == "all":
            everything = Dataset.concatenate([part.train, part.test]) if ahead else data
        trials = [t for own in by_run.values() for t in _trials(settings, own, part, everything)]
    # The rows that a recipe adds or drops do not change how far the splits overlap.
    return [trial._replace(train_rows=len(train)) for trial in trials]


def _trials(
    settings: StudySettings, slots: Sequence[Slot], part: Part, everything: Dataset | None
) -> Iterator[Trial]:
    """The slots are all of one run of one method."""
    split, method, run, *_ = slots[0]
    seed = seed_of(settings, split, run)
    dims = dict.fromkeys(slot.dim for slot in slots)
    recipes = {dim: method_steps(settings, method, dim, seed) for dim in dims if dim}
    models = [recipe.steps[-1] for recipe in as_pipelines(settings.classifiers)]
    with on_one_thread(itertools.chain(models, *recipes.values())):
        if is_unreduced(method):
            scaling = next(s for s, name in unreduced_names(settings).items() if name == method)
            scaler = scaling_steps(scaling, part.train, settings)
            reductions: Iterator[Reduced] = iter([reduced(scaler, part, everything)])
        else:
            scaling = method_scaling(settings, method)
            reductions = at_each_dimension(recipes, part, everything)
        is_random = bool(recipes) and known_methods(settings)[method].is_random
        for dim, (smaller, last, seconds) in zip(dims, reductions, strict=True):
            if smaller.train.schema.class_attribute != part.train.schema.class_attribute:
                raise DataError(f"{method} changes the class; do that first, in a pipe")
            wanted = as_pipelines([slot.classifier for slot in slots if slot.dim == dim])
            evaluation = score(wanted, [smaller])
            if not evaluation.has_scores:
                raise DataError(f"no test row of split {split.repeat} has a class and a weight")
            columns = len(predictors_of(smaller.train.schema, "numeric", "nominal"))
            # After other steps, a share of the variance would not be of the data's.
            is_alone = dim is not None and len(recipes[dim]) == 1
            retained = last.retained_percent_ if is_alone and isinstance(last, PCA) else None
            for result in evaluation.results:
                yield Trial(
                    method=method,
                    dim=dim,
                    classifier=result.recipe,
                    repeat=split.repeat,
                    fold=split.fold,
                    run=run,
                    seed=seed if is_random else None,
                    columns=columns if dim else None,
                    scaling=scaling,
                    train_rows=len(part.train),
                    test_rows=len(part.test),
                    retained_percent=retained,
                    reduce_seconds=seconds,
                    **{name: getattr(result, name) for name in _FIGURES},
                )
