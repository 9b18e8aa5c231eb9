"""Where the tests' inputs are."""

import os
import shlex
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "sample_arff"
RECORDED = ROOT / "tests" / "recorded"
SPAM, IONOSPHERE, WALKS, NOTES = (
    SAMPLES / f"{name}.arff" for name in ("spam", "ionosphere", "walks", "notes")
)
SCRIPTS = Path(sysconfig.get_path("scripts"))
EXECUTABLE = str(SCRIPTS / ("arfftools.exe" if os.name == "nt" else "arfftools"))

_EXTRA = os.environ.get("ARFFTOOLS_TEST_DATA")
EXTRA = Path(_EXTRA).resolve() if _EXTRA else None
needs_extra = pytest.mark.skipif(EXTRA is None, reason="ARFFTOOLS_TEST_DATA is not set")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX system")


def words_of(advised):
    """The arguments of a printed command. On Windows, a backslash in it belongs to a path."""
    return shlex.split(advised.replace("\\", "/") if os.name == "nt" else advised)


def extra_files(pattern):
    """Parameters for each such file of ARFFTOOLS_TEST_DATA, or one that skips."""
    if EXTRA is None:
        return [pytest.param(None, marks=needs_extra)]
    paths = sorted(EXTRA.glob(pattern))
    assert paths, f"ARFFTOOLS_TEST_DATA has no {pattern}"
    return [pytest.param(path, id=path.stem) for path in paths]
