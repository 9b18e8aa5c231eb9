"""ARFF as Weka, MEKA, MULAN and KEEL write it. The last three say what is to be predicted."""

from dataclasses import replace
from functools import partial

from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream
from arfftools.formats.arff import meka, mulan
from arfftools.formats.arff.header import Header
from arfftools.formats.arff.reader import open_arff
from arfftools.formats.request import ReadRequest
from arfftools.support.weka_mode import is_weka_mode


def open_weka(request: ReadRequest, is_keel: bool = False) -> Stream:
    roles = partial(_with_roles, request)
    return open_arff(request.source, is_keel=is_keel, with_roles=roles)


open_keel = partial(open_weka, is_keel=True)


def _with_roles(request: ReadRequest, header: Header) -> Schema:
    schema = header.schema
    outputs = [schema.positions[name] for name in header.roles.get("outputs", ())]
    if inputs := [schema.positions[name] for name in header.roles.get("inputs", ())]:
        unused = sorted(set(range(len(schema.names))) - {*inputs, *outputs})
        outputs = outputs or unused
        ids = (column for column in unused if column not in outputs)
        schema = schema.with_attributes({c: replace(schema.attributes[c], mark="id") for c in ids})
    labels = outputs if len(outputs) > 1 else _declared_labels(request, schema)
    if labels:
        schema = schema.with_labels(labels)
    return request.with_roles(schema, max(outputs, default=None))


def _declared_labels(request: ReadRequest, schema: Schema) -> list[int]:
    """Find the labels by MEKA's or MULAN's means, unless our own comments have named them."""
    if schema.marked_columns("label") or is_weka_mode():
        return []
    if labels := meka.label_columns(schema):
        return labels
    # New rows need not have the labels, and what they are is known from training.
    return [] if request.like else mulan.label_columns(request.source, schema)
