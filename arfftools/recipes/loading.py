"""Opening saved filters and models, and describing them."""

import os
from collections.abc import Iterable
from typing import Any

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.fitting.chain import Chain
from arfftools.formats import files
from arfftools.meta.each_label import EachLabel, ForLabel
from arfftools.recipes.pipeline import Pipeline
from arfftools.recipes.table import STEPS, step_class
from arfftools.steps import store
from arfftools.steps.base import Step, restored
from arfftools.steps.filter import Filter
from arfftools.steps.record import Record
from arfftools.support.errors import DataError, OptionError

# The steps that are saved, but that no recipe names.
_UNWRITTEN_STEPS: dict[str, type[Step]] = {EachLabel.name: EachLabel, ForLabel.name: ForLabel}
_FIRST_OF_VERY_MANY = 100  # of over a million predictors, `info` lists only the first


def load_filter(source: files.Location) -> Filter | Pipeline:
    """Open the fitted filter, or the Pipeline of several, that `save` or ``--save`` wrote.

    In Python:
      >>> radar = arfftools.read("ionosphere.arff")
      >>> arfftools.PCA(dim=2).fit(radar).save("pca.filter")
      >>> arfftools.load_filter("pca.filter").transform(radar).shape
      (351, 3)
    """
    pipeline = load_steps(source, "filter")
    if pipeline.classifier:
        cause = "this is a model, not a filter; `arfftools predict --model` takes it"
        raise DataError(cause, os.fspath(source))
    return pipeline.steps[0] if len(pipeline.steps) == 1 else pipeline


def load_model(source: files.Location) -> Pipeline:
    """Open the fitted Pipeline that `save` or ``arfftools train`` wrote.

    In Python:
      >>> pots = arfftools.read("pots.csv")
      >>> arfftools.Pipeline("impute | j48 --min-leaf 3").fit(pots).save("pots.model")
      >>> arfftools.load_model("pots.model").predict(arfftools.read("more-pots.csv"))
      ['yes', 'no', 'yes']
    """
    pipeline = load_steps(source, "model")
    if not pipeline.classifier:
        cause = "this is a filter, not a model; `arfftools apply --filter` takes it"
        raise DataError(cause, os.fspath(source))
    return pipeline


def load_steps(source: files.Location, wanted: str) -> Pipeline:
    records, is_verified = store.unpack(source, wanted)
    # A checksum verifies the arrays. Without one, their shapes and types can only be tried.
    signs_of_damage = OptionError if is_verified else (IndexError, TypeError, ValueError)
    try:
        steps = list(map(_restored, records))
        if not is_verified:
            _try_on_an_empty_row(steps[0])
    except signs_of_damage as error:
        raise store.damaged(source, wanted, str(error).partition("\n")[0]) from None
    return Pipeline.of_fitted(steps)


def _restored(record: Record) -> Step:
    if record.name not in STEPS and record.name not in _UNWRITTEN_STEPS:
        raise OptionError(f"a newer arfftools may have {record.name!r}")
    if record.held:
        record.options["recipes"] = [
            Chain.of_fitted(list(map(_restored, held))) for held in record.held
        ]
    if record.name in _UNWRITTEN_STEPS:
        return restored(_UNWRITTEN_STEPS[record.name], record)
    return restored(step_class(record.name), record)


def _try_on_an_empty_row(step: Step) -> None:
    schema = step.input_schema_
    empty_row = Dataset.from_rows(schema, [[None] * len(schema.attributes)])
    Pipeline.of_fitted([step]).transform(empty_row)


def describe_saved(source: files.Location) -> dict[str, Any]:
    """Gather what ``info`` says of a saved filter or model."""
    pipeline = load_steps(source, "filter or model")
    schema = pipeline.input_schema_
    model = pipeline.classifier
    listed: Iterable[int] = range(len(schema.attributes))
    if schema.is_too_wide_to_list:
        listed = sorted({*range(_FIRST_OF_VERY_MANY), *schema.other_columns().tolist()})
    return {
        "kind": "model" if model else "filter",
        "recipe": str(pipeline),
        "relation": schema.relation,
        "train_rows": model.training_rows_ if model else None,
        "holds_training_rows": pipeline.traits.holds_training_rows,
        "attributes": [_described(schema, column) for column in listed],
        "attribute_count": len(schema.attributes),
        "class": schema.class_attribute.name if schema.class_attribute else None,
        "labels": list(model.labels_) if model else None,
        "learned": pipeline.describe(),
    }


def _described(schema: Schema, column: int) -> dict[str, Any]:
    attribute = schema.attributes[column]
    return {
        "name": attribute.name,
        "type": attribute.kind,
        "labels": list(attribute.labels),
        "role": schema.role(column),
    }
