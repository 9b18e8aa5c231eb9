"""What choose, vote and decide share: they fit the recipes that they hold, and combine outputs."""

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.stream import Stream
from arfftools.evaluation.scoring import OTHER_LABELS, threads_for
from arfftools.recipes.fitting import fit_recipes
from arfftools.recipes.pipeline import Pipeline, of_fitted
from arfftools.steps.base import Learned, Record, Step
from arfftools.steps.classifier import Classifier
from arfftools.steps.traits import Traits, in_sequence
from arfftools.support import progress
from arfftools.support.errors import DataError, silenced
from arfftools.support.options import option_words
from arfftools.support.parallel import map_ahead, sharing_cores

# The traits that it has only if all of its recipes do.
_OF_ALL = ("predicts_labels", "predicts_amounts", "gives_probabilities", "is_baseline")


@dataclass(eq=False)
class Meta(Classifier):
    """The parser gives it `recipes`, and `text`, which is how they were written.

    Attributes:
        recipes_: the fitted recipes that it predicts with.
        filter_seconds_: the part of its fit that went into their filters.
    """

    recipes: Sequence[Pipeline] = ()
    text: str = field(default="", repr=False)
    encoding: str = field(default="utf-8", repr=False)  # of the files that `text` names

    def fit(self, data: Dataset, *, regression: bool = False) -> Self:
        """A Pipeline calls this, and has resolved the class."""
        with self._fitting() as fresh:
            fresh.input_schema_ = data.schema
            fresh._fit(data, None, data)
        return self

    def _fit_recipes(self, recipes: Sequence[Pipeline], data: Dataset) -> None:
        def fit_batch(batch: Sequence[Pipeline]) -> list[tuple[Pipeline, float]]:
            found = {}
            for index, fit in fit_recipes([recipe.steps for recipe in batch], data):
                found[index] = of_fitted(fit.steps), sum(fit.train_seconds[:-1])
                advance(1)
            return [found[index] for index in range(len(batch))]

        # Neighbours in the set begin alike, so each thread takes a run of them.
        threads = min(threads_for(data), len(recipes))
        edges = [len(recipes) * part // threads for part in range(threads + 1)]
        batches = [recipes[start:end] for start, end in itertools.pairwise(edges)]
        with sharing_cores(threads), progress.track("fitting", len(recipes)) as advance:
            fitted = [own for batch in map_ahead(fit_batch, batches, threads) for own in batch]
        self.recipes_ = [recipe for recipe, _ in fitted]
        self.filter_seconds_ = sum(seconds for _, seconds in fitted) / threads
        if len({recipe.labels_ for recipe in self.recipes_}) > 1:
            raise DataError(OTHER_LABELS)
        first = self.recipes_[0].steps[-1]
        self.training_rows_, self.prior_ = first.training_rows_, first.prior_

    @abstractmethod
    def _combine(self, outputs: Iterator[Floats]) -> Floats:
        """Its outputs, from those of each of `recipes_` for the same rows."""

    def _outputs(self, data: Dataset) -> Floats:
        def outputs(recipe: Pipeline) -> Floats:
            return recipe.model.outputs(recipe.transform(data))

        threads = min(threads_for(data), len(self.recipes_))
        with sharing_cores(threads):
            return self._combine(map_ahead(outputs, self.recipes_, threads))

    def _streamed_outputs(self, stream: Stream) -> Iterator[Floats]:
        blocks, *copies = itertools.tee(stream, 1 + len(self.recipes_))
        each = [
            recipe.steps[-1].streamed_outputs(recipe.transform(Stream(stream.schema, copy)))
            for recipe, copy in zip(self.recipes_, copies, strict=True)
        ]
        for block in filter(len, blocks):
            yield self._combine(_next_rows(outputs, len(block)) for outputs in each)
        for outputs in each:  # a filter gives its warnings once it has seen the end
            list(outputs)

    def _input(self, data: Dataset) -> Dataset:
        return data  # each recipe matches it to its own header

    def _as_trained(self, data: Dataset) -> Dataset:
        with silenced():
            return self.recipes_[0].model.as_trained(self.recipes_[0].transform(data))

    def _complete(self) -> None:
        self.schema_, self.labels_ = self.input_schema_, self.recipes_[0].labels_

    def held_steps(self) -> Sequence[Step]:
        return getattr(self, "recipes_", self.recipes)

    @property
    def traits(self) -> Traits:
        each = [step.traits for step in self.held_steps()]
        of_all: Any = {name: all(getattr(own, name) for own in each) for name in _OF_ALL}
        is_bare = not any(recipe.filters for recipe in self.recipes)
        of_all["is_shift_invariant"] = is_bare and all(own.is_shift_invariant for own in each)
        return replace(in_sequence(each), **of_all)

    def _describe(self) -> Learned:
        """Its own table, and that of the recipe that it predicts with, if that is only one."""
        own = [{"step": self._own_text(), **row} for row in self._describe_own()]
        return own + self.recipes_[0].describe() if len(self.recipes_) == 1 else own

    @abstractmethod
    def _describe_own(self) -> Learned: ...

    def _model_text(self) -> str | None:
        return self.recipes_[0].steps[-1].model_text() if len(self.recipes_) == 1 else None

    def _own_text(self) -> str:
        return " ".join([self.name, *option_words(self)])

    def recipe_text(self) -> str:
        return f"{self.text} | {self._own_text()}"

    def _options_as_fitted(self) -> dict[str, Any]:
        return self._options()  # nobody can reach `recipes` to change them, so they need no copy

    def _records(self) -> list[Record]:
        (record,) = super()._records()
        del record.options["recipes"]
        return [record._replace(held=tuple(step.records() for step in self.recipes_))]

    def _restore(self, record: Record) -> None:
        self.recipes_ = list(self.recipes)
        super()._restore(record)


def _next_rows(outputs: Iterator[Floats], count: int) -> Floats:
    """A recipe may cut a block into pieces, so this joins them again."""
    pieces = [next(outputs)]
    while sum(map(len, pieces)) < count:
        pieces.append(next(outputs))
    return np.concatenate(pieces)
