"""The compiled modules. All else about the package is in pyproject.toml."""

import compileall
import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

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
# Some Pythons build with -O2, which leaves short loops rolled up.
OPTIMISED = [] if sys.platform == "win32" else ["-O3"]
NO_DEBUG_INFO = [] if sys.platform == "win32" else ["-g0"]  # it takes a third of the compile time
# Cython's code for memoryviews is three quarters of each module, so it is built once, as this one.
# No loop of ours is in it, and optimising it further only costs time.
SHARED = "arfftools._memoryviews"
LIGHTLY_OPTIMISED = [] if sys.platform == "win32" else ["-O1"]


class BuildWithSharedCode(build_ext):
    def build_extensions(self) -> None:
        translated = cythonize(
            self.extensions, build_dir=self.build_temp, shared_utility_qualified_name=SHARED
        )
        c_files = {module.name: module.sources for module in translated}
        for module in self.extensions:  # ours are kept, since Cython's copies are not optional
            module.sources = c_files[module.name]
        super().build_extensions()
        if self.editable_mode:  # pip does this for any other install
            compileall.compile_dir("arfftools", quiet=1)


def extension(name: str, source: str, flags: list[str]) -> Extension:
    return Extension(
        name,
        [source],
        extra_compile_args=[*ROUND_AS_JAVA, *NO_DEBUG_INFO, *flags],
        optional=not RELEASE,
        py_limited_api=RELEASE,
        define_macros=[("Py_LIMITED_API", "0x030B0000")] if RELEASE else [],
    )


setup(
    ext_modules=[
        extension(SHARED, "arfftools/_memoryviews.c", LIGHTLY_OPTIMISED),  # Cython writes that file
        *(extension(".".join(p.with_suffix("").parts), p.as_posix(), OPTIMISED) for p in SOURCES),
    ],
    cmdclass={"build_ext": BuildWithSharedCode},
    options={
        "build_ext": {"parallel": os.cpu_count()},
        "bdist_wheel": {"py_limited_api": "cp311"} if RELEASE else {},
    },
)
