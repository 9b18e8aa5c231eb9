"""The compiled modules. All else about the package is in pyproject.toml."""

from pathlib import Path

from setuptools import Extension, setup

SOURCES = [
    path
    for path in sorted(Path("arfftools").rglob("_*.py"))
    if path.read_text("utf-8").startswith("# cython:")
]

# Without a C compiler these modules run as the Python that they are.
setup(
    ext_modules=[
        Extension(".".join(path.with_suffix("").parts), [path.as_posix()], optional=True)
        for path in SOURCES
    ]
)
