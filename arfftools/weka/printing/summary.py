"""A data set's summary, as weka.core.Instances prints it."""

import math
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute

_TYPES = {"numeric": "Num", "nominal": "Nom", "string": "Str", "date": "Dat", "relational": "Rel"}
_JAVA_INT_LIMIT = 2**31


def data_summary(data: Dataset) -> str:
    attributes = data.schema.attributes
    lines = [
        f"Relation Name:  {data.schema.relation}",
        f"Num Instances:  {len(data)}",
        f"Num Attributes: {len(attributes)}\n",
        f"{'':5}{'Name':25}{'Type':>5}{'Nom':>5}{'Int':>5}{'Real':>5}{'Missing':>12}{'Unique':>12}"
        f"{'Dist':>6}",
    ]
    for index, attribute in enumerate(attributes):
        number = f"{index + 1:{len(str(len(attributes)))}}"
        lines.append(f"{number} {attribute.name:25.25}  {_column_summary(data, attribute)}")
    return "\n".join(lines) + "\n"


def _column_summary(data: Dataset, attribute: Attribute) -> str:
    values = matrix.column(data.values, data.schema.positions[attribute.name])
    known = values[~np.isnan(values)]
    cells: Any = known
    if attribute.name in data.objects:
        cells = [str(cell) for cell in data.objects[attribute.name] if cell is not None]
    _, counts = np.unique(cells, return_counts=True)
    whole = int(((known == np.trunc(known)) & (np.abs(known) < _JAVA_INT_LIMIT)).sum())
    is_number = attribute.kind in ("numeric", "date")
    missing = len(data) - len(known)
    unique = int((counts == 1).sum())

    def percent(count: int) -> str:
        return f"{math.floor(100 * count / max(1, len(data)) + 0.5):3}%"

    kinds = (0, whole, len(known) - whole) if is_number else (len(known), 0, 0)
    return (
        f"{_TYPES[attribute.kind]} {' '.join(map(percent, kinds))} {missing:5} /{percent(missing)} "
        f"{unique:5} /{percent(unique)} {len(counts):5} "
    )
