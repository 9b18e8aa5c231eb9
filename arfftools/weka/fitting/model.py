"""A Weka classifier once it is fitted: predicting, saving and loading."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Schema
from arfftools.data.provenance.facts import WekaModel
from arfftools.recipes.loading import load_model
from arfftools.recipes.pipeline import Pipeline
from arfftools.steps.classifier import Classifier
from arfftools.steps.filter import RowFilter
from arfftools.support.errors import silenced
from arfftools.weka.files.reading import refuse_java_model
from arfftools.weka.table.catalogue import classes_named
from arfftools.weka.table.scheme import Routine, Scheme, UnsupportedError, WekaClass


@dataclass
class SchemeModel:
    """Fitted filters and a classifier."""

    steps: list[Any]
    text: Callable[[], str]  # as Weka prints it
    # The places among `steps` of the row filters that drop test rows, which go unclassified.
    dropping: list[int] = field(default_factory=list)
    # With the seeds and ranges that fitting gave its members. None once it was saved.
    scheme: Scheme | None = None
    # None for a model that `arfftools train` saved.
    row: WekaClass | None = None

    @property
    def schema(self) -> Schema:
        schema: Schema = self.steps[0].input_schema_
        return schema

    @property
    def classifier(self) -> Any:
        return self.steps[-1]

    def outputs(self, data: Dataset) -> Floats:
        """Give a row of probabilities, or a predicted number, for each row."""
        row_count = len(data)
        rows = np.arange(row_count)
        with silenced():
            for place, step in enumerate(self.steps[:-1]):
                if place in self.dropping:
                    kept = self._test_rows_kept(step, data)
                    rows = rows[kept]
                    data = data.take(kept)
                if not isinstance(step, RowFilter):
                    data = step.transform(data)
            kept_outputs = self.classifier.outputs(data)
        unclassified = 0.0 if self.classifier.labels_ else np.nan
        outputs = np.full((row_count, kept_outputs.shape[1]), unclassified)
        outputs[rows] = kept_outputs
        return outputs

    def save(self, target: str) -> None:
        """Save it as our own model, with what -l needs in its header."""
        assert self.row is not None
        is_bare = len(self.steps) == 1 and self.row.routine is Routine.STEPS
        text = None if is_bare else self.text()  # a bare classifier can print itself again
        facts = WekaModel(self.row.short_name, text, tuple(self.dropping))
        self.steps[0].input_schema_ = self.schema.with_provenance(weka_model=facts)
        Pipeline.of_fitted(self.steps).save(target)

    def _test_rows_kept(self, step: RowFilter, data: Dataset) -> list[int]:
        kept = _kept_rows(step, data)
        if not self.classifier.labels_ or kept != _kept_rows(step, _without_classes(data)):
            raise UnsupportedError(
                "FilteredClassifier is not supported with a filter that drops test "
                "rows by their class, or for a numeric class"
            )
        return kept


def load_saved(source: str) -> SchemeModel:
    """Load what -d, or `arfftools train`, saved."""
    refuse_java_model(source)
    steps: list[Any] = list(load_model(source).steps)
    model = SchemeModel(steps, partial(classifier_text, steps[-1]))
    facts = model.schema.provenance.weka_model
    if facts is None:
        return model
    rows = classes_named(facts.class_name, "classifier")
    return replace(
        model,
        text=lambda: facts.text or model.text(),
        dropping=list(facts.dropping),
        row=rows[0] if rows else None,
    )


def classifier_text(step: Classifier) -> str:
    text = step.model_text()
    if text is None:
        cause = f"printing the model of {step.recipe_text()} is not supported"
        raise UnsupportedError(cause, advice="add -o")
    return text


def _kept_rows(step: RowFilter, data: Dataset) -> list[int]:
    """List the rows that the filter lets through, by passing their indices as weights."""
    numbered = replace(data, weights=np.arange(len(data), dtype=float))
    return list(map(int, step.clone().fit_transform(numbered).weights))


def _without_classes(data: Dataset) -> Dataset:
    gaps = np.full((len(data), 1), np.nan)
    values = matrix.replace_columns(data.values, [data.schema.class_index or 0], gaps)
    return replace(data, values=values)
