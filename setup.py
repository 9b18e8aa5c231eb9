"""The compiled modules. All else about the package is in pyproject.toml."""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup

SOURCES = [
    path
    for path in sorted(Path("arfftools").rglob("_*.py"))
    if path.read_text("utf-8").startswith("# cython:")
]
# A wheel for others must hold every compiled module, and serves Python 3.11 and all later ones
# through the stable ABI. In any other build, a module that cannot be compiled runs as Python.
RELEASE = os.environ.get("ARFFTOOLS_RELEASE_WHEEL") == "1"
# On Arm, compilers fuse a * b + c and round it once. Java rounds twice, and a tie can turn on that.
ROUND_AS_JAVA = [] if sys.platform == "win32" else ["-ffp-contract=off"]
NO_DEBUG_INFO = [] if sys.platform == "win32" else ["-g0"]  # it takes a third of the compile time

setup(
    ext_modules=[
        Extension(
            ".".join(path.with_suffix("").parts),
            [path.as_posix()],
            extra_compile_args=[*ROUND_AS_JAVA, *NO_DEBUG_INFO],
            optional=not RELEASE,
            py_limited_api=RELEASE,
            define_macros=[("Py_LIMITED_API", "0x030B0000")] if RELEASE else [],
        )
        for path in SOURCES
    ],
    options={
        "build_ext": {"parallel": os.cpu_count()},
        "bdist_wheel": {"py_limited_api": "cp311"} if RELEASE else {},
    },
)
