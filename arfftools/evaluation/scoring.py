"""Training and testing classifiers: on a split, on folds, or on a second file."""

import importlib
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from arfftools.classifiers.base import Classifier, class_codes
from arfftools.classifiers.names import DEFAULT_CLASSIFIERS, Classifiers, make_classifiers
from arfftools.data.alignment import align
from arfftools.data.dataset import Dataset
from arfftools.data.labels import with_nominal_class
from arfftools.data.matrix import Floats, Indices
from arfftools.data.moments import require_usable_weights
from arfftools.evaluation import splits
from arfftools.evaluation.metrics import Result, as_count, figures
from arfftools.support import progress
from arfftools.support.errors import DataError, OptionError, first_few, note, warn


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """The scores of some classifiers on the same rows.

    `rows` gives each tested row's index in its data set, and `actual` its label index (NaN where
    missing). With folds, every row is both trained on and tested.
    """

    train_rows: int
    test_rows: int
    baseline_percent: float | None
    results: list[Result]
    labels: tuple[str, ...]
    folds: int | None
    rows: Indices = field(repr=False)
    actual: Floats = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What ``evaluate --json`` prints."""
        return {
            "train_rows": self.train_rows,
            "test_rows": self.test_rows,
            "folds": self.folds,
            "labels": list(self.labels),
            "baseline_percent": self.baseline_percent,
            "results": [result.to_dict() for result in self.results],
        }


class Part(NamedTuple):
    train: Dataset
    test: Dataset
    rows: Indices  # where the test rows came from


class _Outcome(NamedTuple):
    support_vectors: int | None
    predicted: Indices
    probability: Floats
    train_seconds: float
    test_seconds: float


def evaluate(
    data: Dataset,
    classifiers: Classifiers = DEFAULT_CLASSIFIERS,
    *,
    split: str | float | None = None,
    seed: int = splits.DEFAULT_SPLIT_SEED,
    folds: int | None = None,
    test: Dataset | None = None,
) -> Evaluation:
    """Score classifiers on Weka's percentage split (67% by default), its folds, or `test`."""
    models = make_classifiers(classifiers)
    if sum(choice is not None for choice in (split, folds, test)) > 1:
        raise OptionError("give only one of --split, --folds and --test")
    data = with_nominal_class(data, test)
    remark_on(models, data)
    parts: Iterable[Part]
    if test is not None:
        parts = [Part(data, align(test, data.schema), np.arange(len(test)))]
    else:
        share = splits.DEFAULT_SPLIT if split is None else split
        pairs = (
            [splits.split_rows(len(data), splits.training_size(len(data), share), seed)]
            if folds is None
            else splits.fold_rows(class_codes(data), folds, seed)
        )
        parts = (Part(data.take(train), data.take(rows), rows) for train, rows in pairs)
    evaluation = score(models, parts, folds)
    if test is None and evaluation.baseline_percent is None:
        raise DataError("no test row has a class and a weight, so there is nothing to score")
    return evaluation if folds is None else replace(evaluation, train_rows=len(data))


def remark_on(models: list[Classifier], data: Dataset) -> None:
    """Say once what would make the scores mislead."""
    classes = class_codes(data)
    if len(set(classes[~np.isnan(classes)].tolist())) == 1:
        warn("every row has the same class, so there is nothing to learn")
    for model in models:
        if names := model._left_out(data.schema):
            note(f"{model.name} leaves out what it cannot use: {first_few(names, 3)}")


def score(models: list[Classifier], parts: Iterable[Part], folds: int | None = None) -> Evaluation:
    """Pool the predictions of all the parts."""
    outcomes: list[list[_Outcome]] = [[] for _ in models]
    tested = []
    with progress.track("scoring", (folds or 1) * len(models)) as advance:
        for train, test, rows in parts:
            if not len(test):
                raise DataError("the test data has no rows")
            require_usable_weights(test.weights)
            for model, found in zip(models, outcomes, strict=True):
                found.append(_run(model, train, test))
                advance(1)
            tested.append(
                (rows, class_codes(test), test.weights, np.full(len(test), _majority(train)))
            )
    rows, actual, weights, guesses = map(np.concatenate, zip(*tested, strict=True))
    results = [
        _result(model, found, actual, weights)
        for model, found in zip(models, outcomes, strict=True)
    ]
    labels = models[0].labels_
    baseline = figures(labels, actual, guesses, weights)["percent_correct"]
    return Evaluation(
        train_rows=len(train),
        test_rows=len(rows),
        baseline_percent=baseline,
        results=results,
        labels=labels,
        folds=folds,
        rows=rows,
        actual=actual,
    )


def _majority(train: Dataset) -> int:
    classes = class_codes(train)
    is_known = ~np.isnan(classes)
    return int(np.bincount(classes[is_known].astype(int), train.weights[is_known]).argmax())


def _run(model: Classifier, train: Dataset, test: Dataset) -> _Outcome:
    for module in model._imports:  # loading a library is no part of training
        importlib.import_module(module)
    started = time.perf_counter()
    model.fit(train)
    trained = time.perf_counter()
    probabilities = model.predict_proba(test)
    tested = time.perf_counter()
    best = probabilities.max(axis=1)
    predicted = np.where(best > 0, probabilities.argmax(axis=1), -1)
    return _Outcome(
        getattr(model, "support_vectors_", None),
        predicted,
        best,
        trained - started,
        tested - trained,
    )


def _result(model: Classifier, outcomes: list[_Outcome], actual: Floats, weights: Floats) -> Result:
    support_vectors, predicted, probability, train_seconds, test_seconds = zip(
        *outcomes, strict=True
    )
    pooled = np.concatenate(predicted)
    return Result(
        classifier=model.name,
        **figures(model.labels_, actual, pooled, weights),
        train_seconds=sum(train_seconds),
        test_seconds=sum(test_seconds),
        support_vectors=None
        if None in support_vectors
        else as_count(float(np.mean(support_vectors))),
        predicted=pooled,
        probability=np.concatenate(probability),
    )
