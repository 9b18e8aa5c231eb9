"""The folder of a study or a comparison: what it belongs to, and the trials so far.

docs/studies.md describes the files.
"""

import csv
import io
import json
import os
import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_type_hints

from arfftools._version import __version__
from arfftools.formats import files, overwrites
from arfftools.formats.csv.cells import unguard
from arfftools.formats.csv.writer import table_bytes
from arfftools.support.errors import DataError, warn

TRIALS, SUMMARY, REPORT = "trials.csv", "summary.csv", "report.html"
_LOCK = ".lock"
_ELSEWHERE = "give another --out-dir, or delete this one"


class FolderKind(NamedTuple):
    """A kind of folder. `trial` is the named tuple that a line of trials.csv holds."""

    noun: str
    version: int
    trial: Any

    @property
    def manifest(self) -> str:
        return f"{self.noun}.json"

    @property
    def format(self) -> str:
        return f"arfftools-{self.noun}"


def versions() -> dict[str, str]:
    from importlib.metadata import version

    libraries = {name: version(name) for name in ("numpy", "scipy", "scikit-learn")}
    return {"arfftools": __version__, "python": platform.python_version(), **libraries}


class Folder:
    """`trials` are those that it held when it was opened, and `data` and `settings` are theirs.

    With no path it is empty, and keeps nothing.
    """

    def __init__(self, path: Path | None, kind: FolderKind) -> None:
        self._path, self._kind = path, kind
        self.trials: list[Any] = []
        self.data: dict[str, Any] = {}
        self.settings: dict[str, Any] = {}
        if path is None:
            return
        for name in (kind.manifest, TRIALS, SUMMARY):
            overwrites.declare_output(f"--out-dir's {name}", path / name)
        if (path / kind.manifest).exists():
            stored = self._read_manifest(path / kind.manifest)
            self.trials = self._read_trials(path / TRIALS)
            if self.trials:  # otherwise there is nothing to lose, and any run may have the folder
                self.data, self.settings, self._made_with = stored
        elif any((path / name).exists() for name in (TRIALS, SUMMARY, REPORT)):
            raise self._error(f"it holds results but no {kind.manifest}; {_ELSEWHERE}")

    def refusal(self, difference: str) -> DataError:
        return self._error(f"it belongs to a {self._kind.noun} {difference}; {_ELSEWHERE}")

    def with_files(self, digests: dict[str, str]) -> dict[str, str]:
        """These digests of files, with those that it had. None may have changed."""
        stored = {name: digest for name, digest in self.data.items() if name.startswith("file ")}
        for name, digest in digests.items():
            if self.trials and stored.get(name, digest) != digest:
                raise self.refusal(f"made with another version of the {name}")
        return stored | digests

    def require_same(self, before: Mapping[str, Any], now: Mapping[str, Any]) -> None:
        """Of the settings that both have."""
        for name, value in now.items():
            if before.get(name, value) != value:
                old = "not given" if before[name] is None else before[name]
                was = f"was {old}" if value is None else f"was {old}, not {value}"
                raise self.refusal(f"with other settings ({name} {was})")

    def start(self, data: Any, settings: Any, trials: Iterable[Any]) -> None:
        if self._path is None:
            return
        kind, made_with = self._kind, versions()
        if self.trials and self._made_with != made_with:
            warn(
                f"the folder's trials come from other software versions, which {kind.manifest} "
                "lists"
            )
            made_with = self._made_with
        manifest = {"format": kind.format, "version": kind.version}
        manifest |= {"data": data, "settings": settings, "versions": made_with}
        with files.writing(self._path / kind.manifest) as file:
            file.write(json.dumps(manifest, indent=2).encode() + b"\n")
        self.write_table(TRIALS, kind.trial._fields, trials)

    def append(self, batch: Iterable[Any]) -> None:
        """The trials of the batch. What else it holds, such as a failure, is not kept."""
        if self._path is None:
            return
        try:
            with open(self._path / TRIALS, "ab") as file:
                file.write(table_bytes(t for t in batch if isinstance(t, self._kind.trial)))
        except OSError as error:
            error.filename = os.fspath(self._path / TRIALS)  # a failed write names none
            raise

    def write_table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        if self._path is not None:
            with files.writing(self._path / name) as file:
                file.write(table_bytes([header, *rows]))

    def _read_manifest(self, path: Path) -> list[dict[str, Any]]:
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] != self._kind.format:
                raise ValueError(stored["format"])
            if stored["version"] <= self._kind.version:
                return [dict(stored[part]) for part in ("data", "settings", "versions")]
        except (KeyError, TypeError, ValueError):
            raise self._error(f"its {path.name} is damaged; {_ELSEWHERE}") from None
        raise self._error(f"it has format version {stored['version']}; upgrade arfftools")

    def _read_trials(self, path: Path) -> list[Any]:
        """A column that is newer than the file has its default."""
        contents = path.read_bytes() if path.exists() else b""
        # A kill may have cut the last line short.
        text = contents[: contents.rfind(b"\n") + 1].decode("utf-8-sig", errors="replace")
        trial = self._kind.trial
        types = {name: get_args(hint) or (hint,) for name, hint in get_type_hints(trial).items()}
        try:
            return [
                trial(**{name: _cell(row[name], types[name]) for name in types if name in row})
                for row in csv.DictReader(io.StringIO(text, newline=""))
            ]
        except (csv.Error, AttributeError, TypeError, ValueError):
            raise self._error(f"its {TRIALS} is damaged; delete that file to start over") from None

    def _error(self, cause: str) -> DataError:
        return DataError(cause, str(self._path))


@contextmanager
def opened(path: files.Location | None, kind: FolderKind) -> Iterator[Folder]:
    """Other processes are kept out meanwhile. The system frees the lock of one that is killed."""
    if path is None:
        yield Folder(None, kind)
        return
    import filelock

    os.makedirs(path, exist_ok=True)
    try:
        held = filelock.FileLock(Path(path, _LOCK)).acquire(blocking=False)
    except filelock.Timeout:
        cause = "another run is using this folder; wait for it, or give another --out-dir"
        raise DataError(cause, os.fspath(path)) from None
    with held:
        yield Folder(Path(path), kind)


def _cell(text: str, types: tuple[type, ...]) -> Any:
    if types[0] is str:
        return unguard(text)
    text = text.strip()
    if not text and type(None) in types:
        return None
    return int(text) if types[0] is float and text.isdecimal() else types[0](text)
