"""The readers of .npy, .npz, .mtx and .mat. Each checks an array's size before loading it."""

import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.matrices.choice import CLASS_NAMES, COLUMN_NAMES, Listing, choose
from arfftools.formats.matrices.matlab_tags import checked_sizes
from arfftools.formats.matrices.rows import as_rows
from arfftools.formats.request import ReadRequest
from arfftools.support import limits
from arfftools.support.errors import ArffToolsError, DataError, quoted

_SPARSE_CELL_BYTES = 16  # a value, and its row and column
_SCIPY_MEMBERS = {"format", "shape", "data"}
_MATLAB_OBJECTS = {"cell", "struct", "object", "function", "opaque", "unknown"}


def open_npy(request: ReadRequest) -> Stream:
    with _opened(request, "a NumPy array") as file:
        _npy_listing(file).require_loadable("the array")
        file.seek(0)
        return as_rows(request, np.load(file, allow_pickle=False))


def open_npz(request: ReadRequest) -> Stream:
    """Read NumPy's archive of arrays, or SciPy's of one sparse matrix."""
    with _opened(request, "a NumPy archive") as file:
        listings = _npz_listings(file)
        file.seek(0)
        with np.load(file, allow_pickle=False) as archive:

            def load(name: str | None) -> np.ndarray | None:
                if name is None or name not in listings:
                    return None
                listings[name].require_loadable(quoted(name))
                return np.asarray(archive[name])

            if listings.keys() >= _SCIPY_MEMBERS:
                from scipy.sparse import load_npz

                limits.require_memory(sum(each.size for each in listings.values()), "loading it")
                file.seek(0)
                predictors = load_npz(file)
                classes = load(next((name for name in CLASS_NAMES if name in listings), None))
            else:
                choice = choose(listings, request.name)
                predictors = load(choice.predictors)
                classes = load(choice.classes)
            # scikit-learn's names are objects, and the columns can do without.
            has_names = COLUMN_NAMES in listings and not listings[COLUMN_NAMES].holds_objects
            return as_rows(request, predictors, classes, load(COLUMN_NAMES) if has_names else None)


def open_mtx(request: ReadRequest) -> Stream:
    import scipy.io

    with _opened(request, "Matrix Market") as file:
        limits.require_memory(file.seek(0, io.SEEK_END), "loading it")
        file.seek(0)
        text = file.read()
        if b"\0" in text:  # on which SciPy's parser crashes
            raise ValueError("it holds a NUL byte")
        # SciPy's parser keeps its stream beyond an error, and aborts if that has been closed.
        _, _, cells, layout, _, _ = scipy.io.mminfo(io.BytesIO(text))
        cell_bytes = _SPARSE_CELL_BYTES if layout == "coordinate" else limits.FLOAT_BYTES
        limits.require_memory(cells * cell_bytes, "loading the matrix")
        return as_rows(request, scipy.io.mmread(io.BytesIO(text + b"\n")))


def open_mat(request: ReadRequest) -> Stream:
    import scipy.io

    with _opened(request, "MATLAB data") as file:
        version, _ = scipy.io.matlab.matfile_version(file)
        if version > 1:
            raise DataError("this is MATLAB's newer format, 7.3; in MATLAB, save it with -v7")
        if version == 1:
            limits.require_memory(sum(checked_sizes(file)), "unpacking its variables")
        listings = {
            name: Listing(
                shape,
                0 if kind == "sparse" else math.prod(shape) * limits.FLOAT_BYTES,
                kind in _MATLAB_OBJECTS,
            )
            for name, shape, kind in scipy.io.whosmat(file)
        }
        choice = choose(listings, request.name)
        variables = scipy.io.loadmat(file, variable_names=list(filter(None, choice)))
        classes = variables[choice.classes] if choice.classes else None
        if classes is not None and classes.dtype.kind == "U":
            classes = np.strings.rstrip(classes)  # MATLAB pads its strings to one length
        return as_rows(request, variables[choice.predictors], classes)


@contextmanager
def _opened(request: ReadRequest, title: str) -> Iterator[IO[bytes]]:
    """Open the file, and turn whatever its library raises into our error."""
    with files.seekable(request.source, math.inf) as file:
        try:
            yield file
        except (ArffToolsError, MemoryError):
            raise
        except Exception as error:  # on a damaged file, they raise all kinds
            raise DataError(f"this is damaged, or not {title} ({quoted(str(error))})") from None


def _npy_listing(file: IO[bytes]) -> Listing:
    if np.lib.format.read_magic(file) == (1, 0):
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    else:
        shape, _, dtype = np.lib.format.read_array_header_2_0(file)
    size = math.prod(shape) * max(dtype.itemsize, limits.FLOAT_BYTES)
    return Listing(shape, size, dtype.hasobject)


def _npz_listings(file: IO[bytes]) -> dict[str, Listing]:
    listings = {}
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                listings[name.removesuffix(".npy")] = _npy_listing(member)
    return listings
