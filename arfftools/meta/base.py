"""What choose, vote and decide share: they fit the recipes that they hold, and combine outputs."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.stream import Stream
from arfftools.fitting.chain import Chain
from arfftools.fitting.class_units import require_one_class
from arfftools.fitting.fit import Fit, fit_recipes
from arfftools.scoring.outcomes import OTHER_LABELS, threads_for
from arfftools.steps.base import Learned, Scoring, Step
from arfftools.steps.classifier import Classifier
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits, in_sequence
from arfftools.support import progress
from arfftools.support.errors import DataError, silenced
from arfftools.support.options import option_words
from arfftools.support.parallel import map_ahead, sharing_cores


@dataclass(eq=False)
class Meta(Classifier):
    """The parser gives it `recipes`, their `text`, and the stages as they were `written`.

    Attributes:
        recipes_: the fitted recipes that it predicts with.
        filter_seconds_: the part of its fit that went into their filters.
    """

    recipes: Sequence[Chain] = ()
    text: str = field(default="", repr=False)
    written: Sequence[Any] = field(default=(), repr=False)

    recipes_: Sequence[Chain] = field(default=(), init=False, repr=False)

    def fit_resolved(self, data: Dataset, *, regression: bool = False) -> Self:
        """Fit the recipes. A Pipeline calls this, and has resolved the class."""
        with self._fitting() as fresh:
            require_one_class(self.recipes, data)
            fresh.input_schema_ = data.schema
            fresh._fit(data, None, data)
        return self

    @property
    def traits(self) -> Traits:
        each = [recipe.traits for recipe in self.held_steps()]
        is_bare = not any(recipe.filters for recipe in self.recipes)
        return replace(
            in_sequence(each),
            predicts_labels=all(traits.predicts_labels for traits in each),
            predicts_amounts=all(traits.predicts_amounts for traits in each),
            gives_probabilities=all(traits.gives_probabilities for traits in each),
            gives_margins=False,
            is_baseline=all(traits.is_baseline for traits in each),
            is_shift_invariant=is_bare and all(traits.is_shift_invariant for traits in each),
        )

    def held_steps(self) -> Sequence[Step]:
        return self.recipes_ or self.recipes

    def written_stages(self) -> Sequence[Any]:
        return self.written

    def tuned_for(self, scoring: Scoring) -> Self:
        if not self.traits.tunes:
            return self
        return replace(self, recipes=[recipe.tuned_for(scoring) for recipe in self.recipes])

    def recipe_text(self) -> str:
        return f"{self.text} | {self._stage_text()}" if self.text else self._stage_text()

    def _fit_recipes(self, recipes: Sequence[Chain], data: Dataset) -> None:
        def fit_batch(batch: Sequence[Chain]) -> list[Fit]:
            fits = {}
            for index, fit in fit_recipes([recipe.steps for recipe in batch], data):
                fits[index] = fit._replace(train=data)  # so that its table can be freed
                advance(1)
            return [fits[index] for index in range(len(batch))]

        # Neighbours in the set begin alike, so each thread takes a run of them.
        threads = min(threads_for(data), len(recipes))
        edges = [len(recipes) * part // threads for part in range(threads + 1)]
        batches = [recipes[start:end] for start, end in itertools.pairwise(edges)]
        with sharing_cores(threads), progress.track("fitting", len(recipes)) as advance:
            fits = [fit for batch in map_ahead(fit_batch, batches, threads) for fit in batch]
        self.recipes_ = [Chain.of_fitted(fit.steps) for fit in fits]
        self.filter_seconds_ = sum(sum(fit.train_seconds[:-1]) for fit in fits) / threads
        self._require_same_labels()
        first = self.recipes_[0].model
        self.training_rows_ = first.training_rows_
        self.prior_ = first.prior_

    def _require_same_labels(self) -> None:
        if len({recipe.labels_ for recipe in self.recipes_}) > 1:
            raise DataError(OTHER_LABELS)

    @abstractmethod
    def _combine(self, outputs: Iterator[Floats]) -> Floats:
        """Give its outputs, from those of each of `recipes_` for the same rows."""

    def _outputs(self, data: Dataset) -> Floats:
        return self._combined(data, lambda model, rows: model.outputs(rows))

    def _outputs_by_size(self, data: Dataset, sizes: Sequence[int]) -> list[Floats]:
        """Ask each recipe as scoring would ask it alone. A Meta itself has only one size."""

        def as_scored(model: Classifier, rows: Dataset) -> Floats:
            return model.outputs_by_size(rows, [model.size_value])[model.size_value]

        return [self._combined(data, as_scored)]

    def _combined(self, data: Dataset, ask: Callable[[Classifier, Dataset], Floats]) -> Floats:
        def outputs(recipe: Chain) -> Floats:
            return ask(recipe.model, recipe.transform_unchecked(data))

        threads = min(threads_for(data), len(self.recipes_))
        with sharing_cores(threads):
            return self._combine(map_ahead(outputs, self.recipes_, threads))

    def _streamed_outputs(self, stream: Stream) -> Iterator[Floats]:
        blocks, *copies = itertools.tee(stream, 1 + len(self.recipes_))
        each = [
            recipe.model.streamed_outputs(recipe.transform_unchecked(Stream(stream.schema, copy)))
            for recipe, copy in zip(self.recipes_, copies, strict=True)
        ]
        for block in filter(len, blocks):
            yield self._combine(_next_rows(outputs, len(block)) for outputs in each)
        for outputs in each:  # a filter gives its warnings once it has seen the end
            list(outputs)

    def _input(self, data: Dataset) -> Dataset:
        return data  # each recipe matches it to its own header

    def _as_trained(self, data: Dataset) -> Dataset:
        first = self.recipes_[0]
        with silenced():
            return first.model.as_trained(first.transform_unchecked(data))

    def _complete(self) -> None:
        self.schema_ = self.input_schema_
        self.labels_ = self.recipes_[0].labels_

    def _describe(self) -> Learned:
        """Give its own table, and that of the recipe that it predicts with, if that is only one."""
        rows = [{"step": self._stage_text(), **row} for row in self._describe_stage()]
        if len(self.recipes_) == 1:
            rows += self.recipes_[0].describe()
        return rows

    @abstractmethod
    def _describe_stage(self) -> Learned: ...

    def _model_text(self) -> str | None:
        return self.recipes_[0].model.model_text() if len(self.recipes_) == 1 else None

    def _stage_text(self) -> str:
        """Give its own name and options, without the recipes before it."""
        return " ".join([self.name, *option_words(self)])

    def _options(self) -> dict[str, Any]:
        options = super()._options()
        del options["written"], options["recipes_"]
        return options

    def _options_as_fitted(self) -> dict[str, Any]:
        return self._options()  # nobody can reach `recipes` to change them, so they need no copy

    def _records(self) -> list[Record]:
        (record,) = super()._records()
        del record.options["recipes"]
        return [record._replace(held=tuple(recipe.records() for recipe in self.recipes_))]

    def _restore(self, record: Record) -> None:
        self.recipes_ = list(self.recipes)
        super()._restore(record)


def _next_rows(outputs: Iterator[Floats], count: int) -> Floats:
    """Join the pieces that a recipe may have cut a block into."""
    pieces = [next(outputs)]
    while sum(map(len, pieces)) < count:
        pieces.append(next(outputs))
    return np.concatenate(pieces)
