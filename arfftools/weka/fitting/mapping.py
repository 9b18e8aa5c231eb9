"""InputMappedClassifier's way of matching new rows to a model's header, by name."""

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute, Schema
from arfftools.weka.printing.mappings import Matches
from arfftools.weka.table.scheme import Scheme


def matches_of(scheme: Scheme, trained: Schema, given: Schema) -> Matches:
    """Pair each of the model's attributes with the first of the same name."""
    places: dict[str, int] = {}
    for place, name in enumerate(given.names):
        places.setdefault(_key(scheme, name), place)
    return [(wanted, places.get(_key(scheme, wanted.name))) for wanted in trained.attributes]


def mapped(scheme: Scheme, trained: Schema, data: Dataset) -> Dataset:
    """Put the rows under the model's header. What has no match is missing."""
    values = np.full((len(data), len(trained.attributes)), np.nan)
    cells = {
        attribute.name: matrix.objects([None] * len(data))
        for attribute in trained.attributes
        if attribute.kind in ("string", "relational")
    }
    for column, (wanted, source) in enumerate(matches_of(scheme, trained, data.schema)):
        if source is None or data.schema.attributes[source].kind != wanted.kind:
            continue
        given = data.schema.attributes[source]
        numbers = matrix.column(data.values, source)
        if wanted.kind == "nominal":
            numbers = _recoded(scheme, numbers, given, wanted)
        elif wanted.name in cells:
            cells[wanted.name] = data.objects[given.name]
        values[:, column] = numbers
    return Dataset(trained, values, data.weights, cells)


def _recoded(scheme: Scheme, codes: Floats, given: Attribute, wanted: Attribute) -> Floats:
    wanted_codes = {_key(scheme, label): code for code, label in enumerate(wanted.labels)}
    new_codes = [wanted_codes.get(_key(scheme, label), np.nan) for label in given.labels]
    table = np.array([*new_codes, np.nan])  # a gap looks up the last entry
    return table[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _key(scheme: Scheme, text: str) -> str:
    text = text.strip() if scheme["-trim"] else text
    return text.lower() if scheme["-I"] else text
