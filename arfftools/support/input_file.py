"""A path with the encoding of its text, so that no layer between need pass that along."""

import os
from dataclasses import dataclass
from typing import TypeAlias

# "-" is standard input or output.
Location: TypeAlias = str | os.PathLike[str]

UTF8 = "utf-8"


@dataclass(frozen=True)
class InputFile:
    """A path like any other, to `open` and `os.path`."""

    path: str
    encoding: str

    def __fspath__(self) -> str:
        return self.path

    def __str__(self) -> str:
        return self.path

    @classmethod
    def of(cls, source: Location, encoding: str) -> Location:
        """Bind an encoding to a path. UTF-8 is the default, and changes nothing."""
        return source if encoding == UTF8 else cls(os.fspath(source), encoding)


def encoding_of(source: Location) -> str:
    return source.encoding if isinstance(source, InputFile) else UTF8


def sibling(source: Location, path: Location) -> Location:
    """Give another file the encoding of `source`."""
    return InputFile.of(path, encoding_of(source))
