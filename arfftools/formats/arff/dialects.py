"""ARFF as Weka, MEKA and KEEL write it. The last two say which attributes are to be predicted."""

import re
from dataclasses import replace
from functools import partial

from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream
from arfftools.data.provenance.codec import Mark
from arfftools.formats.arff.header import Header
from arfftools.formats.arff.reader import open_arff
from arfftools.formats.request import ReadRequest
from arfftools.support.errors import counted, note, quoted

# In the relation's name: -C 6 means the first six attributes, and -C -6 the last six.
_MEKA_LABELS = re.compile(r":(?:.*\s)?-C\s+(-?\d{1,7})(?![\w.])")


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
        schema = _marked(schema, [column for column in unused if column not in outputs], "id")
    labels = outputs if len(outputs) > 1 else _meka_labels(schema)
    targets = outputs or labels
    schema = request.with_roles(_marked(schema, labels, "label"), max(targets, default=None))
    if len(labels) > 1 and schema.class_attribute:
        note(
            f"{counted(len(labels), 'attribute')} are labels, and no predictors; "
            f"the class is {quoted(schema.class_attribute.name)}, and --class picks another"
        )
    return schema


def _meka_labels(schema: Schema) -> list[int]:
    # Weka's filters add their own options to the name, and some have a -C.
    option = _MEKA_LABELS.search(schema.relation.partition("-weka.filters.")[0])
    if not option:
        return []
    # A filter may have moved the labels, but then it has marked them.
    if marked := [c for c, attribute in enumerate(schema.attributes) if attribute.mark == "label"]:
        return marked
    count = int(option[1])
    columns = range(len(schema.attributes))
    labels = list(columns[:count] if count >= 0 else columns[count:])
    are_nominal = all(schema.attributes[column].kind == "nominal" for column in labels)
    return labels if are_nominal and len(labels) < len(columns) else []


def _marked(schema: Schema, columns: list[int], mark: Mark) -> Schema:
    changed = {column: replace(schema.attributes[column], mark=mark) for column in columns}
    return schema.with_attributes(changed) if changed else schema
