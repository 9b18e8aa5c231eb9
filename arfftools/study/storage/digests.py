"""Hashes by which a folder knows its data again. Folders hold them, so they can never change."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, pieces
from arfftools.scoring.dependent_rows import group_codes
from arfftools.steps.base import Step


def data_digests(data: Dataset) -> dict[str, str]:
    digests = {"sha256": _values_digest(data), "text_sha256": _text_digest(data)}
    if (groups := group_codes(data)) is not None:
        digests["groups_sha256"] = hashlib.sha256(groups.astype("<i8").tobytes()).hexdigest()
    return digests


def _values_digest(data: Dataset) -> str:
    """Hash all that scores depend on, but text. A sparse and a dense copy get the same hash."""
    if data.schema.is_too_wide_to_list:
        return _wide_digest(data)
    attributes = data.schema.attributes
    header = [(a.name, a.kind, a.labels, a.weight) for a in attributes]
    marked = [a.name for a in attributes if a.mark and a.name not in data.objects]
    digest = hashlib.sha256(json.dumps([header, data.schema.class_index, *marked]).encode())
    digest.update(data.weights.astype("<f8").tobytes())
    for piece in pieces(data, len(header)):
        values = matrix.dense(piece.values)
        digest.update(np.where(np.isnan(values), np.nan, values + 0.0).astype("<f8").tobytes())
    return digest.hexdigest()


def _wide_digest(data: Dataset) -> str:
    """Hash the same things, by the non-zero values."""
    values = matrix.sparse(data.values).sorted_indices()
    values.eliminate_zeros()
    schema = data.schema.only_columns(np.union1d(values.indices, data.schema.other_columns()))
    header = [(a.name, a.kind, a.labels, a.weight, a.mark) for a in schema.attributes]
    digest = hashlib.sha256(json.dumps([header, data.schema.class_index, values.shape]).encode())
    cells = np.where(np.isnan(values.data), np.nan, values.data)
    for part in (data.weights, values.indptr, values.indices, cells):
        digest.update(part.astype("<f8").tobytes())
    return digest.hexdigest()


def _text_digest(data: Dataset) -> str:
    digest = hashlib.sha256()
    for column in data.schema.predictors("string"):
        name = data.schema.names[column]
        digest.update(json.dumps([name, data.column(name)]).encode())
    return digest.hexdigest()


def file_digests(steps: Iterable[Step]) -> dict[str, str]:
    """Hash the files that recipes name, since a trial's recipe text has only their names."""
    return {str(path): _contents_digest(Path(path)) for step in steps for path in step.traits.files}


def _contents_digest(path: Path) -> str:
    """Hash a file, or all the files in a folder."""
    members = sorted(path.rglob("*")) if os.path.isdir(path) else [path]
    digest = hashlib.sha256()
    for member in members:
        if member.is_file():
            with open(member, "rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
