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
from arfftools.schemes.parsing import parse_scheme
from arfftools.schemes.ranges import position
from arfftools.schemes.scheme import Scheme, UnsupportedError
from arfftools.support.errors import DataError
from arfftools.support.input_file import InputFile

_JAVA_MAGIC = b"\xac\xed\x00\x05"
# Weka has loaders for these, whose headers are not the ones that we read.
_OTHER_EXTENSIONS = (".names", ".data", ".dat", ".xrff", ".json", ".bsi", ".m", ".model")


def read_data(source: str, class_position: str = "") -> Stream:
    """A file by its extension, with no ids or comments. The class is first, last or a number."""
    extension = files.extension(source)
    if extension in _OTHER_EXTENSIONS:
        raise UnsupportedError(
            f"{source}: Weka's loader for {extension} is not supported; see `arfftools convert`"
        )
    if extension == ".csv":
        from arfftools.weka.csv_loader import load_csv

        stream = load_csv(parse_scheme("CSVLoader"), source)
    elif extension == ".libsvm":
        stream = load_libsvm(source)
    else:
        stream = read_stream(source, class_attribute=None)
    schema, attributes = stream.schema, stream.schema.attributes
    if any(attribute.mark for attribute in attributes):
        attributes = tuple(replace(attribute, mark=None) for attribute in attributes)
    index = position(class_position, len(attributes)) if class_position else None
    return stream.with_schema(Schema(schema.relation, attributes, index))


def load_libsvm(source: str) -> Stream:
    """LibSVMLoader: its own names, the path as the relation's name, and a numeric class."""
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
        raise DataError(f"{cause}; train it again here, with -t and -d", source)


def header_difference(first: Schema, second: Schema) -> str | None:
    """Why Weka would not take the two for one header."""
    if len(first.attributes) != len(second.attributes):
        return f"Different number of attributes: {len(first.names)} != {len(second.names)}"
    pairs = zip(first.attributes, second.attributes, strict=True)
    for place, (one, other) in enumerate(pairs, start=1):
        if one.name != other.name:
            cause = f"Names differ: {one.name} != {other.name}"
        elif one.kind != other.kind:
            cause = f"Types differ: {one.kind} != {other.kind}"
        elif len(one.labels) != len(other.labels):
            cause = f"Different number of labels: {len(one.labels)} != {len(other.labels)}"
        elif one.labels != other.labels:
            at = next(i for i, label in enumerate(one.labels) if label != other.labels[i])
            cause = f"Labels differ at position {at + 1}: {one.labels[at]} != {other.labels[at]}"
        else:
            continue
        return f"Attributes differ at position {place}:\n{cause}"
    return None


def require_same_header(trained: Schema, given: Schema, source: str, hint: str = "") -> None:
    difference = header_difference(trained, given)
    if difference is None and trained.class_index != given.class_index:
        difference = "the class differs; see -c"
    if difference:
        cause = " ".join(difference.splitlines())
        raise DataError(f"its header is not the first data set's ({cause}){hint}", source)


def load_folder(scheme: Scheme) -> Stream:
    """TextDirectoryLoader. It takes a file of each class in turn, in the file system's order."""
    root = os.path.abspath(scheme["-dir"])
    labels = [name for name in os.listdir(root) if os.path.isdir(os.path.join(root, name))]
    attributes = [Attribute("text", "string"), Attribute.nominal("@@class@@", labels)]
    if scheme["-F"]:
        attributes.insert(1, Attribute("filename", "string"))
    folders = [[path for path in Path(root, label).iterdir() if path.is_file()] for label in labels]
    rows = []
    for path in filter(None, itertools.chain(*itertools.zip_longest(*folders))):
        text = b"".join(files.utf8_chunks(InputFile.of(path, scheme["-charset"]))).decode(
            errors="replace"
        )
        rows.append([text, *([str(path)] if scheme["-F"] else []), path.parent.name])
    relation = root.translate(str.maketrans("/\\:", "___"))
    return as_stream(Dataset.from_rows(Schema(relation, tuple(attributes), None), rows))
