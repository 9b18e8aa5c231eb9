"""Saved filters and models: a zip of JSON and NumPy arrays, with no pickle. See docs/outputs.md."""

import hashlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.numbered import from_runs, number_runs
from arfftools.data.core.schema import Attribute, Schema, numbered_attributes
from arfftools.formats import files
from arfftools.steps.migrations import Release, migrated, release_of
from arfftools.steps.record import Record
from arfftools.support.errors import DataError
from arfftools.support.limits import require_memory

VERSIONS = {"filter": 4, "model": 3}
_SPARSE_PARTS = ("data", "indices", "indptr")
_ATTRIBUTE_KEYS = ("name", "kind", "labels", "date_format", "weight", "mark")
# What zipfile raises for bytes that are not what they claim.
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def pack(records: list[Record], kind: str) -> bytes:
    """Make the bytes of a saved file. `kind` is "filter" or "model"."""
    members: dict[str, bytes] = {}
    entries = [_entry(record, f"{index}/", members) for index, record in enumerate(records)]
    # Through JSON and back, so that the checksum is of what a reader will see.
    steps = json.loads(json.dumps(entries, default=_plain))
    manifest = {"format": f"arfftools-{kind}", "version": VERSIONS[kind], "steps": steps}
    manifest["sha256"] = _checksum(steps, members)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        text = json.dumps(manifest)
        # A bare ZipInfo has a fixed date, so the same steps give the same bytes.
        archive.writestr(zipfile.ZipInfo(f"{kind}.json"), text, zipfile.ZIP_DEFLATED)
        for name, contents in members.items():
            archive.writestr(zipfile.ZipInfo(name), contents)
    return buffer.getvalue()


def is_stored(source: files.Location) -> bool:
    """Tell whether it is a saved filter or model, whole or not, by the zip's first member."""
    if not files.can_reread(source):
        return False
    start = next(files.unpacked_chunks(source, 64), b"")
    return start.startswith(b"PK") and any(f"{kind}.json".encode() in start for kind in VERSIONS)


def unpack(source: files.Location, wanted: str) -> tuple[list[Record], bool]:
    """Read the records, and tell if a checksum verified them. Messages call the file `wanted`."""
    members = _members(source, wanted)
    kind = "model" if "model.json" in members else "filter"
    try:  # only the file's own contents are looked at here
        manifest = json.loads(members.pop(f"{kind}.json"))
        version = manifest["version"]
        if manifest["format"] != f"arfftools-{kind}" or version < 1:
            raise ValueError("another format")
        if version <= VERSIONS[kind]:
            if (kind, version) == ("filter", 1):  # one step, and no checksum
                entry = manifest | {"step": manifest["filter"], "first_row": None, "sparse": {}}
                return [migrated(_record(entry, "", members), Release.V1_0)], False
            if manifest["sha256"] != _checksum(manifest["steps"], members):
                raise ValueError("altered")
            entries = enumerate(manifest["steps"])
            records = [_record(entry, f"{index}/", members) for index, entry in entries]
            return [migrated(record, release_of(kind, version)) for record in records], True
    except (EOFError, KeyError, TypeError, ValueError):
        raise damaged(source, wanted) from None
    raise DataError(
        f"this {kind} has format version {version}, from a newer arfftools than this one, which "
        f"reads up to version {VERSIONS[kind]}; upgrade arfftools",
        os.fspath(source),
    )


def damaged(source: files.Location, wanted: str, reason: str = "") -> DataError:
    ending = f" ({reason})" if reason else "; save it again"
    return DataError(f"this is no saved {wanted}, or it is damaged{ending}", os.fspath(source))


def _members(source: files.Location, wanted: str) -> dict[str, bytes]:
    contents = b"".join(files.unpacked_chunks(source))
    try:
        with zipfile.ZipFile(io.BytesIO(contents)) as archive:
            require_memory(sum(member.file_size for member in archive.infolist()), "loading it")
            return {name: archive.read(name) for name in archive.namelist()}
    except DataError as error:
        raise DataError(error.cause, os.fspath(source)) from None
    except _BAD_ZIP:
        raise damaged(source, wanted) from None


def _checksum(steps: list[Any], members: dict[str, bytes]) -> str:
    digest = hashlib.sha256(json.dumps(steps).encode())
    for name in sorted(members):
        digest.update(name.encode())
        digest.update(members[name])
    return digest.hexdigest()


def _entry(record: Record, folder: str, members: dict[str, bytes]) -> dict[str, Any]:
    """Make the step's part of the manifest. Its arrays go into `members`."""
    plain: dict[str, Any] = {}
    shapes: dict[str, tuple[int, int]] = {}
    arrays: dict[str, Any] = {}
    for name, value in record.learned.items():
        if matrix.is_sparse(value):
            shapes[name] = value.shape
            arrays |= {f"{name}/{part}": getattr(value, part) for part in _SPARSE_PARTS}
        elif isinstance(value, np.ndarray):
            arrays[name] = value
        else:
            plain[name] = value
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[f"{folder}{name}.npy"] = buffer.getvalue()
    return {
        "step": record.name,
        "options": record.options,
        "input": _header(record.input),
        "fingerprint": record.fingerprint,
        "first_row": record.first_row,
        "in_recipe": record.in_recipe,
        "learned": plain,
        "sparse": shapes,
        "held": [
            [_entry(step, inner, members) for step, inner in recipe]
            for recipe in _with_folders(record.held, folder)
        ],
    }


def _with_folders(held: Sequence[Sequence[Any]], folder: str) -> Iterator[list[tuple[Any, str]]]:
    """Pair each step of each held recipe with its folder: 0/ holds 0.3.1/, of its recipe 3."""
    for number, recipe in enumerate(held):
        start = f"{folder.removesuffix('/')}.{number}"
        yield [(step, f"{start}.{place}/") for place, step in enumerate(recipe)]


def _record(entry: dict[str, Any], folder: str, members: dict[str, bytes]) -> Record:
    held = tuple(
        [_record(step, inner, members) for step, inner in recipe]
        for recipe in _with_folders(entry.get("held", ()), folder)
    )
    return Record(
        name=str(entry["step"]),
        options=dict(entry["options"]),
        input=_schema(entry["input"]),
        learned=_learned(entry, folder, members),
        fingerprint=entry["fingerprint"],
        first_row=entry["first_row"],
        in_recipe=entry.get("in_recipe", False),
        held=held,
    )


def _learned(entry: dict[str, Any], folder: str, members: dict[str, bytes]) -> dict[str, Any]:
    """Gather what a step learned, from its entry and from the arrays in its folder."""
    learned = dict(entry["learned"])
    for name, contents in members.items():
        if name.startswith(folder) and name.endswith(".npy"):
            key = name.removeprefix(folder).removesuffix(".npy")
            learned[key] = np.load(io.BytesIO(contents), allow_pickle=False)
    for name, shape in entry["sparse"].items():
        parts = tuple(learned.pop(f"{name}/{part}") for part in _SPARSE_PARTS)
        learned[name] = matrix.sparse(parts, tuple(shape))
    return learned


def _schema(header: dict[str, Any]) -> Schema:
    """Read what `_header` wrote."""
    attributes = tuple(map(_attribute, header["attributes"]))
    if numbered := header.get("numbered"):
        numbers = from_runs(np.array(numbered["runs"], dtype=np.intp).reshape(-1, 2))
        others = dict(zip(numbered["others"], attributes, strict=True))
        attributes = numbered_attributes(numbered["prefix"], numbers, others)
    schema = Schema(header["relation"], attributes, header["class_index"])
    schema = schema.with_header_comments(header["comments"])
    return schema.with_provenance(is_from_header=header.get("is_from_header", True))


def _header(schema: Schema) -> dict[str, Any]:
    """Give the schema as JSON. Keys are listed, so that no new field changes the format unseen."""

    def entry(attribute: Attribute) -> dict[str, Any]:
        nested = list(map(entry, attribute.attributes))
        return {key: getattr(attribute, key) for key in _ATTRIBUTE_KEYS} | {"attributes": nested}

    listed = dict(schema.listed_attributes())
    header: dict[str, Any] = {
        "relation": schema.relation,
        "class_index": schema.class_index,
        "comments": schema.header_comments(),
        "is_from_header": schema.provenance.is_from_header,
    }
    if numbered := schema.numbered:
        runs = number_runs(numbered.numbers).ravel().tolist()
        header["numbered"] = {"prefix": numbered.prefix, "runs": runs, "others": list(listed)}
    return header | {"attributes": list(map(entry, listed.values()))}


def _attribute(entry: dict[str, Any]) -> Attribute:
    nested = tuple(map(_attribute, entry["attributes"]))
    entry.update(attributes=nested, labels=tuple(entry["labels"]))
    return Attribute(**entry)


def _plain(option: Any) -> Any:
    """Convert a value that JSON has no type for."""
    if isinstance(option, Mapping):
        return dict(option)
    if isinstance(option, np.generic):
        return option.item()
    if isinstance(option, os.PathLike):
        return os.fspath(option)
    return sorted(option) if isinstance(option, Set) else list(option)
