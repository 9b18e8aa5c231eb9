"""Scoring recipes on a split, on folds or on a second file; and scoring a saved model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset, require_dataset
from arfftools.data.labels import class_values
from arfftools.data.schema import Schema
from arfftools.evaluation import doubts, splits
from arfftools.evaluation.leaks import remark_on_leaks
from arfftools.evaluation.predictions import id_texts
from arfftools.evaluation.results import Evaluation
from arfftools.evaluation.scoring import Part, pooled, score, tested_on
from arfftools.recipes.contenders import Contenders, ready_to_score
from arfftools.recipes.pipeline import Pipeline, as_model, is_regression
from arfftools.support.errors import DataError, OptionError
from arfftools.support.parallel import cores

# On fewer values a fold is mostly Python, and threads would only wait for each other.
_CELLS_WORTH_THREADS = 50_000


def evaluate(
    data: Dataset,
    classifiers: Contenders | None = None,
    *,
    recipes: Contenders | None = None,
    split: str | float | None = None,
    seed: int = splits.DEFAULT_SPLIT_SEED,
    folds: int | None = None,
    test: Dataset | None = None,
    model: Any = None,
    regression: bool = False,
) -> Evaluation:
    """Score on Weka's percentage split (67% by default), on its folds, or on `test`.

    `classifiers` (by default j48 and ib1; for a continuous class, linear and ibk:1) may be names,
    whole recipes, steps, Pipelines or scikit-learn estimators. Each is fitted anew on the training
    rows. A recipe of `recipes` that has no classifier is paired with each of them. A fitted
    `model` is instead scored as it is, on all of `data`.
    """
    if model is not None:
        if regression or any(x is not None for x in (classifiers, recipes, split, folds, test)):
            raise OptionError("--model is scored as it is, on all the rows: give nothing to fit")
        return _evaluate_model(as_model(model), data)
    if sum(choice is not None for choice in (split, folds, test)) > 1:
        raise OptionError("give only one of --split, --folds and --test")
    given = data
    data, whole = ready_to_score(data, classifiers, recipes, test, regression=regression)
    if test is None:
        remark_on_leaks(given.schema, whole, _options(split, seed, folds, regression))
    doubts.remark_on_data(whole, data, given.schema)
    parts: Iterable[Part]
    if test is not None:
        require_dataset(test)
        doubts.note_if_trained_on(test, given)
        parts = [Part(data, test, np.arange(len(test)))]
    else:
        pairs = _pairs(data, split, seed, folds)
        parts = (Part(data.take(train), data.take(rows), rows) for train, rows in pairs)
    is_large = matrix.stored(data.values).size >= _CELLS_WORTH_THREADS
    evaluation = score(whole, parts, folds, cores() if folds and is_large else 1)
    if test is None and not evaluation.has_scores:
        raise DataError("no test row has a class and a weight, so there is nothing to score")
    return _finished(evaluation, whole, data if test is None else test, data.schema)


def _pairs(
    data: Dataset, split: str | float | None, seed: int, folds: int | None
) -> Iterable[splits.Pair]:
    if folds is not None:
        return splits.fold_rows(class_values(data), folds, seed, stratify=not is_regression(data))
    training = splits.training_size(len(data), splits.DEFAULT_SPLIT if split is None else split)
    return [splits.split_rows(len(data), training, seed)]


def _options(
    split: str | float | None, seed: int, folds: int | None, regression: bool
) -> list[str]:
    """The same choices on a command line."""
    chosen = {"--split": split, "--folds": folds}
    chosen["--seed"] = None if seed == splits.DEFAULT_SPLIT_SEED else seed
    words = [str(word) for pair in chosen.items() if pair[1] is not None for word in pair]
    return [*words, "--regression"] if regression else words


def _evaluate_model(model: Pipeline, data: Dataset) -> Evaluation:
    require_dataset(data)
    fitted, rows = model.steps[-1], model.transform(data)
    outcome = tested_on(fitted, rows, np.arange(len(data)))
    doubts.note_if_like_training(fitted, rows)
    return _finished(pooled([model], [[outcome]], None), [model], data, model.input_schema_)


def _finished(
    evaluation: Evaluation, recipes: Sequence[Pipeline], tested: Dataset, trained: Schema
) -> Evaluation:
    doubts.remark_on_scores(evaluation, recipes)
    return replace(evaluation, ids=id_texts(tested, evaluation.rows, trained))
