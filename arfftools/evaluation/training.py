"""Fitting one recipe on all the rows, with the checks that scoring would make."""

from arfftools.data.dataset import Dataset
from arfftools.evaluation.doubts import remark_on_data
from arfftools.recipes.contenders import Contenders, default_classifiers, ready_to_score
from arfftools.recipes.pipeline import Pipeline, classifier_of, is_regression, with_class_for
from arfftools.support.errors import silenced


def trained(data: Dataset, recipe: Pipeline | None, *, regression: bool = False) -> Pipeline:
    """A recipe with no classifier gets j48 or, for a continuous class, linear."""
    steps = [] if recipe is None else [recipe]
    settled = with_class_for(steps, data, regression=regression)
    if recipe is None or not classifier_of(recipe):
        steps.append(Pipeline.parse(default_classifiers(is_regression(settled)).split(",")[0]))
    model = Pipeline(steps)
    remark_on_data([model], settled, data.schema)
    return model.fit(settled, regression=is_regression(settled))


def fitted_on_all(
    data: Dataset, classifiers: Contenders | None, recipes: Contenders | None, *, regression: bool
) -> list[Pipeline]:
    """The models to show beside their scores. Scoring has said all that there is to say."""
    with silenced():
        data, whole = ready_to_score(data, classifiers, recipes, regression=regression)
        return [Pipeline([recipe]).fit(data, regression=is_regression(data)) for recipe in whole]
