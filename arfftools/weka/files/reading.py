"""Reading data as Weka's command line does."""

import itertools
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream, as_stream
from arfftools.formats import files
from arfftools.formats.io import read, read_stream
from arfftools.support.errors import (
    DataError,
)
from arfftools.support.input_file import InputFile
from arfftools.weka.table.classes.converters import CSV_LOADER
from arfftools.weka.table.ranges import (
    position,
)
from arfftools.weka.table.scheme import (
    Scheme,
    UnsupportedError,
)

_JAVA_MAGIC = b"\xac\xed\x00\x05"
# Weka has loaders for these, whose headers are not the ones that we read.
_OTHER_EXTENSIONS = (".names", ".data", ".dat", ".xrff", ".json", ".bsi", ".m", ".model")


def read_data(source: str, class_position: str = "") -> Stream:
    """Read a file by its extension, with no ids or comments. The class is given by position."""
    extension = files.extension(source)
    if extension in _OTHER_EXTENSIONS:
        raise UnsupportedError(
            f"{source}: Weka's loader for {extension} is not supported",
            advice="see `arfftools convert`",
        )
    if extension == ".csv":
        from arfftools.weka.files.csv_loader import load_csv

        stream = load_csv(CSV_LOADER.scheme(), source)
    elif extension == ".libsvm":
        stream = load_libsvm(source)
    else:
        stream = read_stream(source, class_attribute=None)
    attributes = stream.schema.attributes
    if any(attribute.mark for attribute in attributes):
        attributes = tuple(replace(attribute, mark=None) for attribute in attributes)
    class_index = position(class_position, len(attributes)) if class_position else None
    return stream.with_schema(Schema(stream.schema.relation, attributes, class_index))


def read_if_named(source: str, class_position: str) -> Dataset | None:
    return read_data(source, class_position).collect() if source else None


def load_libsvm(source: str) -> Stream:
    """Read as LibSVMLoader does: its own names, the path as the relation, and a numeric class."""
    data = read(source, format="libsvm")
    *predictors, target = data.schema.attributes
    if predictors and not predictors[0].name.endswith("1"):
        raise UnsupportedError(f"{source}: LibSVMLoader with an index of 0 is not supported")
    classes = np.array(data.column(target.name), float)[:, None]
    names = [*(f"att_{index + 1}" for index in range(len(predictors))), "class"]
    values = matrix.replace_columns(data.values, [len(predictors)], classes)
    schema = Schema(os.path.abspath(source), tuple(map(Attribute, names)), None)
    return as_stream(Dataset(schema, values, data.weights))


def refuse_java_model(source: str) -> None:
    if next(files.unpacked_chunks(source), b"").startswith(_JAVA_MAGIC):
        cause = "this is a Java model, which only Weka can load"
        raise DataError(cause, source, advice="train it again here, with -t and -d")


def header_difference(first: Schema, second: Schema) -> str | None:
    """Say why Weka would not take the two for one header."""
    if len(first.attributes) != len(second.attributes):
        return f"Different number of attributes: {len(first.names)} != {len(second.names)}"
    pairs = zip(first.attributes, second.attributes, strict=True)
    for place, (one, other) in enumerate(pairs, start=1):
        if difference := _attribute_difference(one, other):
            return f"Attributes differ at position {place}:\n{difference}"
    return None


def _attribute_difference(one: Attribute, other: Attribute) -> str | None:
    if one.name != other.name:
        return f"Names differ: {one.name} != {other.name}"
    if one.kind != other.kind:
        return f"Types differ: {one.kind} != {other.kind}"
    if len(one.labels) != len(other.labels):
        return f"Different number of labels: {len(one.labels)} != {len(other.labels)}"
    pairs = zip(one.labels, other.labels, strict=True)
    for place, (label, other_label) in enumerate(pairs, start=1):
        if label != other_label:
            return f"Labels differ at position {place}: {label} != {other_label}"
    return None


def require_same_header(trained: Schema, given: Schema, source: str, advice: str = "") -> None:
    difference = header_difference(trained, given)
    if difference is None and trained.class_index != given.class_index:
        difference = "the class differs; see -c"
    if difference:
        cause = f"its header is not the first data set's ({' '.join(difference.splitlines())})"
        raise DataError(cause, source, advice=advice)


def load_folder(scheme: Scheme) -> Stream:
    """Read as TextDirectoryLoader does: a file of each class in turn, in the system's order."""
    root = os.path.abspath(scheme["-dir"])
    labels = [name for name in os.listdir(root) if os.path.isdir(os.path.join(root, name))]
    attributes = [Attribute("text", "string"), Attribute.nominal("@@class@@", labels)]
    if scheme["-F"]:
        attributes.insert(1, Attribute("filename", "string"))
    folders = [[path for path in Path(root, label).iterdir() if path.is_file()] for label in labels]
    rows = []
    for path in filter(None, itertools.chain(*itertools.zip_longest(*folders))):
        chunks = files.utf8_chunks(InputFile.of(path, scheme["-charset"]))
        text = b"".join(chunks).decode(errors="replace")
        label = path.parent.name
        rows.append([text, str(path), label] if scheme["-F"] else [text, label])
    relation = root.translate(str.maketrans("/\\:", "___"))
    return as_stream(Dataset.from_rows(Schema(relation, tuple(attributes), None), rows))
