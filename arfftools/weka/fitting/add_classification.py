"""The AddClassification filter: a model's predictions beside the input's columns."""

from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.stream import Stream, as_stream
from arfftools.evaluation.predictions import prediction_columns
from arfftools.weka.files.reading import require_same_header
from arfftools.weka.fitting.classifiers import fit_member
from arfftools.weka.fitting.model import SchemeModel, load_saved
from arfftools.weka.table.ranges import class_labels, other_columns
from arfftools.weka.table.scheme import Scheme


def classified(scheme: Scheme, batches: list[Stream]) -> list[Stream]:
    """Add the columns to each batch. The model is loaded, or trained on the first batch."""
    scheme.require_class(batches[0].schema)
    tables = [batch.collect() for batch in batches]
    if scheme["-serialized"]:
        model = load_saved(scheme["-serialized"])
        require_same_header(model.schema, tables[0].schema, "the input")
    else:
        model = fit_member(scheme["-W"], tables[0])
    return [as_stream(_extended(scheme, data, model)) for data in tables]


def _extended(scheme: Scheme, data: Dataset, model: SchemeModel) -> Dataset:
    schema = data.schema
    added = _new_columns(scheme, data, model)
    kept = other_columns([schema.class_index] if scheme["-remove-old-class"] else [], schema)
    output = replace(
        schema,
        relation=schema.relation + scheme.relation_suffix,
        attributes=(*(schema.attributes[column] for column in kept), *added),
        class_index=None,
    )
    parts = [matrix.take_columns(data.values, kept), *(new[:, None] for new in added.values())]
    return with_values(data, output, matrix.stack(parts, axis=1))


def _new_columns(scheme: Scheme, data: Dataset, model: SchemeModel) -> dict[Attribute, Floats]:
    labels = class_labels(data.schema)
    actual = class_values(data)
    outputs = model.outputs(data)
    predicted = _predicted_labels(model, outputs) if labels else outputs[:, 0]
    added: dict[Attribute, Floats] = {}
    if scheme["-classification"]:
        added[Attribute("classification", "nominal" if labels else "numeric", labels)] = predicted
    if scheme["-distribution"]:
        names = [f"distribution_{label}" for label in labels] if labels else ["distribution"]
        added |= dict(zip(map(Attribute, names), outputs.T, strict=True))
    if scheme["-error"] and labels:
        added[Attribute.nominal("error", ["no", "yes"])] = (predicted != actual).astype(float)
    elif scheme["-error"]:
        added[Attribute("error")] = predicted - actual
    return added


def _predicted_labels(model: SchemeModel, probabilities: Floats) -> Floats:
    if model.row is None or not model.row.label_tolerance:
        return prediction_columns(probabilities)[:, 0]
    least = probabilities.max(axis=1, keepdims=True) - model.row.label_tolerance
    return np.asarray((probabilities >= least).argmax(axis=1), dtype=float)
