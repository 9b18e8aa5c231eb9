"""A study's folder: what it belongs to, and the trials so far. See docs/formats.md."""

import csv
import hashlib
import io
import json
import os
import platform
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np

from arfftools._version import __version__
from arfftools.data import matrix
from arfftools.data.dataset import Dataset, pieces
from arfftools.formats import files
from arfftools.formats.csv.writer import csv_bytes
from arfftools.study.settings import StudySettings
from arfftools.study.trials import Trial
from arfftools.support.errors import DataError, warn

FORMAT = "arfftools-study"
VERSION = 1
MANIFEST, TRIALS, SUMMARY, REPORT = "study.json", "trials.csv", "summary.csv", "report.html"
_LOCK = ".lock"
_ELSEWHERE = "give another --out-dir, or delete this one"


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "scikit-learn")}
    return {"arfftools": __version__, "python": platform.python_version(), **libraries}


@contextmanager
def locked(path: files.Location) -> Iterator[None]:
    """Keep other processes out of the folder. The system frees the lock of one that is killed."""
    import filelock

    os.makedirs(path, exist_ok=True)
    try:
        held = filelock.FileLock(Path(path, _LOCK)).acquire(blocking=False)
    except filelock.Timeout:
        cause = "another run is using this folder; wait for it, or give another --out-dir"
        raise DataError(cause, os.fspath(path)) from None
    with held:
        yield


class Folder:
    """Opening one checks that it is new, or holds a study of this data with these settings."""

    def __init__(self, path: files.Location, data: Dataset, settings: StudySettings) -> None:
        self._path = Path(path)
        self._manifest: dict[str, Any] = {
            "format": FORMAT,
            "version": VERSION,
            "data": {"relation": data.schema.relation, "rows": len(data), "sha256": _digest(data)},
            "settings": _as_json(settings),
            "versions": versions(),
        }
        if (self._path / MANIFEST).exists():
            self._require_same_study()
        elif any((self._path / name).exists() for name in (TRIALS, SUMMARY, REPORT)):
            raise self._error(f"it holds results but no {MANIFEST}; {_ELSEWHERE}")

    def finished_trials(self) -> list[Trial]:
        path = self._path / TRIALS
        contents = path.read_bytes() if path.exists() else b""
        # A kill may have cut the last line short.
        text = contents[: contents.rfind(b"\n") + 1].decode("utf-8-sig", errors="replace")
        try:
            return [_parse(row) for row in csv.DictReader(io.StringIO(text, newline=""))]
        except (csv.Error, AttributeError, KeyError, ValueError):
            raise self._error(f"its {TRIALS} is damaged; delete that file to start over") from None

    def start(self, trials: Iterable[Trial]) -> None:
        with files.writing(self._path / MANIFEST) as file:
            file.write(json.dumps(self._manifest, indent=2).encode() + b"\n")
        self.write_table(TRIALS, Trial._fields, trials)

    def append(self, trials: Iterable[Trial]) -> None:
        try:
            with open(self._path / TRIALS, "ab") as file:
                file.write(csv_bytes(trials))
        except OSError as error:
            error.filename = os.fspath(self._path / TRIALS)  # a failed write names none
            raise

    def write_table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        with files.writing(self._path / name) as file:
            file.write(csv_bytes([header, *rows]))

    def _require_same_study(self) -> None:
        try:
            stored = json.loads((self._path / MANIFEST).read_bytes())
            if stored["format"] != FORMAT:
                raise ValueError(stored["format"])
            if not (is_newer := stored["version"] > VERSION):
                digest, made_with = stored["data"]["sha256"], stored["versions"]
                # A setting that is newer than the folder had its default.
                settings = _as_json(StudySettings()) | stored["settings"]
        except (KeyError, TypeError, ValueError):
            raise self._error(f"its {MANIFEST} is damaged; {_ELSEWHERE}") from None
        if is_newer:
            raise self._error(f"it has format version {stored['version']}; upgrade arfftools")
        if not self.finished_trials():
            return  # there is nothing to lose
        if digest != self._manifest["data"]["sha256"]:
            raise self._error(f"it belongs to a study of other data; {_ELSEWHERE}")
        for name, value in self._manifest["settings"].items():
            # The tolerance changes only the reading of the trials, not the trials.
            if name != "tolerance" and settings[name] != value:
                change = f"{name} was {settings[name]}, not {value}"
                raise self._error(
                    f"it belongs to a study with other settings ({change}); {_ELSEWHERE}"
                )
        if made_with != self._manifest["versions"]:
            warn(f"the folder's trials come from other software versions, which {MANIFEST} lists")
            self._manifest["versions"] = made_with

    def _error(self, cause: str) -> DataError:
        return DataError(cause, os.fspath(self._path))


def _as_json(settings: StudySettings) -> Any:
    return json.loads(json.dumps(asdict(settings)))


_TYPES = {name: get_args(hint) or (hint,) for name, hint in get_type_hints(Trial).items()}


def _parse(row: dict[str, str]) -> Trial:
    def cell(text: str, types: tuple[type, ...]) -> Any:
        if not text and type(None) in types:
            return None
        return int(text) if types[0] is float and text.isdecimal() else types[0](text)

    return Trial(*(cell(row[name].strip(), types) for name, types in _TYPES.items()))


def _digest(data: Dataset) -> str:
    """Of what the scores depend on; the same for a sparse and a dense copy."""
    header = [(a.name, a.kind, a.labels, a.weight) for a in data.schema.attributes]
    digest = hashlib.sha256(json.dumps([header, data.schema.class_index]).encode())
    digest.update(data.weights.astype("<f8").tobytes())
    for piece in pieces(data, len(header)):
        values = matrix.dense(piece.values)
        digest.update(np.where(np.isnan(values), np.nan, values + 0.0).astype("<f8").tobytes())
    return digest.hexdigest()
