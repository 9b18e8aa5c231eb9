"""Taking each data set of a comparison through the gate, with one metric and one set of recipes."""

from collections.abc import Mapping, Sequence

from arfftools.data.core.dataset import Dataset, require_dataset
from arfftools.data.core.labels import is_regression
from arfftools.evaluation.gate import Job, prepare
from arfftools.recipes.candidates import default_classifiers, paired
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.metrics import Scorer, default_metric, warn_if_unranked
from arfftools.scoring.splits import Splitter
from arfftools.support.errors import ArffToolsError, DataError, blaming, silenced


def prepare_each(
    datasets: Mapping[str, Dataset],
    recipes: Sequence[Pipeline],
    splitter: Splitter,
    scorer: Scorer,
    regression: bool,
) -> tuple[dict[str, Job], dict[str, ArffToolsError]]:
    """Give a job for each data set that can be scored, and the error of each that cannot.

    One that cannot be scored leaves a gap. One whose scores would mislead refuses the comparison.
    """
    errors: dict[str, ArffToolsError] = {}
    has_amounts: dict[str, bool] = {}
    for name, data in datasets.items():
        require_dataset(data)
        try:
            has_amounts[name] = _has_amounts(data, recipes, splitter, regression)
        except ArffToolsError as error:
            errors[name] = error

    are_all_amounts = bool(has_amounts) and all(has_amounts.values())
    whole_recipes = paired(recipes, default_classifiers(are_all_amounts))
    scorer = scorer.resolved(whole_recipes, default_metric(are_all_amounts))
    scorer.require_positive_used()
    warn_if_unranked(whole_recipes, scorer.measure)

    jobs = {}
    for name in has_amounts:
        try:
            scorer.require_suits(has_amounts[name])
        except ArffToolsError as error:
            errors[name] = error
            continue
        with blaming(name):
            jobs[name] = prepare(
                datasets[name],
                whole_recipes,
                splitter,
                scorer,
                regression=regression or has_amounts[name],
                command="compare",
            )
    if not jobs:
        first_name = next(iter(datasets))
        first = errors[first_name]
        raise DataError(
            first.fault, first_name, advice=first.advice, advised_option=first.advised_option
        )
    return jobs, errors


def _has_amounts(
    data: Dataset, recipes: Sequence[Pipeline], splitter: Splitter, regression: bool
) -> bool:
    """Tell whether the class is continuous. Raise if the data cannot be split or learned from."""
    with silenced():
        job = prepare(data, recipes, splitter, Scorer(), regression=regression, will_split=False)
    next(job.splitter.splits(job.data))
    return is_regression(job.data)
