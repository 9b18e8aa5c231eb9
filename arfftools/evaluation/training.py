"""Training a model on all the rows."""

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import is_regression
from arfftools.data.guessing.keys import note_keys
from arfftools.evaluation.gate import Job, prepare
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.metrics import Scorer
from arfftools.scoring.splits import Splitter
from arfftools.support.errors import silenced


def trained(
    data: Dataset, recipe: Pipeline | None, splitter: Splitter, *, regression: bool = False
) -> Pipeline:
    """Fit a recipe. One with no classifier gets j48 or, for a continuous class, linear.

    Only the `splitter`'s group or time counts, and that is for ``choose``, which splits the rows.
    """
    recipes = [] if recipe is None else [recipe]
    tunes = recipe is not None and recipe.traits.tunes
    job = prepare(
        data,
        recipes,
        splitter,
        Scorer(),
        regression=regression,
        will_split=tunes,
        takes_several_labels=True,
    )
    note_keys(job.conditions.keys)
    return _fitted(job.recipes[0], job)


def fitted_on_all(job: Job) -> list[Pipeline]:
    """Fit the models to show beside their scores. Scoring has said all that there is to say."""
    with silenced():
        return [_fitted(recipe, job) for recipe in job.recipes]


def _fitted(recipe: Pipeline, job: Job) -> Pipeline:
    return Pipeline([recipe]).fit(job.data, regression=is_regression(job.data))
