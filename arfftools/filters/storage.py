"""Saved filters: a zip of JSON and NumPy arrays, with no pickle. See docs/formats.md."""

import importlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from arfftools.data.dataset import Dataset
from arfftools.data.schema import Attribute, Schema, with_fingerprint
from arfftools.filters.base import Filter
from arfftools.formats import files
from arfftools.support.errors import DataError, OptionError
from arfftools.support.limits import require_memory

FORMAT = "arfftools-filter"
VERSION = 1
_MANIFEST = "filter.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, ImportError, LookupError, RuntimeError),
    *(AttributeError, TypeError, ValueError, OSError),
)


def save_filter(fitted: Filter, target: files.Location) -> None:
    with files.writing(target) as file:
        file.write(filter_bytes(fitted))


def filter_bytes(fitted: Filter) -> bytes:
    if not type(fitted).__module__.startswith("arfftools."):
        raise OptionError("only arfftools' own filters can be saved, not a subclass of one")
    learned = {name: getattr(fitted, name) for name in fitted._learned}
    arrays = {name: value for name, value in learned.items() if isinstance(value, np.ndarray)}
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "filter": fitted.name,
        "options": fitted._options(),
        "input": _header(fitted.input_schema_),
        "fingerprint": fitted.output_schema_.fingerprint,
        "learned": {name: value for name, value in learned.items() if name not in arrays},
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same filter gives the same bytes.
        text = json.dumps(manifest, default=_plain)
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def _header(schema: Schema) -> dict[str, Any]:
    """Spelled out, so that a new field of Schema or Attribute cannot change the format unseen."""

    def entry(attribute: Attribute) -> dict[str, Any]:
        keys = ("name", "kind", "labels", "date_format", "weight")
        nested = list(map(entry, attribute.attributes))
        return {key: getattr(attribute, key) for key in keys} | {"attributes": nested}

    keys = ("relation", "class_index", "comments")
    attributes = list(map(entry, schema.attributes))
    return {key: getattr(schema, key) for key in keys} | {"attributes": attributes}


def _plain(option: Any) -> Any:
    if isinstance(option, Mapping):
        return dict(option)
    if isinstance(option, np.generic):
        return option.item()
    return sorted(option) if isinstance(option, Set) else list(option)


def load_filter(source: files.Location) -> Filter:
    """The fitted filter that `Filter.save` or ``--save`` wrote."""
    contents = b"".join(files.unpacked_chunks(source))
    try:
        with zipfile.ZipFile(io.BytesIO(contents)) as archive:
            require_memory(sum(member.file_size for member in archive.infolist()), "loading it")
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] != FORMAT or manifest["version"] < 1:
                raise ValueError("unknown format")
            if manifest["version"] <= VERSION:
                return _restore(manifest, archive)
    except _DAMAGE as error:
        is_ours = isinstance(error, DataError | OptionError)
        reason = f" ({error})" if is_ours else "; save it again with --save"
        raise DataError(
            f"this is no saved filter, or it is damaged{reason}", os.fspath(source)
        ) from None
    raise DataError(
        f"this filter has format version {manifest['version']}, from a newer arfftools than this "
        f"one, which reads up to version {VERSION}; upgrade arfftools",
        os.fspath(source),
    )


def _restore(manifest: dict[str, Any], archive: zipfile.ZipFile) -> Filter:
    fitted = _filter_class(manifest["filter"])(**manifest["options"])
    fitted._check_options()
    header = manifest["input"]
    attributes = tuple(map(_attribute, header["attributes"]))
    schema = Schema(
        header["relation"], attributes, header["class_index"], tuple(header["comments"])
    )
    fitted.input_schema_ = schema
    for name in fitted._learned:
        if name in manifest["learned"]:
            setattr(fitted, name, manifest["learned"][name])
        else:
            setattr(
                fitted, name, np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
            )
    fitted._complete()
    # The stored fingerprint stands, so that files made before and after an upgrade still pair.
    if manifest["fingerprint"] is not None:
        fitted.output_schema_ = with_fingerprint(fitted.output_schema_, manifest["fingerprint"])
    # Parts that do not fit one another fail here, as damage, and not later on the user's data.
    fitted.transform(Dataset.from_rows(schema, [[None] * len(attributes)]))
    return fitted


def _filter_class(name: str) -> type[Filter]:
    import pkgutil

    import arfftools.filters

    for module in pkgutil.walk_packages(arfftools.filters.__path__, "arfftools.filters."):
        for member in vars(importlib.import_module(module.name)).values():
            is_filter = isinstance(member, type) and issubclass(member, Filter)
            if is_filter and getattr(member, "name", None) == name:
                return member  # type: ignore[no-any-return]
    raise DataError(f"it names the filter {name!r}, which a newer arfftools may have")


def _attribute(fields: dict[str, Any]) -> Attribute:
    fields["attributes"] = tuple(map(_attribute, fields["attributes"]))
    fields["labels"] = tuple(fields["labels"])
    return Attribute(**fields)
