"""A recipe as an object, made from text, from steps, or from both."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from inspect import isclass
from itertools import groupby
from typing import Any, Self

from arfftools.data.core.dataset import Dataset
from arfftools.fitting.chain import Chain
from arfftools.meta.each_label import for_each_label, with_labels_for
from arfftools.recipes.parser import parse_steps, with_sets_widened
from arfftools.steps.base import Step
from arfftools.support.errors import OptionError
from arfftools.support.input_file import UTF8


@dataclass(eq=False)
class Pipeline(Chain):
    """Filters in order, and perhaps a classifier at the end. `str()` gives its recipe.

    A step may also be recipe text, another Pipeline, or (last) a scikit-learn estimator. `fit`
    puts fitted copies in `steps`. Row filters act on the training rows only.

    In Python:
      >>> pots = arfftools.read("pots.csv")
      >>> model = arfftools.Pipeline(["impute", arfftools.J48(min_leaf=3)]).fit(pots)
      >>> print(model)
      impute | j48 --min-leaf 3
      >>> model.predict(arfftools.read("more-pots.csv"))
      ['yes', 'no', 'yes']
    """

    def __post_init__(self) -> None:
        is_list = isinstance(self.steps, Iterable) and not isinstance(self.steps, str)
        self.steps = with_sets_widened(list(_flattened(self.steps if is_list else [self.steps])))
        super().__post_init__()

    @classmethod
    def parse(cls, recipe: str, encoding: str = UTF8) -> Self:
        """Read text such as ``"pca --dim 20 | j48"``. `encoding` is that of any files it names."""
        return cls(parse_steps(recipe, encoding))

    def _resolved(self, rows: Dataset, regression: bool) -> tuple[Sequence[Step], Dataset]:
        if not rows.schema.predicted_labels:
            return super()._resolved(rows, regression)
        return for_each_label(self), with_labels_for([self], rows, None, regression)


def as_model(fitted: Any) -> Pipeline:
    """Wrap a fitted classifier or Pipeline as a Pipeline that later changes to it cannot reach."""
    if not isinstance(fitted, Step):
        raise OptionError(f"expected a fitted classifier or Pipeline, not {type(fitted).__name__}")
    model = Pipeline.of_fitted(Pipeline([fitted.as_fitted()]).steps)
    return Pipeline.of_fitted([*model.filters, model.model])


def _flattened(items: Iterable[Any]) -> Iterator[Step]:
    for item in _texts_joined(items):
        if isinstance(item, str):
            yield from parse_steps(item)
        elif isinstance(item, Chain):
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
    """Join texts that follow each other: a ``vote`` in one may take braces in another."""
    for is_text, run in groupby(items, lambda item: isinstance(item, str)):
        if is_text:
            yield " | ".join(run)
        else:
            yield from run
