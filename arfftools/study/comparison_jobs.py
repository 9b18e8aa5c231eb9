"""Taking each data set of a comparison through the gate, with one metric and one set of recipes."""

from collections.abc import Mapping

from arfftools.data.core.dataset import Dataset, require_dataset
from arfftools.data.core.labels import is_regression
from arfftools.evaluation.leaks import remark_on_leaks, require_untrained_on
from arfftools.evaluation.metrics import Scorer, default_metric
from arfftools.evaluation.splits import Splitter
from arfftools.evaluation.warnings import remark_on_splits, warn_if_unranked
from arfftools.recipes.candidates import Candidates, ready_to_score
from arfftools.study.folds import ComparedData
from arfftools.support.errors import ArffToolsError, DataError


def prepare_each(
    datasets: Mapping[str, Dataset],
    recipes: Candidates | None,
    classifiers: Candidates | None,
    splitter: Splitter,
    scorer: Scorer,
    regression: bool,
) -> tuple[dict[str, ComparedData], dict[str, str]]:
    """Give a job for each data set that can be scored, and the cause for each that cannot."""
    usable = {}
    unusable = {}
    for name, data in datasets.items():
        require_dataset(data)
        resolved, whole = ready_to_score(
            splitter.prepared(data), classifiers, recipes, regression=regression
        )
        scorer = scorer.resolved(whole, default_metric(is_regression(resolved)))
        scorer.require_positive_used()
        warn_if_unranked(whole, scorer.measure)
        require_untrained_on(whole, data)
        try:
            next(splitter.splits(resolved))
            scorer.require_suits(is_regression(resolved))
        except ArffToolsError as error:
            unusable[name] = str(error)
            continue
        remark_on_leaks(resolved.schema, whole, [], "compare")
        remark_on_splits(resolved, splitter)
        usable[name] = ComparedData(resolved, whole, splitter, scorer)
    if not usable:
        name, cause = next(iter(unusable.items()))
        raise DataError(cause, name)
    return usable, unusable
