"""The folder of a study or a comparison: what it belongs to, and the trials so far.

docs/studies.md describes the files.
"""

import csv
import io
import json
import os
import platform
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_type_hints

from arfftools._version import __version__
from arfftools.data.core.roles import NO_COLUMN
from arfftools.formats import files, overwrites
from arfftools.formats.csv.cells import unguard
from arfftools.formats.csv.writer import table_bytes
from arfftools.study.storage.migrations import Stored
from arfftools.study.storage.report_files import ELSEWHERE, require_plain_file
from arfftools.support.errors import DataError, note

TRIALS = "trials.csv"
SUMMARY = "summary.csv"
_LOCK = ".arfftools.lock"
_FILE_PREFIX = "file "  # of the digests of files that recipes name


class FolderKind(NamedTuple):
    """A kind of folder. `trial` is the named tuple that a line of trials.csv holds."""

    noun: str
    version: int
    trial: Any
    migrate: Callable[[Stored, Path], Stored]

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
    """A folder as it was when it was opened. With no path it is empty, and keeps nothing.

    Attributes:
        trials: The lines of trials.csv. Of two for one trial, the later holds.
        data, settings: What those trials were run on, and with.
        unmarked_files: As in `Stored`.
    """

    def __init__(self, path: Path | None, kind: FolderKind) -> None:
        self.path = path
        self._kind = kind
        self.trials: list[Any] = []
        self.data: dict[str, Any] = {}
        self.settings: dict[str, Any] = {}
        self.unmarked_files: dict[str, str] = {}
        self._earlier_versions: list[dict[str, str]] = []
        if path is None:
            return
        for name in (kind.manifest, TRIALS, SUMMARY):
            require_plain_file(path / name)
        if (path / kind.manifest).exists():
            self._load(path)
        elif (path / TRIALS).exists() or (path / SUMMARY).exists():
            raise self._error(f"it holds results but no {kind.manifest}", ELSEWHERE)

    def refusal(self, difference: str) -> DataError:
        return self._error(f"it belongs to a {self._kind.noun} {difference}", ELSEWHERE)

    def with_files(self, digests: dict[str, str]) -> dict[str, str]:
        """Join these digests of files, by path, to those that it had. None may have changed."""
        stored = {key: digest for key, digest in self.data.items() if key.startswith(_FILE_PREFIX)}
        for path, digest in digests.items():
            if stored.setdefault(_FILE_PREFIX + path, digest) != digest:
                raise self.refusal(f"made with another version of the file {path}")
        return stored

    def require_settings(self, settings: Mapping[str, Any]) -> None:
        """Refuse the folder if its trials were run with other values of these settings."""
        if not self.trials:
            return
        for name, value in settings.items():
            stored = self.settings.get(name)
            if _is_same_setting(stored, value):
                continue
            difference = f"{name} was {'not given' if stored is None else stored}"
            if value is not None:
                difference += f", not {value}"
            raise self.refusal(f"with other settings ({difference})")

    def start(self, data: Any, settings: Any, trials: Iterable[Any]) -> None:
        """Write the manifest, and the trials that are kept, in the present version."""
        if self.path is None:
            return
        current = versions()
        manifest = {
            "format": self._kind.format,
            "version": self._kind.version,
            "data": data,
            "settings": settings,
            "versions": current,
            "earlier_versions": [
                earlier for earlier in self._earlier_versions if earlier != current
            ],
            "unmarked_files": self.unmarked_files,
        }
        # The trials go first if there are any: should we be killed in between, an older manifest
        # only makes them look older than they are, where a newer one would vouch for old trials.
        if self.trials:
            self.write_table(TRIALS, self._kind.trial._fields, trials)
        with files.writing(self.path / self._kind.manifest) as file:
            file.write(json.dumps(manifest, indent=2).encode() + b"\n")
        if not self.trials:
            self.write_table(TRIALS, self._kind.trial._fields, trials)

    def append(self, batch: Iterable[Any]) -> None:
        """Keep the trials of the batch. What else it holds, such as a failure, is not kept."""
        if self.path is None:
            return
        trials = [item for item in batch if isinstance(item, self._kind.trial)]
        try:
            with open(self.path / TRIALS, "ab") as file:
                file.write(table_bytes(trials))
        except OSError as error:
            error.filename = os.fspath(self.path / TRIALS)  # a failed write names none
            raise

    def write_table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        if self.path is not None:
            with files.writing(self.path / name) as file:
                file.write(table_bytes([header, *rows]))

    def _load(self, path: Path) -> None:
        with self._reading(self._kind.manifest, ELSEWHERE):
            manifest = json.loads((path / self._kind.manifest).read_bytes())
            if manifest["format"] != self._kind.format:
                raise ValueError(manifest["format"])
            if manifest["version"] > self._kind.version:
                cause = f"it has format version {manifest['version']}"
                raise self._error(cause, "upgrade arfftools")
            stored = Stored(
                version=manifest["version"],
                data=dict(manifest["data"]),
                settings=dict(manifest["settings"]),
                rows=self._read_rows(path / TRIALS),
                unmarked_files=dict(manifest.get("unmarked_files", {})),
            )
            stored = self._kind.migrate(stored, path)
            earlier_versions = [*manifest.get("earlier_versions", []), manifest["versions"]]
        if not stored.rows:  # there is nothing to lose, so any run may have the folder
            return
        self.trials = self._as_trials(stored.rows)
        self.data = stored.data
        self.settings = stored.settings
        self.unmarked_files = stored.unmarked_files
        self._earlier_versions = earlier_versions

    def _read_rows(self, path: Path) -> list[dict[str, str]]:
        contents = path.read_bytes() if path.exists() else b""
        whole_lines = contents[: contents.rfind(b"\n") + 1]  # a kill may have cut the last short
        text = whole_lines.decode("utf-8-sig", errors="replace")
        with self._reading(TRIALS, "delete that file to start over"):
            return list(csv.DictReader(io.StringIO(text, newline="")))

    def _as_trials(self, rows: list[dict[str, str]]) -> list[Any]:
        """Convert the cells. A column that the file lacks gets its default."""
        trial = self._kind.trial
        types = {name: get_args(hint) or (hint,) for name, hint in get_type_hints(trial).items()}
        with self._reading(TRIALS, "delete that file to start over"):
            return [
                trial(**{name: _cell(row[name], types[name]) for name in types if name in row})
                for row in rows
            ]

    @contextmanager
    def _reading(self, name: str, advice: str) -> Iterator[None]:
        """Report any fault inside the block as damage to this file."""
        try:
            yield
        except DataError:
            raise
        except (csv.Error, AttributeError, KeyError, RecursionError, TypeError, ValueError):
            raise self._error(f"its {name} is damaged", advice) from None

    def _error(self, cause: str, advice: str) -> DataError:
        return DataError(cause, str(self.path), advice=advice)


@contextmanager
def opened(path: files.Location | None, kind: FolderKind) -> Iterator[Folder]:
    """Open a folder, and keep other processes out. The system frees the lock of a killed one."""
    if path is None:
        yield Folder(None, kind)
        return
    import filelock

    for name in (kind.manifest, TRIALS, SUMMARY):
        overwrites.declare_output(f"--out-dir's {name}", Path(path, name))
    os.makedirs(path, exist_ok=True)
    require_plain_file(Path(path, _LOCK))
    try:
        lock = filelock.FileLock(Path(path, _LOCK)).acquire(blocking=False)
    except filelock.Timeout:
        cause = "another run is using this folder"
        raise DataError(cause, os.fspath(path), advice=f"wait for it, or {ELSEWHERE}") from None
    with lock:
        try:
            yield Folder(Path(path), kind)
        except KeyboardInterrupt:
            note(f"the finished trials are in {path}; run the same command again to resume")
            raise


def _is_same_setting(stored: Any, value: Any) -> bool:
    """Compare two values. For --group and --time, "none" splits as leaving them out does."""
    return stored == value or (stored in (None, NO_COLUMN) and value in (None, NO_COLUMN))


def _cell(text: str, types: tuple[type, ...]) -> Any:
    """Convert a cell to the first of `types`. A whole count stays whole, to be written alike."""
    kind = types[0]
    if kind is str:
        return unguard(text)
    text = text.strip()
    if not text and type(None) in types:
        return None
    if kind is float and text.isdecimal():
        return int(text)
    return kind(text)
