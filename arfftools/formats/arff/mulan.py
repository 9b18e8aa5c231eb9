"""MULAN's XML file, which stands beside the data and names its labels."""

import os
import re

from arfftools.data.core.schema import Schema
from arfftools.formats import files
from arfftools.support.errors import DataError, quoted

MAX_XML_BYTES = 16 * 2**20

_PART = re.compile(r"[-_](train|test)$")
_OPENING_BYTES = 2000


def label_columns(source: files.Location, schema: Schema) -> list[int]:
    """List the columns that the XML file of the same name calls labels, if there is such a file."""
    path = _xml_beside(source)
    if path is None:
        return []
    columns = set()
    for name in _label_names(path):
        if name not in schema.positions:
            data = files.input_name(source)
            raise DataError(f"it names the label {quoted(name)}, which {data} lacks", path)
        columns.add(schema.positions[name])
    return sorted(columns)


def _xml_beside(source: files.Location) -> str | None:
    if not files.can_reread(source):
        return None
    stem = files.stem(source)
    folder = os.path.dirname(source)
    paths = (os.path.join(folder, f"{name}.xml") for name in (stem, _PART.sub("", stem)))
    return next((path for path in paths if os.path.isfile(path)), None)


def _label_names(path: str) -> list[str]:
    """Read the labels, at any depth of their hierarchy. Other XML names none."""
    from xml.etree import ElementTree

    opening = next(files.unpacked_chunks(path, _OPENING_BYTES), b"")
    if b"labels" not in opening.replace(bytes(1), b""):  # UTF-16 has zeros between the letters
        return []
    if os.path.getsize(path) > MAX_XML_BYTES:
        raise DataError(f"a file of labels is past the limit of {MAX_XML_BYTES // 2**20} MB", path)
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise DataError(f"this file of labels is damaged ({error})", path) from None
    if root.tag.rpartition("}")[2] != "labels":
        return []
    return [label.get("name", "") for label in root.iterfind(".//{*}label")]
