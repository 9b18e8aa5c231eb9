"""A recipe as an object: filters, and perhaps a classifier at the end."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from inspect import isclass
from itertools import groupby
from typing import Any, Self

from arfftools.data.core.dataset import Dataset, require_dataset
from arfftools.data.core.labels import is_regression, with_scorable_class
from arfftools.data.core.matrix import Floats
from arfftools.data.core.stream import Stream, as_stream
from arfftools.data.matching.alignment import without_class
from arfftools.recipes.fitting import fit_recipe
from arfftools.recipes.parser import parse_steps
from arfftools.steps.base import Learned, Record, Step
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import Data, Filter, RowFilter, like
from arfftools.steps.traits import Traits, in_sequence
from arfftools.support.errors import ArffToolsError, OptionError, silenced


@dataclass(eq=False)
class Pipeline(Step):
    """Filters in order, and perhaps a classifier at the end. `str()` gives its recipe.

    A step may also be recipe text, another Pipeline, or (last) a scikit-learn estimator. `fit`
    puts fitted copies in `steps`. Row filters act on the training rows only.
    """

    steps: Sequence[Any]

    name = "pipeline"

    def __post_init__(self) -> None:
        is_list = isinstance(self.steps, Iterable) and not isinstance(self.steps, str)
        self.steps = list(_flattened(self.steps if is_list else [self.steps]))
        sets = [step for step in self.steps if step.takes_braces and not step.is_fitted]
        if sets and len(self.steps) > 1:  # a set takes in the steps around it, as in one text
            self.steps = parse_steps(self.recipe_text(), sets[0].encoding, made=self.steps)
        self._check_options()

    @classmethod
    def parse(cls, recipe: str, encoding: str = "utf-8") -> Self:
        """From text such as ``"pca --dim 20 | j48"``. `encoding` is that of any files it names."""
        return cls(parse_steps(recipe, encoding))

    @property
    def labels_(self) -> tuple[str, ...]:
        return self.model.labels_

    def fit(self, data: Dataset | Stream, *, regression: bool = False) -> Self:
        """Fit each step on what the one before gives. `regression` is as for a classifier."""
        self._fit(data, regression, wants_output=False)
        return self

    def fit_transform(self, data: Data, *, regression: bool = False) -> Data:
        """Fit, and give the training rows as the last filter leaves them."""
        return like(data, self._fit(data, regression, wants_output=True))

    def transform(self, data: Data) -> Data:
        """New rows, through the column filters."""
        stream = as_stream(data)
        for step in self.as_fitted().filters:
            if not isinstance(step, RowFilter):
                stream = step.transform(stream)
        return data if stream is data else like(data, stream)

    def predict(self, data: Dataset) -> list[Any]:
        """Each row's likeliest label, or its number."""
        return self.model.predict(self.transform(without_class(data, self.input_schema_)))

    def predict_proba(self, data: Dataset) -> Floats:
        """For each row, the probability of each of `labels_`."""
        return self.model.predict_proba(self.transform(without_class(data, self.input_schema_)))

    @property
    def filters(self) -> list[Filter]:
        return [step for step in self.steps if isinstance(step, Filter)]

    @property
    def classifier(self) -> Classifier | None:
        last = self.steps[-1]
        return last if isinstance(last, Classifier) else None

    def _fit(self, data: Dataset | Stream, regression: bool, wants_output: bool) -> Stream:
        with self._fitting() as fresh:
            stream = as_stream(data)
            if fresh.classifier:
                rows = with_class_for([fresh], stream.collect(), regression=regression)
                fit = fit_recipe(fresh.steps, rows)
                fresh.input_schema_, fresh.steps = rows.schema, list(fit.steps)
                return as_stream(fit.train)
            # Filters alone pass the stream along, and need not hold the rows.
            fresh.input_schema_, fresh.steps = stream.schema, [step.clone() for step in fresh.steps]
            for step in fresh.steps:
                if wants_output or step is not fresh.steps[-1]:
                    stream = step.fit_transform(stream)
                else:
                    step.fit(stream)
        return stream

    @property
    def model(self) -> Classifier:
        """The fitted classifier at the end. OptionError if there is none."""
        model = self.as_fitted().classifier
        if model is None:
            raise OptionError(f"the recipe {str(self)!r} has no classifier, so it cannot predict")
        return model

    def _check_options(self) -> None:
        if not self.steps:
            raise OptionError("a recipe needs at least one step")
        for step in self.steps[:-1]:
            if isinstance(step, Classifier):
                raise OptionError(f"{step.name} is a classifier, so it must be the last step")
        for step in self.steps:
            step.check_options()

    @property
    def traits(self) -> Traits:
        return in_sequence([step.traits for step in self.steps])

    def _describe(self) -> Learned:
        return [
            {"step": step.recipe_text(), **row} for step in self.steps for row in step.describe()
        ]

    def recipe_text(self) -> str:
        return " | ".join(step.recipe_text() for step in self.steps)

    def held_steps(self) -> Sequence[Step]:
        return self.steps

    def fitted_text(self) -> str:
        return " | ".join(step.fitted_text() for step in self.steps)

    def _options_as_fitted(self) -> dict[str, Any]:
        return {"steps": [step.as_fitted() for step in self.steps]}

    def _records(self) -> list[Record]:
        return [
            record._replace(in_recipe=isinstance(step, RowFilter))
            for step in self.steps
            for record in step.records()
        ]


def as_model(fitted: Any) -> Pipeline:
    """A fitted classifier or Pipeline, as a Pipeline that later changes to it cannot reach."""
    model = of_fitted(Pipeline([fitted.as_fitted()]).steps)
    _ = model.model
    return model


def of_fitted(steps: Sequence[Step]) -> Pipeline:
    pipeline = Pipeline(steps)
    pipeline.input_schema_ = steps[0].input_schema_
    pipeline.finish()
    return pipeline


def plain_recipes(recipes: Iterable[Pipeline]) -> list[Pipeline]:
    """The recipes, with each that ends in choose, vote or decide replaced by those it holds."""
    found = []
    for recipe in recipes:
        *filters, last = recipe.steps
        inside = [Pipeline([*filters, *own.steps]) for own in plain_recipes(last.held_steps())]
        found += inside or [recipe]
    return found


def with_class_for(
    recipes: Sequence[Pipeline],
    data: Dataset,
    test: Dataset | None = None,
    *,
    regression: bool = False,
) -> Dataset:
    """The class as these recipes will predict it, resolved once so that all splits agree."""
    require_dataset(data)
    recipes = plain_recipes(recipes)
    target = data.schema.class_attribute
    if target and target.kind != "nominal" and any(_labels_the_class(r, data) for r in recipes):
        data = Pipeline.parse("nominal").fit_transform(data)
    wants_numbers = any(r.classifier and not r.traits.predicts_labels for r in recipes)
    regression = regression or (wants_numbers and is_regression(data))
    return with_scorable_class(data, test, regression=regression)


def fit_through(
    recipe: Pipeline, data: Dataset, is_wanted: Callable[[Traits], bool]
) -> list[Filter]:
    """The filters whose traits are wanted, fitted quietly, to see what they do to the header."""
    filters = recipe.filters
    wanted = [index for index, step in enumerate(filters) if is_wanted(step.traits)]
    if not wanted:
        return []
    with silenced():
        fitted = Pipeline(filters[: wanted[-1] + 1]).fit(data)
    return [fitted.steps[index] for index in wanted]


def _labels_the_class(recipe: Pipeline, data: Dataset) -> bool:
    """Does a step list the class's labels? That is done once, as a header would, not by fold."""
    try:
        listing = fit_through(recipe, data, lambda traits: traits.only_lists_labels)
    except ArffToolsError:  # an earlier step needs the class resolved, and will get it so
        return False
    return any(s.input_schema_.class_attribute != s.output_schema_.class_attribute for s in listing)


def _flattened(items: Iterable[Any]) -> Iterator[Step]:
    for item in _texts_joined(items):
        if isinstance(item, str):
            yield from parse_steps(item)
        elif isinstance(item, Pipeline):
            yield from item.steps
        elif isinstance(item, Step):
            yield item
        elif hasattr(item, "get_params") and hasattr(item, "predict") and not isclass(item):
            from arfftools.classifiers.adapter import Adapter

            yield Adapter(item)
        else:
            raise OptionError(
                "expected recipe text, a step such as arfftools.J48() or a scikit-learn "
                f"classifier, not {type(item)}"
            )


def _texts_joined(items: Iterable[Any]) -> Iterator[Any]:
    """Texts that follow each other are one: a ``vote`` in one may take braces in another."""
    for is_text, run in groupby(items, lambda item: isinstance(item, str)):
        own = list(run)
        yield from [" | ".join(own)] if is_text else own
