"""The names of a study's page and plots, and the mark by which we know that we wrote them."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from arfftools.formats import files, overwrites
from arfftools.support.errors import DataError

REPORT = "report.html"
VARIANCE_PLOT = "variance"
TIME_PLOT = "time"
ELSEWHERE = "give another --out-dir"
_NOT_IN_FILE_NAMES = re.compile(r"[^\w.]+")


def accuracy_plot_name(classifier: str) -> str:
    return f"accuracy-{_NOT_IN_FILE_NAMES.sub('-', classifier)}"


def report_names(classifiers: Iterable[str]) -> list[str]:
    """List the files that the report of a study with these classifiers may have."""
    plots = [*map(accuracy_plot_name, classifiers), VARIANCE_PLOT, TIME_PLOT]
    return [REPORT, *(f"{plot}.{kind}" for plot in plots for kind in ("png", "pdf"))]


def report_mark(relation: str) -> str:
    """Give the text, hidden in each file of a report, that says which data it is of."""
    digest = hashlib.sha256(relation.encode(errors="replace")).hexdigest()
    return f"arfftools-study-{digest[:16]}"


def require_replaceable(
    folder: files.Location, names: Iterable[str], relation: str, unmarked: Mapping[str, str]
) -> None:
    """Refuse to replace any of these files, unless we wrote it for data of the same name.

    `unmarked` gives the hashes of those that are ours though they have no mark.
    """
    mark = report_mark(relation).encode()
    for name in names:
        path = Path(folder, name)
        require_plain_file(path)
        overwrites.require_unread(path, f"--out-dir's {name}")
        if not path.exists():
            continue
        contents = path.read_bytes()
        if mark not in contents and unmarked.get(name) != _hash(contents):
            raise DataError(
                f"its {name} was not written by a study of this data, and would be replaced",
                str(folder),
                advice=f"move that file, or {ELSEWHERE}",
            )


def hashes_of(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Hash those of these files that are there."""
    hashes = {}
    for name in names:
        require_plain_file(folder / name)
        if (folder / name).exists():
            hashes[name] = _hash((folder / name).read_bytes())
    return hashes


def _hash(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def require_plain_file(path: Path) -> None:
    """Refuse a link, which would let a folder from elsewhere lead us to any file."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise DataError(f"its {path.name} is not a plain file", str(path.parent), advice=ELSEWHERE)
