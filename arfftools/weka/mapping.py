"""InputMappedClassifier: new rows matched to a model's header by name, and its report of that."""

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute, Schema
from arfftools.schemes.scheme import Scheme


def mapped(scheme: Scheme, trained: Schema, data: Dataset) -> Dataset:
    """The rows under the model's header. What has no match is missing."""
    values = np.full((len(data), len(trained.attributes)), np.nan)
    texts = [a.name for a in trained.attributes if a.kind in ("string", "relational")]
    cells = {name: matrix.objects([None] * len(data)) for name in texts}
    for column, source in enumerate(_sources(scheme, trained, data.schema)):
        wanted = trained.attributes[column]
        if source is None or data.schema.attributes[source].kind != wanted.kind:
            continue
        given, numbers = data.schema.attributes[source], matrix.column(data.values, source)
        if wanted.kind == "nominal":
            codes = {_key(scheme, label): code for code, label in enumerate(wanted.labels)}
            table = np.array([*(codes.get(_key(scheme, x), np.nan) for x in given.labels), np.nan])
            numbers = table[np.nan_to_num(numbers, nan=-1).astype(np.intp)]
        elif wanted.name in cells:
            cells[wanted.name] = data.objects[given.name]
        values[:, column] = numbers
    return Dataset(trained, values, data.weights, cells)


def mapping_text(scheme: Scheme, trained: Schema, given: Schema) -> str:
    width = max(16, max(map(len, trained.names)) + 12)
    lines = ["Attribute mappings:\n", f"{'Model attributes':{width}}\t    Incoming attributes"]
    lines.append(f"{'-' * width}\t    {'-' * 16}")
    for wanted, source in zip(trained.attributes, _sources(scheme, trained, given), strict=True):
        found = "- missing (no match)"
        if source is not None:
            match = given.attributes[source]
            is_alike = match.kind == wanted.kind
            found = f"{source + 1} " + (
                _described(match) if is_alike else "missing (type mis-match)"
            )
        lines.append(f"{_described(wanted):{width}}\t--> {found}")
    return "\n".join(lines) + "\n"


def mapping_warnings(scheme: Scheme, trained: Schema, given: Schema) -> str:
    """Weka prints these on stdout, even with -M."""
    pairs = zip(trained.attributes, _sources(scheme, trained, given), strict=True)
    return "".join(
        f"[InputMappedClassifier] Warning: incoming nominal attribute {match.name} does not have "
        f"the same number of values as model attribute {wanted.name}\n"
        for wanted, source in pairs
        if source is not None and (match := given.attributes[source]).kind == wanted.kind
        if len(match.labels) != len(wanted.labels)
    )


def _described(attribute: Attribute) -> str:
    return f"({'numeric' if attribute.kind == 'date' else attribute.kind}) {attribute.name}"


def _sources(scheme: Scheme, trained: Schema, given: Schema) -> list[int | None]:
    places = {_key(scheme, name): place for place, name in reversed(list(enumerate(given.names)))}
    return [places.get(_key(scheme, name)) for name in trained.names]


def _key(scheme: Scheme, text: str) -> str:
    text = text.strip() if scheme["-trim"] else text
    return text.lower() if scheme["-I"] else text
