"""The files under a folder, less those that systems leave there."""

from collections.abc import Iterator
from pathlib import Path

_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}  # with all whose name starts with a point


def files_under(root: Path) -> list[Path]:
    """List the files at any depth that are not hidden, in order, as paths from `root`."""
    return sorted(path.relative_to(root) for path in walk(root))


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Give the files in any order. `above` are the folders to which a link may lead back."""
    if folder.resolve() in above:
        return
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name.lower() in _LITTER:
            continue
        if path.is_dir():
            yield from walk(path, above | {folder.resolve()})
        elif path.is_file():
            yield path
