"""The AddClassification filter: a model's predictions beside the input's columns."""

from dataclasses import replace

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.stream import Stream, as_stream
from arfftools.evaluation.predictions import prediction_columns
from arfftools.schemes.scheme import Scheme
from arfftools.weka.chain import relation_suffix
from arfftools.weka.models import Model, fit_member, load_saved
from arfftools.weka.reading import require_same_header

_NEARLY = 1e-9


def classified(scheme: Scheme, batches: list[Stream]) -> list[Stream]:
    """Each batch with the new columns. The model is loaded, or trained on the first batch."""
    scheme.require_class(batches[0].schema)
    tables = [batch.collect() for batch in batches]
    if scheme["-serialized"]:
        model = load_saved(scheme["-serialized"])
        require_same_header(model.schema, tables[0].schema, "the input")
    else:
        model = fit_member(scheme["-W"], tables[0])
    return [as_stream(_extended(scheme, data, model)) for data in tables]


def _extended(scheme: Scheme, data: Dataset, model: Model) -> Dataset:
    schema, actual, outputs = data.schema, class_values(data), model.outputs(data)
    labels = schema.attributes[schema.class_index or 0].labels
    predicted = (prediction_columns(outputs) if labels else outputs)[:, 0]
    if model.name == "J48":
        # Asked for a label, Weka's J48 takes the first of those that all but tie.
        predicted = (outputs >= outputs.max(axis=1, keepdims=True) - _NEARLY).argmax(axis=1) * 1.0
    added: dict[Attribute, Floats] = {}
    if scheme["-classification"]:
        added[Attribute("classification", "nominal" if labels else "numeric", labels)] = predicted
    if scheme["-distribution"]:
        names = [f"distribution_{label}" for label in labels] or ["distribution"]
        added |= dict(zip(map(Attribute, names), outputs.T, strict=True))
    if scheme["-error"] and labels:
        added[Attribute.nominal("error", ["no", "yes"])] = (predicted != actual).astype(float)
    elif scheme["-error"]:
        added[Attribute("error")] = predicted - actual
    dropped = schema.class_index if scheme["-remove-old-class"] else None
    kept = [column for column in range(len(schema.attributes)) if column != dropped]
    attributes = (*(schema.attributes[column] for column in kept), *added)
    relation = schema.relation + relation_suffix(scheme)
    parts = [matrix.take_columns(data.values, kept), *(new[:, None] for new in added.values())]
    output = replace(schema, relation=relation, attributes=attributes, class_index=None)
    return with_values(data, output, matrix.stack(parts, axis=1))
