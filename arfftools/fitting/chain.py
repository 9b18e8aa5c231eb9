"""Steps that run one after another: filters, and perhaps a classifier at the end."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from arfftools.data.core.dataset import Dataset, require_dataset
from arfftools.data.core.labels import is_regression, with_scorable_class
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, as_stream
from arfftools.data.guessing.keys import as_ids, key_columns, note_keys
from arfftools.data.guessing.named_class import with_named_class
from arfftools.data.matching.alignment import without_class
from arfftools.filters.columns.nominal import Nominal
from arfftools.fitting.fit import fit_recipe
from arfftools.fitting.saved_model import model_records
from arfftools.steps.base import Learned, Scoring, Step
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import ColumnFilter, Data, Filter, RowFilter, like
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits, in_sequence
from arfftools.support.allow import Allowed, allowing
from arfftools.support.errors import ArffToolsError, OptionError, silenced

AnyChain = TypeVar("AnyChain", bound="Chain")

# A lazy stream nests a few calls for each step, and Python's stack holds only so many.
_MOST_LAZY_STEPS = 40


@dataclass(eq=False)
class Chain(Step):
    """A recipe's steps, as objects. `Pipeline` is the public one, which takes text too."""

    steps: Sequence[Any]

    name = "pipeline"

    def __post_init__(self) -> None:
        self.steps = list(self.steps)
        self._check_options()

    @classmethod
    def of_fitted(cls, steps: Sequence[Step]) -> Self:
        chain = cls(steps)
        chain.input_schema_ = steps[0].input_schema_
        chain.finish()
        return chain

    @property
    def filters(self) -> list[Filter]:
        return [step for step in self.steps if isinstance(step, Filter)]

    @property
    def classifier(self) -> Classifier | None:
        last = self.steps[-1]
        return last if isinstance(last, Classifier) else None

    @property
    def model(self) -> Classifier:
        """The fitted classifier at the end. OptionError if there is none."""
        model = self.as_fitted().classifier
        if model is None:
            raise OptionError(f"the recipe {str(self)!r} has no classifier, so it cannot predict")
        return model

    @property
    def labels_(self) -> tuple[str, ...]:
        return self.model.labels_

    @property
    def traits(self) -> Traits:
        return in_sequence([step.traits for step in self.steps])

    def fit(self, data: Dataset | Stream, *, regression: bool = False, allow: Allowed = ()) -> Self:
        """Fit each step on what the one before gives. `regression` is as for a classifier."""
        with allowing(allow):
            self._fit(data, regression, wants_output=False)
        return self

    def fit_transform(self, data: Data, *, regression: bool = False) -> Data:
        """Fit, and give the training rows as the last filter leaves them."""
        return like(data, self._fit(data, regression, wants_output=True))

    def transform(self, data: Data, *, allow: Allowed = ()) -> Data:
        """Pass new rows through the column filters. The first that knows ranges checks them."""
        with allowing(allow):
            return self._transform(data, checks_ranges=True)

    def transform_unchecked(self, data: Data) -> Data:
        """Transform rows that may lie anywhere, such as those of a fold."""
        return self._transform(data, checks_ranges=False)

    def predict(self, data: Dataset, *, allow: Allowed = ()) -> list[Any]:
        """Give each row's likeliest label, or its number."""
        rows = without_class(data, self.as_fitted().input_schema_)
        with allowing(allow):
            return self.model.predict(self.checked_rows(rows))

    def predict_proba(self, data: Dataset, *, allow: Allowed = ()) -> Floats:
        """Give, for each row, the probability of each of `labels_`."""
        rows = without_class(data, self.as_fitted().input_schema_)
        with allowing(allow):
            return self.model.predict_proba(self.checked_rows(rows))

    def margins(self, data: Dataset, *, allow: Allowed = ()) -> Floats | None:
        """Score each row for each label, if the classifier gives votes and no probabilities."""
        rows = without_class(data, self.as_fitted().input_schema_)
        with allowing(allow):
            return self.model.margins(self.checked_rows(rows))

    def recipe_text(self) -> str:
        return " | ".join(step.recipe_text() for step in self.steps)

    def fitted_text(self) -> str:
        return " | ".join(step.fitted_text() for step in self.steps)

    def held_steps(self) -> Sequence[Step]:
        return self.steps

    def tuned_for(self, scoring: Scoring) -> Self:
        last = self.steps[-1].tuned_for(scoring)
        return self if last is self.steps[-1] else type(self)([*self.steps[:-1], last])

    def plain_recipes(self) -> list[Self]:
        """List the recipes that its choose, vote or decide holds; without one, itself."""
        *filters, last = self.steps
        held = plain_recipes(last.held_steps())
        return [type(self)([*filters, *recipe.steps]) for recipe in held] or [self]

    def fit_through(self, data: Dataset, is_wanted: Callable[[Traits], bool]) -> list[Filter]:
        """Fit copies of the filters whose traits are wanted, quietly, to see what they do."""
        return [step for step in self.fit_as_far_as(data, is_wanted) if is_wanted(step.traits)]

    def fit_as_far_as(self, data: Dataset, is_wanted: Callable[[Traits], bool]) -> list[Filter]:
        """Fit copies of all the filters up to the last whose traits are wanted, quietly."""
        wanted = [index for index, step in enumerate(self.filters) if is_wanted(step.traits)]
        if not wanted:
            return []
        with silenced():
            return Chain(self.filters[: wanted[-1] + 1]).fit(data).filters

    def checked_rows(self, rows: Dataset) -> Dataset:
        """Filter new rows. As in a saved model, the first step that knows ranges checks them."""
        is_checked = False
        for step in self.as_fitted().steps:
            if not is_checked and step.knows_ranges:
                step.require_in_range(rows)
                is_checked = True
            if isinstance(step, ColumnFilter):
                rows = step.transform_unchecked(rows)
        return rows

    def _transform(self, data: Data, checks_ranges: bool) -> Data:
        stream = as_stream(data)
        filters = [step for step in self.as_fitted().filters if not isinstance(step, RowFilter)]
        checker = next((step for step in filters if checks_ranges and step.knows_ranges), None)
        for count, step in enumerate(filters, start=1):
            transform = step.transform if step is checker else step.transform_unchecked
            stream = _kept_shallow(transform(stream), count)
        return data if stream is data else like(data, stream)

    def _fit(self, data: Dataset | Stream, regression: bool, wants_output: bool) -> Stream:
        with self._fitting() as fresh:
            stream = as_stream(data)
            if fresh.classifier:
                return fresh._fit_model(stream, regression)
            # Filters alone pass the stream along, and need not hold the rows.
            fresh.input_schema_ = stream.schema
            fresh.steps = [step.clone() for step in fresh.steps]
            for count, step in enumerate(fresh.steps, start=1):
                if wants_output or step is not fresh.steps[-1]:
                    stream = _kept_shallow(step.fit_transform(stream), count)
                else:
                    step.fit(stream)
        return stream

    def _fit_model(self, stream: Stream, regression: bool) -> Stream:
        rows, keys = with_roles_for([self], stream.collect())
        note_keys(keys)
        steps, rows = self._resolved(rows, regression)
        fit = fit_recipe(steps, rows)
        self.input_schema_ = rows.schema
        self.steps = list(fit.steps)
        return as_stream(fit.train)

    def _resolved(self, rows: Dataset, regression: bool) -> tuple[Sequence[Step], Dataset]:
        """Give the steps to fit, and the rows with their class as those will predict it."""
        return self.steps, with_class_for([self], rows, regression=regression)

    def _check_options(self) -> None:
        if not self.steps:
            raise OptionError("a recipe needs at least one step")
        for step in self.steps[:-1]:
            if isinstance(step, Classifier):
                raise OptionError(f"{step.name} is a classifier, so it must be the last step")
        for step in self.steps:
            step.check_options()

    def _describe(self) -> Learned:
        return [
            {"step": step.recipe_text(), **row} for step in self.steps for row in step.describe()
        ]

    def _options_as_fitted(self) -> dict[str, Any]:
        return {"steps": [step.as_fitted() for step in self.steps]}

    def _records(self) -> list[Record]:
        if self.classifier:
            return model_records(self.filters, self.classifier)
        return [
            record._replace(in_recipe=isinstance(step, RowFilter))
            for step in self.steps
            for record in step.records()
        ]


def plain_recipes(recipes: Iterable[AnyChain]) -> list[AnyChain]:
    """Replace each recipe that ends in choose, vote or decide by those that it holds."""
    return [plain for recipe in recipes for plain in recipe.plain_recipes()]


def with_class_for(
    recipes: Sequence[Chain],
    data: Dataset,
    test: Dataset | None = None,
    *,
    regression: bool = False,
) -> Dataset:
    """Resolve the class as these recipes will predict it, once, so that all splits agree."""
    require_dataset(data)
    recipes = plain_recipes(recipes)
    target = data.schema.class_attribute
    has_no_labels = target is not None and target.kind != "nominal"
    if has_no_labels and any(_labels_the_class(recipe, data) for recipe in recipes):
        data = Nominal().fit_transform(data)
    learners = [recipe.classifier.traits for recipe in recipes if recipe.classifier]
    needs_amounts = any(not learner.predicts_labels for learner in learners)
    needs_labels = bool(learners) and not any(learner.predicts_amounts for learner in learners)
    regression = regression or (needs_amounts and is_regression(data))
    return with_scorable_class(data, test, regression=regression, takes_codes=needs_labels)


def with_roles_for(
    recipes: Sequence[Chain], data: Dataset, test: Dataset | None = None, must_be_sure: bool = True
) -> tuple[Dataset, tuple[str, ...]]:
    """Settle the class, and make ids of the rows' keys. Give the keys' names too."""
    schema = with_named_class(as_stream(data), must_be_sure=must_be_sure).schema
    data = data if schema is data.schema else replace(data, schema=schema)
    keys = _keys_for(recipes, data, test)
    return data.with_schema(as_ids(schema, keys)), tuple(schema.names[column] for column in keys)


def _keys_for(recipes: Sequence[Chain], data: Dataset, test: Dataset | None) -> list[int]:
    """List the predictors that are keys, less any short texts that a recipe reads as words."""
    keys = key_columns(data, test)
    if not any(data.schema.attributes[column].kind == "nominal" for column in keys):
        return keys
    read_as_words = set[str]()
    for recipe in plain_recipes(recipes):
        for step in recipe.fit_through(data, lambda traits: traits.takes_text):
            read_as_words |= _text_names(step.input_schema_) - _text_names(step.output_schema_)
    return [column for column in keys if data.schema.names[column] not in read_as_words]


def _text_names(schema: Schema) -> set[str]:
    return {schema.names[column] for column in schema.predictors("nominal", "string")}


def _labels_the_class(recipe: Chain, data: Dataset) -> bool:
    """Tell whether a step lists the class's labels. That is done once, as a header would."""
    try:
        listing = recipe.fit_through(data, lambda traits: traits.only_lists_labels)
    except ArffToolsError:  # an earlier step needs the class resolved, and will get it so
        return False
    return any(s.input_schema_.class_attribute != s.output_schema_.class_attribute for s in listing)


def _kept_shallow(stream: Stream, steps_done: int) -> Stream:
    """Hold the rows after every so many steps of a very long recipe."""
    return stream if steps_done % _MOST_LAZY_STEPS else as_stream(stream.collect())
